"""What the boxes' places and shapes say about their names. Boxes are [left, top, right, bottom]."""

import numpy as np

from adam_label.arrays import Floats, Ints, group_rows, largest, row_blocks
from adam_label.method.ballots import Ballots
from adam_label.method.boxes import area, nesting, over_union
from adam_label.method.consensus import Standing
from adam_label.method.vote import Neighbours

MOST_RIVALS = 4
DUPLICATE = 0.8  # Boxes that overlap more than this, as intersection over union, show one object twice.
FEWEST_BOXES = 3.0  # A class with less weight than this is taken to be shaped like the whole dataset.
LEAST_SPREAD = 0.2  # Of a logarithm. Where all boxes are nearly alike, their differences are noise.
FARTHEST = 3.0  # In deviations: a close-up of a class that is usually tiny must stay possible.


def rivals(boxes: Floats, image_of: Ints, unnamed: int) -> Neighbours:
    """For the first `unnamed` boxes, those that hold each or share much of it, and how much, from 0 to 1."""
    found = Neighbours(np.zeros((unnamed, MOST_RIVALS), int), np.zeros((unnamed, MOST_RIVALS), np.float32))
    for rows in group_rows(image_of).values():
        asked = rows[rows < unnamed]
        for block in row_blocks(len(asked), 8 * len(rows)) if len(asked) and len(rows) > 1 else ():
            columns, overlap = largest(_overlap(boxes[asked[block]], boxes[rows]), MOST_RIVALS)
            found.rows[asked[block], : columns.shape[1]] = rows[columns]
            found.similarity[asked[block], : columns.shape[1]] = overlap
    return found


def taken_by_rivals(standing: Standing, rivals: Neighbours, labelled: Ballots) -> Floats:
    """A box inside a person's looks like a person, but that person already has a box."""
    everyone = Ballots.stacked([standing.everyone[: len(rivals.rows)], labelled])
    return -everyone.gathered(rivals.rows, rivals.weights).weights_of(standing.names).clip(max=1)


def shapes(boxes: Floats, image_sizes: Floats) -> Floats:
    """[boxes, 2] how large each is in its image, and how wide for its height, beside the other boxes."""
    extent = boxes[:, 2:] - boxes[:, :2]
    logs = np.log(np.column_stack([(extent / image_sizes).prod(axis=1), extent[:, 0] / extent[:, 1]]))
    return np.asarray((logs - logs.mean(axis=0)) / np.maximum(logs.std(axis=0), LEAST_SPREAD))


def usual_shape(standing: Standing, shapes: Floats) -> Floats:
    """The log-likelihood of each box's shape, were it one of the other boxes of a class."""
    names, everyone = standing.names, standing.everyone[: len(shapes)]
    size, own = names.max() + 1, everyone[: len(names)].weights_of(names)
    count = everyone.totals(size)[names] - own + FEWEST_BOXES
    logits = np.zeros(names.shape)
    for column in shapes.T[..., None]:
        mean, square = (
            (everyone.scaled(values).totals(size)[names] - own * values[: len(names)]) / count
            for values in (column, column**2)
        )
        variance = square + FEWEST_BOXES / count - mean**2
        distance = (column[: len(names)] - mean) ** 2 / variance
        logits -= (np.log(variance) + distance.clip(max=FARTHEST**2)) / 2
    return logits


def _overlap(boxes: Floats, others: Floats) -> Floats:
    overlap = over_union(boxes, others)
    inside = nesting(boxes, others) ** 2 * (area(boxes)[:, None] < area(others))
    return np.asarray(np.maximum(inside, overlap) * (overlap <= DUPLICATE))
