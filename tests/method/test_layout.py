from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from votes import any_size, assert_cue, ballots_of, passed_on, random_standing, rows_of, standing_of

from adam_label import arrays
from adam_label.method.layout import (
    DUPLICATE,
    FARTHEST,
    FEWEST_BOXES,
    MOST_RIVALS,
    rivals,
    shapes,
    taken_by_rivals,
    usual_shape,
)
from adam_label.method.vote import Neighbours


def random_boxes(count):
    random = np.random.default_rng(count)
    corner = random.uniform(0, 30, (count, 2))
    return np.hstack([corner, corner + random.uniform(5, 60, (count, 2))])


def overlap(box, other):
    width, height = (max(0, min(box[i + 2], other[i + 2]) - max(box[i], other[i])) for i in (0, 1))
    area, other_area = ((right - left) * (bottom - top) for left, top, right, bottom in (box, other))
    over_union = width * height / (area + other_area - width * height)
    if over_union > DUPLICATE:
        return 0
    return max(over_union, (width * height / area) ** 2) if area < other_area else over_union


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        pytest.param([-5, -5, 15, 15], 1, id="it holds the box"),
        pytest.param([5, -5, 25, 15], 0.25, id="it holds half"),
        pytest.param([0, 0, 2, 5], 0.1, id="the box holds it"),
        pytest.param([5, 0, 15, 10], 1 / 3, id="its equal"),
        pytest.param([10, 0, 30, 10], 0, id="they touch"),
        pytest.param([20, 20, 40, 40], 0, id="apart on both axes"),
        pytest.param([0, 0, 10, 10], 0, id="the same"),
        pytest.param([0, 0, 10, 10 / DUPLICATE - 0.01], 0, id="a duplicate"),
        pytest.param([0, 0, 10, 10 / DUPLICATE + 0.01], 1, id="no longer a duplicate"),
    ],
)
def test_a_rival_holds_a_box_or_shares_much_of_it_but_is_not_its_duplicate(other, expected):
    found = rivals(np.array([[0.0, 0, 10, 10], other]), np.zeros(2, int), 1)
    assert found.similarity.sum() == pytest.approx(expected)


@pytest.mark.parametrize("cells", [1, 300, arrays.BLOCK_CELLS])
@pytest.mark.parametrize(("unnamed", "labelled"), [(0, 0), (0, 3), (1, 0), (3, 3), (40, 15)])
def test_rivals_are_those_of_a_search_through_each_image(monkeypatch, cells, unnamed, labelled):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    boxes = random_boxes(unnamed + labelled)
    image_of = np.random.default_rng(0).geometric(0.4, len(boxes))  # Crowded images, and lone boxes

    found = rivals(boxes, image_of, unnamed)

    assert found.rows.shape == found.similarity.shape == (unnamed, MOST_RIVALS)
    for box in range(unnamed):
        expected = {row: overlap(boxes[box], boxes[row]) for row in np.flatnonzero(image_of == image_of[box])}
        given = {
            row: weight for row, weight in zip(found.rows[box], found.weights[box], strict=True) if weight
        }
        assert given == pytest.approx({row: expected[row] for row in given})
        assert sorted(given.values())[::-1] == pytest.approx(
            [weight for _, weight in (+Counter(expected)).most_common(MOST_RIVALS)]
        )


@any_size
def test_a_name_is_taken_as_far_as_rivals_have_it_and_at_most_once(unnamed, labelled):
    standing, random = random_standing(unnamed, labelled), np.random.default_rng(0)
    # Not the standing's own labels, which are only those that were looked at.
    labels = ballots_of([{0: 1}, {}, {3: 1}])
    rows = passed_on(standing)[:unnamed] + rows_of(labels)
    near = Neighbours(random.integers(0, len(rows), (unnamed, 6)), random.random((unnamed, 6)))

    def taken(box, name):
        return -min(1, np.dot([rows[row][name] for row in near.rows[box]], near.similarity[box]))

    assert_cue(taken_by_rivals(standing, near, labels), standing, taken)


def test_shapes_are_standard_scores_of_the_share_of_the_image_and_of_the_aspect():
    # The second fills as much of its image as the first, and is as wide for its height as the fourth.
    boxes = np.array([[0.0, 0, 10, 40], [0, 0, 80, 20], [5, 5, 45, 165], [0, 0, 80, 20]])
    sizes = np.array([[100, 100], [200, 200], [200, 200], [100, 100]])
    assert_allclose(shapes(boxes, sizes), [[-1, -1], [-1, 1], [1, -1], [1, 1]])


@pytest.mark.parametrize("heights", [[100], [100, 100], [100, 101, 99]])
def test_boxes_that_are_nearly_alike_have_nearly_no_shape(heights):
    boxes = np.array([[0.0, 0, 50, height] for height in heights])
    assert np.abs(shapes(boxes, np.full((len(boxes), 2), 200))).max() < 0.2


@any_size
@pytest.mark.parametrize("remembered", [0, 1])
def test_a_shape_is_weighed_by_a_gaussian_of_the_classes_other_boxes(unnamed, labelled, remembered):
    standing = random_standing(unnamed, labelled + remembered)  # A remembered box has no shape.
    rows, table = passed_on(standing), np.random.default_rng(0).normal(size=(unnamed + labelled, 2))

    def likelihood(box, name):
        weights = np.array([rows[row][name] * (row != box) for row in range(len(table))])
        count = weights.sum() + FEWEST_BOXES  # Those are drawn from the standard normal.
        mean = weights @ table / count
        variance = (weights @ (table - mean) ** 2 + FEWEST_BOXES * (1 + mean**2)) / count
        return -(np.log(variance) + np.minimum((table[box] - mean) ** 2 / variance, FARTHEST**2)).sum() / 2

    assert_cue(usual_shape(standing, table), standing, likelihood)


def test_a_tall_box_goes_with_the_class_of_tall_boxes():
    standing = standing_of([{0: 0.5, 1: 0.5}] * 2, [0, 1] * 10)
    assert usual_shape(standing, np.array([[0.0, 1], [0, -1]] * 11)).argmax(axis=1).tolist() == [0, 1]
