"""What the propose and vote stages take and give, whichever recipe fills them in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Protocol

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.dataset import Dataset
from adam_label.method.ballots import Ballots
from adam_label.method.lexicon import Lexicon, phrase_of
from adam_label.method.vote import Neighbours
from adam_label.repository.store import Entry
from adam_label.stages.hints import Hint
from adam_label.stages.survey import Survey


@dataclass(frozen=True)
class Task:
    dataset: Dataset
    survey: Survey
    names: Sequence[str] | None  # The only ones that may be given
    remembered: Sequence[Entry]  # From earlier runs, on other images
    open_ended: bool = False  # Whether other names may compete with `names`, to find the boxes that fit none
    hints: Mapping[int, Hint] = field(default_factory=dict)  # By row, for each region that this run found

    def vocabulary(self, base: Lexicon) -> Lexicon:
        """`base` in the user's terms. Where they spell a class in two ways, the dataset's wins."""
        if self.names is not None:
            return base.with_classes(self._spelled(self.names))
        # An earlier guess that `base` lacks came from a class of theirs, or was settled from a proposal.
        ours = set(base.names)
        earlier = (
            entry.name for entry in self.remembered if entry.source == "label" or entry.name not in ours
        )
        return base.with_classes([*self._classes(), *earlier])

    def offered(self, base: Lexicon) -> Lexicon:
        """The part of the vocabulary that may be given."""
        if self.names is None:
            return self.vocabulary(base)
        return (base.open_ended if self.open_ended else base.only)(self._spelled(self.names))

    def _classes(self) -> list[str]:
        return [*dict.fromkeys(filter(None, self.dataset.labels)), *self.dataset.spare_classes]

    def _spelled(self, names: Sequence[str]) -> list[str]:
        theirs = {phrase_of(name): name for name in reversed([*self._classes(), *self.dataset.classes])}
        return [theirs.get(phrase_of(name), name) for name in names]


@dataclass(frozen=True)
class Pool:
    """Every box that has a vote: the unnamed ones, then the labelled ones, then the remembered ones."""

    unnamed: Ints  # Their rows in the dataset
    embeddings: Floats  # [all, dimensions]
    examples: Ints  # The rows of the labelled ones
    image_of: Ints  # [all] index into the dataset's images; negative for the remembered boxes' images
    others: Sequence[Entry]  # All but the unnamed

    def keeping(self, has_vote: Callable[[Entry], bool]) -> "Pool":
        kept = np.array([True] * len(self.unnamed) + [has_vote(entry) for entry in self.others])
        if kept.all():
            return self
        others = list(compress(self.others, kept[len(self.unnamed) :]))
        examples = self.examples[kept[len(self.unnamed) :][: len(self.examples)]]
        return Pool(self.unnamed, self.embeddings[kept], examples, self.image_of[kept], others)


@dataclass(frozen=True)
class Verdict:
    lexicon: Lexicon
    votes: Ballots  # [unnamed] by class, best first
    detail: Ballots  # [unnamed] by name, best first
    chance: Callable[[Ints], Floats]  # [unnamed] that each of these names is right for its box
    labels: Ints  # [voters] each one's class. The unnamed come first.
    embeddings: Floats  # [voters, dimensions]
    label_sets: Ints  # [voters, width] what each votes for in refinement
    neighbours: Neighbours  # [unnamed] among the voters, for refinement
    answers: Mapping[str, Sequence[str]]  # By question
    candidates: Sequence[Sequence[str]] | None = None  # [unnamed] where the language model saw each box
    specific: bool = False  # Whether kinds are being told apart


class Namer(Protocol):
    def propose_and_vote(self, pool: Pool) -> Verdict: ...
