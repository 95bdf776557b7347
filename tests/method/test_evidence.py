import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label.method import evidence
from adam_label.method.ballots import Ballots
from adam_label.method.evidence import Examples, continuation, strangeness, translate

CAR, VAN, TAXI, CAN, BOTTLE, SKU, OTHER_SKU = range(7)
FAMILY = np.array([CAR, VAN, CAR, CAN, BOTTLE, SKU, OTHER_SKU])
CLEAR_CAR, LOOKALIKE = {CAR: 0.9, VAN: 0.1}, {CAR: 0.5, VAN: 0.5}
A_CAN, A_BOTTLE = {CAN: 1, BOTTLE: 0}, {CAN: 0, BOTTLE: 1}


@pytest.fixture(autouse=True)
def constants_of_the_worked_examples(monkeypatch):
    constants = {"CLEAREST": 0.75, "RECOGNISED": 0.3, "BENEFIT_OF_DOUBT": 6, "STRICTNESS": 2}
    # So many that the bound on all classes together never binds. It has tests of its own.
    constants |= {"ASSUMED_RECOGNISED": 2, "FEW_BOXES": 1e9}
    for name, value in constants.items():
        monkeypatch.setattr(evidence, name, value)


def ballots(rows):
    names = np.array([list(row) for row in rows], int).reshape(-1, 2)
    return Ballots(names, np.float32([list(row.values()) for row in rows]).reshape(-1, 2))


def examples(rows, labels, trust=1.0):
    return Examples(ballots(rows), np.full(len(rows), labels), np.full(len(rows), trust))


def translated(unnamed, labelled):
    result = translate(ballots(unnamed), labelled, strangeness(labelled, FAMILY, np.zeros(len(FAMILY), bool)))
    return [
        {name: weight for name, weight in zip(names, weights, strict=True) if weight > 1e-6}
        for names, weights in zip(result.names.tolist(), result.weights.tolist(), strict=True)
    ]


def test_belief_in_a_label_counts_its_whole_family():
    labelled = examples([{CAR: 0.25, TAXI: 0.5}, LOOKALIKE, A_CAN], [CAR, TAXI, CAR])
    assert labelled.own_belief(FAMILY).tolist() == [0.75, 0.5, 0]


@pytest.mark.parametrize(
    ("unnamed", "expected"),
    [
        # The labelled cars have 10 clear boxes for a belief of 9 + 1, so a belief of 6 should bring 6.
        # With none found, overall = 6 / 12, and the ratio is (0 + 6 * 0.5) / 12.
        pytest.param([LOOKALIKE] * 12, 0.25**2, id="only lookalikes"),
        # 9 expected and 5 found: overall = 11 / 15, and the ratio is (5 + 4.4) / 15.
        pytest.param([LOOKALIKE] * 9 + [CLEAR_CAR] * 5, (9.4 / 15) ** 2, id="some cars"),
        pytest.param([CLEAR_CAR] * 12, 1, id="all cars"),
        pytest.param([{CAR: 0.5, TAXI: 0.5}] * 12, 1, id="clear as a family"),
        pytest.param([A_CAN] * 12, 1, id="no evidence"),
        pytest.param([], 1, id="no boxes"),
    ],
)
def test_a_class_goes_on_as_far_as_unnamed_boxes_are_clearly_of_it(unnamed, expected):
    result = continuation(ballots(unnamed), examples([CLEAR_CAR] * 10, CAR), FAMILY)
    assert_allclose(result, [expected, 1, 1, 1, 1, 1, 1], rtol=1e-5)


def test_clear_means_as_clear_as_the_top_quarter_of_the_labelled_boxes():
    # The quantile is 0.8, and 2 boxes reach it for a belief of 3 + 1. So a belief of 12 should bring 6.
    labelled = examples([{CAR: belief, VAN: 1 - belief} for belief in (0.2, 0.4, 0.6, 0.8, 1)], CAR)
    result = continuation(ballots([{CAR: 0.75, VAN: 0.25}] * 16), labelled, FAMILY)
    assert result[CAR] == pytest.approx(0.25**2, rel=1e-5)


def test_a_class_without_evidence_goes_on_as_far_as_the_others():
    # As for the lookalikes above, overall = 0.5. No can is expected, so its ratio is 6 * 0.5 / 6.
    labelled = examples([CLEAR_CAR] * 10 + [A_CAN], [CAR] * 10 + [CAN])
    assert continuation(ballots([LOOKALIKE] * 12), labelled, FAMILY)[CAN] == pytest.approx(0.5**2, rel=1e-5)


@pytest.mark.parametrize(
    ("unnamed", "overall"),
    [
        # 6 of 24 recognised boxes should be clear cases of a labelled class, and none is: 2 / (6 + 2).
        pytest.param([A_CAN] * 24, 0.25, id="plainly other things"),
        pytest.param([{CAN: 0.25, BOTTLE: 0.25}] * 24, 1, id="nothing is plain"),
        pytest.param([], 1, id="no boxes"),
    ],
)
def test_labelled_classes_have_ended_where_the_unnamed_boxes_are_other_things(monkeypatch, unnamed, overall):
    monkeypatch.setattr(evidence, "FEW_BOXES", 2)
    result = continuation(ballots(unnamed), examples([CLEAR_CAR] * 10, CAR), FAMILY)
    assert_allclose(result, [overall**2, 1, 1, 1, 1, 1, 1], rtol=1e-5)


