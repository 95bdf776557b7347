"""A few weighted names for each box. Nothing in the method holds boxes x lexicon."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from adam_label.arrays import Bools, Floats, Ints, largest, row_blocks, shares, sums_by

NO_NAME = -1  # Pads a row, always with no weight.


@dataclass(frozen=True)
class Ballots:
    names: Ints  # [boxes, width] indices into the lexicon
    weights: Floats  # [boxes, width]

    @classmethod
    def of_sets(cls, names: Ints) -> Self:
        """A full vote for each name in a row."""
        return cls(names, (names != NO_NAME).astype(np.float32))

    @classmethod
    def stacked(cls, blocks: Sequence["Ballots"]) -> Self:
        """The blocks' rows, one block after another, padded to the widest."""
        width = max(block.names.shape[1] for block in blocks)
        gaps = [[(0, 0), (0, width - block.names.shape[1])] for block in blocks]
        return cls(
            np.vstack(
                [np.pad(b.names, gap, constant_values=NO_NAME) for b, gap in zip(blocks, gaps, strict=True)]
            ),
            np.vstack([np.pad(b.weights, gap) for b, gap in zip(blocks, gaps, strict=True)]),
        )

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(self.names[rows], self.weights[rows])

    def scaled(self, factors: Floats) -> Self:
        return type(self)(self.names, self.weights * factors)

    def normalised(self) -> Self:
        return type(self)(self.names, shares(self.weights))

    def renamed(self, new_names: Ints) -> Self:
        """With `new_names[name]` in place of each name. A row may then hold a name twice."""
        names = np.where(self.names == NO_NAME, NO_NAME, new_names[self.names])
        return type(self)(names, self.weights * (names != NO_NAME))

    def folded(self, family: Ints) -> "Ballots":
        """Added up by family, best first."""
        return tally(self.renamed(family), keep=self.names.shape[1])

    def best(self, count: int) -> Self:
        """Each row's heaviest names, best first."""
        columns, weights = largest(self.weights, count)
        return type(self)(np.take_along_axis(self.names, columns, axis=1), weights)

    def weight_of(self, names: Ints) -> Floats:
        """[boxes] what each row gives to its entry in `names`."""
        return self.weights_of(names[:, None])[:, 0]

    def weights_of(self, names: Ints) -> Floats:
        """[boxes, k] what each row gives to each of its k `names`."""
        blocks = row_blocks(len(names), names.shape[1] * self.names.shape[1])
        return np.vstack(
            [
                np.vecdot(self.names[rows, None] == names[rows, :, None], self.weights[rows, None])
                for rows in blocks
            ]
        )

    def totals(self, lexicon_size: int) -> Floats:
        """[lexicon] each name's weight over all rows."""
        return sums_by(self.names.clip(min=0), self.weights, lexicon_size)

    def gathered(self, rows: Ints, weights: Floats) -> Self:
        """[boxes, k * width] the ballots of each box's k `rows`, side by side, each scaled by its weight."""
        shape = (len(rows), rows.shape[1] * self.names.shape[1])
        return type(self)(
            self.names[rows].reshape(shape), (self.weights[rows] * weights[..., None]).reshape(shape)
        )


def tally(*parts: Ballots, keep: int) -> Ballots:
    """Add up each row's weights by name over all the parts, and keep the heaviest names, best first."""
    width = sum(part.names.shape[1] for part in parts)
    blocks = [
        _tally([part[rows] for part in parts], keep) for rows in row_blocks(len(parts[0].names), 8 * width)
    ]
    return Ballots.stacked(blocks)


def _tally(parts: list[Ballots], keep: int) -> Ballots:
    names = np.hstack([part.names for part in parts])
    weights = np.hstack([part.weights for part in parts])
    order = np.argsort(names, axis=1, kind="stable")
    names, weights = np.take_along_axis(names, order, axis=1), np.take_along_axis(weights, order, axis=1)
    first = np.diff(names, axis=1, prepend=NO_NAME - 1) != 0
    sums = np.full(names.shape, -1.0)
    sums[first] = np.add.reduceat(weights.ravel(), np.flatnonzero(first))
    columns, sums = largest(np.where(names == NO_NAME, -1.0, sums), keep)
    kept = np.where(sums < 0, NO_NAME, np.take_along_axis(names, columns, axis=1))
    return Ballots(kept, sums.clip(min=0).astype(np.float32))


def padded(rows: list[list[int]]) -> Ints:
    """[rows, the longest or 1] from lists of names."""
    table = np.full((len(rows), max([1, *map(len, rows)])), NO_NAME)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table
