"""The neighbours' vote, and the cross-modal re-rank."""

from dataclasses import dataclass

import numpy as np

from adam_label.arrays import Floats, Ints, row_blocks, softmax
from adam_label.method.ballots import NO_NAME, Ballots, tally
from adam_label.method.consensus import Standing

# Neighbours this alike, on average, weigh as much together as the box itself. In a small or varied dataset
# the nearest are not alike at all, and weigh less.
FULL_LIKENESS = 0.5
# Boxes of one image share its light, its setting and often a window, so their likeness says less.
SAME_IMAGE = 0.5
UNVOTED = 0.1  # The share that a name has when no neighbour votes for it


@dataclass(frozen=True)
class Neighbours:
    rows: Ints  # [boxes, k], nearest first
    similarity: Floats  # [boxes, k] cosines, that is 1 - cosine distance

    @property
    def weights(self) -> Floats:
        """An entry that points the other way has no say."""
        return self.similarity.clip(min=0)

    @property
    def say(self) -> Floats:
        """The weights, scaled to add up to at most 1."""
        weights = self.weights
        full = FULL_LIKENESS * max(weights.shape[1], 1)
        return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), full))

    def discounted(self, image_of: Ints) -> "Neighbours":
        """With less weight for those in a box's own image."""
        together = image_of[self.rows] == image_of[: len(self.rows), None]
        return Neighbours(self.rows, self.similarity * np.where(together, SAME_IMAGE, 1).astype(np.float32))

    def first(self, count: int) -> "Neighbours":
        return Neighbours(self.rows[:, :count], self.similarity[:, :count])


def with_labelled_neighbours(own: Ballots, labelled: Ballots, neighbours: Neighbours) -> Ballots:
    """Each unnamed box's ballot, joined by its labelled neighbours'. Those are the rows after the unnamed."""
    count, width = own.names.shape
    rows = neighbours.rows - count
    votes = vote(labelled, rows.clip(min=0), neighbours.say * (rows >= 0), width)
    return tally(own, votes, keep=width).normalised()


def among_neighbours(standing: Standing, neighbours: Neighbours) -> Floats:
    """The logarithm of each name's share of the neighbours' vote."""
    votes = standing.everyone.gathered(neighbours.rows, neighbours.say)
    return np.asarray(np.log(UNVOTED + votes.weights_of(standing.names)))


def vote(ballots: Ballots, neighbours: Ints, weights: Floats, keep: int) -> Ballots:
    """Each name's `sum over j of weight[j] * ballot[j][name]`, for each box's `keep` best. Not normalised."""
    width = 8 * neighbours.shape[1] * ballots.names.shape[1]
    blocks = [
        tally(ballots.gathered(neighbours[rows], weights[rows]), keep=keep)
        for rows in row_blocks(len(neighbours), width)
    ]
    return Ballots.stacked(blocks)


def label_probabilities(label_sets: Ints, neighbours: Neighbours, keep: int) -> Ballots:
    """The paper's `P(y | v) = (1/Z) * sum over j of w_j * [y in L_j]`, where Z makes all labels sum to 1."""
    votes = vote(Ballots.of_sets(label_sets), neighbours.rows, neighbours.weights, keep)
    total = (neighbours.weights * (label_sets != NO_NAME).sum(axis=1)[neighbours.rows]).sum(
        axis=1, keepdims=True
    )
    return votes.scaled(1 / np.where(total > 0, total, 1))


def rerank(names: Ints, logits: Floats) -> Ballots:
    """Order each box's names by their text's similarity to it. The weights are the softmax of that."""
    lowest = np.finfo(np.float32).min
    weights = softmax(np.where(names == NO_NAME, lowest, logits)) * (names != NO_NAME)
    return tally(Ballots(names, weights), keep=names.shape[1])
