"""Random states of a vote, and plain views of them for slow reference sums."""

from collections import Counter

import numpy as np
import pytest

from adam_label.method.ballots import NO_NAME, Ballots
from adam_label.method.consensus import BEST_NAMES, Standing

NAMES = 9
any_size = pytest.mark.parametrize(("unnamed", "labelled"), [(1, 0), (1, 1), (2, 5), (30, 0), (30, 12)])


def random_standing(unnamed, labelled):
    """Rows are in no order, many are padded, and the last name belongs to labels only."""
    random, width = np.random.default_rng([unnamed, labelled]), BEST_NAMES + 2
    names = np.array([random.permutation(NAMES - 1)[:width] for _ in range(unnamed)])
    names[np.arange(width) >= random.integers(2, width + 1, (unnamed, 1))] = NO_NAME
    ballots = Ballots(names, random.random(names.shape) ** 3 * (names != NO_NAME)).normalised()
    labels = Ballots(random.integers(0, NAMES, (labelled, 1)), random.uniform(0.2, 1, (labelled, 1)))
    return Standing(ballots, labels)


def standing_of(unnamed, labelled=()):
    return Standing(ballots_of(unnamed), ballots_of([{name: 1} for name in labelled]))


def ballots_of(rows):
    """From a `{name: weight}` for each box."""
    shape = (len(rows), max([1, *map(len, rows)]))
    ballots = Ballots(np.full(shape, NO_NAME), np.zeros(shape))
    for names, weights, row in zip(ballots.names, ballots.weights, rows, strict=True):
        names[: len(row)], weights[: len(row)] = list(row), list(row.values())
    return ballots


def rows_of(ballots):
    """The reverse, without the padding."""
    rows = [Counter() for _ in ballots.names]
    for (row, column), name in np.ndenumerate(ballots.names):
        if name != NO_NAME:
            rows[row][int(name)] += float(ballots.weights[row, column])
    return rows


def passed_on(standing, power=1):
    """What each box tells the others, the labelled ones last."""
    best = [row.most_common(BEST_NAMES) for row in rows_of(standing.unnamed)]
    return [Counter({name: weight**power for name, weight in row}) for row in best] + rows_of(
        standing.labelled
    )


def assert_cue(logits, standing, reference):
    """A cue must be `reference(box, name)` for each name, and finite even for the padding."""
    assert logits.shape == standing.names.shape and np.isfinite(logits).all()
    for (box, column), name in np.ndenumerate(standing.names):
        if name != NO_NAME:
            assert logits[box, column] == pytest.approx(reference(box, name), abs=1e-5), (box, name)
