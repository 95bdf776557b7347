"""From a box's family to the name that it is given: the everyday one, or a kind that the dataset supports."""

import numpy as np

from adam_label.arrays import Bools, Ints
from adam_label.method.ballots import NO_NAME, Ballots

CANDIDATES = 5
# A kind keeps its own name when enough boxes lean to it, and they are more than a sliver of their family.
LEANING = 0.25
FEWEST_BOXES = 6
LEAST_SHARE_OF_FAMILY = 0.03
# A box that nearly all the votes agree on gains nothing from another look.
SETTLED = 0.95
ALWAYS_AFFORDABLE = 200  # Boxes: a few seconds


def in_doubt(votes: Ballots, share: float) -> Ints:
    """The boxes that deserve another look."""
    best = votes.weights[:, 0]
    least_sure = np.argsort(best, kind="stable")[
        : max(round(share * len(best)), ALWAYS_AFFORDABLE * (share > 0))
    ]
    return np.sort(least_sure[best[least_sure] < SETTLED])


def supported_kinds(detail: Ballots, family: Ints) -> Bools:
    """[lexicon]"""
    leaning = np.bincount(detail.names[detail.weights > LEANING], minlength=len(family))
    family_sizes = np.bincount(family, detail.totals(len(family)))[family]
    return np.asarray(leaning >= np.maximum(FEWEST_BOXES, LEAST_SHARE_OF_FAMILY * family_sizes))


def specific_names(labels: Ints, detail: Ballots, family: Ints, supported: Bools) -> Ints:
    """Each box's likeliest kind within its label's family, where that kind is supported."""
    inside = (detail.names != NO_NAME) & (family[detail.names] == labels[:, None])
    best = detail.names[np.arange(len(labels)), np.where(inside, detail.weights, -1).argmax(axis=1)]
    return np.where(inside.any(axis=1) & supported[best], best, labels)


def allowed_names(votes: Ballots, guard: float) -> Ints:
    """[boxes, width] the names that refinement may move a box to."""
    return np.where(votes.weights >= guard * votes.weights[:, :1], votes.names, NO_NAME)


def ranked_candidates(names: Ints, votes: Ballots, detail: Ballots) -> list[list[int]]:
    """The name given, then the other families, then finer names if there are too few of those."""
    table = np.column_stack([names, votes.names[:, :CANDIDATES], detail.names[:, : 2 * CANDIDATES]])
    return [[name for name in dict.fromkeys(row) if name != NO_NAME][:CANDIDATES] for row in table.tolist()]
