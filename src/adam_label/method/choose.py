"""From the votes: the boxes that deserve another look, the names that may replace one, and the runners-up."""

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.method.ballots import NO_NAME, Ballots

CANDIDATES = 5
# A box with this share of the vote gains nothing from another look. The cues make shares very sharp.
SETTLED = 1 - 1e-5
ALWAYS_AFFORDABLE = 200  # Boxes: a few seconds


def in_doubt(leads: Floats, share: float) -> Ints:
    """The boxes that deserve another look, by their best names' shares of the vote."""
    most = max(round(share * len(leads)), ALWAYS_AFFORDABLE * (share > 0))
    least_sure = np.argsort(leads, kind="stable")[:most]
    return np.sort(least_sure[leads[least_sure] < SETTLED])


def allowed_names(votes: Ballots, guard: float) -> Ints:
    """[boxes, width] the names that refinement may move a box to."""
    return np.where(votes.weights >= guard * votes.weights[:, :1], votes.names, NO_NAME)


def ranked_candidates(names: Ints, votes: Ballots, detail: Ballots) -> list[list[int]]:
    """The name given, then the other classes, then finer names if there are too few of those."""
    table = np.column_stack([names, votes.names[:, :CANDIDATES], detail.names[:, : 2 * CANDIDATES]])
    return [[name for name in dict.fromkeys(row) if name != NO_NAME][:CANDIDATES] for row in table.tolist()]
