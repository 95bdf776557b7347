import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label.method import calibrate
from adam_label.method.calibrate import chance_right


def test_the_chance_is_a_logistic_regression_on_the_votes_log_odds_and_the_novelty(monkeypatch):
    # The odds are 2 * 3 ** 2 * 16 ** 0.5 = 72, and 8 where the share is even.
    monkeypatch.setattr(calibrate, "COEFFICIENTS", np.array([np.log(2), 2, np.log(16), np.log(4)]))
    assert_allclose(chance_right(np.array([0.75, 0.5]), 0.5, False), [72 / 73, 8 / 9])
    assert_allclose(chance_right(np.array([0.5]), 0.5, True), [16 / 17])


@pytest.mark.parametrize("novelty", [0, 0.5, 1])
def test_the_chance_rises_with_the_vote(novelty):
    assert (np.diff(chance_right(np.linspace(0, 1, 21), novelty, False)) > 0).all()


@pytest.mark.parametrize("novelty", [0, 1])
def test_no_name_is_certain_or_impossible_even_with_a_share_rounded_past_one(novelty):
    chances = chance_right(np.float32([0, 1, 1.000001]), novelty, True)
    assert ((chances > 0) & (chances < 1)).all()


def test_no_boxes_have_no_chances():
    assert chance_right(np.zeros(0), 0, False).shape == (0,)
