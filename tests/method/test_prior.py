import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label.method import prior
from adam_label.method.ballots import NO_NAME, Ballots
from adam_label.method.prior import FAMILY_POWER, IMAGE_POWER, NAME_POWER, apply_priors

FAMILY = np.array([0, 1, 0])  # Name 2 is a kind of name 0.
BOTH_POWERS = NAME_POWER + FAMILY_POWER
EVEN = [0.5, 0.5]


def posterior(weights, labels, images, trust=1.0):
    """The unnamed boxes' beliefs in names 0 and 1."""
    beliefs = Ballots(np.tile([0, 1], (len(weights), 1)), np.array(weights).reshape(-1, 2))
    labelled = Ballots(np.array(labels, int)[:, None], np.full((len(labels), 1), trust))
    return apply_priors(beliefs, labelled, FAMILY, np.array(images, int)).weights


@pytest.mark.parametrize(
    ("weights", "labels", "images", "odds"),
    [
        # The counts are 3.5 and 0.5, so 1 + count is 4.5 against 1.5.
        pytest.param([EVEN], [0, 0, 0], [0, 1, 1, 1], 3**BOTH_POWERS, id="labels elsewhere"),
        pytest.param([EVEN], [0, 0, 0], [0, 0, 1, 1], 3**BOTH_POWERS * 2**IMAGE_POWER, id="one beside"),
        pytest.param([EVEN], [2, 2, 2], [0, 0, 1, 1], 3**FAMILY_POWER * 2**IMAGE_POWER, id="kinds"),
        # 1 + count is 2.5 against 1.5.
        pytest.param([EVEN, [1, 0]], [], [0, 1], (5 / 3) ** BOTH_POWERS, id="unnamed elsewhere"),
        pytest.param(
            [EVEN, [1, 0]], [], [0, 0], (5 / 3) ** BOTH_POWERS * 2**IMAGE_POWER, id="unnamed beside"
        ),
        pytest.param([EVEN], [0], [0, -1], (5 / 3) ** BOTH_POWERS, id="remembered"),
        # 1 + count is 1.8 against 1.2.
        pytest.param([[0.8, 0.2]], [], [0], 4 * 1.5**BOTH_POWERS, id="a box is not beside itself"),
    ],
)
def test_a_round_weighs_a_name_by_its_count_its_familys_and_its_images(
    monkeypatch, weights, labels, images, odds
):
    monkeypatch.setattr(prior, "ROUNDS", 1)
    assert_allclose(posterior(weights, labels, images)[0], [odds / (1 + odds), 1 / (1 + odds)])


def test_each_round_weighs_the_first_beliefs_by_the_last_rounds_counts(monkeypatch):
    monkeypatch.setattr(prior, "ROUNDS", 2)
    odds = 4 * 1.5**BOTH_POWERS
    share = odds / (1 + odds)
    first, second = posterior([[0.8, 0.2]], [], [0])[0]
    assert first / second == pytest.approx(4 * ((1 + share) / (2 - share)) ** BOTH_POWERS)


def test_a_label_with_no_trust_does_not_count():
    assert_allclose(posterior([EVEN], [0], [0, 0], trust=0), [EVEN])


def test_a_common_class_tips_a_doubtful_box_but_does_not_swallow_a_clear_one():
    result = posterior([[0.4, 0.6], [0.02, 0.98], *[[0.98, 0.02]] * 200], [], range(202))
    assert result[:2].argmax(axis=1).tolist() == [0, 1]


def test_padding_gains_no_belief():
    beliefs = Ballots.of_sets(np.array([[1, NO_NAME]]))
    result = apply_priors(beliefs, Ballots.of_sets(np.array([[2]])), FAMILY, np.array([0, 0]))
    assert result.weights.tolist() == [[1, 0]]


@pytest.mark.parametrize("labels", [[], [1]])
def test_no_boxes_give_no_beliefs(labels):
    assert posterior([], labels, labels).shape == (0, 2)
