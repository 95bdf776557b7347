"""Fit the cues' weights on two sets, and check them on the third: weights.py SUITE WORK

Each fit starts with every weight at 1, so that it owes nothing to the shipped ones.
"""

import sys
from collections import Counter
from collections.abc import Callable
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
from harness import SETS, Task, forget_boxes

import adam_label as adam
from adam_label.method import level
from adam_label.method.ballots import Ballots
from adam_label.stages import cues, lexicon_namer

STEPS = (2, 2, 2, 1.4, 1.2)  # Each sweep tries every weight times this, and divided by it.
FORGIVEN = 0.3  # Added to a right name's share, so that hopeless boxes don't steer the fit.


def label(task: Task, work: Path) -> adam.Result:
    forget_boxes(repository := work / f"{task.dataset}.json.adam")
    return adam.Labeler(repository).label(adam.read(task.annotations))


def loss_on(task: Task, work: Path) -> Callable[[], float]:
    """Repeats the last vote of a run, with whatever weights are in force."""
    with (
        mock.patch.object(cues, "weighed", wraps=cues.weighed) as weighed,
        mock.patch.object(lexicon_namer, "settle", wraps=lexicon_namer.settle) as settle,
        mock.patch.object(level, "class_names", wraps=level.class_names) as class_names,
    ):
        given = [guess.name for guess in label(task, work).guesses.values()]
    beliefs, labelled, _ = settle.call_args.args
    lexicon, is_right = class_names.call_args.args[0], task.checker()
    # A family stands for the name that it got: in this box, or else most often.
    got = [(lexicon.family[lexicon.index(word)], word) for word in given]
    usual = dict(pair for pair, _ in reversed(Counter(got).most_common()))
    right = [
        [is_right(row, word if name == own else usual.get(name, lexicon.names[name])) for name in names]
        for row, (names, (own, word)) in enumerate(zip(beliefs.names.tolist(), got, strict=True))
    ]
    verdicts = Ballots(beliefs.names, np.array(right, dtype=float))

    def loss() -> float:
        votes = lexicon_namer.settle(beliefs, labelled, list(cues.weighed(*weighed.call_args.args)))
        return -float(
            np.log((votes.weights * verdicts.weights_of(votes.names)).sum(axis=1) + FORGIVEN).mean()
        )

    return loss


def fit(losses: list[Callable[[], float]]) -> None:
    """Coordinate search, which leaves its best in `cues.WEIGHTS`."""
    cues.WEIGHTS.update({cue: (1.0, one_off) for cue, (_, one_off) in cues.WEIGHTS.items()})
    best = sum(loss() for loss in losses)
    for step, cue in product(STEPS, cues.WEIGHTS):
        weight, one_off = kept = cues.WEIGHTS[cue]
        for factor in (step, 1 / step):
            cues.WEIGHTS[cue] = (weight * factor, one_off)
            if (total := sum(loss() for loss in losses)) < best:
                best, kept = total, cues.WEIGHTS[cue]
                break
        cues.WEIGHTS[cue] = kept


def main(suite: Path, work: Path) -> None:
    tasks = {dataset: Task.pose(suite, dataset, "blind", work) for dataset in SETS}
    losses = {dataset: loss_on(task, work) for dataset, task in tasks.items()}
    for dataset, task in tasks.items():
        fit([loss for other, loss in losses.items() if other != dataset])
        label(task, work).write(out := work / "left-out.json", overwrite=True)
        figures = {key: task.score(out)[key] for key in ("named", "macro", "consistency")}
        weights = {cue.__name__: round(weight, 2) for cue, (weight, _) in cues.WEIGHTS.items()}
        print(f"{dataset}, left out: {figures}\n  {weights}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
