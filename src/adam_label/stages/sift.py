"""Deciding which regions are objects, now that they have names."""

import numpy as np

from adam_label.arrays import Floats, Ints, group_rows
from adam_label.dataset import are_crowds, labelled_by_people
from adam_label.method import recurrence
from adam_label.method.ballots import NO_NAME
from adam_label.stages.naming import Pool, Task, Verdict


def box_scores(task: Task, pool: Pool, verdict: Verdict, labels: Ints) -> Floats:
    """[unnamed] the chance that each box shows an object: 1 unless ADAM found it. `labels` name them."""
    scores = np.array([task.dataset.found.get(row, 1.0) for row in pool.unnamed.tolist()])
    if not (is_region := np.isin(pool.unnamed, list(task.hints))).any():
        return scores
    dataset, lexicon = task.dataset, verdict.lexicon
    families = np.append(lexicon.family, len(lexicon))  # The last is for `NO_NAME`.
    index = {label: lexicon.index(label) if label else NO_NAME for label in set(dataset.labels)}
    names, chances = np.array([index[label] for label in dataset.labels]), np.ones(len(dataset.labels))
    names[pool.unnamed], chances[pool.unnamed] = labels, scores
    names, regions = families[names], pool.unnamed[is_region]

    # Labelled boxes count, whether or not they were looked at.
    rows = np.hstack([regions, np.setdiff1d(np.flatnonzero(task.survey.usable()), regions)])
    nested, doubles = np.zeros(len(regions)), np.zeros(len(regions), bool)
    corners, crowds = task.survey.corners, are_crowds(dataset)
    for places in group_rows(dataset.image_of[rows]).values():
        own, beside = places[places < len(regions)], rows[places]
        nested[own] = recurrence.in_a_namesake(corners[beside], chances[beside], names[beside], len(own))
        found, given = np.split(beside, [len(own)])
        twins = recurrence.doubling(corners[found], corners[given], crowds[given])
        doubles[own] = (twins & (names[found, None] == names[given])).any(axis=1)

    voters = np.pad(scores, (0, len(verdict.labels) - len(scores)), constant_values=1)
    theirs = names[labelled_by_people(dataset)]
    table = recurrence.features(
        scores[is_region],
        recurrence.among_neighbours(voters, verdict.neighbours)[is_region],
        recurrence.among_namesakes(chances[rows], names[rows], dataset.image_of[rows])[: len(regions)],
        verdict.chance(labels)[is_region],
        nested,
        np.isin(names[regions], theirs, invert=True) & bool(len(theirs)),
    )
    scores[is_region] = recurrence.chances(table) * ~doubles
    return scores
