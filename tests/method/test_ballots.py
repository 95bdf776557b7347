from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from votes import rows_of

from adam_label import arrays
from adam_label.method.ballots import NO_NAME, Ballots, padded, tally

BALLOTS = Ballots(np.array([[2, 0, 2], [1, NO_NAME, NO_NAME]]), np.array([[1.0, 4.0, 5.0], [3.0, 0, 0]]))


def test_a_set_gives_each_name_a_full_vote_and_padding_none():
    assert Ballots.of_sets(np.array([[0, 3, NO_NAME]])).weights.tolist() == [[1, 1, 0]]


def test_renaming_leaves_the_padding():
    assert BALLOTS.renamed(np.array([7, 8, 7])).names.tolist() == [[7, 7, 7], [8, NO_NAME, NO_NAME]]


def test_a_name_that_a_row_holds_twice_has_both_weights():
    assert BALLOTS.weight_of(np.array([2, 2])).tolist() == [1 + 5, 0]
    assert BALLOTS.totals(4).tolist() == [4, 3, 1 + 5, 0]


@pytest.mark.parametrize("cells", [1, 60, arrays.BLOCK_CELLS])
@pytest.mark.parametrize(("boxes", "width"), [(0, 5), (1, 1), (3, 0), (20, 5)])
def test_the_weights_of_several_names_are_looked_up_row_by_row(monkeypatch, cells, boxes, width):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    random = np.random.default_rng(0)
    names, asked = random.integers(NO_NAME, 4, (boxes, width)), random.integers(NO_NAME, 5, (boxes, 3))
    ballots = Ballots(names, random.random(names.shape) * (names != NO_NAME))
    expected = [[row[name] for name in some] for row, some in zip(rows_of(ballots), asked, strict=True)]
    assert_allclose(ballots.weights_of(asked), np.reshape(expected, (boxes, 3)))


@pytest.mark.parametrize("count", [1, 2, 9])
def test_the_best_names_come_first_and_the_padding_last(count):
    best = BALLOTS.best(count)
    assert best.names.tolist() == [[2, 0, 2][:count], [1, NO_NAME, NO_NAME][:count]]
    assert best.weights.tolist() == [[5, 4, 1][:count], [3, 0, 0][:count]]


def test_stacked_ballots_are_padded_to_the_widest_even_if_that_has_no_rows():
    stacked = Ballots.stacked([BALLOTS.best(1), BALLOTS[:0], BALLOTS.best(2)[:1]])
    assert stacked.names.tolist() == [[2, NO_NAME, NO_NAME], [1, NO_NAME, NO_NAME], [2, 0, NO_NAME]]
    assert stacked.weights.tolist() == [[5, 0, 0], [3, 0, 0], [5, 4, 0]]


def test_gathered_ballots_lie_side_by_side_each_scaled_by_its_weight():
    gathered = BALLOTS.gathered(np.array([[1, 0]]), np.array([[2.0, 0.5]]))
    assert gathered.names.tolist() == [[1, NO_NAME, NO_NAME, 2, 0, 2]]
    assert gathered.weights.tolist() == [[6, 0, 0, 0.5, 2, 2.5]]


def test_a_tally_adds_up_by_name_over_the_parts_and_pads_a_short_row():
    # Row 0: name 0 has 4 + 3, and name 2 has 1 + 5. Row 1: name 1 has 3 + 1.
    result = tally(BALLOTS, Ballots(np.array([[0], [1]]), np.array([[3.0], [1.0]])), keep=2)
    assert result.names.tolist() == [[0, 2], [1, NO_NAME]]
    assert result.weights.tolist() == [[7, 6], [4, 0]]


def test_a_name_with_no_weight_still_comes_before_the_padding():
    assert tally(Ballots(np.array([[NO_NAME, 5]]), np.zeros((1, 2))), keep=2).names.tolist() == [[5, NO_NAME]]


@pytest.mark.parametrize(("shape", "expected"), [((0, 3), (0, 2)), ((2, 0), (2, 0)), ((1, 1), (1, 1))])
def test_a_tally_takes_no_boxes_and_no_names(shape, expected):
    result = tally(Ballots.of_sets(np.full(shape, NO_NAME)), keep=2)
    assert result.names.shape == result.weights.shape == expected


@pytest.mark.parametrize("cells", [1, 200, arrays.BLOCK_CELLS])
@pytest.mark.parametrize("keep", [1, 3, 8])
def test_a_tally_agrees_with_a_counter(monkeypatch, cells, keep):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    random = np.random.default_rng(keep)
    names = random.integers(NO_NAME, 5, (40, 8))
    weights = random.random(names.shape) * (names != NO_NAME)
    result = tally(Ballots(names[:, :3], weights[:, :3]), Ballots(names[:, 3:], weights[:, 3:]), keep=keep)
    for row in range(len(names)):
        sums = Counter()
        for name, weight in zip(names[row], weights[row], strict=True):
            sums[name] += weight
        del sums[NO_NAME]
        expected = (sums.most_common() + [(NO_NAME, 0)] * keep)[:keep]
        assert_allclose(np.column_stack([result.names[row], result.weights[row]]), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("rows", "expected"), [([[4], [1, 2]], [[4, NO_NAME], [1, 2]]), ([[]], [[NO_NAME]]), ([], [])]
)
def test_lists_are_padded_to_the_longest_or_to_one(rows, expected):
    assert padded(rows).tolist() == expected
