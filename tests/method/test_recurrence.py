import inspect

import numpy as np
import pytest
from pytest import approx
from shapes import any_seed, boxes_of, random_boxes

from adam_label import arrays
from adam_label.method import recurrence
from adam_label.method.recurrence import among_namesakes, among_neighbours, doubling, in_a_namesake
from adam_label.method.vote import Neighbours


def test_look_alikes_count_by_their_squared_cosine_and_opposites_not_at_all(monkeypatch):
    monkeypatch.setattr(recurrence, "ASSUMED_NEIGHBOURS", 0.75)
    neighbours = Neighbours(np.array([[1, 2], [2, 0], [0, 1]]), np.array([[1, 0.5], [0.5, -1], [0, -1]]))

    said = among_neighbours(np.array([0.7, 1, 0.1]), neighbours)

    assert said == approx([(0.5 - 0.25 * 0.4) / 2, -0.25 * 0.4, 0])


@any_seed
@pytest.mark.parametrize("count", [1, 40])
def test_namesakes_speak_only_from_other_images(seed, count):
    random = np.random.default_rng(seed)
    chances, names, image_of = random.random(count), *random.integers(0, 6, (2, count))

    said = among_namesakes(chances, names, image_of)

    for box in range(count):
        others = [chances[i] for i in range(count) if names[i] == names[box] and image_of[i] != image_of[box]]
        lean = sum(chance - 0.5 for chance in others)
        assert said[box] == approx(lean / (len(others) + recurrence.ASSUMED_NAMESAKES))


def test_a_region_nests_only_with_a_likelier_box_of_its_name():
    whole, part, half_in = [0, 0, 10, 10], [1, 1, 3, 3], [8, 0, 12, 4]
    boxes, chances = boxes_of(whole, part, half_in, part), np.array([0.9, 0.5, 0.5, 0.1])

    nested = in_a_namesake(boxes, chances, np.array([1, 1, 1, 2]), 4)

    assert nested == approx([0, 1, 0.25, 0])


def test_a_region_doubles_a_box_that_it_overlaps_well_or_holds_and_a_crowd_that_holds_it():
    given = boxes_of([10, 10, 20, 20], [10, 10, 20, 20])
    shifted, around, speck, beside = [12, 12, 22, 22], [0, 0, 40, 40], [11, 11, 12, 12], [18, 10, 28, 20]

    twins = doubling(boxes_of(shifted, around, speck, beside), given, are_crowds=np.array([False, True]))

    assert twins.tolist() == [[True, True], [True, True], [False, True], [False, False]]


@any_seed
def test_nesting_is_the_same_a_row_at_a_time(seed, monkeypatch):
    random = np.random.default_rng(seed)
    image = random_boxes(seed, 30), random.random(30), random.integers(0, 2, 30), 20
    at_once = np.array(in_a_namesake(*image))

    monkeypatch.setattr(arrays, "BLOCK_CELLS", 1)

    assert np.array(in_a_namesake(*image)) == approx(at_once)


def chances_with(**columns):
    neutral = dict.fromkeys(inspect.signature(recurrence.features).parameters, np.full(2, 0.25))
    return recurrence.chances(recurrence.features(**neutral | columns))


@pytest.mark.parametrize(
    ("evidence", "sign"),
    [("chances", 1), ("among_neighbours", 1), ("among_namesakes", 1), ("in_a_namesake", -1)],
)
def test_evidence_moves_a_regions_chance_the_way_that_it_points(evidence, sign):
    without, with_it = chances_with(**{evidence: np.array([0.0, 1.0])})

    assert 0 <= without <= 1 and 0 <= with_it <= 1
    assert np.sign(with_it - without) == sign
