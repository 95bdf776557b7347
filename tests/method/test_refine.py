from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label import arrays
from adam_label.arrays import unit
from adam_label.method.ballots import NO_NAME, padded
from adam_label.method.refine import group_similarity, refine
from adam_label.method.vote import Neighbours

X, Y = (1, 0), (0, 1)
# Box 0 looks like group 1 and is in group 0, whose pairs have cosines 0, 0 and 1: a cohesion of 1/3.
# Its own similarity is 0, and that of boxes 1 and 2 is 1/2, so it is the only outlier.
STRAY = [Y, X, X, Y, Y], [0, 0, 0, 1, 1]
# Boxes 0 and 1 are both outliers: 1/4 against (1 + 3) / 10. Box 0 hears box 5, and so takes label 1.
STRAYS = [Y, Y, X, X, X, Y], [0, 0, 0, 0, 0, 1]


def refined(scene, rows, weights, sets=None, rounds=10, allowed=None):
    embeddings, labels = np.float32(scene[0]), np.array(scene[1])
    sets = labels[:, None] if sets is None else padded(sets)
    neighbours = Neighbours(np.array(rows, int), np.float32(weights))
    return refine(embeddings, labels, sets, neighbours, rounds, allowed and np.array(allowed))


def labels_by_round(history):
    return [step.labels.tolist() for step in history]


def test_similarity_is_the_mean_cosine_to_the_others_and_cohesion_the_mean_over_pairs():
    # In group 7, a.b = 0.6, a.c = 0 and b.c = 0.8. The box with label 2 is alone.
    similarity, cohesion = group_similarity(np.float32([X, X, (0.6, 0.8), Y]), np.array([7, 2, 7, 7]))
    assert_allclose(similarity, [0.6 / 2, np.nan, 1.4 / 2, 0.8 / 2], rtol=1e-6)
    assert_allclose(cohesion, [1.4 / 3, np.nan, 1.4 / 3, 1.4 / 3], rtol=1e-6)


@pytest.mark.parametrize("cells", [1, 50, arrays.BLOCK_CELLS])
def test_group_similarity_agrees_with_forming_every_pair(monkeypatch, cells):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    random = np.random.default_rng(0)
    embeddings, labels = unit(random.normal(size=(40, 6))), random.choice([NO_NAME, 0, 3, 900], 40)
    cosines = embeddings @ embeddings.T
    similarity, cohesion = group_similarity(embeddings, labels)
    for box, label in enumerate(labels):
        group = np.flatnonzero(labels == label)
        assert similarity[box] == pytest.approx(cosines[box, group[group != box]].mean(), abs=1e-6)
        assert cohesion[box] == pytest.approx(np.mean([cosines[p] for p in combinations(group, 2)]), abs=1e-6)


def test_only_an_outlier_is_voted_on_and_refinement_stops_when_a_round_changes_nothing():
    # Every box's neighbour has the other label.
    history = refined(STRAY, [[3], [3], [3], [1], [1]], [[1]] * 5)
    assert labels_by_round(history) == [[0, 0, 0, 1, 1], [1, 0, 0, 1, 1], [1, 0, 0, 1, 1]]
    assert [step.stability for step in history] == pytest.approx([1, 4 / 5, 1])
    assert [step.cohesion for step in history] == pytest.approx([(1 / 3 + 1) / 2, 1, 1])


@pytest.mark.parametrize(
    ("sets", "weights", "expected"),
    [
        pytest.param([[0], [1], [1]], [0.9, 0.4, 0.4], 0, id="one near beats two far"),
        pytest.param([[0], [1], [1]], [0.7, 0.4, 0.4], 1, id="two add up"),
        pytest.param([[2, 5], [3, 5], [0]], [0.5, 0.5, 0.9], 5, id="every label of a set counts"),
        pytest.param([[1], [1], [0]], [0.5, -0.9, 0.4], 1, id="an opposite has no say"),
        pytest.param([[1], [1], [1]], [0, 0, -1], 0, id="no weight at all"),
        pytest.param([[], [], []], [1, 1, 1], 0, id="empty sets"),
    ],
)
def test_an_outlier_takes_the_weighted_vote_over_its_neighbours_label_sets(sets, weights, expected):
    history = refined(STRAY, [[2, 3, 4]], [weights], [[0], [0], *sets])
    assert history[-1].labels.tolist() == [expected]


@pytest.mark.parametrize(("own", "other"), [(0, 1), (1, 0)])
@pytest.mark.parametrize("weights", [[0.5, 0.25, 0.25], [0.7, 0.1, 0.6], [0.3, 0.1, 0.2]])
def test_a_tie_leaves_a_box_as_it_is(own, other, weights):
    history = refined((STRAY[0], [own] * 3 + [other] * 2), [[1, 3, 4]], [weights])
    assert labels_by_round(history) == [[own], [own]]


