"""Scoring boxes that are placed by hand. A scene's squares lie at x = 8, 72, 136, 200, and are 48 wide."""

import numpy as np
import pytest
from fakes import Labelled, edit_box, read_scenes, write_scenes

import adam_label as adam
from adam_label.evaluation.discovery.figures import Finding, detector_alone, in_full
from adam_label.evaluation.discovery.truth import Boxes, Truth, draw_images
from adam_label.evaluation.matching import Matcher
from adam_label.stages.workbench import silent

DOG, APPLE = Labelled("dog", "dog"), Labelled("apple", "apple")


def truth_of(dataset, given=()):
    sample = draw_images(dataset, 0, 0, silent)
    return Truth(sample, ~np.isin(sample.rows, given))


def boxes_at(found):
    corners = [[left, 8, left + width, 56] for _, left, width, *_ in found]
    return Boxes(np.array([each[0] for each in found], int), np.reshape(corners, (-1, 4)).astype(float))


def score(truth, *found, box_scores=None):
    """Each found box is its image, left edge, width, name and score."""
    guesses = [adam.Guess(name, score, (name,)) for *_, name, score in found]
    box_scores = np.array(box_scores or [guess.score for guess in guesses])
    return in_full(Finding(truth, Matcher(truth.sample.classes), boxes_at(found), guesses, box_scores))


def pick(figures, *fields):
    return pytest.approx([figures[field] for field in fields])


def test_every_figure_of_a_small_search(tmp_path):
    figures = score(
        truth_of(read_scenes(tmp_path, [[DOG, DOG, DOG, APPLE], []])),
        (0, 8, 48, "poodle", 0.92),
        (1, 8, 48, "dog", 0.82),  # On the empty image
        (0, 72, 48, "hammer", 0.72),
        (0, 200, 30, "apple", 0.62),  # IoU 0.625: right at 3 of COCO's 10 thresholds
        (0, 8, 48, "dog", 0.52),  # A second box on the first dog
    )

    assert pick(figures, "recall", "precision", "named_recall") == [3 / 4, 3 / 5, 2 / 4]
    assert pick(figures, "macro", "found_per_image", "in_no_class") == [(1 / 3 + 1) / 2, 2.5, 1 / 5]
    # COCO takes the best precision at each of 101 recalls.
    loose, tight = (26 + 50 * 3 / 4) / 101, (26 + 25 * 2 / 3) / 101
    assert pick(figures, "ap50", "ap") == [loose, 0.3 * loose + 0.7 * tight]
    assert pick(figures, "named_ap50", "named_ap") == [(34 / 101 + 1) / 2, (34 / 101 + 0.3) / 2]
    assert [(point["recall"], point["precision"]) for point in figures["curve"]] == [
        (1 / 4, 1),
        (1 / 4, 1 / 2),
        (2 / 4, 2 / 3),
        (3 / 4, 3 / 4),
        (3 / 4, 3 / 5),
    ]
    assert [tuple(row.values()) for row in figures["by_class"]] == [
        ("dog", 3, 2 / 3, 1 / 3, "poodle"),
        ("apple", 1, 1, 1, "apple"),
    ]
    best, worst = figures["examples"]
    assert [box["verdict"] for box in best["found"]] == ["right", "misnamed", "right", "wrong"]
    assert [box["found"] for box in best["removed"]] == [True, True, False, True]
    assert worst["image"] == "1.png"


def test_the_surest_box_takes_the_object_though_another_fits_it_better(tmp_path):
    truth = truth_of(read_scenes(tmp_path, [[DOG]]))

    figures = score(truth, (0, 8, 48, "dog", 0.4), (0, 8, 24, "cat", 0.9))

    assert pick(figures, "recall", "named_recall") == [1, 0]
    assert score(truth, (0, 8, 23, "dog", 0.9))["recall"] == 0


def test_doubt_about_a_name_does_not_lower_class_blind_ap(tmp_path):
    truth = truth_of(read_scenes(tmp_path, [[DOG], []]))

    figures = score(truth, (0, 8, 48, "dog", 0.3), (1, 8, 48, "dog", 0.4), box_scores=[0.9, 0.5])

    assert pick(figures, "ap", "named_ap") == [1, 0.5]


def test_recall_is_split_by_the_true_boxs_size(tmp_path):
    edit_box(source := write_scenes(tmp_path, [[DOG, DOG, DOG]]), 0, bbox=[8, 8, 20, 48])

    figures = score(truth_of(adam.read(source), given=[1]), (0, 8, 20, "dog", 0.9))

    assert [tuple(row.values()) for row in figures["by_size"]] == [("small", 1, 1, 1), ("medium", 1, 0, 0)]


def test_a_box_on_an_object_that_is_not_scored_is_neither_right_nor_wrong(tmp_path):
    source = write_scenes(tmp_path, [["lemon", Labelled("dog", "dog", 0.8), APPLE, DOG]])
    edit_box(source, 2, iscrowd=1)

    figures = score(
        truth_of(adam.read(source)),
        *[(0, left, 48, "dog", 0.9) for left in (8, 72)],
        *[(0, left, 10, "dog", 0.9) for left in (136, 150)],  # Members of the crowd
        (0, 200, 48, "dog", 0.5),
        (0, 8, 48, "dog", 0.4),  # The lemon again
    )

    assert pick(figures, "boxes", "excused", "recall", "precision", "ap", "named_ap") == [1, 4, 1, 0.5, 1, 1]


def test_a_box_that_adam_found_earlier_excuses_nothing(tmp_path):
    source = write_scenes(tmp_path, [["lemon", DOG]])
    edit_box(source, 0, adam={"source": "found", "box_score": 0.9})

    assert score(truth_of(adam.read(source)), (0, 8, 48, "lemon", 0.9))["precision"] == 0


def test_a_repeat_of_a_given_box_is_wrong_for_adam_and_dropped_for_the_detector(tmp_path):
    truth = truth_of(read_scenes(tmp_path, [[DOG, DOG, DOG]]), given=[0])
    found = [(0, 8, 48, "dog", 0.9), (0, 72, 48, "dog", 0.8), (0, 136, 48, "dog", 0.2)]

    alone = detector_alone(truth, boxes_at(found), np.array([0.9, 0.8, 0.2]))

    assert pick(score(truth, *found), "recall", "precision") == [1, 2 / 3]
    assert pick(alone, "found", "recall", "precision", "ap") == [1, 0.5, 1, 1]


def test_finding_nothing_has_no_precision(tmp_path):
    figures = score(truth_of(read_scenes(tmp_path, [[DOG]])))

    assert pick(figures, "recall", "named_recall", "ap", "named_ap") == [0, 0, 0, 0]
    assert np.isnan(figures["precision"])
