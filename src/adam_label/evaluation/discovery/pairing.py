"""Which true box each found box is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adam_label.arrays import TINY, Bools, Floats, Ints, group_rows
from adam_label.evaluation.discovery.truth import Boxes, Truth
from adam_label.method.boxes import area, over_union, shared_area

LEAST_OVERLAP = 0.5
# In place of a wanted box
WRONG = -1
EXCUSED = -2  # On an object that is not scored, and so neither right nor wrong


@dataclass(frozen=True)
class Pairing:
    truth: Truth
    found: Boxes
    scores: Floats

    @cached_property
    def partners(self) -> Ints:
        """[found] a place among the wanted boxes, `WRONG` or `EXCUSED`. The surest choose first."""
        partners = np.full(len(self.found), WRONG)
        for image, places in group_rows(self.found.image_of).items():
            places = places[np.argsort(-self.scores[places], kind="stable")]
            partners[places] = _pair(self.truth, image, self.found.corners[places])
        return partners

    @property
    def right(self) -> Bools:
        return self.partners >= 0

    @property
    def counted(self) -> Bools:
        return np.asarray(self.partners != EXCUSED)


def repeats(found: Boxes, given: Boxes) -> Bools:
    """[found] whether each shows an object that has a box already."""
    repeated = np.zeros(len(found), bool)
    for image, places in group_rows(found.image_of).items():
        overlap = over_union(found.corners[places], given.corners[given.on(image)])
        repeated[places] = (overlap >= LEAST_OVERLAP).any(axis=1)
    return repeated


def _pair(truth: Truth, image: int, corners: Floats) -> Ints:
    wanted = truth.wanted.on(image)
    partners = np.append(wanted, WRONG)[claim(corners, truth.wanted.corners[wanted])]

    spare = np.flatnonzero(partners == WRONG)
    on_object = claim(corners[spare], truth.unscored.corners[truth.unscored.on(image)]) != WRONG
    # As in COCO, a crowd excuses any number of boxes, if they lie mostly inside it.
    inside = shared_area(corners[spare], truth.crowds.corners[truth.crowds.on(image)]).max(axis=1, initial=0)
    in_crowd = inside / np.maximum(area(corners[spare]), TINY) >= LEAST_OVERLAP
    partners[spare[on_object | in_crowd]] = EXCUSED
    return partners


def claim(corners: Floats, others: Floats) -> Ints:
    """In turn, each box takes the one that it overlaps most of those that are left, or else `WRONG`."""
    overlap, claimed = over_union(corners, others), np.full(len(corners), WRONG)
    for place, row in enumerate(overlap):
        if row.max(initial=0) >= LEAST_OVERLAP:
            claimed[place] = row.argmax()
            overlap[:, claimed[place]] = 0
    return claimed
