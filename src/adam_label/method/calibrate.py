"""Turning votes into the chance that a name is right."""

import numpy as np

from adam_label.arrays import Floats, logit, sigmoid

# A logistic regression, fitted by benchmarks/calibration.py. In the order of `features`.
COEFFICIENTS = np.array([-0.79, 0.43, 0.74, 0.49])


def features(voted: Floats, novelty: float, specific: bool) -> Floats:
    """[boxes, 4] from a name's share of the vote.

    With more `novelty`, other boxes have swelled that share less. Among kinds, it is split with close names.
    """
    return np.column_stack(np.broadcast_arrays(1.0, logit(voted), novelty, novelty * specific))


def logistic(table: Floats, coefficients: Floats) -> Floats:
    return sigmoid(table @ coefficients)


def chance_right(voted: Floats, novelty: float, specific: bool) -> Floats:
    return logistic(features(voted, novelty, specific), COEFFICIENTS)
