"""What a run found, in names instead of indices."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from adam_label.arrays import Bools, Floats, entropy, shares
from adam_label.dataset import Dataset, Guess
from adam_label.method import choose, refine
from adam_label.stages.naming import Pool, Task, Verdict
from adam_label.stages.survey import Survey

SCORE_DECIMALS = 4


@dataclass(frozen=True)
class Round:
    """The state after a round of refinement. Labels are in the order of the guesses."""

    labels: Sequence[str]
    cohesion: float
    stability: float


@dataclass(frozen=True)
class Outcome:
    guesses: Mapping[int, Guess] = field(default_factory=dict, repr=False)  # By the box's row, ascending
    embeddings: Floats = field(default_factory=lambda: np.zeros((0, 0)), repr=False)  # In the guesses' order
    entropy: Floats = field(default_factory=lambda: np.zeros(0), repr=False)  # Of each one's vote, in bits
    answers: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)  # By prompt
    rounds: Sequence[Round] = field(default=(), repr=False)  # The first is the state before refinement.
    unreadable: Sequence[str] = ()  # A line for each image
    without_area: Sequence[int] = ()  # Rows of unnamed boxes
    unlisted: Sequence[int] = ()  # Rows of the boxes that fit none of the names, where that is allowed
    encoded: int = 0  # Windows that the repository did not hold yet
    box_scores: Mapping[int, float] = field(default_factory=dict, repr=False)  # By row of each new box
    unlisted_regions: int = 0  # Objects that were found, and left out since they fit none of the names
    searched: int = 0  # Images whose regions the repository did not hold yet

    @property
    def counts(self) -> dict[str, int]:
        """How many boxes ADAM gave each name, the commonest first."""
        return dict(Counter(guess.name for guess in self.guesses.values()).most_common())


def nothing_named(dataset: Dataset, survey: Survey) -> Outcome:
    """Only what was skipped."""
    skipped = ~survey.usable() & ~np.isin(dataset.image_of, list(survey.unreadable))
    return Outcome(
        unreadable=survey.reasons(),
        without_area=[row for row in np.flatnonzero(skipped).tolist() if dataset.labels[row] is None],
    )


def conclude(
    task: Task,
    pool: Pool,
    verdict: Verdict,
    rounds: Sequence[refine.Round],
    fitting: Bools,
    box_scores: Floats,
    encoded: int,
) -> Outcome:
    """Only the `fitting` [unnamed] boxes get a name. `box_scores` are their chances of being objects."""
    words, labels = verdict.lexicon.names, rounds[-1].labels
    scores = verdict.chance(labels) * box_scores
    candidates = choose.ranked_candidates(labels, verdict.votes, verdict.detail)
    guesses = {
        row: Guess(words[ranked[0]], round(score, SCORE_DECIMALS), tuple(words[name] for name in ranked))
        for row, score, ranked in compress(
            zip(pool.unnamed.tolist(), scores.tolist(), candidates, strict=True), fitting
        )
    }
    return replace(
        nothing_named(task.dataset, task.survey),
        guesses=guesses,
        embeddings=pool.embeddings[: len(fitting)][fitting],
        entropy=entropy(shares(verdict.votes.weights[fitting])),
        answers=verdict.answers,
        rounds=[
            Round([words[i] for i in step.labels[fitting].tolist()], step.cohesion, step.stability)
            for step in rounds
        ],
        unlisted=pool.unnamed[~fitting].tolist(),
        encoded=encoded,
        box_scores={
            row: round(score, SCORE_DECIMALS)
            for row, score in zip(pool.unnamed.tolist(), box_scores.tolist(), strict=True)
            if row in task.hints
        },
    )
