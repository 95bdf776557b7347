import numpy as np

from adam_label.method.recipes import RECIPES
from adam_label.method.windows import own_windows

PAPER = RECIPES["paper"]


def test_the_paper_recipe_has_the_papers_constants():
    assert (PAPER.voters, PAPER.refinement_voters, PAPER.refinement_rounds) == (250, 8, 10)
    assert PAPER.candidates == "language_model"


def test_the_paper_recipe_adds_nothing_to_the_paper():
    assert not any([PAPER.pool_over_boxes, PAPER.priors, PAPER.labels_as_evidence, PAPER.guard])
    assert not any([PAPER.layout, PAPER.class_means, PAPER.context_bonus])
    assert PAPER.level == "everyday"


def test_the_paper_recipe_looks_once_at_a_tight_crop():
    boxes = np.array([[10.0, 20.0, 12.0, 90.0]])
    assert [own_windows(boxes, (100, 100), look).tolist() for look in PAPER.looks] == [boxes.tolist()]
