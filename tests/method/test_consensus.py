from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from votes import any_size, ballots_of, passed_on, random_standing, rows_of

from adam_label.method.ballots import NO_NAME, Ballots
from adam_label.method.consensus import LARGEST_LIFT, ROUNDS, SHARPNESS, settle, share_out

NO_LABELS = ballots_of([])


def favouring(favourite):
    return lambda standing: (standing.names == favourite).astype(float)


def log_odds(ballots):
    [row] = rows_of(ballots)
    return np.log(row[0] / row[1])


@any_size
def test_boxes_pass_on_their_best_names_and_only_guesses_are_sharpened(unnamed, labelled):
    standing = random_standing(unnamed, labelled)
    assert rows_of(standing.everyone) == passed_on(standing)
    assert rows_of(standing.sharpened(3)) == [pytest.approx(row) for row in passed_on(standing, 3)]


def test_without_cues_the_beliefs_stand_best_first():
    result = settle(ballots_of([{4: 0.25, 7: 0.75}, {5: 1}]), NO_LABELS, [])
    assert result.names.tolist() == [[7, 4], [5, NO_NAME]]
    assert result.weights.tolist() == [[0.75, 0.25], [1, 0]]


def test_cues_add_to_the_log_odds_by_their_weights_and_once_only():
    result = settle(ballots_of([{0: 0.2, 1: 0.8}]), NO_LABELS, [(2, favouring(0)), (0.5, favouring(1))])
    assert log_odds(result) == pytest.approx(SHARPNESS * np.log(1 / 4) + 1.5, abs=1e-5)


@pytest.mark.parametrize("cues", [[(1000, favouring(0))], [(-1000, favouring(1))], [(5, favouring(0))] * 99])
def test_all_cues_together_can_do_only_so_much(cues):
    result = settle(ballots_of([{0: 0.5, 1: 0.5}]), NO_LABELS, cues)
    assert log_odds(result) == pytest.approx(LARGEST_LIFT, abs=1e-4)


@pytest.mark.parametrize("favourite", [NO_NAME, 1])
def test_no_cue_gives_belief_to_padding_or_to_a_name_that_has_none(favourite):
    beliefs = ballots_of([{0: 1, 1: 0}, {0: 0.5, 2: 0.25, 3: 0.25}])
    assert settle(beliefs, NO_LABELS, [(1000, favouring(favourite))]).weights[0].tolist() == [1, 0, 0]


@any_size
def test_settling_agrees_with_rounds_of_half_steps_worked_box_by_box(unnamed, labelled):
    def popularity(standing):
        totals = standing.unnamed.totals(99) + standing.labelled.totals(99)
        return np.log1p(totals[standing.names])

    start = random_standing(unnamed, labelled)
    beliefs = current = rows_of(start.unnamed)
    for _ in range(ROUNDS):
        totals = sum([*current, *rows_of(start.labelled)], Counter())
        odds = [{name: row[name] ** SHARPNESS * (1 + totals[name]) ** 0.5 for name in row} for row in beliefs]
        fresh = [{name: row[name] / sum(row.values()) for name in row} for row in odds]
        current = [
            Counter({name: (old[name] + new[name]) / 2 for name in old})
            for old, new in zip(current, fresh, strict=True)
        ]

    result = settle(start.unnamed, start.labelled, [(0.5, popularity)])

    assert rows_of(result) == [pytest.approx(row, abs=1e-6) for row in fresh]
    assert_allclose(result.weights, -np.sort(-result.weights))


def test_two_boxes_that_cannot_share_a_name_leave_it_to_the_surer():
    def taken(standing):
        return -standing.unnamed[::-1].weights_of(standing.names) * (standing.names == 0)

    result = settle(ballots_of([{0: 0.8, 1: 0.2}, {0: 0.9, 2: 0.1}]), NO_LABELS, [(6, taken)])
    assert result.names[:, 0].tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(5))
def test_sharing_out_keeps_each_familys_votes_and_the_order_within_it(seed):
    draw, family = np.random.default_rng(seed), np.array([0, 0, 0, 3, 3, 5])
    beliefs = Ballots(np.tile(np.arange(6), (9, 1)), draw.dirichlet(np.ones(6), 9))
    by_family = Ballots(np.tile([5, 0, 3], (9, 1)), draw.dirichlet(np.ones(3), 9))

    votes = share_out(by_family, beliefs, beliefs[:0], family, [])

    assert votes.renamed(family).weights_of(by_family.names) == pytest.approx(by_family.weights, abs=1e-6)
    within = votes.weights_of(beliefs.names)[:, :3]
    assert (within.argsort(axis=1) == beliefs.weights[:, :3].argsort(axis=1)).all()
