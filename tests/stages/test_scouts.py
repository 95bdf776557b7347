"""What is made of the answers of a user's own detector."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from fake_scouts import ColourDescriber, FloodOutliner
from fakes import draw, labeler
from finds import assert_objects
from PIL import Image
from shapes import NO_BOXES

from adam_label import AdamError, Detections
from adam_label.stages.scouts import Scouts

pytestmark = pytest.mark.usefixtures("scouts")

PIXELS, _ = draw(["apple", "lemon"])
APPLE, LEMON = [8.0, 8, 56, 56], [72.0, 8, 120, 56]
BOXES, SCORES, NAMES = [APPLE, LEMON], [0.875, 0.75], ["apple", "lemon"]
OBJECTS = {"image-0": [([8, 8, 48, 48], "apple"), ([72, 8, 48, 48], "lemon")]}


def answering(answer):
    return SimpleNamespace(identity="my detector", detect=lambda _: answer)


def taken_from(answer):
    scouts = Scouts(answering(answer), ColourDescriber(), FloodOutliner())
    found = scouts.glance(Image.fromarray(PIXELS), NO_BOXES).detections
    return (found.boxes * [128, 64, 128, 64]).tolist(), found.scores.tolist(), found.names


def assert_one_clear_line(error):
    [line] = str(error).splitlines()
    assert line.startswith("my detector: ")


@pytest.mark.parametrize("held", [list, tuple, np.float32, torch.tensor], ids=lambda held: held.__name__)
def test_boxes_and_scores_may_be_held_in_any_usual_way(held):
    answer = Detections(held(BOXES), held(SCORES), np.array(NAMES))

    assert taken_from(answer) == (BOXES, SCORES, NAMES)
    assert_objects(labeler(detector=answering(answer)).label_images([PIXELS]), OBJECTS)


@pytest.mark.parametrize("nothing", [[], np.zeros((0, 4)), torch.zeros(0)], ids=["list", "array", "tensor"])
def test_a_detector_may_find_nothing(nothing):
    assert taken_from(Detections(nothing, [], [])) == ([], [], [])


def test_boxes_are_cut_to_the_picture_and_those_that_show_nothing_new_are_dropped():
    outside, backwards, line, again = [200, 0, 300, 50], [56, 56, 8, 8], [9, 9, 9, 50], [9, 8, 56, 56]
    boxes = [outside, backwards, line, again, APPLE, [72, -30, 500, 56], [60, 0, 70, 60]]

    taken = taken_from(Detections(boxes, [1, 1, 1, 0.5, 0.875, 0.75, 0], list("abcdefg")))

    assert taken == ([APPLE, [72, 0, 128, 56]], [0.875, 0.75], ["e", "f"])


MISTAKES = {
    "a score of NaN": Detections(BOXES, [np.nan, 0.5], NAMES),
    "percentages": Detections(BOXES, [90, 80], NAMES),
    "logits": Detections(BOXES, [-2, 0.5], NAMES),
    "a score short": Detections(BOXES, SCORES[:1], NAMES),
    "a name short": Detections(BOXES, SCORES, NAMES[:1]),
    "a box short": Detections(BOXES[:1], SCORES, NAMES),
}
ODD_SHAPES = {
    "five columns": Detections([[*APPLE, 0.9], [*LEMON, 0.8]], SCORES, NAMES),
    "ragged boxes": Detections([APPLE, LEMON[:3]], SCORES, NAMES),
    "a column of scores": Detections(BOXES, np.array(SCORES)[:, None], NAMES),
    "one bare score": Detections([APPLE], 0.9, NAMES[:1]),
    "no names": Detections(BOXES, SCORES, None),
    "no answer": None,
    "a tuple": (BOXES, SCORES, NAMES),
    "tensors with gradients": Detections(torch.tensor(BOXES, requires_grad=True), SCORES, NAMES),
    "bfloat16 tensors": Detections(BOXES, torch.tensor(SCORES, dtype=torch.bfloat16), NAMES),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_an_answer_that_makes_no_sense_is_refused_in_one_line(mistake):
    with pytest.raises(AdamError) as raised:
        labeler(detector=answering(MISTAKES[mistake])).label_images([PIXELS])

    assert_one_clear_line(raised.value)


def assert_understood_or_refused(answer):
    try:
        result = labeler(detector=answering(answer)).label_images([PIXELS])
    except AdamError as error:
        assert_one_clear_line(error)
    else:
        assert_objects(result, OBJECTS)


@pytest.mark.parametrize("box", [[np.nan] * 4, [0, 0, np.nan, 50], [np.inf] * 4], ids=str)
def test_a_box_that_is_no_numbers_is_dropped_or_refused(box):
    assert_understood_or_refused(Detections([*BOXES, box], [*SCORES, 0.99], [*NAMES, "dog"]))


@pytest.mark.parametrize("shape", ODD_SHAPES)
def test_an_answer_of_an_odd_shape_is_understood_or_refused_in_one_line(shape):
    assert_understood_or_refused(ODD_SHAPES[shape])