@pytest.mark.parametrize(("rounds", "steps"), [(0, 1), (1, 2), (2, 3), (3, 4), (10, 4)])
def test_a_new_label_is_seen_in_the_next_round_up_to_the_round_limit(rounds, steps):
    # Box 1 hears 0.9 for label 0 and 0.5 for label 1. Once box 0 lists both, label 1 has 0.9 + 0.5.
    history = refined(STRAYS, [[5, 1], [0, 5]], [[1, 0], [0.9, 0.5]], rounds=rounds)
    assert labels_by_round(history) == [[0, 0], [1, 0], [1, 1], [1, 1]][:steps]
    assert [step.stability for step in history] == [1, 0.5, 0.5, 1][:steps]


@pytest.mark.parametrize("first_set", [[0], [0, 1]])
def test_a_new_label_joins_the_set_once_and_drops_none(first_set):
    # Box 1 hears only box 0, whose set becomes {0, 1}: a tie.
    history = refined(STRAYS, [[5], [0]], [[1], [1]], [first_set, [0], [0], [0], [0], [1]])
    assert history[-1].labels.tolist() == [1, 0]


@pytest.mark.parametrize(("allowed", "expected"), [([0, 1], 1), ([0, NO_NAME], 0), ([0, 2], 0)])
def test_the_guard_admits_the_winner_or_nothing(allowed, expected):
    # Label 1 wins, and label 2 is second.
    history = refined(STRAY, [[3, 4]], [[1, 0.5]], [[0], [0], [0], [1], [2]], allowed=[allowed])
    assert history[-1].labels.tolist() == [expected]


def test_later_entries_keep_their_label_even_as_outliers():
    # Entry 2 is the outlier, and has no row of neighbours.
    history = refined(([X, X, Y, Y, Y], STRAY[1]), [[3], [3]], [[1], [1]])
    assert labels_by_round(history) == [[0, 0], [0, 0]]
    assert history[-1].cohesion == pytest.approx((1 / 3 + 1) / 2)


def test_rounding_makes_no_outlier_of_identical_boxes():
    labels = [size for size in range(2, 20) for _ in range(size)]
    embeddings, boxes = unit(np.random.default_rng(0).normal(size=(20, 768)))[labels], len(labels)
    history = refined((embeddings, labels), [[0]] * boxes, [[1]] * boxes, [[99]] * boxes)
    assert labels_by_round(history) == [labels, labels]


@pytest.mark.parametrize(("labels", "cohesion"), [([4], np.nan), ([4, 5], np.nan), ([4, 4], 0.6)])
def test_one_or_two_boxes_keep_their_labels(labels, cohesion):
    boxes = len(labels)
    rows = np.array([[1], [0]])[:boxes, : boxes - 1]
    scene = np.array([X, (0.6, 0.8)])[:boxes], np.array(labels, int)
    last = refined(scene, rows, np.ones(rows.shape))[-1]
    assert (last.labels.tolist(), last.stability) == (labels, 1)
    assert last.cohesion == pytest.approx(cohesion, nan_ok=True)


def test_refinement_leaves_its_arguments_unchanged():
    labels, sets = np.array(STRAY[1]), np.array(STRAY[1])[:, None]
    history = refine(np.float32(STRAY[0]), labels, sets, Neighbours(np.array([[3]]), np.ones((1, 1))), 10)
    assert history[-1].labels.tolist() == [1]
    assert labels.tolist() == sets.ravel().tolist() == STRAY[1]


@pytest.mark.parametrize("cells", [1, arrays.BLOCK_CELLS])
def test_a_round_agrees_with_the_method_applied_box_by_box(monkeypatch, cells):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    random = np.random.default_rng(1)
    embeddings, labels = unit(random.normal(size=(60, 4))), random.integers(0, 4, 60)
    cosines = embeddings @ embeddings.T
    rows = np.argsort(-cosines)[:, 1:9]
    expected = labels.copy()
    for box, label in enumerate(labels):
        group = np.flatnonzero(labels == label)
        if cosines[box, group[group != box]].mean() < np.mean([cosines[p] for p in combinations(group, 2)]):
            expected[box] = np.bincount(labels[rows[box]], cosines[box, rows[box]]).argmax()
    last = refined((embeddings, labels), rows, np.take_along_axis(cosines, rows, axis=1), rounds=1)[-1]
    assert last.labels.tolist() == expected.tolist() != labels.tolist()
    assert last.stability == pytest.approx((expected == labels).mean())


def test_no_boxes_have_no_similarities():
    similarity, cohesion = group_similarity(np.zeros((0, 2), np.float32), np.zeros(0, int))
    assert similarity.shape == cohesion.shape == (0,)
