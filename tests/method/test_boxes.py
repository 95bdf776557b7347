import numpy as np
from pytest import approx
from shapes import NO_BOXES, any_seed, boxes_of, mask_of, random_boxes

from adam_label.method.boxes import area, cover, cover_along, nesting, over_union, scaled, shared_area


def test_overlaps_of_a_crossing_an_inner_a_touching_and_a_distant_box():
    box, others = boxes_of([0, 0, 4, 2]), boxes_of([2, 1, 6, 4], [1, 0, 2, 2], [4, 0, 5, 2], [7, 7, 9, 9])

    assert area(others).tolist() == [12, 2, 2, 4]
    assert shared_area(box, others).tolist() == [[2, 2, 0, 0]]
    assert over_union(box, others)[0] == approx([2 / 18, 2 / 8, 0, 0])
    assert nesting(box, others)[0] == approx([2 / 8, 1, 0, 0])


@any_seed
def test_overlaps_are_those_of_counting_pixels(seed):
    boxes, others = random_boxes(seed, 7), random_boxes(seed + 10, 5)
    unions, nestings = over_union(boxes, others), nesting(boxes, others)

    for row, column in np.ndindex(7, 5):
        one, other = mask_of(boxes[row]), mask_of(others[column])
        assert unions[row, column] == approx((one & other).sum() / (one | other).sum())
        assert nestings[row, column] == approx((one & other).sum() / min(one.sum(), other.sum()))


def test_a_point_overlaps_nothing_and_no_boxes_give_empty_tables():
    point = boxes_of([1, 1, 1, 1])

    for overlap in (over_union, nesting):
        assert overlap(point, boxes_of(point[0], [0, 0, 2, 2])).tolist() == [[0, 0]]
        assert (overlap(NO_BOXES, point).shape, overlap(point, NO_BOXES).shape) == ((0, 1), (1, 0))
    assert cover(NO_BOXES, (2, 3)).shape == (0, 2, 3)


def test_a_box_is_scaled_about_its_centre():
    assert scaled(boxes_of([2, 4, 6, 6]), 2).tolist() == [[0, 3, 8, 7]]
    assert scaled(boxes_of([2, 4, 6, 6]), 0.5).tolist() == [[3, 4.5, 5, 5.5]]


def test_cover_is_the_share_of_each_cell_and_ignores_what_lies_outside():
    covered = cover(boxes_of([0.125, 0.25, 0.5, 1], [0.875, -3, 2, 0.5]), (2, 4))

    assert covered.tolist() == [[[0.25, 0.5, 0, 0], [0.5, 1, 0, 0]], [[0, 0, 0, 0.5], [0, 0, 0, 0]]]
    assert cover_along(boxes_of([0, 15, 0, 32]), 1, 4, 10, 50)[0] == approx([0.5, 1, 0.2, 0])


@any_seed
def test_cover_is_that_of_counting_pixels(seed):
    boxes = random_boxes(seed)

    counted = [mask_of(box).reshape(4, 5, 10, 2).mean(axis=(1, 3)) for box in boxes]

    assert cover(boxes, (4, 10)) == approx(np.array(counted))
