"""What the other boxes say about whether a region is an object. The regions come first in every array."""

import numpy as np

from adam_label.arrays import Bools, Floats, Ints, logit, pair_keys, row_blocks, sigmoid, sums_by
from adam_label.method.boxes import area, nesting, over_union, shared_area
from adam_label.method.regions import NESTED
from adam_label.method.vote import Neighbours

# How much evidence says "even odds" before any box has spoken: in squared cosines, and in boxes.
ASSUMED_NEIGHBOURS, ASSUMED_NAMESAKES = 0.3, 2.0
DOUBLED = 0.3  # Intersection over union. With more than this, a namesake is the same object.
# A logistic regression, fitted by benchmarks/discovery_weights.py. In the order of `features`.
COEFFICIENTS = np.array([-1.65, 1.05, 3.2, 1.04, 1.68, -1.1, -0.39])


def features(
    chances: Floats,
    among_neighbours: Floats,
    among_namesakes: Floats,
    name_chances: Floats,
    in_a_namesake: Floats,
    unlike_the_labels: Bools,
) -> Floats:
    """[regions, 7]"""
    return np.column_stack(
        [
            np.ones(len(chances)),
            logit(chances),
            among_neighbours,
            among_namesakes,
            name_chances,
            in_a_namesake,
            unlike_the_labels,
        ]
    )


def chances(table: Floats) -> Floats:
    return sigmoid(table @ COEFFICIENTS)


def among_neighbours(chances: Floats, neighbours: Neighbours) -> Floats:
    """How far each box's look-alikes are objects, from -0.5 to 0.5."""
    weights = neighbours.similarity.clip(min=0) ** 2
    return np.asarray(
        np.vecdot(weights, chances[neighbours.rows] - 0.5) / (weights.sum(axis=1) + ASSUMED_NEIGHBOURS)
    )


def among_namesakes(chances: Floats, names: Ints, image_of: Ints) -> Floats:
    """The same for the boxes of its name in other images."""
    _, in_image = np.unique(pair_keys(image_of, names, names.max() + 1), return_inverse=True)

    def elsewhere(values: Floats) -> Floats:
        return sums_by(names, values)[names] - sums_by(in_image, values)[in_image]

    return elsewhere(chances - 0.5) / (elsewhere(np.ones(len(names))) + ASSUMED_NAMESAKES)


def in_a_namesake(boxes: Floats, chances: Floats, names: Ints, regions: int) -> Floats:
    """For one image: how far each region nests with a likelier box of its name, as a part or a group does."""
    nested = np.zeros(regions)
    for rows in row_blocks(regions, 8 * len(boxes)):
        likelier = (names[rows, None] == names) & (chances[rows, None] < chances)
        nested[rows] = (nesting(boxes[rows], boxes) ** 2 * likelier).max(axis=1)
    return nested


def doubling(regions: Floats, given: Floats, are_crowds: Bools) -> Bools:
    """[regions, given] whether a region shows what a box already marks, were they of one class.

    People draw loosely, or round only a part. A small region inside a box may be another object.
    """
    shared = shared_area(regions, given)
    holds_it = shared > NESTED * area(given)
    in_a_crowd = are_crowds & (shared > area(regions)[:, None] / 2)
    return np.asarray((over_union(regions, given) > DOUBLED) | holds_it | in_a_crowd)
