"""From the paper's recipe to the default, a stage at a time."""

from dataclasses import replace
from typing import Any

from adam_label.arrays import Bools
from adam_label.evaluation.experiments import rounds
from adam_label.evaluation.figures import Record, headline
from adam_label.evaluation.runner import Run, Runner
from adam_label.method.recipes import RECIPES, Recipe

PAPER, DEFAULT = RECIPES["paper"], RECIPES["default"]


def _as_default(*settings: str) -> dict[str, Any]:
    return {setting: getattr(DEFAULT, setting) for setting in settings}


# The lexicon comes first: a prompt holds a box's attributes, so another way of seeing would ask all anew.
STEPS = {
    "The paper's recipe": {},
    "Names from the lexicon": _as_default("candidates", "answer_length"),
    "Few voters": _as_default("voters"),
    "A guard on refinement": _as_default("guard"),
    "Pooling in wide windows": {**_as_default("pool_over_boxes"), "looks": DEFAULT.looks[:1]},
    "A second look": _as_default("looks"),
    "Priors": _as_default("priors"),
    "Class means": _as_default("class_means"),
    "Overlap and shape": _as_default("layout"),
    "Kinds, in a catalogue": _as_default("level"),
    "Context": _as_default("context_bonus"),
    "Labels as evidence": _as_default("labels_as_evidence"),
}


def recipes() -> dict[str, Recipe]:
    """Each step's, which keeps the changes of those before it."""
    recipe = PAPER
    return {title: (recipe := replace(recipe, **changes)) for title, changes in STEPS.items()}


def ablate(runner: Runner, hidden: Bools) -> list[Record]:
    steps = runner.each("Adding stages", list(recipes().items()))
    return [_row(title, runner.run(recipe, hidden)) for title, recipe in steps]


def vary_paper(runner: Runner, hidden: Bools) -> list[Record]:
    """The paper does not say how it matched names, and its k spans many classes in a small dataset."""
    few, classes = replace(PAPER, voters=DEFAULT.voters), runner.sample.classes
    variants = [
        (f"k = {recipe.voters}{', with the class list' if names else ''}", recipe, names)
        for names in (None, classes)
        for recipe in (PAPER, few)
    ]
    return [
        _row(title, runner.run(recipe, hidden, names=names))
        for title, recipe, names in runner.each("Varying the paper's recipe", variants)
    ]


def _row(title: str, run: Run) -> Record:
    return {"title": title, **headline(run.trial), "before_refinement": rounds(run)[0]["top1"]}
