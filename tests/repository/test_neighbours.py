import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label import arrays
from adam_label.arrays import unit
from adam_label.repository.neighbours import nearest

# The cosines to the first are 1, -1, 0.6 and 0.8.
ENTRIES = np.float32([[1, 0], [-1, 0], [0.6, 0.8], [0.8, -0.6]])


@pytest.mark.parametrize(
    ("count", "options", "rows", "similarity"),
    [
        (2, {}, [3, 2], [0.8, 0.6]),
        (250, {}, [3, 2, 1], [0.8, 0.6, -1]),
        (250, {"include_self": True}, [0, 3, 2, 1], [1, 0.8, 0.6, -1]),
        (250, {"skip": 2}, [3, 2], [0.8, 0.6]),
        (250, {"skip": 4}, [], []),
    ],
)
def test_the_nearest_come_first_and_no_more_than_there_are(count, options, rows, similarity):
    found = nearest(ENTRIES, 1, count, **options)
    assert found.rows.tolist() == [rows]
    assert_allclose(found.similarity, [similarity])


def test_an_identical_entry_is_a_neighbour_though_the_box_itself_is_not():
    assert nearest(ENTRIES[[0, 2, 0]], 3, 1).rows[[0, 2]].tolist() == [[2], [0]]


@pytest.mark.parametrize(
    ("entries", "queries", "expected"), [(0, 0, []), (3, 0, []), (1, 1, [[]]), (2, 2, [[1], [0]])]
)
def test_the_search_takes_the_smallest_sizes(entries, queries, expected):
    found = nearest(ENTRIES[:entries], queries, 8)
    assert found.rows.tolist() == expected
    assert found.similarity.shape == found.rows.shape


@pytest.mark.parametrize("cells", [1, 100, arrays.BLOCK_CELLS])
@pytest.mark.parametrize(("include_self", "skip"), [(False, 0), (True, 0), (False, 20), (True, 7)])
@pytest.mark.parametrize("count", [4, 250])
def test_the_search_agrees_with_sorting_every_cosine(monkeypatch, cells, include_self, skip, count):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    entries = unit(np.random.default_rng(0).normal(size=(30, 5)))
    found = nearest(entries, 20, count, include_self, skip)
    assert len(found.rows) == 20
    for query in range(20):
        cosines = entries @ entries[query]
        expected = [row for row in np.argsort(-cosines) if row >= skip and (include_self or row != query)]
        assert found.rows[query].tolist() == expected[:count]
        assert_allclose(found.similarity[query], cosines[expected[:count]], atol=1e-6)
