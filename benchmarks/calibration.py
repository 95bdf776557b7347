"""Fit the constants of `method/calibrate.py`, and check them on a set left out: calibration.py SUITE WORK"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from harness import SETS, Task, forget_boxes

import adam_label as adam
from adam_label.arrays import Floats
from adam_label.method import calibrate

BINS = 10
PART_STEPS, PARTS = (10, 30, 100), 8  # Every tenth image, and so on, from this many starts
NEWTON_STEPS = 25


def observe(suite: Path, work: Path, dataset: str) -> tuple[Floats, Floats]:
    """Each box's features, and whether its name is right: for the whole set, with its names, and in parts."""
    task = Task.pose(suite, dataset, "blind", work)
    whole, is_right = adam.read(task.annotations), task.checker()
    repository = work / f"{dataset}.json.adam"
    # A part holds more one-off classes, which the score must allow for.
    parts = [np.flatnonzero(whole.image_of % step == first) for step in PART_STEPS for first in range(PARTS)]
    everything = np.arange(len(whole.labels))
    features, outcomes = [], []
    for rows, names in [(everything, None), (everything, task.names), *((rows, None) for rows in parts)]:
        forget_boxes(repository)
        columns = {column: getattr(whole, column)[rows] for column in ("image_of", "boxes", "confidence")}
        with mock.patch.object(calibrate, "features", wraps=calibrate.features) as spy:
            result = adam.Labeler(repository).label(
                replace(whole, labels=[None] * len(rows), **columns), names
            )
        features.append(calibrate.features(*spy.call_args.args))
        outcomes += [is_right(rows[row], guess.name) for row, guess in result.guesses.items()]
    return np.vstack(features), np.array(outcomes, dtype=float)


def fit(observations: list[tuple[Floats, Floats]]) -> Floats:
    """Logistic regression in which each set weighs the same."""
    features, outcomes = np.vstack([x for x, _ in observations]), np.hstack([y for _, y in observations])
    weights = np.hstack([np.full(len(y), 1 / len(y)) for _, y in observations])
    coefficients = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = calibrate.logistic(features, coefficients)
        curvature = features.T @ (features * (weights * chance * (1 - chance))[:, None])
        coefficients += np.linalg.solve(curvature, features.T @ (weights * (outcomes - chance)))
    return coefficients


def calibration_error(coefficients: Floats, features: Floats, outcomes: Floats) -> float:
    chance = calibrate.logistic(features, coefficients)
    return float(np.abs(np.bincount((chance * BINS).astype(int), chance - outcomes)).sum() / len(outcomes))


if __name__ == "__main__":
    seen = {dataset: observe(Path(sys.argv[1]), Path(sys.argv[2]), dataset) for dataset in SETS}
    for dataset, held_out in seen.items():
        fitted = fit([other for name, other in seen.items() if name != dataset])
        print(f"{dataset}, left out: calibration error {calibration_error(fitted, *held_out):.3f}")
    print("COEFFICIENTS =", fit(list(seen.values())).round(2).tolist())
