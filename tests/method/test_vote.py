from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from votes import any_size, assert_cue, passed_on, random_standing

from adam_label import arrays
from adam_label.method.ballots import NO_NAME, Ballots, padded
from adam_label.method.vote import (
    FULL_LIKENESS,
    SAME_IMAGE,
    UNVOTED,
    Neighbours,
    among_neighbours,
    label_probabilities,
    rerank,
    vote,
    with_labelled_neighbours,
)


def near(rows, similarity):
    return Neighbours(np.array(rows, int), np.array(similarity, np.float32))


def first_row(ballots):
    pairs = zip(ballots.names[0].tolist(), ballots.weights[0].tolist(), strict=True)
    return {name: weight for name, weight in pairs if weight}


def test_a_labels_probability_is_the_share_of_the_weight_of_the_neighbours_that_list_it():
    # Label 0: 0.9. Label 1: 0.9 + 0.6 + 0.5 = 2. Label 2: 0.5. Z = 3.4. The last entry is no neighbour.
    sets = padded([[0, 1], [1], [2, 1], [3]])
    result = label_probabilities(sets, near([[0, 1, 2]], [[0.9, 0.6, 0.5]]), keep=3)
    assert result.names.tolist() == [[1, 0, 2]]
    assert_allclose(result.weights, [[2 / 3.4, 0.9 / 3.4, 0.5 / 3.4]], rtol=1e-6)


@pytest.mark.parametrize(
    ("sets", "similarity", "keep", "expected"),
    [
        pytest.param([[0], [1], [1]], [0.9, 0.3, 0.3], 2, {0: 0.6, 1: 0.4}, id="one near beats two far"),
        pytest.param([[0], [1], [1]], [0.9, 0.3, 0.3], 1, {0: 0.6}, id="Z counts the labels not kept"),
        pytest.param([[0], [1], [0]], [0.6, 0.2, -0.9], 2, {0: 0.75, 1: 0.25}, id="an opposite has no say"),
        pytest.param([[], [4], []], [0.9, 0.3, 0.3], 2, {4: 1}, id="an empty set is not in Z"),
        pytest.param([[], [], []], [0.9, 0.3, 0.3], 2, {}, id="only empty sets"),
        pytest.param([[0], [1], [2]], [0, -0.1, -1], 2, {}, id="no weight at all"),
    ],
)
def test_label_probabilities_follow_the_papers_formula(sets, similarity, keep, expected):
    result = label_probabilities(padded(sets), near([[0, 1, 2]], [similarity]), keep)
    assert first_row(result) == pytest.approx(expected)


@pytest.mark.parametrize(("boxes", "voters"), [(0, 2), (1, 0), (0, 0)])
def test_there_is_no_vote_without_boxes_or_voters(boxes, voters):
    neighbours = near(np.zeros((boxes, voters)), np.ones((boxes, voters)))
    result = label_probabilities(padded([[1]]), neighbours, keep=3)
    assert (len(result.names), result.weights.size) == (boxes, 0)


@pytest.mark.parametrize("cells", [1, 400, arrays.BLOCK_CELLS])
def test_the_vote_agrees_with_a_sum_over_each_neighbour_and_name(monkeypatch, cells):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    random = np.random.default_rng(0)
    names = random.integers(NO_NAME, 7, (30, 3))
    ballots = Ballots(names, random.random(names.shape) * (names != NO_NAME))
    rows, weights = random.integers(0, 30, (25, 5)), random.random((25, 5))
    result = vote(ballots, rows, weights, keep=4)
    for box in range(25):
        sums = Counter()
        for row, weight in zip(rows[box], weights[box], strict=True):
            for name, share in zip(names[row], ballots.weights[row], strict=True):
                sums[name] += weight * share
        del sums[NO_NAME]
        assert first_row(result[box : box + 1]) == pytest.approx(dict(sums.most_common(4)))


def test_the_rerank_orders_by_text_similarity_and_ignores_the_padding():
    # exp(logits) is 1, 5 and 2, of 8 in all.
    result = rerank(np.array([[4, 7, NO_NAME, 2]]), np.log([[1, 5, 1000, 2]], dtype=np.float32))
    assert result.names.tolist() == [[7, 2, 4, NO_NAME]]
    assert_allclose(result.weights, [[5 / 8, 2 / 8, 1 / 8, 0]], rtol=1e-6)


@pytest.mark.parametrize(("names", "expected"), [([3, NO_NAME], {3: 1}), ([NO_NAME, NO_NAME], {})])
def test_the_rerank_takes_one_name_or_none(names, expected):
    assert first_row(rerank(np.array([names]), np.float32([[-30, 30]]))) == expected


def test_alike_neighbours_share_one_whole_say_and_unlike_ones_have_less():
    say = near([[1, 2], [0, 2]], [[0.9, 0.7], [0.1, -0.4]]).say
    assert_allclose(say, [[0.9 / 1.6, 0.7 / 1.6], [0.1 / (2 * FULL_LIKENESS), 0]], rtol=1e-6)


def test_neighbours_in_a_boxs_own_image_are_discounted():
    neighbours = near([[1, 2], [0, 2]], [[0.8, 0.6], [0.8, 0.4]]).discounted(np.array([5, 9, 5]))
    assert_allclose(neighbours.similarity, [[0.8, 0.6 * SAME_IMAGE], [0.8, 0.4]], rtol=1e-6)


def test_neighbours_can_be_cut_to_the_nearest():
    cut = near([[1, 2], [0, 2]], [[1, 0.5], [0.75, 0.25]]).first(1)
    assert (cut.rows.tolist(), cut.similarity.tolist()) == ([[1], [0]], [[1], [0.75]])


@any_size
@pytest.mark.parametrize("voters", [0, 4])
def test_a_name_is_weighed_by_its_share_of_the_neighbours_say(unnamed, labelled, voters):
    standing, random = random_standing(unnamed, labelled), np.random.default_rng(0)
    rows, shape = passed_on(standing), (unnamed, voters)
    neighbours = near(random.integers(0, len(rows), shape), random.uniform(-0.3, 1, shape))

    def share(box, name):
        return np.log(
            UNVOTED + np.dot([rows[row][name] for row in neighbours.rows[box]], neighbours.say[box])
        )

    assert_cue(among_neighbours(standing, neighbours), standing, share)


def test_a_boxs_ballot_is_joined_by_those_of_its_labelled_neighbours_only():
    # Box 0's neighbours have says of 0.75 and 0.25. The second is labelled, with a name that is new to it.
    own = Ballots(np.array([[0, 1, NO_NAME], [1, NO_NAME, NO_NAME]]), np.array([[0.6, 0.4, 0], [1, 0, 0]]))
    neighbours = near([[1, 3], [0, 2]], [[0.9, 0.3], [1, 0]])
    result = with_labelled_neighbours(own, Ballots.of_sets(np.array([[4], [5]])), neighbours)
    assert first_row(result) == pytest.approx({0: 0.6 / 1.25, 1: 0.4 / 1.25, 5: 0.25 / 1.25})
    assert first_row(result[1:]) == {1: 1}


def test_a_box_with_no_neighbours_keeps_its_ballot_best_first():
    own = Ballots(np.array([[0, 1]]), np.array([[0.25, 0.75]]))
    result = with_labelled_neighbours(own, Ballots.of_sets(padded([])), near([[]], [[]]))
    assert (result.names.tolist(), result.weights.tolist()) == ([[1, 0]], [[0.75, 0.25]])
