"""The neighbours' vote, and the cross-modal re-rank."""

from dataclasses import dataclass

import numpy as np

from adam_label.arrays import Floats, Ints, row_blocks, softmax, unit
from adam_label.method.ballots import NO_NAME, Ballots, tally

# Neighbours this alike, on average, weigh as much together as the box itself. In a small or varied dataset
# the nearest are not alike at all, and weigh less.
FULL_LIKENESS = 0.5
PULL = 0.4  # How far a box's embedding moves toward its neighbours' before it is compared with the lexicon
# Boxes of one image share its light, its setting and often a window, so their likeness says less.
SAME_IMAGE = 0.5
NEAR_BALLOT = 8  # A neighbour passes on only its best names.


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

    def of(self, boxes: int) -> "Neighbours":
        """Those of the first `boxes` rows."""
        return Neighbours(self.rows[:boxes], self.similarity[:boxes])


def pulled_together(embeddings: Floats, neighbours: Neighbours, unnamed: int) -> Floats:
    """Each embedding with some of its neighbours' added, which averages out the accidents of one view.

    The first `unnamed` boxes and the labelled rest don't mix, since they may hold different classes.
    """
    same_side = (neighbours.rows < unnamed) == (np.arange(len(embeddings)) < unnamed)[:, None]
    pull = (PULL * neighbours.say * same_side)[:, None, :]
    pulled = np.empty_like(embeddings)
    for rows in row_blocks(len(embeddings), pull.shape[2] * embeddings.shape[1]):
        pulled[rows] = unit(embeddings[rows] + (pull[rows] @ embeddings[neighbours.rows[rows]])[:, 0])
    return pulled


def with_neighbours(own: Ballots, labelled: Ballots, neighbours: Neighbours) -> Ballots:
    """Each unnamed box's ballot, joined by its neighbours'. The labelled boxes are the rows after its own."""
    width = own.names.shape[1]
    if not neighbours.rows.size:
        return tally(own, keep=width)
    best = tally(own, keep=NEAR_BALLOT)
    padding = [(0, 0), (0, best.names.shape[1] - labelled.names.shape[1])]
    everyone = Ballots(
        np.vstack([best.names, np.pad(labelled.names, padding, constant_values=NO_NAME)]),
        np.vstack([best.weights, np.pad(labelled.weights, padding)]),
    )
    near = neighbours.of(len(own.names))
    return tally(own, vote(everyone, near.rows, near.say, width), keep=width).normalised()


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
