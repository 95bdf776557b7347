"""Self-refinement: a box that fits its name's group badly is voted on again by its neighbours."""

from dataclasses import dataclass

import numpy as np

from adam_label.arrays import Floats, Ints, group_rows, row_blocks
from adam_label.method.ballots import NO_NAME, Ballots, tally
from adam_label.method.vote import Neighbours, vote

ROUNDING = 1e-6  # Both members of a pair are exactly as similar as their group is cohesive.


@dataclass(frozen=True)
class Round:
    """The state after a round. The first is the state before any."""

    labels: Ints  # [boxes]
    cohesion: float  # The mean over the groups of two or more; NaN if there is none
    stability: float  # The share of the boxes that kept their label


def group_similarity(embeddings: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """For each box, its mean cosine to the others with its label, and that group's mean pairwise cosine.

    NaN for a box alone. Sums of unit vectors give both without forming any pair.
    """
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.array([embeddings[rows].sum(axis=0, dtype=np.float64) for rows in group_rows(group).values()])
    sums = sums.reshape(-1, embeddings.shape[1])
    to_others = np.hstack(
        [
            (embeddings[rows] * (sums[group[rows]] - embeddings[rows])).sum(axis=1)
            for rows in row_blocks(*embeddings.shape)
        ]
    )
    similarity = to_others / np.where(sizes > 1, sizes - 1, np.nan)[group]
    return similarity, (np.bincount(group, similarity) / sizes)[group]


def refine(
    embeddings: Floats,
    labels: Ints,
    label_sets: Ints,
    neighbours: Neighbours,
    rounds: int,
    allowed: Ints | None = None,
) -> list[Round]:
    """Every round's labels for the boxes that `neighbours` has rows for. Later entries vote, and stay.

    `allowed` [boxes, width] is the guard: a box takes the vote's winner only if its row holds it.
    """
    boxes = len(neighbours.rows)
    labels = labels.copy()
    history: list[Round] = []
    stability = 1.0
    while True:
        similarity, cohesion = group_similarity(embeddings, labels)
        history.append(Round(labels[:boxes].copy(), _mean_over_groups(cohesion, labels), stability))
        if len(history) > rounds or (stability == 1 and len(history) > 1) or not neighbours.rows.size:
            return history
        outliers = np.flatnonzero((similarity < cohesion - ROUNDING)[:boxes])
        winners = _winners(label_sets, neighbours, outliers, labels[outliers])
        accepted = winners != labels[outliers]
        if allowed is not None:
            accepted &= (allowed[outliers] == winners[:, None]).any(axis=1)
        labels[outliers[accepted]] = winners[accepted]
        label_sets = _joined(label_sets, outliers[accepted], winners[accepted])
        stability = 1 - int(accepted.sum()) / boxes


def _winners(label_sets: Ints, neighbours: Neighbours, rows: Ints, current: Ints) -> Ints:
    """A tie leaves a box as it is."""
    width = neighbours.rows.shape[1] * label_sets.shape[1]
    votes = vote(Ballots.of_sets(label_sets), neighbours.rows[rows], neighbours.weights[rows], width)
    best = tally(votes, Ballots(current[:, None], np.full((len(rows), 1), 10 * ROUNDING)), keep=1)
    return best.names[:, 0]


def _joined(label_sets: Ints, rows: Ints, new: Ints) -> Ints:
    column = np.full(len(label_sets), NO_NAME)
    column[rows] = np.where((label_sets[rows] == new[:, None]).any(axis=1), NO_NAME, new)
    return np.column_stack([label_sets, column])


def _mean_over_groups(cohesion: Floats, labels: Ints) -> float:
    per_group = cohesion[np.unique(labels, return_index=True)[1]]
    per_group = per_group[~np.isnan(per_group)]
    return float(per_group.mean()) if len(per_group) else float("nan")
