import numpy as np
import pytest
from pytest import approx
from votes import ballots_of

from adam_label.method.lexicon import Lexicon, parse
from adam_label.stages import hints
from adam_label.stages.hints import Hint, favour_hints

LEXICON = Lexicon(parse("bird 1\n  penguin 2\nfish 1\nairplane 1 = aeroplane"))
BIRD, PENGUIN, FISH, AIRPLANE = range(4)
DOUBTFUL = {FISH: 0.6, PENGUIN: 0.4}


def weights_after(beliefs, given):
    """`given` has a hint or None for each box. Their rows in the dataset are not their places here."""
    rows = 3 * np.arange(len(beliefs)) + 5
    by_row = {row: hint for row, hint in zip(rows.tolist(), given, strict=True) if hint}
    return favour_hints(ballots_of(beliefs), LEXICON, rows, by_row).weights


def test_the_bonus_goes_by_the_agreement_and_the_score(monkeypatch):
    monkeypatch.setattr(hints, "LARGEST_BONUS", 8 * np.log(3))
    monkeypatch.setattr(hints, "ASSUMED_WRONG", 1.0)
    even = {FISH: 0.5, BIRD: 0.5}

    # The agreement is (1 + 0.25 * 0.5) / (1.25 + 1), a half. So the odds grow by 3 ** (8 / 4 * 0.25 ** 0.5).
    weights = weights_after([{FISH: 1}, even, even], [Hint("fish", 1), Hint("bird", 0.25), None])

    assert weights == approx(np.array([[1, 0], [0.25, 0.75], [0.5, 0.5]]))


def test_a_detector_that_is_mostly_right_lifts_every_kind_of_its_name():
    fish, penguin = weights_after([*[{BIRD: 1}] * 20, DOUBTFUL], [Hint("bird", 0.9)] * 21)[-1]

    assert penguin > fish and penguin + fish == approx(1)


def test_a_detector_that_is_mostly_wrong_has_next_to_no_say():
    weights = weights_after([*[{FISH: 1}] * 20, DOUBTFUL], [*[Hint("aeroplane", 0.9)] * 20, Hint("bird", 1)])

    assert weights[-1] == approx([0.6, 0.4], abs=0.01)


@pytest.mark.parametrize("hint", [None, Hint("", 0.9), Hint("N/A", 0.9), Hint("bird", 0.0)], ids=str)
def test_a_box_with_no_usable_hint_is_left_alone_and_costs_the_detector_no_trust(hint):
    beliefs, given = [{BIRD: 1}, DOUBTFUL], [Hint("bird", 0.9)] * 2

    weights = weights_after([*beliefs, DOUBTFUL], [*given, hint])

    assert weights[2] == approx([0.6, 0.4])
    assert weights[:2] == approx(weights_after(beliefs, given))
