"""Which experiments run, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adam_label.arrays import Bools
from adam_label.errors import UsageError
from adam_label.evaluation import ablation, baselines, hiding
from adam_label.evaluation.blip import Answerer
from adam_label.evaluation.experiments import study
from adam_label.evaluation.figures import Record, headline, in_full
from adam_label.evaluation.hiding import Hide
from adam_label.evaluation.runner import Run, Runner
from adam_label.evaluation.sample import Sample
from adam_label.method.recipes import RECIPES, Recipe

TITLES = {
    Hide.ALL: "All labels hidden",
    Hide.SHARE: "A share hidden",
    Hide.CLASSES: "Whole classes hidden",
    Hide.ONE: "One box at a time",
}


@dataclass(frozen=True)
class Plan:
    """`evaluate` explains each setting."""

    hide: Sequence[str]
    share: float
    hidden_rows: Sequence[int] | None
    sample: int
    blip_sample: int
    discover_sample: int
    quick: bool
    full: bool
    seed: int

    def __post_init__(self) -> None:
        if not self.hide or not set(self.hide) <= set(Hide):
            raise UsageError(f"--hide takes one or more of {', '.join(Hide)}.")
        if not 0 < self.share < 1:
            raise UsageError(f"--share is {self.share}. Give a number between 0 and 1, such as 0.5.")
        for flag, value in {
            "seed": self.seed,
            "sample": self.sample,
            "blip-sample": self.blip_sample,
            "discover-sample": self.discover_sample,
        }.items():
            if value < 0:
                raise UsageError(f"--{flag} is {value}. Give a whole number, 0 or more.")
        if self.quick and self.full:
            raise UsageError("--quick leaves experiments out, and --full adds some. Give one or the other.")

    def share_of(self, sample: Sample) -> Bools:
        """The boxes whose labels `share` hides, or which discovery's `missed` removes."""
        if self.hidden_rows is None:
            return hiding.hide_share(len(sample), self.share, self.seed)
        if np.asarray(self.hidden_rows).dtype == bool:
            raise UsageError(
                "hidden_rows is a mask. Pass the rows' numbers, as numpy.flatnonzero gives them."
            )
        return np.isin(sample.rows, self.hidden_rows)

    def hidden_share(self, sample: Sample) -> Bools:
        if not (hidden := self.share_of(sample)).any():
            raise UsageError("hidden_rows holds no labelled box of the sample. Pass rows of the dataset.")
        return hidden


def name_of(recipe: Recipe) -> str:
    return next((name for name, known in RECIPES.items() if known == recipe), "custom")


def carry_out(plan: Plan, runner: Runner, recipe: Recipe, answerer: Answerer) -> Record:
    hidden = plan.hidden_share(runner.sample)
    runs = {way: _hide(way, plan, runner, recipe) for way in map(Hide, dict.fromkeys(plan.hide))}
    blind = runs[Hide.ALL][0].trial if Hide.ALL in runs else None
    figures: Record = {"hidden": {str(way): in_full(runs[way], blind) for way in runs}}
    if plan.quick:
        return figures

    [own] = runs.get(Hide.SHARE) or _hide(Hide.SHARE, plan, runner, recipe)
    figures["experiments"] = {name_of(recipe): study(runner, recipe, hidden, own, plan.seed)}
    if not plan.full:
        return figures

    paper = own
    if recipe != ablation.PAPER:
        paper = runner.run(ablation.PAPER, hidden, title="The paper's recipe")
        figures["experiments"]["paper"] = study(runner, ablation.PAPER, hidden, paper, plan.seed)
    figures["ablation"] = ablation.ablate(runner, hidden)
    figures["paper_variants"] = ablation.vary_paper(runner, hidden)
    encoder = baselines.by_encoder(runner, paper)
    figures["baselines"] = {"encoder": headline(encoder)}
    if plan.blip_sample:
        rivals = {name_of(recipe): own.trial, "paper": paper.trial, "encoder": encoder}
        figures["baselines"]["blip"] = baselines.by_questions(
            runner, answerer, rivals, plan.blip_sample, plan.seed
        )
    return figures


def _hide(way: Hide, plan: Plan, runner: Runner, recipe: Recipe) -> list[Run]:
    sample = runner.sample
    masks = {
        Hide.ALL: [np.ones(len(sample), bool)],
        Hide.SHARE: [plan.hidden_share(sample)],
        Hide.CLASSES: hiding.hide_classes(sample.truth, plan.seed),
        Hide.ONE: hiding.hide_one(sample.image_of, plan.seed),
    }[way]
    if len(masks) == 1:
        return [runner.run(recipe, masks[0], title=TITLES[way])]
    return [runner.run(recipe, mask) for mask in runner.each(TITLES[way], masks)]
