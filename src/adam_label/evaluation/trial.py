"""Hidden boxes, and the names that they were given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adam_label.arrays import Bools, Floats, Ints
from adam_label.dataset import Guess
from adam_label.evaluation.matching import Grade, Matcher
from adam_label.evaluation.sample import Sample

TOP = 5


@dataclass(frozen=True)
class Trial:
    """Every array is in the order of `boxes`."""

    sample: Sample
    matcher: Matcher
    boxes: Ints
    guesses: Sequence[Guess]

    @cached_property
    def truth(self) -> list[str]:
        return [self.sample.truth[box] for box in self.boxes]

    @cached_property
    def names(self) -> list[str]:
        return [guess.name for guess in self.guesses]

    @cached_property
    def scores(self) -> Floats:
        return np.array([guess.score for guess in self.guesses])

    @cached_property
    def right(self) -> Bools:
        return self.are_right(self.names)

    @cached_property
    def strictly_right(self) -> Bools:
        return self.are_right(self.names, Grade.SAME)

    @cached_property
    def in_top(self) -> Bools:
        """Whether one of the first `TOP` candidates is right."""
        pairs = zip(self.truth, self.guesses, strict=True)
        grade = self.matcher.grade
        return np.array(
            [any(grade(label, name) for name in guess.candidates[:TOP]) for label, guess in pairs]
        )

    def are_right(self, names: Sequence[str], least: Grade = Grade.NARROWER) -> Bools:
        """For other names of the same boxes."""
        return np.array([self.matcher.grade(*pair) >= least for pair in zip(self.truth, names, strict=True)])
