import numpy as np
import pytest
from numpy.testing import assert_allclose
from votes import any_size, assert_cue, ballots_of, passed_on, random_standing, standing_of

from adam_label import arrays
from adam_label.arrays import unit
from adam_label.method.class_means import FEWEST_BOXES, class_sums, like_the_class


def test_a_box_is_added_to_its_first_names_sum_only():
    ballots = ballots_of([{7: 0.5, 2: 0.25}, {2: 0.75, 4: 0.25}, {7: 1}])
    classes, sums = class_sums(ballots, np.eye(3, dtype=np.float32))
    assert (classes.tolist(), sums.tolist()) == ([2, 7], [[0, 0.75, 0], [0.5, 0, 1]])


@any_size
@pytest.mark.parametrize("cells", [1, 40, arrays.BLOCK_CELLS])
def test_a_box_is_compared_with_the_sum_of_the_classes_other_boxes(monkeypatch, cells, unnamed, labelled):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    standing = random_standing(unnamed, labelled)
    embeddings = unit(np.random.default_rng(0).normal(size=(unnamed + labelled, 5)))
    firsts = [row.most_common(1)[0] for row in passed_on(standing, 2)]

    def likeness(box, name):
        weights = [weight * (first == name and row != box) for row, (first, weight) in enumerate(firsts)]
        total = np.array(weights) @ embeddings
        return embeddings[box] @ total / np.sqrt(total @ total + FEWEST_BOXES)

    assert_cue(like_the_class(standing, embeddings), standing, likeness)


def test_a_box_is_no_evidence_for_its_own_name():
    standing = standing_of([{0: 0.9, 1: 0.1}], [1] * 400)
    assert_allclose(like_the_class(standing, unit(np.ones((401, 4)))), [[0, 1]], atol=1e-3)


def test_a_lone_box_whose_centred_embedding_is_zero_is_like_no_class():
    likeness = like_the_class(standing_of([{0: 0.9, 1: 0.1}]), np.zeros((1, 4), np.float32))
    assert np.isfinite(likeness).all() and likeness[0, 1] == 0
