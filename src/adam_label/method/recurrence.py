"""What the other boxes say about whether a region is an object. The regions come first in every array."""

import numpy as np

from adam_label.arrays import Bools, Floats, Ints, logit, pair_keys, row_blocks, sigmoid, sums_by
from adam_label.method.boxes import nesting, over_union
from adam_label.method.regions import NESTED
from adam_label.method.vote import Neighbours

# How much evidence says "even odds" before any box has spoken: in squared cosines, and in boxes.
ASSUMED_NEIGHBOURS, ASSUMED_NAMESAKES = 0.3, 2.0
DOUBLED = 0.3  # Intersection over union. Nested in a namesake by that much, a box is that object again.
# A logistic regression, fitted by benchmarks/discovery_weights.py. In the order of `features`.
COEFFICIENTS = np.array([-1.73, 0.96, 2.99, 1.19, 1.79, 0.81, -1.22, -0.36])


def features(
    chances: Floats,
    among_neighbours: Floats,
    among_namesakes: Floats,
    name_chances: Floats,
    detector_agrees: Floats,
    in_a_namesake: Floats,
    unlike_the_labels: Bools,
) -> Floats:
    """[regions, 8]"""
    return np.column_stack(
        [
            np.ones(len(chances)),
            logit(chances),
            among_neighbours,
            among_namesakes,
            name_chances,
            np.sqrt(detector_agrees),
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


def in_a_namesake(boxes: Floats, chances: Floats, names: Ints, regions: int) -> tuple[Floats, Bools]:
    """For one image: how far each region nests with a likelier box of its name, as a part or a group does,
    and whether it doubles a box that the dataset had."""
    nested, doubles = np.zeros(regions), np.zeros(regions, bool)
    for rows in row_blocks(regions, 8 * len(boxes)):
        shares = nesting(boxes[rows], boxes) * (names[rows, None] == names)
        nested[rows] = (shares**2 * (chances[rows, None] < chances)).max(axis=1)
        twins = (shares > NESTED) & (over_union(boxes[rows], boxes) > DOUBLED)
        doubles[rows] = twins[:, regions:].any(axis=1)
    return nested, doubles
