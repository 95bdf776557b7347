import numpy as np
import pytest
from shapes import NO_BOXES, any_seed, boxes_of, mask_of, random_boxes, regions_of

from adam_label.method import regions
from adam_label.method.boxes import over_union
from adam_label.method.heat import Heat
from adam_label.method.lesson import Patches
from adam_label.method.regions import Regions, chances, distinct, features, outlined, without_repeats

DOG, DOG_AGAIN, HEAD = [0.1, 0.1, 0.5, 0.5], [0.11, 0.1, 0.51, 0.5], [0.15, 0.15, 0.25, 0.25]
CAT, BOTH = [0.6, 0.6, 0.9, 0.9], [0.05, 0.05, 0.95, 0.95]


def kept(found, given=(), solidity=1.0):
    return without_repeats(found, boxes_of(*given), np.full(len(given), solidity)).names


def test_stacking_and_picking_keep_each_regions_columns_together():
    stack = Regions.stacked([regions_of([DOG, CAT], [0.1, 0.2]), regions_of([HEAD], 0.3, 0.4, 0.5)])

    for rows in (np.array([1, 2]), np.array([False, True, True])):
        columns = [np.asarray(column).tolist() for column in vars(stack[rows]).values()]
        assert columns == [[CAT, HEAD], [0.2, 0.3], [0, 0.4], ["1", "0"], [1, 0.5]]
    assert Regions.stacked([]).boxes.shape == (0, 4)


def test_a_detection_gives_way_only_to_a_better_one_that_is_kept():
    chain = boxes_of([4, 0, 14, 1], [0, 0, 10, 1], [2, 0, 12, 1])  # Neighbours share 2/3, the ends 3/7.

    assert distinct(chain, np.array([0.5, 0.9, 0.7]), overlap=0.6).tolist() == [1, 0]
    assert distinct(NO_BOXES, np.zeros(0)).tolist() == []


def test_of_very_many_detections_the_best_are_kept(monkeypatch):
    monkeypatch.setattr(regions, "MOST_DETECTIONS", 2)

    assert distinct(boxes_of(DOG, CAT, HEAD), np.array([0.1, 0.5, 0.9])).tolist() == [2, 1]


def test_stray_specks_do_not_stretch_an_outline_and_an_empty_mask_has_none():
    masks = np.full((2, 10, 20), -9.0)
    masks[1, 2:6, 4:10] = masks[1, 0, 0] = masks[1, 9, 18:] = 9

    boxes, traits = outlined(masks, np.array([0.3, 0.8]))

    assert (boxes.tolist(), traits.tolist()) == ([[0.2, 0.2, 0.5, 0.6]], [[0.8, 1]])
    assert [part.shape for part in outlined(masks[:1], np.ones(1))] == [(0, 4), (0, 2)]


def test_a_thin_slanting_thing_is_one_piece():
    assert outlined(18 * np.eye(5)[None] - 9, np.ones(1))[0].tolist() == [[0, 0, 1, 1]]


def test_a_mask_with_a_hazy_edge_is_less_sharp():
    mask = np.array([[[9, 9, 0.1, -0.1, -9]]])

    assert outlined(mask, np.ones(1))[1].tolist() == [[1, 0.5]]


def chances_beside_a_dog(detected=(), scores=(), outlines=()):
    dog = 1.0 * mask_of(DOG)
    patches = Patches(np.dstack([dog, 1 - dog]), (dog - dog.mean()) / dog.std())
    traits = np.ones((len(outlines), 2))
    table = features(boxes_of(*detected), np.array(scores), boxes_of(*outlines), traits, Heat(dog), patches)
    assert np.isfinite(table).all()
    return chances(table)


def test_each_source_that_agrees_makes_a_box_likelier():
    on_the_dog, on_the_floor = chances_beside_a_dog([DOG, [0.55, 0.55, 0.95, 0.95]], [0.3, 0.3])

    assert on_the_floor < on_the_dog
    assert on_the_dog < chances_beside_a_dog([DOG], [0.9])[0]
    assert on_the_dog < chances_beside_a_dog([DOG], [0.3], [DOG_AGAIN])[0]


@pytest.mark.parametrize(("detected", "outlines"), [(0, 0), (0, 3), (3, 0), (3, 3)])
def test_any_box_gets_a_chance(detected, outlines):
    odd = [[0, 0, 1, 1], [0.5, 0.5, 0.501, 0.501], [0, 0.99, 1, 1]]

    found = chances_beside_a_dog(odd[:detected], [0, 0.5, 1][:detected], odd[:outlines])

    assert found.shape == (detected + outlines,) and ((found >= 0) & (found <= 1)).all()


def test_regions_come_best_first_without_duplicates_or_the_hopeless():
    found = regions_of([DOG, CAT, DOG_AGAIN, [0.6, 0, 0.9, 0.3]], [0.7, 0.9, 0.8, 0.001], scores=0.9)

    assert kept(found) == ["1", "2"]
    assert kept(regions_of([])) == []


def test_a_part_of_a_solid_object_goes_unless_the_detector_saw_it():
    assert kept(regions_of([DOG, HEAD], [0.99, 0.8])) == ["0"]
    assert kept(regions_of([DOG, HEAD], [0.99, 0.8], scores=[0, 0.7])) == ["0", "1"]


def test_a_backdrop_does_not_own_the_things_on_it():
    assert kept(regions_of([BOTH, DOG, CAT], [0.99, 0.9, 0.8], solidity=[0.05, 1, 1])) == ["0", "1", "2"]


def test_a_group_goes_once_its_members_are_found():
    assert kept(regions_of([BOTH, DOG, CAT], [0.8, 0.99, 0.98], solidity=0.05)) == ["1", "2"]


def test_only_the_detector_can_tell_two_objects_that_overlap_much():
    share = (regions.DUPLICATE + regions.DETECTED_DUPLICATE) / 2
    shift = 0.5 * (1 - share) / (1 + share)
    pair = [[0, 0, 0.5, 0.5], [shift, 0, 0.5 + shift, 0.5]]

    assert kept(regions_of(pair, [0.9, 0.8], scores=0.9)) == ["0", "1"]
    assert kept(regions_of(pair, [0.9, 0.8], scores=0)) == ["0"]


def test_a_given_box_comes_before_the_surest_region():
    found = regions_of([DOG_AGAIN, HEAD, CAT], [1, 0.9, 0.8], scores=[1, 0, 0])

    assert kept(found, given=[DOG]) == ["2"]
    assert kept(found, given=[BOTH], solidity=0.05) == ["0", "2"]


@any_seed
def test_no_region_that_is_kept_repeats_another_or_gains_in_chance_whatever_their_order(seed):
    random = np.random.default_rng(seed)
    found, given = regions_of(random_boxes(seed, 60), *random.random((3, 60))), random_boxes(seed + 10, 2)
    before = found.chances.copy()

    left = without_repeats(found, given, np.ones(2))

    rows = list(map(int, left.names))
    assert len(set(rows)) == len(rows) > 1 and (found.chances == before).all()
    assert (left.boxes == found.boxes[rows]).all() and (left.chances <= before[rows]).all()
    assert (np.diff(left.chances) <= 0).all()
    assert np.triu(over_union(left.boxes, left.boxes), 1).max() <= regions.DETECTED_DUPLICATE
    assert over_union(left.boxes, given).max() <= regions.DUPLICATE
    assert kept(found[random.permutation(60)], given) == left.names
