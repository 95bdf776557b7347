"""Fit the constants of `method/calibrate.py`, and check them on a set left out: calibration.py SUITE WORK

Run catalogue.py on the same WORK first.
"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from harness import SETS, Task, forget_boxes

import adam_label as adam
from adam_label.arrays import Floats, Ints
from adam_label.evaluation.statistics import calibration_error
from adam_label.method import calibrate

PART_STEPS, PARTS = (10, 30, 100), 8  # Every tenth image, and so on, from this many starts
NEWTON_STEPS = 25
# The lexicon has nearly every class of both catalogues, and will lack more of a user's: halve their rise.
KEPT = np.array([1, 1, 1, 0.5])


def observe(task: Task, work: Path, runs: list[tuple[Ints, Path | None]]) -> tuple[Floats, Floats]:
    """Each box's features, and whether its name is right, in runs on some rows with or without names."""
    whole, is_right = adam.read(task.annotations), task.checker()
    repository = work / f"{Path(task.dataset).name}.json.adam"
    features, outcomes = [], []
    for rows, names in runs:
        forget_boxes(repository)
        columns = {column: getattr(whole, column)[rows] for column in ("image_of", "boxes", "confidence")}
        part = replace(whole, labels=[None] * len(rows), **columns)
        with mock.patch.object(calibrate, "features", wraps=calibrate.features) as spy:
            result = adam.Labeler(repository).label(part, names)
        features.append(calibrate.features(*spy.call_args.args))
        outcomes += [is_right(rows[row], guess.name) for row, guess in result.guesses.items()]
    return np.vstack(features), np.array(outcomes, dtype=float)


def observe_set(suite: Path, work: Path, dataset: str) -> tuple[Floats, Floats]:
    """The whole set, with its names, and in parts, which hold more one-off classes."""
    task = Task.pose(suite, dataset, "blind", work)
    image_of = adam.read(task.annotations).image_of
    parts = [np.flatnonzero(image_of % step == first) for step in PART_STEPS for first in range(PARTS)]
    everything = np.arange(len(image_of))
    return observe(task, work, [(everything, task.names), *((rows, None) for rows in [everything, *parts])])


def observe_catalogues(suite: Path, work: Path) -> dict[str, tuple[Floats, Floats]]:
    """One of clean photographs, and one of hard boxes: three of each of coco's classes."""
    stamps = Task.pose(suite, str(work.absolute() / "catalogue"), "blind", work)
    truth, draw = np.array(adam.read(suite / "data/coco/truth.json").labels), np.random.default_rng(0)
    few = np.hstack([draw.permutation(np.flatnonzero(truth == name))[:3] for name in np.unique(truth)])
    return {
        "catalogue": observe(stamps, work, [(np.arange(len(adam.read(stamps.annotations).labels)), None)]),
        "few of each class": observe(Task.pose(suite, "coco", "blind", work), work, [(np.sort(few), None)]),
    }


def fit(observations: list[tuple[Floats, Floats]], sets_weights: list[float] | None = None) -> Floats:
    """Logistic regression in which each set weighs the same, or as given, whatever its size."""
    features, outcomes = np.vstack([x for x, _ in observations]), np.hstack([y for _, y in observations])
    sizes = np.array([len(y) for _, y in observations])
    weights = np.repeat((sets_weights or 1) / sizes, sizes)
    coefficients = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = calibrate.logistic(features, coefficients)
        curvature = features.T @ (features * (weights * chance * (1 - chance))[:, None])
        coefficients += np.linalg.solve(curvature, features.T @ (weights * (outcomes - chance)))
    return coefficients


if __name__ == "__main__":
    suite, work = map(Path, sys.argv[1:3])
    seen = {dataset: observe_set(suite, work, dataset) for dataset in SETS} | observe_catalogues(suite, work)
    for dataset, (features, outcomes) in seen.items():
        fitted = fit([other for name, other in seen.items() if name != dataset])
        error = calibration_error(calibrate.logistic(features, fitted), outcomes > 0)
        print(f"{dataset}, left out: calibration error {error:.3f}")
    print("COEFFICIENTS =", (fit(list(seen.values())) * KEPT).round(2).tolist())
