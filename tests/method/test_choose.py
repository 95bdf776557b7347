import numpy as np
import pytest

from adam_label.method import choose
from adam_label.method.ballots import NO_NAME, Ballots, padded
from adam_label.method.choose import SETTLED, allowed_names, in_doubt, ranked_candidates


@pytest.mark.parametrize(
    ("share", "affordable", "expected"),
    [(0.4, 0, [1, 4]), (0.6, 0, [0, 1, 4]), (1, 0, [0, 1, 3, 4]), (0.2, 3, [0, 1, 4]), (0, 3, [])],
)
def test_the_least_sure_boxes_get_another_look_and_settled_ones_never(
    monkeypatch, share, affordable, expected
):
    monkeypatch.setattr(choose, "ALWAYS_AFFORDABLE", affordable)
    assert in_doubt(np.array([0.5, 0.3, SETTLED, 0.6, 0.1]), share).tolist() == expected


@pytest.mark.parametrize(("guard", "expected"), [(0, [7, 8, 9]), (0.75, [7, 8]), (0.8, [7]), (1, [7])])
def test_the_guard_allows_the_names_with_that_share_of_the_best_ones_votes(guard, expected):
    # 0.375 is 0.75 of 0.5.
    votes = Ballots(np.array([[7, 8, 9]]), np.array([[0.5, 0.375, 0.125]]))
    assert allowed_names(votes, guard).tolist() == [expected + [NO_NAME] * (3 - len(expected))]


def test_candidates_are_the_name_given_then_classes_then_finer_names_once_each():
    votes = Ballots.of_sets(padded([[1, 2, 3, 4, 5, 6], [1, 2], [1]]))
    detail = Ballots.of_sets(padded([[7], [2, 7, 1, 8, 9, 10], [1]]))
    assert ranked_candidates(np.array([3, 7, 1]), votes, detail) == [[3, 1, 2, 4, 5], [7, 1, 2, 8, 9], [1]]
