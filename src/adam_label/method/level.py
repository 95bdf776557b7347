"""How finely to name: "dog" among other everyday things, but "beagle" where the dataset tells kinds apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from adam_label.arrays import TINY, Bools, Floats, Ints, pair_keys, sums_by
from adam_label.method.ballots import Ballots
from adam_label.method.lexicon import TIER_PENALTIES, Lexicon

CLEARLY = 0.5
# A kind is a class of its own when enough boxes lean to it, and they are more than a sliver of their family.
LEANING = 0.25
FEWEST_BOXES = 6
FEWEST_IMAGES = 3
LEAST_SHARE = 0.03
# A "wine bottle" is a bottle to everybody, unless this much of the family is clearly of such kinds.
MOSTLY = 0.5
# The user calls beagles dogs, if their share of the boxes labelled "dog" is this near that of the unnamed.
LABELLED_ALIKE = 0.25
BETTER_NAME = 1.0  # In logits: by how much a kind must fit a whole class better, to name it
# A dataset is a catalogue of kinds if it has in effect this many classes, with at most this many boxes each.
CATALOGUE_CLASSES = 50
CATALOGUE_BOXES = 7
RARITY_IN_CATALOGUE = 0.3  # What is left there of a name's penalty


@dataclass(frozen=True)
class Level:
    classes: Ints  # [lexicon] the class that each name counts for
    bonus: Floats  # [lexicon] in logits

    @classmethod
    def of_families(cls, lexicon: Lexicon) -> Self:
        return cls(lexicon.family, np.zeros(len(lexicon)))

    def applied(self, by_name: Ballots) -> Ballots:
        return by_name.scaled(np.exp(self.bonus)[by_name.names]).normalised().folded(self.classes)


def is_catalogue(by_kind: Ballots) -> bool:
    """Whether these beliefs show a great many classes, with a few boxes each.

    They are counted by the chance that two clear boxes agree, to which stray names add little.
    """
    counts = np.bincount(by_kind.names[by_kind.weights > CLEARLY])
    classes = counts.sum() ** 2 / max((counts**2).sum(), 1)
    return bool(classes >= max(CATALOGUE_CLASSES, len(by_kind.names) / CATALOGUE_BOXES))


def specific(lexicon: Lexicon, labelled: Bools) -> Level:
    """Each name on its own, but for the kinds of a `labelled` [lexicon] class."""
    folded = labelled[lexicon.family]
    classes = np.where(folded, lexicon.family, np.arange(len(lexicon)))
    return Level(classes, (1 - RARITY_IN_CATALOGUE) * lexicon.rarity * ~folded)


def everyday(lexicon: Lexicon, beliefs: Ballots, image_of: Ints, settled: Bools, labelled: Floats) -> Level:
    """Families, and the kinds that stand out of theirs.

    `settled` [lexicon] kinds did in earlier runs. `labelled` is from `labelled_shares`.
    """
    family, size = lexicon.family, len(lexicon)
    is_kind = family != np.arange(size)
    rows, columns = np.nonzero(beliefs.weights > LEANING)
    names = beliefs.names[rows, columns]
    boxes = np.bincount(names, minlength=size)
    images = np.bincount(np.unique(pair_keys(image_of[rows], names, size)) % size, minlength=size)
    family_size = sums_by(family, beliefs.totals(size), size)[family] + TINY
    share = boxes / family_size
    common = is_kind & (boxes >= FEWEST_BOXES) & (images >= FEWEST_IMAGES) & (share >= LEAST_SHARE)
    common &= labelled < LABELLED_ALIKE * share
    clear = np.bincount(beliefs.names[beliefs.weights > CLEARLY], minlength=size)
    mostly_kinds = sums_by(family, clear * common, size)[family] >= MOSTLY * family_size
    stands_out = common & (mostly_kinds | ~lexicon.compounds) | settled & is_kind
    return Level(np.where(stands_out, np.arange(size), family), lexicon.rarity * stands_out)


def labelled_shares(lexicon: Lexicon, beliefs: Ballots, labels: Ints) -> Floats:
    """[lexicon] of the boxes labelled with each name's family, the share that lean to that name."""
    leaning = (beliefs.weights > LEANING) & (lexicon.family[beliefs.names] == labels[:, None])
    boxes = np.bincount(labels, minlength=len(lexicon))[lexicon.family]
    return np.asarray(np.bincount(beliefs.names[leaning], minlength=len(lexicon)) / boxes.clip(min=1))


def class_names(lexicon: Lexicon, classes: Ints, fits: Iterable[Floats], fixed: Bools) -> Ints:
    """[lexicon] the name to give for each class: of its family's, the best fit to its mean.

    `fits` has a row for each of `classes`. One that is `fixed` [lexicon] keeps its name. Beside a class of
    penguins, "bird" says too little, so there a less common name costs nothing.
    """
    names, given = np.arange(len(lexicon)), np.arange(len(lexicon))
    divided = np.isin(classes, lexicon.parents[[*classes, *np.flatnonzero(fixed)]])
    relief = lexicon.rarity.clip(max=TIER_PENALTIES[2]) * ~lexicon.compounds
    for name, fit, is_divided in zip(classes, fits, divided, strict=True):
        kinds = np.where((lexicon.family == name) | (names == name), fit + relief * is_divided, -np.inf)
        if not fixed[name] and kinds.max() > kinds[name] + BETTER_NAME:
            given[name] = kinds.argmax()
    return given
