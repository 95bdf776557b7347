"""The paper's experiments on one recipe: refinement's rounds, both k, and the repository's size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from operator import ne
from typing import Any

import numpy as np

from adam_label.arrays import Bools, Floats
from adam_label.evaluation import statistics
from adam_label.evaluation.figures import Record, accuracy, in_full
from adam_label.evaluation.hiding import shuffled
from adam_label.evaluation.runner import Run, Runner
from adam_label.method.recipes import Recipe
from adam_label.repository.neighbours import nearest

SWEEPS = {"voters": (1, 2, 4, 8, 16, 64, 250), "refinement_voters": (1, 2, 4, 8, 16, 32)}
NEW_IMAGES = 0.25  # Their share. The others fill the repository,
FILLED = (1 / 27, 1 / 9, 1 / 3, 1)  # this share of them at a time.
ENTRY_VOTERS = 8


def study(runner: Runner, recipe: Recipe, hidden: Bools, run: Run, seed: int) -> Record:
    """`run` is the recipe's own, with these labels hidden."""
    return {
        "figures": in_full([run]),
        "rounds": rounds(run),
        "sweeps": {setting: sweep(runner, recipe, hidden, run, setting) for setting in SWEEPS},
        "repository": from_repository(runner, recipe, hidden, seed),
    }


def rounds(run: Run) -> list[Record]:
    """Round 0 is the state before refinement."""
    states = run.outcome.rounds
    return [
        {
            "round": number,
            "top1": run.trial.are_right(state.labels).mean(),
            "changes": sum(map(ne, before.labels, state.labels)) if number else None,
            "stability": state.stability if number else None,
            "cohesion": state.cohesion,
            "label_entropy": statistics.label_entropy(state.labels),
        }
        for number, (before, state) in enumerate(pairwise([states[0], *states]))
    ]


def sweep(runner: Runner, recipe: Recipe, hidden: Bools, own: Run, setting: str) -> list[Record]:
    chosen = getattr(recipe, setting)
    counts = sorted({chosen, *(count for count in SWEEPS[setting] if count < len(own.trial.boxes))})
    alike = _neighbours_alike(own, max(counts))
    points = []
    for count in runner.each(f"Trying {setting}", counts):
        change: dict[str, Any] = {setting: count}
        run = own if count == chosen else runner.run(replace(recipe, **change), hidden)
        states, near = rounds(run), alike[:, :count]
        points.append(
            {
                "k": count,
                **accuracy(run.trial),
                "before_refinement": states[0]["top1"],
                # The last round's is 1 wherever refinement settles, and so says nothing.
                "stability": states[:2][-1]["stability"],
                "neighbours_alike": near.mean() if near.size else None,
                "majority_bound": statistics.majority_chance(near.mean(), near.shape[1])
                if near.size
                else None,
            }
        )
    return points


def _neighbours_alike(run: Run, count: int) -> Bools:
    """[hidden boxes, count or fewer] whether each of a box's nearest hidden ones has its true class."""
    classes = np.array(run.trial.truth, object)
    return np.asarray(classes[nearest(run.outcome.embeddings, len(classes), count).rows] == classes[:, None])


def from_repository(runner: Runner, recipe: Recipe, hidden: Bools, seed: int) -> list[Record]:
    """Fill a repository from some images, then name every box of others with no language model."""
    images, image_of = np.unique(runner.sample.image_of, return_inverse=True)
    place = shuffled(len(images), seed, "repository")[image_of]
    held_out = max(round(NEW_IMAGES * len(images)), 1)
    new = np.flatnonzero(place < held_out)
    ends = sorted({held_out + round(share * (len(images) - held_out)) for share in FILLED})
    fills = [old for end in ends if hidden[old := np.flatnonzero((place >= held_out) & (place < end))].any()]
    points = []
    for old in runner.each("Filling a repository", fills):
        quiet = replace(recipe, context_bonus=0)
        if recipe.candidates == "language_model":
            # That recipe stops asking once the repository holds a full vote.
            quiet = replace(quiet, voters=min(recipe.voters, max(int(hidden[old].sum()) // 2, 1)))
        runner.run(quiet, hidden, boxes=old)
        names, entries = runner.repository.every_entry()
        run = runner.run(quiet, np.ones_like(hidden), boxes=new, remembering=True)
        if not run.outcome.answers:  # Else too few of the entries had a list of names to vote with.
            voted = _vote_of_entries(run.outcome.embeddings, entries, names)
            points.append(
                {
                    "entries": len(names),
                    **accuracy(run.trial),
                    "vote_alone": run.trial.are_right(voted).mean(),
                }
            )
    return points


def _vote_of_entries(embeddings: Floats, entries: Floats, names: Sequence[str]) -> list[str]:
    """With no help from the encoder's text side."""
    count = len(embeddings)
    near = nearest(np.vstack([embeddings, entries]), count, ENTRY_VOTERS, skip=count)
    winners = []
    for rows, weights in zip(near.rows - count, near.weights, strict=True):
        votes: Counter[str] = Counter()
        for row, weight in zip(rows, weights, strict=True):
            votes[names[row]] += weight
        winners.append(votes.most_common(1)[0][0])
    return winners
