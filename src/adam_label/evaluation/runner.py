"""Runs of the pipeline that share embeddings and answers, and nothing else."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from adam_label.arrays import Bools, Ints
from adam_label.errors import AdamError
from adam_label.evaluation.matching import Matcher
from adam_label.evaluation.sample import Sample
from adam_label.evaluation.trial import Trial
from adam_label.labeler import Labeler
from adam_label.method.recipes import Recipe
from adam_label.pipeline import name_boxes
from adam_label.repository.store import Repository
from adam_label.stages.outcome import Outcome
from adam_label.stages.workbench import Progress, Workbench, silent

Item = TypeVar("Item")


@dataclass(frozen=True)
class Run:
    trial: Trial
    outcome: Outcome
    known: Ints  # For each hidden box, the labelled boxes in its image


@dataclass
class Runner:
    sample: Sample
    matcher: Matcher
    repository: Repository
    labeler_for: Callable[[Recipe], Labeler]  # It only lends its models.
    progress: Progress
    _labelers: dict[bool, Labeler] = field(default_factory=dict)

    def labeler(self, recipe: Recipe) -> Labeler:
        # The encoder is all that a recipe changes about the models.
        if recipe.pool_over_boxes not in self._labelers:
            self._labelers[recipe.pool_over_boxes] = self.labeler_for(recipe)
        return self._labelers[recipe.pool_over_boxes]

    def bench(self, recipe: Recipe, title: str = "") -> Workbench:
        labeler = self.labeler(recipe)
        progress = _titled(self.progress, title) if title else silent
        return Workbench(recipe, labeler.encoder, labeler.llm, self.repository, progress)

    def each(self, title: str, items: Sequence[Item]) -> Iterable[Item]:
        """One bar for several runs."""
        return self.progress(items, description=title, total=len(items))

    def run(
        self,
        recipe: Recipe,
        hidden: Bools,
        *,
        title: str = "",
        boxes: Ints | None = None,
        names: Sequence[str] | None = None,
        remembering: bool = False,
    ) -> Run:
        """Name the hidden ones of these boxes, or of all. With a `title`, the run shows its own bars.

        It knows nothing of earlier runs' boxes, unless it is `remembering` the last one's.
        """
        if not remembering:
            self.repository.set_boxes_aside()
        boxes = np.arange(len(self.sample)) if boxes is None else boxes
        outcome = name_boxes(self.sample.posed(hidden, boxes), names, self.bench(recipe, title))
        check_unchanged(outcome)
        named, image_of = boxes[list(outcome.guesses)], self.sample.image_of
        known = np.bincount(image_of[boxes[~hidden[boxes]]], minlength=image_of.max() + 1)[image_of[named]]
        return Run(Trial(self.sample, self.matcher, named, list(outcome.guesses.values())), outcome, known)


def check_unchanged(outcome: Outcome) -> None:
    """Every image of a sample could be read when it was drawn."""
    if outcome.unreadable:
        raise AdamError(f"{outcome.unreadable[0]} It changed during the evaluation: run that again.")


def _titled(progress: Progress, title: str) -> Progress:
    def show(items: Iterable[Item], /, *, description: str, total: int) -> Iterable[Item]:
        return progress(items, description=f"{title}: {description.lower()}", total=total)

    return show


def pooled(runs: Sequence[Run]) -> Trial:
    """The boxes of several runs, as one trial."""
    boxes = np.hstack([run.trial.boxes for run in runs])
    return replace(runs[0].trial, boxes=boxes, guesses=[guess for run in runs for guess in run.trial.guesses])
