"""Boxes that fit none of the listed names, from Python and through the command, on stand-in models."""

import json
from pathlib import Path

import numpy as np
import pytest
from fakes import (
    APPLE_OR_LEMON,
    ColourEncoder,
    Labelled,
    PaintedEncoder,
    ScriptedChat,
    draw,
    edit_box,
    labeler,
    load,
    names_in,
    read_scenes,
    write_scenes,
)

import adam_label as adam

pytestmark = pytest.mark.usefixtures("scratch_cache")
both_recipes = pytest.mark.parametrize("recipe", ["default", "paper"])

NAMES = ["apple", "lemon"]
SCENES = [["dog", "apple"], ["cucumber"], ["lemon", "dog", "apple"]]
EXPECTED = [None, "apple", None, "lemon", None, "apple"]
UNLISTED = [0, 2, 4]
WITH_STAND_INS = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
import fakes, adam_label.labeler
adam_label.labeler.open_encoder = lambda *_: fakes.ColourEncoder()
"""


@pytest.fixture
def source(tmp_path):
    return write_scenes(tmp_path, SCENES)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.json"


@pytest.fixture
def command(run_adam, source, out, tmp_path):
    def run(names, *options):
        (tmp_path / "names.txt").write_text("\n".join(names))
        listed = ["--names", tmp_path / "names.txt"] if names else []
        return run_adam("label", source, "--out", out, *listed, *options, prelude=WITH_STAND_INS)

    return run


def unlisted_boxes(path):
    return [load(path)["annotations"][row] for row in UNLISTED]


@both_recipes
def test_a_box_that_fits_no_listed_name_is_left_exactly_as_it_was(source, out, recipe):
    edit_box(source, 0, score=0.25, candidates=["theirs"], note="kept")

    result = labeler(recipe=recipe).label(adam.read(source), NAMES, allow_none=True)
    result.write(out)

    assert (result.labels, result.unlisted) == (EXPECTED, UNLISTED)
    assert json.dumps(unlisted_boxes(out)) == json.dumps(unlisted_boxes(source))
    assert names_in(out) == [name or "unknown" for name in EXPECTED]
    assert result.new_classes.keys() == set(NAMES)
    assert all(set(guess.candidates) == set(NAMES) for guess in result.guesses.values())


@both_recipes
def test_without_it_every_box_is_named_and_those_that_fit_are_named_alike(source, recipe):
    forced, free = (
        labeler(recipe=recipe).label(adam.read(source), NAMES, allow_none=allow) for allow in (False, True)
    )

    assert set(forced.labels) <= set(NAMES) and not forced.unlisted
    assert free.guesses.items() < forced.guesses.items()


@both_recipes
def test_the_results_arrays_stay_in_the_order_of_the_guesses(tmp_path, recipe):
    path = write_scenes(tmp_path, [[Labelled("apple", "apple"), "lemon"], *SCENES, [APPLE_OR_LEMON]])
    edit_box(path, 1, bbox=[9, 9, 0, 0])
    forced, free = (
        labeler(recipe=recipe).label(adam.read(path), NAMES, allow_none=allow) for allow in (False, True)
    )

    kept = [list(forced.guesses).index(row) for row in free.guesses]
    assert (list(free.guesses), free.unlisted, free.without_area) == ([3, 5, 7, 8], [2, 4, 6], [1])
    np.testing.assert_array_equal(free.embeddings, forced.embeddings[kept])
    np.testing.assert_array_equal(free.entropy, forced.entropy[kept])
    assert [step.labels for step in free.rounds] == [[step.labels[i] for i in kept] for step in forced.rounds]


@both_recipes
def test_every_box_may_be_left_unnamed(source, out, recipe):
    result = labeler(recipe=recipe).label(adam.read(source), ["blueberry"], allow_none=True)
    result.write(out)

    assert (result.guesses, result.new_classes, result.unlisted) == ({}, {}, list(range(6)))
    assert len(result.embeddings) == len(result.entropy) == 0
    assert load(out) == load(source)


def test_a_kind_or_a_synonym_of_a_listed_name_fits_it(tmp_path):
    encoder = PaintedEncoder()
    dataset = read_scenes(tmp_path, [[encoder.paint(phrase)] for phrase in ("beagle", "couch", "cat")])

    result = labeler(encoder=encoder).label(dataset, ["Dogs", "sofa"], allow_none=True)

    assert result.labels == ["Dogs", "sofa", None]


def test_a_listed_code_that_labels_explain_fits(tmp_path):
    dataset = read_scenes(tmp_path, [["apple"], ["dog"], *[[Labelled("apple", "SKU-17")]] * 6])

    assert labeler().label(dataset, ["SKU-17"], allow_none=True).labels[:2] == ["SKU-17", None]


def test_a_labelled_class_that_is_not_listed_is_not_given(tmp_path):
    dataset = read_scenes(tmp_path, [["dog", "apple", Labelled("dog", "dog")]])

    assert labeler().label(dataset, NAMES, allow_none=True).labels == [None, "apple", "dog"]


def test_images_held_in_memory_may_have_unnamed_boxes_left():
    pixels, boxes = draw(["dog", "apple"])

    assert labeler().label_images([pixels], [boxes], names=NAMES, allow_none=True).labels == [None, "apple"]


def test_it_needs_a_list(source):
    with pytest.raises(adam.UsageError, match="list of names"):
        labeler().label(adam.read(source), allow_none=True)


def as_a_detectors(document):
    document["annotations"][0] |= {"score": 0.25, "candidates": ["theirs"]}


def in_a_second_placeholder_class(document):
    document["categories"].append({"id": 7, "name": "object"})
    document["annotations"][0]["category_id"] = 7


def in_a_class_of_theirs(document):
    document["categories"].append({"id": 7, "name": "todo"})
    document["annotations"][0]["category_id"] = 7


def without_classes(document):
    document["categories"] = []
    for box in document["annotations"]:
        del box["category_id"]


@pytest.mark.parametrize(
    "edit", [as_a_detectors, in_a_second_placeholder_class, in_a_class_of_theirs, without_classes]
)
def test_an_earlier_guess_is_withdrawn_and_the_box_is_as_it_first_was(source, out, tmp_path, edit):
    edit(document := load(source))
    source.write_text(json.dumps(document))
    namer, old = labeler(), tmp_path / "old.json"
    namer.label(adam.read(source, unnamed=["unknown", "object", "todo"])).write(old)
    assert names_in(old)[0] == "dog"

    namer.label(adam.read(old), NAMES, allow_none=True).write(out)

    assert unlisted_boxes(out) == unlisted_boxes(source)


@both_recipes
def test_a_second_run_encodes_and_asks_nothing_and_gives_the_same_bytes(tmp_path, out, recipe):
    dataset = read_scenes(tmp_path, [*SCENES, [APPLE_OR_LEMON, Labelled("dog", "dog")]])
    labeler(tmp_path / "r.adam", recipe=recipe).label(dataset, NAMES, allow_none=True).write(out)
    before, encoder, chat = out.read_bytes(), ColourEncoder(), ScriptedChat()

    namer = labeler(tmp_path / "r.adam", recipe=recipe, encoder=encoder, llm=chat)
    namer.label(dataset, NAMES, allow_none=True).write(out)

    assert out.read_bytes() == before
    assert (encoder.views, encoder.texts, chat.questions) == (0, 0, [])


@pytest.mark.parametrize("allowed_before", [False, True])
def test_no_earlier_run_teaches_a_listed_name_for_boxes_that_fit_none(tmp_path, allowed_before):
    namer = labeler()
    namer.label(read_scenes(tmp_path / "one", SCENES * 8), NAMES, allow_none=allowed_before)

    assert namer.label(read_scenes(tmp_path / "two", SCENES), NAMES, allow_none=True).labels == EXPECTED


def test_names_that_an_earlier_run_had_to_give_have_no_say(tmp_path):
    namer, dataset = labeler(), read_scenes(tmp_path / "two", [*SCENES, [APPLE_OR_LEMON]])
    namer.label(read_scenes(tmp_path / "one", SCENES * 8), NAMES)

    after, fresh = (each.label(dataset, NAMES, allow_none=True) for each in (namer, labeler()))

    assert after.guesses == fresh.guesses


def test_the_command_succeeds_and_says_how_many_boxes_it_left(command, source, out):
    process = command(NAMES, "--allow-none")

    assert (process.returncode, process.stdout) == (0, ""), process.stderr
    assert "Named 3 boxes" in process.stderr and "Left 3 boxes unnamed" in process.stderr
    assert names_in(out) == [name or "unknown" for name in EXPECTED]
    assert unlisted_boxes(out) == unlisted_boxes(source)


def test_the_command_may_leave_every_box_unnamed(command, source, out):
    process = command(["blueberry"], "--allow-none")

    assert process.returncode == 0, process.stderr
    assert "Left 6 boxes unnamed" in process.stderr and "--unnamed" not in process.stderr
    assert load(out) == load(source)


def test_the_option_without_a_list_is_a_wrong_call(command, out):
    process = command([], "--allow-none")

    [line] = process.stderr.splitlines()
    assert process.returncode == 2 and "--allow-none" in line
    assert not list(out.parent.glob("out.*"))


def test_a_listed_group_keeps_its_members(tmp_path):
    encoder = PaintedEncoder()
    scenes = [[encoder.paint("dog", "animal", lead=5)], [encoder.paint("guitar")]] * 8

    result = labeler(encoder=encoder).label(read_scenes(tmp_path, scenes), ["Animal", "car"], allow_none=True)

    assert result.labels == ["Animal", None] * 8