def test_a_class_with_clear_cases_goes_on_among_many_other_things(monkeypatch):
    # The bound is (30 + 2) / (128 + 2), and 27 cars are expected.
    monkeypatch.setattr(evidence, "FEW_BOXES", 2)
    result = continuation(ballots([CLEAR_CAR] * 30 + [A_CAN] * 482), examples([CLEAR_CAR] * 10, CAR), FAMILY)
    assert result[CAR] == pytest.approx(((30 + 6 * 32 / 130) / 33) ** 2, rel=1e-5)


@pytest.mark.parametrize(
    ("beliefs", "trust", "familiar", "expected"),
    [
        ([0], [1], False, 1),
        ([1], [1], False, 0),
        pytest.param([1, 0], [0.25, 0.75], False, 0.75, id="by trust"),
        pytest.param([0.4] * 99, [1] * 99, True, 0, id="a word that is known well enough"),
        pytest.param([0] * 4, [1] * 4, True, 0, id="a word with a few wrong labels"),
        pytest.param([0] * 18, [1] * 18, True, 1 - 0.1 / 0.3, id="a word that means something else here"),
    ],
)
def test_a_class_is_as_strange_as_the_encoder_misses_its_labels(beliefs, trust, familiar, expected):
    labelled = examples([{TAXI: belief, CAN: 1 - belief} for belief in beliefs], CAR, trust)
    assert strangeness(labelled, FAMILY, np.full(len(FAMILY), familiar))[CAR] == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("labelled", [[], [{CAR: 0.25, VAN: 0.75}] * 10])
def test_a_class_that_the_encoder_does_not_know_is_not_held_back(labelled):
    unnamed = ballots([{CAR: 0.125, VAN: 0.875}] * 50)
    assert continuation(unnamed, examples(labelled, CAR), FAMILY).tolist() == [1] * 7


def test_boxes_take_the_class_that_their_labelled_lookalikes_have_and_others_keep_their_names():
    result = translated([A_CAN, CLEAR_CAR], examples([A_CAN], SKU))
    assert result == [pytest.approx({SKU: 1}), pytest.approx(CLEAR_CAR)]


def test_a_class_takes_only_as_many_boxes_as_it_can_be_expected_to_have():
    # Labelled are 1/4 of the cans and 1/2 of the bottles, so the class has (3/4 + 1/2) / (1/4 + 1/2) = 5/3
    # unnamed boxes for each labelled one. That explains 5/3 of the 3 cans, and all of the 1 bottle.
    result = translated([A_CAN] * 3 + [A_BOTTLE], examples([A_CAN, A_BOTTLE], SKU))
    assert result == [pytest.approx({SKU: 5 / 9, CAN: 4 / 9})] * 3 + [pytest.approx({SKU: 1})]


@pytest.mark.parametrize(
    ("labels", "trust"), [([SKU, SKU, SKU, OTHER_SKU], [1, 1, 1, 1]), ([SKU, OTHER_SKU], [0.75, 0.25])]
)
def test_classes_that_look_alike_share_a_name_by_their_trusted_counts(labels, trust):
    result = translated([A_CAN], examples([A_CAN] * len(labels), labels, trust))
    assert result == [pytest.approx({SKU: 0.75, OTHER_SKU: 0.25})]


@pytest.mark.parametrize("belief", [0.15, 0.3, 0.9])
def test_the_better_the_encoder_knows_a_class_the_less_is_moved_to_it(belief):
    row = {SKU: belief, CAN: 1 - belief}
    expected = belief + (1 - belief) ** 2  # Of the rest, as much moves as the encoder misses.
    assert translated([row], examples([row], SKU)) == [
        pytest.approx({SKU: expected, CAN: 1 - expected}, rel=1e-5)
    ]


# With two boxes assumed recognised, n unrecognised ones leave 2 / (n + 2): 0.5 for 2, and 0.15 for 34 / 3.
@pytest.mark.parametrize(("trust", "moved"), [(2, 0), (34 / 3, 0.5)])
def test_an_ordinary_word_is_redefined_only_by_many_labels(trust, moved):
    row = {SKU: 0.0, CAN: 1.0}
    labelled = examples([row], SKU, trust)
    result = translate(ballots([row]), labelled, strangeness(labelled, FAMILY, np.ones(len(FAMILY), bool)))
    assert result.weight_of(np.array([SKU])) == pytest.approx([moved], abs=1e-5)


def test_a_name_is_shared_among_its_heaviest_classes_only(monkeypatch):
    monkeypatch.setattr(evidence, "CLASSES_PER_NAME", 1)
    result = translated([A_CAN], examples([A_CAN] * 4, [SKU, OTHER_SKU, OTHER_SKU, OTHER_SKU]))
    assert result == [pytest.approx({OTHER_SKU: 0.75, CAN: 0.25})]


@pytest.mark.parametrize(("unnamed", "labelled", "trust"), [([], 1, 1), ([A_CAN], 0, 1), ([A_CAN], 1, 0)])
def test_nothing_moves_without_boxes_labels_or_trust(unnamed, labelled, trust):
    assert translated(unnamed, examples([A_CAN] * labelled, SKU, trust)) == [{CAN: 1}] * len(unnamed)
