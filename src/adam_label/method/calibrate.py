"""Turning votes into the chance that a name is right."""

import numpy as np

from adam_label.arrays import Floats

FLOOR = 1e-5
# A logistic regression, fitted by benchmarks/calibration.py. In the order of `features`.
COEFFICIENTS = np.array([-0.68, 0.43, 1.1])


def features(voted: Floats, novelty: float) -> Floats:
    """[boxes, 3] from a name's share of the vote. With more `novelty`, other boxes swelled it less."""
    share = voted.astype(float).clip(FLOOR, 1 - FLOOR)
    return np.column_stack([np.ones(len(share)), np.log(share / (1 - share)), np.full(len(share), novelty)])


def logistic(table: Floats, coefficients: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-table @ coefficients)))


def chance_right(voted: Floats, novelty: float) -> Floats:
    return logistic(features(voted, novelty), COEFFICIENTS)
