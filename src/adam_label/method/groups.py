"""Telling a heap of like objects from one object. Boxes are in shares of the picture."""

import numpy as np

from adam_label.arrays import Bools, Floats, shares, unit
from adam_label.method.boxes import area, cover, nesting

LEAST_CHANCE = 0.4  # Of a member
INSIDE, LARGEST = 0.8, 0.65  # The least of a member that lies in the group, and the most that it fills
APART = 0.5  # Members share less than this.
# A cosine. A cell looks like the clump that it is in, where a wheel does not look like the car.
ALIKE = 0.85
EXPLAINED = 0.5  # The share of a group's heat that its members hold


def are_groups(boxes: Floats, chances: Floats, suspects: Bools, heat: Floats, vectors: Floats) -> Bools:
    """[boxes] which of the `suspects` are mostly made of two or more likely boxes that look like them."""
    covered = cover(boxes, heat.shape).reshape(len(boxes), heat.size).astype(np.float32)
    hot = shares(covered * heat.clip(0, 1).ravel().astype(np.float32) ** 2)
    looks, sizes, nested = unit(hot @ vectors.reshape(heat.size, -1)), area(boxes), nesting(boxes, boxes)
    likely = np.argsort(-chances, kind="stable")[: (chances > LEAST_CHANCE).sum()]
    groups = np.zeros(len(boxes), bool)
    for row in np.flatnonzero(suspects):
        within = (nested[row] > INSIDE) & (sizes < LARGEST * sizes[row]) & (looks @ looks[row] > ALIKE)
        members: list[int] = []
        for other in likely[within[likely]].tolist():
            if nested[other, members].max(initial=0) < APART:
                members.append(other)
        groups[row] = len(members) > 1 and hot[row] @ covered[members].max(axis=0) > EXPLAINED
    return groups
