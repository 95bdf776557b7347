"""Turning votes into the chance that a name is right."""

import numpy as np

from adam_label.arrays import Floats

FLOOR = 1e-3
# A logistic regression, fitted by benchmarks/calibration.py. In the order of `features`.
COEFFICIENTS = np.array([0.3, 0.68, 0.17])


def features(voted: Floats, alone: Floats) -> Floats:
    """[boxes, 3] from a name's share of the final vote, and the box's own belief in it."""
    clipped = np.column_stack([voted, alone]).clip(FLOOR, 1 - FLOOR)
    return np.column_stack([np.ones(len(voted)), np.log(clipped / (1 - clipped))])


def logistic(table: Floats, coefficients: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-table @ coefficients)))


def chance_right(voted: Floats, alone: Floats) -> Floats:
    return logistic(features(voted, alone), COEFFICIENTS)
