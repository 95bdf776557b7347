"""Each class as the mean of its boxes' embeddings, which knows this dataset better than a caption does."""

import numpy as np

from adam_label.arrays import Floats, Ints, group_rows, row_blocks
from adam_label.method.ballots import Ballots
from adam_label.method.consensus import Standing

FEWEST_BOXES = 1.0  # A class with less weight than this has hardly a mean.


def class_sums(ballots: Ballots, embeddings: Floats) -> tuple[Ints, Floats]:
    """The names that are some row's first, ascending, and the weighted sum of those rows' embeddings."""
    members = group_rows(ballots.names[:, 0])
    sums = [ballots.weights[rows, 0].astype(np.float32) @ embeddings[rows] for rows in members.values()]
    return np.array(list(members)), np.array(sums)


def like_the_class(standing: Standing, embeddings: Floats) -> Floats:
    """Each box's cosine to the mean of a class's other boxes."""
    names, sure = standing.names, standing.sharpened(2)
    classes, sums = class_sums(sure, embeddings)
    column = np.searchsorted(classes, names).clip(max=len(classes) - 1)
    products = np.vstack(
        [
            np.take_along_axis(embeddings[rows] @ sums.T, column[rows], axis=1)
            for rows in row_blocks(len(names), len(classes))
        ]
    )
    own = sure.weights[: len(names), :1] * (sure.names[: len(names), :1] == names)
    squared_length = np.vecdot(sums, sums)[column] - 2 * own * products + own**2
    likeness = (products - own) / np.sqrt(squared_length.clip(min=0) + FEWEST_BOXES)
    return np.asarray(likeness * (classes[column] == names))
