"""What labelled boxes say about the unnamed ones."""

from dataclasses import dataclass

import numpy as np

from adam_label.arrays import TINY, Bools, Floats, Ints, group_rows, pair_keys, sums_by
from adam_label.method.ballots import NO_NAME, Ballots, tally

# A class's clearest labelled boxes are those above this quantile of belief. Lookalikes rarely get there.
CLEAREST = 0.75
# Below this belief in its own labelled boxes, the encoder does not know a class by its name.
RECOGNISED = 0.3
ASSUMED_RECOGNISED = 2.0  # In boxes: it takes five unrecognised ones to bring a familiar class below that.
FEW_BOXES = 2.0
# In boxes: a class with little evidence of its own is taken to go on as far as the others do.
BENEFIT_OF_DOUBT = 6.0
STRICTNESS = 2.0  # The power of the shortfall. 1 leaves too many lookalikes, and 3 gains no more.
OVERLOOKED = 0.05  # A class that has ended keeps this much belief, since people miss a box now and then.
CLASSES_PER_NAME = 3


@dataclass(frozen=True)
class Examples:
    """Labelled boxes."""

    beliefs: Ballots  # What the encoder alone makes of each
    labels: Ints
    trust: Floats  # 1 for a person's label

    def first(self, count: int) -> "Examples":
        return Examples(self.beliefs[:count], self.labels[:count], self.trust[:count])

    def own_belief(self, family: Ints) -> Floats:
        """[examples] the encoder's belief in each one's label."""
        return self.beliefs.renamed(family).weight_of(family[self.labels])


def continuation(unnamed: Ballots, examples: Examples, family: Ints) -> Floats:
    """[lexicon] how far each class goes on among the unnamed boxes, from 0 to 1. 1 for other names.

    If all the cars are labelled, the unnamed boxes that resemble one are only lookalikes, and far fewer of
    them are clearly a car than among the labelled cars.
    """
    size = len(family)
    own = examples.own_belief(family)
    threshold, clear_per_belief = np.full(size, np.inf), np.zeros(size)
    for label, rows in group_rows(family[examples.labels]).items():
        if (level := np.quantile(own[rows], CLEAREST)) > RECOGNISED:
            threshold[label] = level
            clear_per_belief[label] = (own[rows] >= level).sum() / (own[rows].sum() + 1)

    folded = unnamed.folded(family)
    expected = folded.totals(size) * clear_per_belief
    found = np.bincount(folded.names[folded.weights >= threshold[folded.names]], minlength=size)
    overall = (np.minimum(found, expected).sum() + BENEFIT_OF_DOUBT) / (expected.sum() + BENEFIT_OF_DOUBT)
    # Where the unnamed boxes are plainly other things, little is expected, and still the classes have ended.
    clearest = (1 - CLEAREST) * (folded.weights[:, 0] > RECOGNISED).sum()
    overall = min(overall, (found.sum() + FEW_BOXES) / (clearest + FEW_BOXES))
    ratio = np.minimum((found + BENEFIT_OF_DOUBT * overall) / (expected + BENEFIT_OF_DOUBT), 1)
    return np.where(np.isfinite(threshold), np.maximum(ratio**STRICTNESS, OVERLOOKED), 1.0)


def strangeness(examples: Examples, family: Ints, familiar: Bools) -> Floats:
    """[lexicon] how far the encoder fails to know each labelled class by its name, from 0 to 1.

    A `familiar` [lexicon] class is an ordinary word, which one or two wrong labels must not redefine.
    """
    size, assumed = len(family), ASSUMED_RECOGNISED * familiar
    recognised = sums_by(examples.labels, examples.own_belief(family) * examples.trust, size) + assumed
    recognition = recognised / (sums_by(examples.labels, examples.trust, size) + assumed + TINY)
    return np.asarray((1 - recognition / np.where(familiar, RECOGNISED, 1)).clip(min=0))


def translate(unnamed: Ballots, examples: Examples, strangeness: Floats) -> Ballots:
    """Move belief to the classes that the encoder does not know by name, from the names that it gives them.

    Where boxes labelled "SKU-17" look like soda cans, unnamed soda cans become SKU-17, but only as many as
    that class can be expected to have. The rest keep the encoder's name, so new classes still show.
    """
    size = len(strangeness)
    weighted = examples.beliefs.scaled(examples.trust[:, None])
    pairs = pair_keys(weighted.names, examples.labels[:, None], size)
    distinct, pair_of = np.unique(pairs, return_inverse=True)
    name, label = np.divmod(distinct, size)
    mass = sums_by(pair_of, weighted.weights)

    labelled_mass, unnamed_mass = weighted.totals(size), unnamed.totals(size)
    labelled_share = (labelled_mass / (labelled_mass + unnamed_mass + TINY))[name]
    unnamed_per_labelled = sums_by(label, mass * (1 - labelled_share), size) / (
        sums_by(label, mass * labelled_share, size) + TINY
    )
    expected = mass * unnamed_per_labelled[label]
    explained = expected / (np.maximum(sums_by(name, expected, size), unnamed_mass) + TINY)[name]

    targets = _heaviest_per_name(name, label, explained * strangeness[label], size)
    kept = unnamed.scaled((1 - targets.weights.sum(axis=1)).clip(min=0)[unnamed.names])
    moved = targets.gathered(unnamed.names, unnamed.weights)
    return tally(kept, moved, keep=unnamed.names.shape[1]).normalised()


def _heaviest_per_name(name: Ints, label: Ints, weight: Floats, size: int) -> Ballots:
    order = np.lexsort((-weight, name))
    rank = np.arange(len(order)) - np.searchsorted(name[order], name[order])
    order, rank = order[rank < CLASSES_PER_NAME], rank[rank < CLASSES_PER_NAME]
    shape = (size, CLASSES_PER_NAME)
    table = Ballots(np.full(shape, NO_NAME), np.zeros(shape, np.float32))
    table.names[name[order], rank] = label[order]
    table.weights[name[order], rank] = weight[order]
    return table
