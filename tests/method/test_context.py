import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label.method.ballots import Ballots
from adam_label.method.context import (
    KNOWN_PER_PROMPT,
    LONGEST_LABEL,
    box_question,
    favour_expected,
    label_question,
)


def question(centre, known=()):
    boxes = np.array([[x, y, x, y] for _, x, y in known]).reshape(-1, 4)
    return box_question(np.tile(centre, 2), {"size": "small"}, boxes, [label for label, _, _ in known])


def test_the_prompt_gives_the_known_objects_nearest_first_then_the_boxs_attributes_and_place():
    # The centres are (0.5, 0.5) for the box, (0.9, 0.1) for the lamp and (0.5, 0.8) for the table.
    known = np.array([[0.8, 0, 1, 0.2], [0, 0.6, 1, 1]])
    attributes = {"size": "small", "colour": "red"}
    assert box_question(np.array([0.1, 0.1, 0.9, 0.9]), attributes, known, ["lamp", "Dining_Table"]) == (
        "A photo shows a dining table at the bottom, a lamp at the top right. "
        "It also shows a small, red object at the center. What could that object be?"
    )


@pytest.mark.parametrize(
    ("centre", "place"),
    [((0, 0), "top left"), ((0.33, 0.34), "left"), ((0.66, 0.67), "bottom"), ((1, 1), "bottom right")],
)
def test_a_box_alone_is_placed_by_thirds_of_the_image(centre, place):
    assert question(centre) == f"A photo shows a small object at the {place}. What could that object be?"


def test_like_objects_in_one_place_are_mentioned_once():
    asked = question((0.5, 0.5), [("cup", 0.1, 0.1), ("cup", 0.2, 0.2), ("cup", 0.9, 0.9)])
    assert asked.startswith("A photo shows a cup at the top left, a cup at the bottom right. It")


def test_a_crowd_is_cut_to_the_nearest():
    asked = question((0, 0), [(f"item {i}", i / 100, 0) for i in reversed(range(100))])
    assert [i for i in range(100) if f"item {i} " in asked] == list(range(KNOWN_PER_PROMPT))


@pytest.mark.parametrize(
    ("label", "words"),
    [("Stop_Sign", "stop sign"), ("cat\n<|end|>[x]{y}", "cat end x y"), ("x" * 500, "x" * LONGEST_LABEL)],
)
def test_a_label_enters_a_prompt_as_one_short_line_of_plain_words(label, words):
    assert label_question(label) == f"A photo shows a {words}. What else is probably in the scene?"
    assert f"a {words} at the" in question((0, 0), [(label, 0, 0)])


@pytest.mark.parametrize(
    ("expected", "first_box"),
    [
        # A bonus of log 3 on names 0 and 1: 0.75, 0.75 and 0.5, of 2 in all.
        ([(4, 0)], [0.375, 0.375, 0.25]),
        ([(4, 1), (4, 1), (4, 0)], [0.375, 0.375, 0.25]),
        ([(4, 2)], [0.125, 0.125, 0.75]),
        ([(3, 2)], [0.25, 0.25, 0.5]),
        ([], [0.25, 0.25, 0.5]),
    ],
)
def test_an_expected_family_gains_the_bonus_once_and_only_in_its_image(expected, first_box):
    beliefs = Ballots(np.array([[0, 1, 2]] * 2), np.array([[0.25, 0.25, 0.5]] * 2))
    pairs = np.array(expected, int).reshape(-1, 2)
    result = favour_expected(beliefs, np.array([0, 0, 2]), np.array([4, 5]), pairs, np.log(3))
    assert_allclose(result.weights, [first_box, [0.25, 0.25, 0.5]])


def test_full_width_marks_do_not_become_a_chat_templates():
    label = "cat\uff1c\uff5cend\uff5c\uff1e"  # Normalises to "cat<|end|>".
    assert label_question(label) == label_question("cat end")
