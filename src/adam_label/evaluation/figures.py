"""A trial's figures, as they stand in report.json. docs/evaluation.md explains each field."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np

from adam_label.arrays import Bools, Floats, Ints, group_rows
from adam_label.evaluation import statistics
from adam_label.evaluation.runner import Run, pooled
from adam_label.evaluation.trial import Trial

Record: TypeAlias = dict[str, Any]

# Each group's name, and the least value in it
SIZES = {"small": 0, "medium": 32, "large": 96}  # COCO's, by the side of a square of that area
KNOWN = {"0": 0, "1": 1, "2": 2, "3-4": 3, "5-8": 5, "9+": 9}
THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
MOST_CONFUSIONS = 50
WORST_ERRORS = 24
WORST_OF_A_KIND = 2  # Or one common confusion would fill the gallery.


def accuracy(trial: Trial, among: Ints | Bools | slice = slice(None)) -> Record:
    right = trial.right[among]
    return {
        "boxes": len(right),
        "top1": right.mean(),
        "interval": statistics.wilson_interval(int(right.sum()), len(right)),
        "top5": trial.in_top[among].mean(),
    }


def headline(trial: Trial) -> Record:
    classes = by_class(trial.truth)
    surest = np.argsort(-trial.scores, kind="stable")[: max(len(trial.boxes) // 2, 1)]
    alone = trial.sample.alone[trial.boxes]
    return accuracy(trial) | {
        "strict": trial.strictly_right.mean(),
        "macro": np.mean([trial.right[places].mean() for places in classes.values()]),
        "alone": trial.right[alone].mean() if alone.any() else None,
        "surest_half": trial.right[surest].mean(),
        "calibration_error": statistics.calibration_error(trial.scores, trial.right),
        "consistency": statistics.consistency(trial.truth, trial.names),
        "names": len(set(trial.names)),
        "classes": len(classes),
    }


def in_full(runs: Sequence[Run], blind: Trial | None = None) -> Record:
    """Everything about one way of hiding labels. `blind` named every box with no label to go by."""
    trial = pooled(runs)
    entropy = np.hstack([run.outcome.entropy for run in runs])
    known = grouped(np.hstack([run.known for run in runs]), KNOWN)
    # Crowded images hold harder boxes. The same boxes with no labels tell that apart from the labels' effect.
    unaided = np.full(len(trial.sample), np.nan)
    if blind is not None:
        unaided[blind.boxes] = blind.right
    gain = trial.right - unaided[trial.boxes]
    sizes = grouped(trial.sample.sides[trial.boxes], SIZES)
    return headline(trial) | {
        "runs": len(runs),
        "by_size": [{"size": size, **accuracy(trial, places)} for size, places in sizes.items()],
        "by_known": [
            {
                "known": count,
                **accuracy(trial, places),
                "entropy": entropy[places].mean(),
                "gain": gain[places].mean(),
            }
            for count, places in known.items()
        ],
        "by_class": _classes(trial),
        "by_threshold": [
            {"threshold": least, "kept": kept.mean(), **accuracy(trial, kept)}
            for least in THRESHOLDS
            if (kept := trial.scores >= least).any()
        ],
        "reliability": [
            {"score": trial.scores[places].mean(), **accuracy(trial, places)}
            for places in group_rows(statistics.score_bins(trial.scores)).values()
        ],
        "confusions": _confusions(trial),
        "worst": _worst(trial),
    }


def grouped(values: Floats | Ints, groups: Mapping[str, int]) -> dict[str, Ints]:
    names = list(groups)
    group_of = np.digitize(values, list(groups.values())) - 1
    return {names[group]: places for group, places in group_rows(group_of).items()}


def by_class(labels: Sequence[str]) -> dict[str, Ints]:
    """The places of each class, the largest first."""
    classes = sorted(set(labels))
    number = {label: index for index, label in enumerate(classes)}
    groups = group_rows(np.array([number[label] for label in labels], int))
    return {
        classes[index]: places for index, places in sorted(groups.items(), key=lambda pair: -len(pair[1]))
    }


def _classes(trial: Trial) -> list[Record]:
    sample = trial.sample
    images = Counter(label for label, _ in set(zip(sample.truth, sample.image_of.tolist(), strict=True)))
    alone = Counter(compress(sample.truth, sample.alone))
    return [
        {
            "class": label,
            **accuracy(trial, places),
            "one_object_images": alone[label] / images[label],
            "commonest_name": Counter(trial.names[place] for place in places).most_common(1)[0][0],
        }
        for label, places in by_class(trial.truth).items()
    ]


def _confusions(trial: Trial) -> list[Record]:
    totals = Counter(trial.truth)
    wrong = Counter(compress(zip(trial.truth, trial.names, strict=True), ~trial.right))
    return [
        {"class": label, "name": name, "boxes": count, "share_of_class": count / totals[label]}
        for (label, name), count in wrong.most_common(MOST_CONFUSIONS)
    ]


def _worst(trial: Trial) -> list[Record]:
    """The wrong names with the highest scores."""
    source = trial.sample.source
    seen: Counter[tuple[str, str]] = Counter()
    worst = []
    for place in np.argsort(-trial.scores, kind="stable"):
        label, guess, row = trial.truth[place], trial.guesses[place], trial.sample.rows[trial.boxes[place]]
        seen[label, guess.name] += 1
        if not trial.right[place] and seen[label, guess.name] <= WORST_OF_A_KIND:
            where = {"row": row, "image": source.images[source.image_of[row]].name, "box": source.boxes[row]}
            worst.append({**where, "class": label, **vars(guess)})
    return worst[:WORST_ERRORS]
