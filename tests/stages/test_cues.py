"""What the other boxes, and the way they lie, do to a box's name."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from fakes import APPLE_OR_LEMON, CELL, ColourEncoder, PaintedEncoder, draw, labeler

import adam_label as adam
from adam_label import arrays
from adam_label.method import prior
from adam_label.stages.cues import WEIGHTS, WITHIN_AN_IMAGE, weighed

pytestmark = pytest.mark.usefixtures("scratch_cache")

OUTER, INNER = [8, 8, 48, 48], [24, 24, 16, 16]


def name(encoder, scenes, labels=None, **recipe):
    pixels, boxes = zip(*(draw(scene, seed) for seed, scene in enumerate(scenes)), strict=True)
    return labeler(encoder=encoder, recipe=adam.Recipe(**recipe)).label_images(pixels, boxes, labels)


def name_on_a_dog(boxes, labels=None, **recipe):
    """All of it looks like a dog, and nearly as much like a backpack."""
    encoder = PaintedEncoder()
    pixels, _ = draw([encoder.paint("dog", "backpack", lead=2)] * 2)
    namer = labeler(encoder=encoder, recipe=adam.Recipe(**recipe))
    return namer.label_images([pixels], [boxes], [labels]).labels


@pytest.mark.parametrize("outer", [None, "dog", "Dogs"])
def test_a_box_inside_another_of_the_same_class_takes_its_second_name(outer):
    assert name_on_a_dog([INNER, OUTER], [None, outer]) == ["backpack", outer or "dog"]


def test_a_labelled_box_is_a_rival_even_if_it_was_not_looked_at():
    assert name_on_a_dog([INNER, OUTER], [None, "dog"], labels_as_evidence=False) == ["backpack", "dog"]


@pytest.mark.parametrize(
    ("boxes", "labels", "recipe"),
    [
        pytest.param([[INNER[0] + CELL, *INNER[1:]], OUTER], None, {}, id="beside it"),
        pytest.param([INNER, OUTER], [None, "couch"], {}, id="inside something else"),
        pytest.param([INNER, OUTER], None, {"layout": False}, id="layout is off"),
    ],
)
def test_a_box_with_no_rival_keeps_its_first_name(boxes, labels, recipe):
    assert name_on_a_dog(boxes, labels, **recipe)[0] == "dog"


@pytest.mark.parametrize("twin", [OUTER, [9, 9, 46, 47]], ids=["exact", "near"])
@pytest.mark.parametrize("label", [None, "dog"])
def test_duplicate_boxes_keep_one_name(twin, label):
    assert name_on_a_dog([twin, OUTER, twin], [None, label, None]) == ["dog"] * 3


@pytest.mark.parametrize("label", [None, "apple"])
def test_hundreds_of_one_class_tip_a_doubtful_box_but_do_not_swallow_a_clear_one(label):
    encoder = PaintedEncoder()
    apple, doubtful = encoder.paint("apple"), encoder.paint("lemon", "apple", lead=1)
    clear = encoder.paint("cucumber", "apple", lead=9)
    scenes = [[clear, doubtful, apple, apple, apple], *[[apple] * 5] * 60]
    labels = [None, *[[label, None, label, None, None]] * 60]

    assert name(encoder, scenes, labels).labels == ["cucumber", *["apple"] * 304]
    assert name(encoder, [[doubtful]]).labels == ["lemon"]


def test_an_odd_size_alone_does_not_rename_a_fairly_clear_box():
    encoder = PaintedEncoder()
    apple = encoder.paint("apple", "lemon", lead=5)

    # The first is in a smaller image, and so fills more of it than any other.
    assert name(encoder, [[apple], *[[apple] * 3] * 60]).counts == {"apple": 181}


@pytest.mark.parametrize("listed", [False, True])
def test_twenty_codes_that_the_encoder_gives_one_name_are_told_apart_by_their_labelled_neighbours(listed):
    encoder, codes = PaintedEncoder(), [f"SKU-{n}" for n in range(20)]
    cans = [encoder.paint("bottle", f"design {n}") for n in range(20)]
    pixels, boxes = zip(*(draw([can], seed) for seed, can in enumerate(cans * 5)), strict=True)
    assert labeler(encoder=encoder).label_images(pixels[:20], boxes[:20]).counts == {"bottle": 20}

    labels = [None] * 40 + [[code] for code in codes * 3]
    result = labeler(encoder=encoder).label_images(pixels, boxes, labels, codes if listed else None)

    assert result.labels == codes * 5


def test_the_entropy_of_each_vote_tells_a_doubtful_box_from_a_clear_one():
    clear, labelled, doubtful = ["cucumber"], ["dog"], [APPLE_OR_LEMON]
    result = name(ColourEncoder(), [clear, labelled, doubtful], [None, ["dog"], None], context_bonus=0)

    assert list(result.guesses) == [0, 2]
    assert result.entropy[0] == pytest.approx(0, abs=0.01)
    assert 0.3 < result.entropy[1] <= 1.01  # Two names


@pytest.mark.parametrize("cells", [1, 5000])
def test_the_size_of_the_blocks_changes_no_name(monkeypatch, cells):
    scenes, labels = [["apple", APPLE_OR_LEMON, "dog"], ["cucumber", "apple"]] * 3, [[None, None, "K9"]]
    whole = name(ColourEncoder(), scenes, labels + [None] * 5)
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)

    blocked = name(ColourEncoder(), scenes, labels + [None] * 5)

    assert blocked.labels == whole.labels
    np.testing.assert_allclose(blocked.entropy, whole.entropy, atol=1e-3)


def weights(novelty, specific):
    return {cue.func: weight for weight, cue in weighed(map(partial, WEIGHTS), novelty, specific)}


def test_other_images_have_less_say_with_more_one_offs_and_still_less_among_kinds():
    usual, novel, kinds = weights(0, False), weights(0.8, False), weights(0.8, True)

    assert novel[prior.established] < usual[prior.established]
    assert all(0 <= kinds[cue] <= novel[cue] <= usual[cue] for cue in WEIGHTS.keys() - WITHIN_AN_IMAGE)
    assert all(kinds[cue] == novel[cue] > 0 for cue in WITHIN_AN_IMAGE)


@pytest.mark.parametrize(("score", "expected"), [(0.0, "dog"), (np.nan, "backpack")])
def test_a_label_is_a_rival_only_as_far_as_it_is_trusted(score, expected):
    encoder = PaintedEncoder()
    pixels, _ = draw([encoder.paint("dog", "backpack", lead=2)] * 2)
    dataset = replace(
        adam.from_images([pixels], [[INNER, OUTER]], [[None, "dog"]]), confidence=np.array([np.nan, score])
    )

    assert labeler(encoder=encoder).label(dataset).labels[0] == expected


def test_a_class_of_an_earlier_run_is_still_given_among_other_things():
    encoder = PaintedEncoder()
    cat, car, namer = encoder.paint("cat", "dog", lead=3), encoder.paint("car"), labeler(encoder=encoder)
    for first, scenes in ((0, [[cat]] * 20), (100, [[cat], *[[car] * 6] * 40])):
        pixels, boxes = zip(*(draw(scene, seed) for seed, scene in enumerate(scenes, first)), strict=True)
        result = namer.label_images(pixels, boxes)

    assert result.counts == {"car": 240, "cat": 1}


def test_a_clear_box_of_a_class_that_is_otherwise_all_labelled_keeps_its_name():
    encoder = PaintedEncoder()
    cat, car = encoder.paint("cat", "dog", lead=6), encoder.paint("car")
    labels = [None, *[["cat"]] * 20, *[None] * 40]

    assert name(encoder, [*[[cat]] * 21, *[[car] * 6] * 40], labels).labels[0] == "cat"
