import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label import arrays
from adam_label.arrays import entropy, group_rows, largest, row_blocks, shares, softmax, sums_by, unit


def test_unit_vectors_are_float32_and_a_zero_vector_stays_zero():
    vectors = unit(np.array([[3.0, -4.0], [0.0, 0.0]]))
    assert vectors.dtype == np.float32
    assert_allclose(vectors, [[0.6, -0.8], [0, 0]])


def test_half_precision_vectors_do_not_overflow_on_the_way_to_unit_length():
    # 300 squared is past float16's largest, 65,504.
    assert_allclose(unit(np.array([300, 400], np.float16)), [0.6, 0.8])


def test_shares_sum_to_one_and_a_row_of_zeros_stays_zero():
    assert shares(np.array([[1.0, 3.0], [0.0, 0.0]])).tolist() == [[0.25, 0.75], [0, 0]]


@pytest.mark.parametrize("offset", [0, 5000, -5000])
def test_softmax_depends_only_on_the_differences(offset):
    assert_allclose(softmax(np.log([[1, 3, 4]]) + offset), [[1 / 8, 3 / 8, 4 / 8]])


@pytest.mark.parametrize(
    ("rows", "width", "expected"),
    [
        (5, 4, [(0, 2), (2, 4), (4, 5)]),  # 10 cells hold 2 rows of 4.
        (4, 5, [(0, 2), (2, 4)]),
        (2, 99, [(0, 1), (1, 2)]),
        (3, 0, [(0, 3)]),
        (0, 4, [(0, 0)]),
    ],
)
def test_blocks_cover_each_row_once_within_the_budget(monkeypatch, rows, width, expected):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", 10)
    assert [(block.start, block.stop) for block in row_blocks(rows, width)] == expected


@pytest.mark.parametrize(("count", "expected"), [(0, []), (1, [2]), (3, [2, 0, 3]), (9, [2, 0, 3, 1])])
def test_the_largest_come_first_and_equals_keep_their_order(count, expected):
    row = [5.0, -1.0, 7.0, 5.0]
    columns, values = largest(np.array([row]), count)
    assert columns.tolist() == [expected]
    assert values.tolist() == [[row[column] for column in expected]]


def test_the_largest_are_those_of_a_full_sort():
    values = np.random.default_rng(0).normal(size=(20, 300))
    assert largest(values, 40)[0].tolist() == np.argsort(-values)[:, :40].tolist()


@pytest.mark.parametrize(("size", "expected"), [(0, [2, 0, 13]), (5, [2, 0, 13, 0, 0])])
def test_weights_are_summed_by_key(size, expected):
    assert sums_by(np.array([[2, 0], [2, 2]]), np.array([[1.0, 2.0], [4.0, 8.0]]), size).tolist() == expected


def test_sums_of_nothing_are_still_floats():
    sums = sums_by(np.zeros(0, int), np.zeros(0), 2)
    assert (sums.tolist(), sums.dtype) == ([0, 0], float)


@pytest.mark.parametrize(
    ("keys", "expected"), [([7, -1, 7, 3], [(-1, [1]), (3, [3]), (7, [0, 2])]), ([4], [(4, [0])]), ([], [])]
)
def test_rows_are_grouped_by_ascending_key(keys, expected):
    assert [(key, rows.tolist()) for key, rows in group_rows(np.array(keys, int)).items()] == expected


def test_entropy_is_in_bits_and_an_impossible_name_adds_none():
    rows = np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.5, 0.25, 0.25, 0], [0.25] * 4, [0] * 4])
    assert_allclose(entropy(rows), [0, 1, 1.5, 2, 0])
    assert entropy(rows[:0]).shape == (0,)
