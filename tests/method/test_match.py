from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label import arrays
from adam_label.method import match
from adam_label.method.level import Level
from adam_label.method.lexicon import TIER_PENALTIES, Lexicon, parse
from adam_label.method.match import BLANK_SHARE, PHRASE_PENALTY, Reader


def reader(text, blank=0.0):
    """Each caption has an axis of its own."""
    lexicon = Lexicon(parse(text))
    return Reader(lexicon, np.eye(len(lexicon.captions), dtype=np.float32), 10, blank)


@pytest.mark.parametrize("cells", [1, arrays.BLOCK_CELLS])
def test_a_name_is_scored_by_its_best_caption(monkeypatch, cells):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    read = reader("cat 1\ndog 1 = hound\ncup 1")
    embeddings = np.array([[0.1, 0.2, 0.5, 0.3], [0.4, -0.1, -0.2, 0]])
    assert_allclose(read.logits(embeddings), [[1, 5, 3], [4, -1, 0]])
    assert_allclose(read.logits_of(embeddings, np.array([[2, 1], [0, 1]])), [[3, 5], [4, -1]])


@pytest.mark.parametrize(
    ("text", "blank", "log_odds"),
    [
        ("cat 1\ndog 1", [0, 0], 0),
        ("cat 1\nyak 3", [0, 0], TIER_PENALTIES[3]),
        ("cat 1\ndog 1 = hound ~ puppy", [0, 0, 0, 0], PHRASE_PENALTY * np.log(3)),
        ("cat 1\ndog 1", [0, 1], 10 * BLANK_SHARE),
        pytest.param("yak 3\n  wild yak 2", [0, 0], 0, id="a kind is as rare as its family"),
    ],
)
def test_rare_names_many_phrases_and_likeness_to_a_blank_all_cost_belief(text, blank, log_odds):
    beliefs = reader(text, np.array(blank)).by_name(np.full((1, len(blank)), 0.5))
    assert beliefs.weight_of(np.array([0])) == pytest.approx(1 / (1 + np.exp(-log_odds)))


@pytest.mark.parametrize("cells", [1, arrays.BLOCK_CELLS])
def test_belief_is_shared_among_the_shortlist_best_first(monkeypatch, cells):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    monkeypatch.setattr(match, "NAMES_KEPT", 2)
    beliefs = reader("cat 1\ndog 1\ncup 1").by_name(np.log([[1, 2, 6], [4, 1, 0.5]]) / 10)
    assert beliefs.names.tolist() == [[2, 1], [0, 1]]
    assert_allclose(beliefs.weights, [[6 / 8, 2 / 8], [4 / 5, 1 / 5]])


@pytest.mark.parametrize("boxes", [0, 1])
def test_the_only_name_has_all_the_belief(boxes):
    read, embeddings = reader("cat 3"), -np.ones((boxes, 1))
    assert read.by_name(embeddings).weights.tolist() == [[1]] * boxes
    assert read.by_class(embeddings, Level.of_families(read.lexicon)).weights.tolist() == [[1]] * boxes


@pytest.mark.parametrize("cells", [1, 50, arrays.BLOCK_CELLS])
@pytest.mark.parametrize("kept", [2, 99])
def test_a_class_has_the_belief_of_all_its_names_even_those_on_no_shortlist(monkeypatch, cells, kept):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", cells)
    monkeypatch.setattr(match, "NAMES_KEPT", 1)
    monkeypatch.setattr(match, "CLASSES_KEPT", kept)
    read, random = reader("\n".join(f"{name} 1" for name in "abcdefgh")), np.random.default_rng(0)
    level = Level(np.array([5, 1, 5, 7, 1, 5, 6, 7]), random.random(8))
    embeddings = random.normal(0, 0.1, (15, 8))

    beliefs = read.by_class(embeddings, level)

    for box, odds in enumerate(np.exp(10 * embeddings + level.bonus)):
        sums = Counter({name: odds[level.classes == name].sum() for name in level.classes})
        names, weights = zip(*sums.most_common(kept), strict=True)
        assert tuple(beliefs.names[box]) == names
        assert_allclose(beliefs.weights[box], np.divide(weights, sum(weights)), rtol=1e-5)
