"""What labelled boxes say about the unnamed ones."""

from dataclasses import dataclass

import numpy as np

from adam_label.arrays import TINY, Floats, Ints
from adam_label.method.ballots import NO_NAME, Ballots, tally

SURE = 0.8  # Few of the boxes that the encoder mistakes for a class reach this belief.
BENEFIT_OF_DOUBT = 2.0  # In boxes: a class that only a few unnamed boxes resemble is taken to go on.
BARRING = 1.0
CLASSES_PER_NAME = 3


@dataclass(frozen=True)
class Examples:
    """Labelled boxes."""

    beliefs: Ballots  # What the encoder alone makes of each
    labels: Ints
    trust: Floats  # 1 for a person's label


def continuation(unnamed: Ballots, examples: Examples, family: Ints) -> Floats:
    """[lexicon] how far each class goes on among the unnamed boxes, from 0 to 1. 1 for other names.

    If all the cars are labelled, the unnamed boxes that resemble one are only lookalikes, and far fewer of
    them are sure to be a car than among the labelled cars.
    """
    size = len(family)
    own = examples.beliefs.renamed(family).weight_of(family[examples.labels])
    labelled_belief = np.bincount(family[examples.labels], own * examples.trust, size)
    labelled_sure = np.bincount(family[examples.labels], own * (own > SURE) * examples.trust, size)
    folded = tally(unnamed.renamed(family), keep=unnamed.names.shape[1])
    expected_sure = folded.totals(size) * labelled_sure / (labelled_belief + 1)
    sure = folded.scaled((folded.weights > SURE).astype(np.float32)).totals(size)
    return np.asarray(np.minimum((sure + BENEFIT_OF_DOUBT) / (expected_sure + BENEFIT_OF_DOUBT), 1)[family])


def translate(unnamed: Ballots, examples: Examples, goes_on: Floats) -> Ballots:
    """Move belief from the encoder's names to the classes that people gave the same things.

    Where boxes labelled "SKU-17" look like soda cans, unnamed soda cans become SKU-17, but only as many as
    that class can be expected to have. The rest keep the encoder's name, so new classes still show.
    """
    size = len(goes_on)
    weighted = examples.beliefs.scaled(examples.trust[:, None])
    pairs, pair_of = np.unique(
        weighted.names.astype(np.int64) * size + examples.labels[:, None], return_inverse=True
    )
    name, label = np.divmod(pairs, size)
    mass = np.bincount(pair_of.ravel(), weighted.weights.ravel())

    labelled_mass, unnamed_mass = weighted.totals(size), unnamed.totals(size)
    labelled_share = labelled_mass / (labelled_mass + unnamed_mass + TINY)
    unnamed_per_labelled = np.bincount(label, mass * (1 - labelled_share[name]), size) / (
        np.bincount(label, mass * labelled_share[name], size) + TINY
    )
    expected = mass * (unnamed_per_labelled * goes_on)[label]
    explained = expected / (np.maximum(np.bincount(name, expected, size), unnamed_mass) + TINY)[name]

    targets = _heaviest_per_name(name, label, explained, size)
    kept = unnamed.scaled((1 - targets.weights.sum(axis=1)).clip(min=0)[unnamed.names])
    return tally(
        kept, targets.gathered(unnamed.names, unnamed.weights), keep=unnamed.names.shape[1]
    ).normalised()


def _heaviest_per_name(name: Ints, label: Ints, weight: Floats, size: int) -> Ballots:
    order = np.lexsort((-weight, name))
    rank = np.arange(len(order)) - np.searchsorted(name[order], name[order])
    order, rank = order[rank < CLASSES_PER_NAME], rank[rank < CLASSES_PER_NAME]
    table = Ballots(
        np.full((size, CLASSES_PER_NAME), NO_NAME), np.zeros((size, CLASSES_PER_NAME), np.float32)
    )
    table.names[name[order], rank] = label[order]
    table.weights[name[order], rank] = weight[order]
    return table
