import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label.method import calibrate
from adam_label.method.calibrate import chance_right


def test_the_chance_is_a_logistic_regression_on_the_two_log_odds(monkeypatch):
    # The odds are 2 * 3 ** 2 * (1 / 4) = 4.5, and 2 where both shares are even.
    monkeypatch.setattr(calibrate, "COEFFICIENTS", np.array([np.log(2), 2, 1]))
    assert_allclose(chance_right(np.array([0.75, 0.5]), np.array([0.2, 0.5])), [4.5 / 5.5, 2 / 3])


@pytest.mark.parametrize("other", [0, 0.5, 1])
def test_the_chance_rises_with_the_vote_and_with_the_boxs_own_look(other):
    rising, fixed = np.linspace(0, 1, 21), np.full(21, other)
    assert (np.diff(chance_right(rising, fixed)) > 0).all()
    assert (np.diff(chance_right(fixed, rising)) > 0).all()


def test_no_name_is_certain_or_impossible_even_with_a_share_rounded_past_one():
    shares = np.float32([0, 1, 1.000001])
    chances = chance_right(shares, shares)
    assert ((chances > 0) & (chances < 1)).all()


def test_no_boxes_have_no_chances():
    assert chance_right(np.zeros(0), np.zeros(0)).shape == (0,)
