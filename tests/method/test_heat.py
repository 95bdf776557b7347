from itertools import combinations

import numpy as np
from pytest import approx
from shapes import NO_BOXES, boxes_of, mask_of

from adam_label.method import heat
from adam_label.method.boxes import over_union
from adam_label.method.heat import Heat, box_of, profile

HOT = 3.0
LEFT, RIGHT, BOTH = [0.1, 0.2, 0.3, 0.6], [0.6, 0.2, 0.9, 0.6], [0.1, 0.2, 0.9, 0.6]
TWO_THINGS = Heat(1.1 * (mask_of(LEFT) | mask_of(RIGHT)))


def two_spots():
    values = np.zeros((10, 20))
    values[2, 3], values[7, 15] = HOT, 2 * HOT
    return Heat(values)


def test_peaks_are_the_middles_of_their_cells_and_the_hottest_comes_first(monkeypatch):
    assert two_spots().peaks(NO_BOXES) == approx(np.array([[15.5 / 20, 0.75], [3.5 / 20, 0.25]]))

    monkeypatch.setattr(heat, "MOST_PEAKS", 1)
    assert two_spots().peaks(NO_BOXES) == approx(np.array([[15.5 / 20, 0.75]]))


def test_a_peak_in_a_known_box_is_explained():
    assert two_spots().peaks(boxes_of([0.5, 0.5, 1, 1])) == approx(np.array([[3.5 / 20, 0.25]]))


def test_a_hill_has_one_peak():
    down, across = np.indices((10, 10))

    hill = HOT * np.exp(-((down - 3) ** 2 + (across - 6) ** 2) / 8)

    assert Heat(hill).peaks(NO_BOXES) == approx(np.array([[0.65, 0.35]]))


def test_leftovers_are_the_hot_patches_that_no_box_holds_and_no_point_has_tried():
    spots, no_points = two_spots(), np.zeros((0, 2))
    hotter, cooler = spots.peaks(NO_BOXES).tolist()

    assert spots.leftovers(NO_BOXES, no_points).tolist() == [hotter, cooler]
    assert spots.leftovers(NO_BOXES, np.array([hotter])).tolist() == [cooler]
    assert spots.leftovers(boxes_of([0, 0, 0.5, 0.5]), np.array([hotter])).shape == (0, 2)
    assert spots.values.max() == 2 * HOT


def test_leftovers_are_few_and_spread_out(monkeypatch):
    monkeypatch.setattr(heat, "MOST_LEFTOVERS", 5)

    cells = 10 * Heat(np.full((10, 10), HOT)).leftovers(NO_BOXES, np.zeros((0, 2)))

    assert len(cells) == 5 and all(np.abs(one - other).max() > 1.5 for one, other in combinations(cells, 2))


def test_a_cold_map_has_no_peak_no_blob_and_nothing_solid():
    cold = Heat(np.random.default_rng(0).normal(0, 0.01, (6, 9)))

    assert cold.peaks(NO_BOXES).shape == (0, 2)
    assert [part.shape for part in cold.blobs()] == [(0, 4), (0,)]
    assert cold.solidity(boxes_of(LEFT)).tolist() == [0]


def test_each_hot_area_is_a_blob_and_there_is_no_other():
    boxes, heights = TWO_THINGS.blobs()

    overlap = over_union(boxes, boxes_of(LEFT, RIGHT))
    assert (overlap.max(axis=0) > 0.85).all() and (overlap.max(axis=1) > 0.6).all()
    assert heights == approx(1)


def test_neighbours_are_one_blob_at_a_low_level_and_two_at_a_high_one(monkeypatch):
    monkeypatch.setattr(heat, "LEVELS", (0.2, 0.6))
    values = 0.4 * mask_of(BOTH) + 0.4 * mask_of(LEFT) + 0.5 * mask_of(RIGHT)

    boxes, heights = Heat(values).blobs()

    assert boxes == approx(boxes_of(BOTH, LEFT, RIGHT), abs=0.025)
    assert heights == approx([0.9, 0.8, 0.9])


def test_solidity_is_the_share_that_the_largest_single_area_fills():
    half_off, between = [0, 0.2, 0.2, 0.6], [0.35, 0.2, 0.55, 0.6]

    assert TWO_THINGS.solidity(boxes_of(LEFT, half_off, BOTH, between)) == approx([1, 0.5, 3 / 8, 0])
    assert TWO_THINGS.solidity(NO_BOXES).shape == (0,)


def test_a_profile_is_the_mean_of_the_core_the_box_and_the_ring(monkeypatch):
    monkeypatch.setattr(heat, "CORE", 0.5)
    monkeypatch.setattr(heat, "SURROUND", 1.5)
    core, box, wider = [0.4, 0.4, 0.6, 0.6], [0.3, 0.3, 0.7, 0.7], [0.2, 0.2, 0.8, 0.8]
    values = 4.0 * mask_of(core) + 2 * mask_of(box) + mask_of(wider)

    assert profile(boxes_of(box), values)[0] == approx([7, 4, 1])
    assert profile(boxes_of(box), np.dstack([values, -values]))[0, :, 1] == approx([-7, -4, -1])


def test_a_box_that_fills_the_picture_has_no_ring():
    assert profile(boxes_of([0, 0, 1, 1]), np.ones((3, 5)))[0] == approx([1, 1, 0])


def test_slices_become_a_box_in_shares():
    assert box_of(np.s_[1:3, 2:10], (4, 20)).tolist() == [0.1, 0.25, 0.5, 0.75]
