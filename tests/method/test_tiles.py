import numpy as np
import pytest
from pytest import approx
from shapes import NO_BOXES, any_seed, boxes_of, random_boxes, regions_of

from adam_label.method.boxes import area, nesting
from adam_label.method.tiles import OVERLAP, WHOLE, into_tile, out_of_tile, plan_tiles

TOP_RIGHT = (0.5, 0.0, 1.0, 0.25)


def test_one_tile_is_the_whole_picture_once():
    assert plan_tiles(1) == [WHOLE]


@pytest.mark.parametrize("count", range(2, 9))
def test_equal_parts_fill_the_picture_and_overlap_their_neighbours(count):
    whole, *parts = plan_tiles(count)
    parts = np.array(parts)

    assert whole == WHOLE and len(np.unique(parts, axis=0)) == count**2
    assert area(parts) == approx(area(parts)[0])
    assert parts.min() == 0 and parts.max() <= 1 and parts[-1, 2:] == approx(1)
    assert nesting(parts[:1], parts[[1, count]]) == approx(OVERLAP)


def test_a_tile_gets_the_parts_of_the_boxes_that_lie_in_it():
    inside, crossing = [0.625, 0.125, 0.75, 0.25], [0.25, 0.125, 0.75, 1]
    touching, outside = [0, 0, 0.5, 1], [0, 0.5, 0.25, 1]

    parts = into_tile(boxes_of(inside, touching, crossing, outside), TOP_RIGHT)

    assert parts.tolist() == [[0.25, 0.5, 0.5, 1], [0, 0.5, 0.5, 1]]


@any_seed
def test_a_box_within_a_tile_comes_back_where_it_was(seed):
    within = 0.2 + 0.6 * random_boxes(seed)

    for tile in plan_tiles(3):
        back = out_of_tile(regions_of(within), tile).boxes
        assert nesting(back, boxes_of(tile)) == approx(1)
        assert into_tile(back, tile) == approx(within)


def test_a_tiles_edge_cuts_a_box_and_the_pictures_edge_does_not():
    left, top, right, bottom = [0, 0.4, 0.2, 0.6], [0.4, 0, 0.6, 0.2], [0.8, 0.4, 1, 0.6], [0.4, 0.8, 0.6, 1]
    regions = regions_of([left, top, right, bottom], chances=[0.1, 0.2, 0.3, 0.4])

    kept = out_of_tile(regions, TOP_RIGHT)

    assert (kept.names, kept.chances.tolist()) == (["1", "2"], [0.2, 0.3])
    assert kept.boxes == approx(boxes_of([0.7, 0, 0.8, 0.05], [0.9, 0.1, 1, 0.15]))
    assert out_of_tile(regions, WHOLE).names == regions.names


@pytest.mark.parametrize("count", range(2, 9))
def test_a_small_object_is_whole_in_some_tile_wherever_it_lies(count):
    _, *parts = plan_tiles(count)
    side = parts[0][2] * OVERLAP / 2

    for start in np.linspace(0, 1 - side, 25):
        box = boxes_of([start, start, start + side, start + side])
        seen = np.vstack([out_of_tile(regions_of(into_tile(box, tile)), tile).boxes for tile in parts])
        assert np.isclose(seen, box).all(axis=1).any()


def test_an_empty_tile_gives_no_boxes():
    assert out_of_tile(regions_of(into_tile(NO_BOXES, TOP_RIGHT)), TOP_RIGHT).boxes.shape == (0, 4)
