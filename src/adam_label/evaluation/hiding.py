"""Which labels are hidden. Each way gives a mask over the boxes for each of its runs."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from adam_label.arrays import Bools, Ints, group_rows

CLASS_FOLDS = 4
# Each turn is a run. Three cover most images' boxes, where a crowd's would take hundreds.
TURNS = 3


class Hide(StrEnum):
    ALL = "all"
    SHARE = "share"
    CLASSES = "classes"
    ONE = "one"


def shuffled(count: int, seed: int, purpose: str) -> Ints:
    """Each purpose has its own order, so that leaving one experiment out does not change another."""
    return np.random.default_rng([seed, *purpose.encode()]).permutation(count)


def hide_share(count: int, share: float, seed: int) -> Bools:
    return np.asarray(shuffled(count, seed, Hide.SHARE) < max(round(share * count), 1))


def hide_classes(truth: Sequence[str], seed: int) -> list[Bools]:
    """Every class is hidden in exactly one run."""
    classes = sorted(set(truth))
    fold_of = dict(zip(classes, shuffled(len(classes), seed, Hide.CLASSES) % CLASS_FOLDS, strict=True))
    return _masks(np.array([fold_of[label] for label in truth]), CLASS_FOLDS)


def hide_one(image_of: Ints, seed: int) -> list[Bools]:
    """One box of each image in a run, and no box twice."""
    order = shuffled(len(image_of), seed, Hide.ONE)
    turn_of = np.empty_like(order)
    for places in group_rows(image_of[order]).values():
        turn_of[order[places]] = np.arange(len(places))
    return _masks(turn_of, TURNS)


def _masks(run_of: Ints, runs: int) -> list[Bools]:
    return [run_of == run for run in range(runs) if run in run_of]
