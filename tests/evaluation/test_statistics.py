import math

import numpy as np
import pytest

from adam_label.evaluation import statistics


def test_wilsons_interval_matches_a_published_example():
    # Newcombe (1998), 81 of 263
    assert statistics.wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("chance", [0.05, 0.5, 0.9])
def test_the_interval_holds_the_true_share_about_95_times_in_100(chance):
    counts = np.random.default_rng(0).binomial(150, chance, 2000)

    low, high = np.array([statistics.wilson_interval(int(count), 150) for count in counts]).T

    assert 0.93 < ((low <= chance) & (chance <= high)).mean() < 0.97


@pytest.mark.parametrize("voters", [1, 2, 7, 8, 250])
def test_the_majoritys_chance_is_that_of_simulated_votes(voters):
    random = np.random.default_rng(voters)
    for chance in random.uniform(0.3, 0.7, 5):
        right = random.binomial(voters, chance, 20_000) + random.uniform(-0.1, 0.1, 20_000)

        assert statistics.majority_chance(chance, voters) == pytest.approx(
            (right > voters / 2).mean(), abs=0.015
        )


def test_more_voters_help_only_if_each_is_mostly_right():
    for chance in np.random.default_rng(0).uniform(0.35, 0.65, 20):
        steps = np.diff([statistics.majority_chance(chance, voters) for voters in (1, 3, 9, 27)])

        assert (np.sign(steps) == np.sign(chance - 0.5)).all()


def test_calibration_error_is_the_gap_between_scores_and_results():
    random = np.random.default_rng(0)
    scores, luck = random.uniform(0.2, 1, 50_000), random.random(50_000)

    assert statistics.calibration_error(scores, luck < scores) < 0.01
    assert statistics.calibration_error(scores, luck < scores - 0.2) == pytest.approx(0.2, abs=0.01)
    # Gaps of opposite signs don't cancel.
    assert statistics.calibration_error(np.array([0.0, 1.0]), np.array([True, False])) == 1


def test_consistency_is_b_cubed_taken_box_by_box():
    for seed in range(10):
        classes, names = np.random.default_rng(seed).integers(0, 5, (2, 40))
        same_class, same_name = classes[:, None] == classes, names[:, None] == names
        both = (same_class & same_name).sum(axis=1)
        precision, recall = (both / same_name.sum(axis=1)).mean(), (both / same_class.sum(axis=1)).mean()

        assert statistics.consistency(classes, names) == pytest.approx(2 / (1 / precision + 1 / recall))
        assert statistics.consistency(classes, classes + 7) == pytest.approx(1)


def test_label_entropy_counts_bits():
    assert statistics.label_entropy("aaaa") == 0
    assert statistics.label_entropy("abcabc") == pytest.approx(math.log2(3))
