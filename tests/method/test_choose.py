import numpy as np
import pytest

from adam_label.method import choose
from adam_label.method.ballots import NO_NAME, Ballots, padded
from adam_label.method.choose import (
    FEWEST_BOXES,
    LEANING,
    LEAST_SHARE_OF_FAMILY,
    SETTLED,
    allowed_names,
    in_doubt,
    ranked_candidates,
    specific_names,
    supported_kinds,
)

DOG, CAT, POODLE, PUG = range(4)
FAMILY = np.array([DOG, CAT, DOG, DOG])
CROWD = round(2 * FEWEST_BOXES / LEAST_SHARE_OF_FAMILY)  # Enough that the fewest boxes are a sliver of it


@pytest.mark.parametrize(
    ("share", "affordable", "expected"),
    [(0.4, 0, [1, 4]), (0.6, 0, [0, 1, 4]), (1, 0, [0, 1, 3, 4]), (0.2, 3, [0, 1, 4]), (0, 3, [])],
)
def test_the_least_sure_boxes_get_another_look_and_settled_ones_never(
    monkeypatch, share, affordable, expected
):
    monkeypatch.setattr(choose, "ALWAYS_AFFORDABLE", affordable)
    votes = Ballots(np.zeros((5, 1), int), np.array([[0.5], [0.3], [SETTLED], [0.6], [0.1]]))
    assert in_doubt(votes, share).tolist() == expected


@pytest.mark.parametrize(
    ("poodles", "weight", "crowd", "expected"),
    [
        (FEWEST_BOXES, LEANING + 0.01, [], True),
        (FEWEST_BOXES - 1, 1, [], False),
        (FEWEST_BOXES, LEANING - 0.01, [], False),
        (FEWEST_BOXES, 1, [PUG] * CROWD, False),
        (FEWEST_BOXES, 1, [CAT] * CROWD, True),
        (0, 1, [], False),
    ],
)
def test_a_kind_needs_enough_boxes_and_more_than_a_sliver_of_its_family(poodles, weight, crowd, expected):
    names = np.array([POODLE] * poodles + crowd, int)[:, None]
    detail = Ballots(names, np.where(names == POODLE, weight, 1.0))
    assert supported_kinds(detail, FAMILY)[POODLE] == expected


@pytest.mark.parametrize(
    ("label", "names", "expected"),
    [
        (DOG, [CAT, POODLE, DOG], POODLE),
        (DOG, [DOG, POODLE, CAT], DOG),
        pytest.param(DOG, [PUG, POODLE, DOG], DOG, id="the likeliest kind is unsupported"),
        pytest.param(CAT, [POODLE, DOG, PUG], CAT, id="nothing in the family"),
        pytest.param(DOG, [CAT, NO_NAME, NO_NAME], DOG, id="padding"),
    ],
)
def test_a_box_takes_its_likeliest_kind_only_if_that_is_supported(label, names, expected):
    detail = Ballots.of_sets(np.array([names])).scaled(np.array([0.5, 0.3, 0.2]))
    supported = np.array([True, True, True, False])
    assert specific_names(np.array([label]), detail, FAMILY, supported).tolist() == [expected]


@pytest.mark.parametrize(("guard", "expected"), [(0, [7, 8, 9]), (0.75, [7, 8]), (0.8, [7]), (1, [7])])
def test_the_guard_allows_the_names_with_that_share_of_the_best_ones_votes(guard, expected):
    # 0.375 is 0.75 of 0.5.
    votes = Ballots(np.array([[7, 8, 9]]), np.array([[0.5, 0.375, 0.125]]))
    assert allowed_names(votes, guard).tolist() == [expected + [NO_NAME] * (3 - len(expected))]


def test_candidates_are_the_name_given_then_families_then_finer_names_once_each():
    votes = Ballots.of_sets(padded([[1, 2, 3, 4, 5, 6], [1, 2], [1]]))
    detail = Ballots.of_sets(padded([[7], [2, 7, 1, 8, 9, 10], [1]]))
    assert ranked_candidates(np.array([3, 7, 1]), votes, detail) == [[3, 1, 2, 4, 5], [7, 1, 2, 8, 9], [1]]
