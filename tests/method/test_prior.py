import numpy as np
import pytest
from votes import any_size, assert_cue, passed_on, random_standing, rows_of, standing_of

from adam_label.method.prior import (
    CLEAR,
    HALF_ESTABLISHED,
    SHOWN,
    UNSEEN,
    established,
    novelty,
    popular,
    seen_beside,
)


def random_images(boxes):
    """Remembered boxes have negative ones."""
    return np.random.default_rng(boxes).integers(-2, 5, boxes)


def other_images(rows, image_of, box, name):
    others = set(image_of) - {image_of[box]}
    weights = [sum(rows[row][name] for row in np.flatnonzero(image_of == image)) for image in others]
    return sum(weight / (1 + weight) for weight in weights)


@any_size
@pytest.mark.parametrize(
    ("cue", "curve"),
    [(established, lambda n: n / (n + HALF_ESTABLISHED)), (popular, lambda n: np.log(n + UNSEEN))],
    ids=["established", "popular"],
)
def test_a_name_is_weighed_by_the_other_images_that_clearly_show_it(unnamed, labelled, cue, curve):
    standing, image_of = random_standing(unnamed, labelled), random_images(unnamed + labelled)
    rows = passed_on(standing, CLEAR)
    assert_cue(cue(standing, image_of), standing, lambda *at: curve(other_images(rows, image_of, *at)))


@any_size
def test_a_name_is_weighed_by_the_other_boxes_of_the_same_image(unnamed, labelled):
    standing, image_of = random_standing(unnamed, labelled), random_images(unnamed + labelled)
    rows = passed_on(standing)

    def beside(box, name):
        return np.log1p(
            sum(rows[row][name] for row in np.flatnonzero(image_of == image_of[box]) if row != box)
        )

    assert_cue(seen_beside(standing, image_of), standing, beside)


def test_a_crowd_in_one_image_counts_for_less_than_a_box_in_each_of_three():
    standing = standing_of([{0: 0.5, 1: 0.5}], [0] * 100 + [1] * 3)
    [[crowd, spread]] = established(standing, np.array([0, *[1] * 100, 2, 3, 4]))
    assert 0 < crowd < spread < 1


@any_size
def test_novelty_is_the_share_of_sure_belief_that_no_other_image_backs(unnamed, labelled):
    standing, image_of = random_standing(unnamed, labelled), random_images(unnamed + labelled)
    rows = passed_on(standing, 2)
    sure, unbacked = zip(
        *(
            (weight**2, np.exp(-other_images(rows, image_of, box, name) / SHOWN))
            for box, row in enumerate(rows_of(standing.unnamed))
            for name, weight in row.items()
        ),
        strict=True,
    )
    assert novelty(standing, image_of) == pytest.approx(np.average(unbacked, weights=sure))


@pytest.mark.parametrize(
    ("names", "images", "expected"),
    [
        pytest.param(range(40), range(40), 1, id="all one-offs"),
        pytest.param([0] * 40, [0] * 40, 1, id="one image"),
        pytest.param([0, 1] * 20, range(40), 0, id="two classes"),
        pytest.param([0] * 30 + [*range(1, 11)], range(40), 0.25, id="a tail"),
    ],
)
def test_novelty_counts_the_boxes_whose_class_is_in_one_image_only(names, images, expected):
    standing = standing_of([{name: 1} for name in names])
    assert novelty(standing, np.array(images)) == pytest.approx(expected, abs=0.01)
