"""Settling all the boxes' names together, since each one's name is evidence for the others'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adam_label.arrays import TINY, Floats, Ints, softmax
from adam_label.method.ballots import NO_NAME, Ballots, tally

ROUNDS = 8
# In logits: the most that all cues together can do. So a clear box keeps its name, however rare that is.
LARGEST_LIFT = 8.5
SHARPNESS = 1.4  # The weight of the encoder's own belief, beside the cues' weights
BEST_NAMES = 3  # Those that a box passes on to others


@dataclass(frozen=True)
class Standing:
    """The state of the vote, by class. The labelled boxes are the rows after the unnamed ones."""

    unnamed: Ballots
    labelled: Ballots

    @property
    def names(self) -> Ints:
        """[unnamed, width] the names in question."""
        return self.unnamed.names

    @cached_property
    def everyone(self) -> Ballots:
        return Ballots.stacked([self._best, self.labelled])

    def sharpened(self, power: float) -> Ballots:
        """As `everyone`, with doubtful boxes counting for little. A label keeps its weight."""
        return Ballots.stacked([Ballots(self._best.names, self._best.weights**power), self.labelled])

    @cached_property
    def _best(self) -> Ballots:
        return self.unnamed.best(BEST_NAMES)


# Logits for `Standing.names`, from what the other boxes are taken to be.
Cue = Callable[[Standing], Floats]


def settle(beliefs: Ballots, labelled: Ballots, cues: Sequence[tuple[float, Cue]]) -> Ballots:
    """Mean-field inference. Each round moves half way, or rivals would swap names for ever. Best first."""
    possible = (beliefs.names != NO_NAME) & (beliefs.weights > 0)
    own = np.where(possible, SHARPNESS * np.log(np.maximum(beliefs.weights, TINY)), -1 / TINY)
    current = fresh = beliefs.weights
    for _ in range(ROUNDS if cues else 0):
        standing = Standing(Ballots(beliefs.names, current), labelled)
        heard = np.sum([weight * cue(standing) for weight, cue in cues], axis=0)
        fresh = softmax(own + np.maximum(heard, heard.max(axis=1, keepdims=True) - LARGEST_LIFT))
        current = (current + fresh) / 2
    return tally(Ballots(beliefs.names, fresh), keep=beliefs.names.shape[1])


def share_out(
    by_family: Ballots, beliefs: Ballots, labelled: Ballots, family: Ints, cues: Sequence[tuple[float, Cue]]
) -> Ballots:
    """Divide each family's votes among its classes, as `beliefs` and the cues have it. Best first.

    Families are settled first, since one that split its vote would lose to a lookalike that didn't.
    """

    def with_those_totals(by_class: Ballots) -> Ballots:
        families = by_class.renamed(family)
        totals = families.weights_of(families.names)
        return by_class.scaled(by_family.weights_of(families.names) / np.where(totals > 0, totals, 1))

    if (beliefs.renamed(family).names == beliefs.names).all():
        return by_family
    within = with_those_totals(settle(with_those_totals(beliefs), labelled, cues))
    return tally(within, keep=beliefs.names.shape[1])
