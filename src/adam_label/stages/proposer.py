"""The default recipe's proposals: the lexicon's names for each box, in the light of the labelled boxes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from adam_label.method import evidence
from adam_label.method.ballots import NO_NAME, Ballots, tally
from adam_label.method.level import Level
from adam_label.method.match import Reader
from adam_label.method.vote import Neighbours, with_labelled_neighbours
from adam_label.stages.captions import reader_for, shipped_lexicon
from adam_label.stages.naming import Pool, Task
from adam_label.stages.see import blank_embedding
from adam_label.stages.workbench import Workbench

MOST_PROPOSALS = 64  # From the language model. Each must be embedded.


class Proposer:
    def __init__(self, bench: Workbench, task: Task, answers: Iterable[Sequence[str]]) -> None:
        self._bench = bench
        self._task = task
        self.lexicon = task.offered(shipped_lexicon())
        if task.names is None:
            proposed = Counter(name for names in answers for name in names)
            new = self.lexicon.unknown(name for name, _ in proposed.most_common())
            self.lexicon = self.lexicon.with_proposals(new[:MOST_PROPOSALS])
        self.reader = reader_for(bench, self.lexicon, blank_embedding(bench))

    def propose(
        self, pool: Pool, alone: Ballots, labelled: Ballots, level: Level, voters: Neighbours
    ) -> tuple[Ballots, Ballots]:
        """The unnamed boxes' ballots, and the labelled boxes' weighed anew. All are by the `level`'s classes.

        `alone` is what the encoder makes of the unnamed boxes.
        """
        embeddings, count = pool.embeddings, len(pool.unnamed)
        if not pool.others:
            return alone, labelled

        whole, unnamed = self._whole.lexicon, alone
        if self._whole is not self.reader:
            level = Level.of_families(whole)
            unnamed = self._whole.by_class(embeddings[:count], level)
        in_whole = np.array([whole.index(name) for name in self.lexicon.names])
        seen = self._whole.by_class(embeddings[count:], level)
        examples = evidence.Examples(seen, in_whole[labelled.names[:, 0]], labelled.weights[:, 0])
        familiar = np.zeros(len(whole), bool)
        for label in np.unique(examples.labels):
            familiar[label] = shipped_lexicon().find(whole.names[label]) is not None
        # Earlier runs' classes can't have ended: nobody went through these images for them.
        ours = examples.first(len(pool.examples))
        goes_on = evidence.continuation(unnamed, ours, level.classes)[level.classes[in_whole]]
        if self._task.hints:  # The search is for what the labels missed, and what they missed is less clear.
            goes_on = np.ones_like(goes_on)
        strange = evidence.strangeness(examples, level.classes, familiar)
        beliefs = evidence.translate(unnamed, examples, strange)

        if self._whole is not self.reader:
            # Belief in a listed name stands. The rest is shared out as the list alone would have it.
            listed = np.full(len(whole), NO_NAME)
            listed[in_whole] = np.arange(len(in_whole))
            beliefs = beliefs.renamed(listed)
            rest = alone.scaled((1 - beliefs.weights.sum(axis=1, keepdims=True)).clip(min=0))
            beliefs = tally(beliefs, rest, keep=rest.names.shape[1])
        beliefs, labelled = beliefs.scaled(goes_on[beliefs.names]), labelled.scaled(goes_on[labelled.names])
        # No caption tells twenty kinds of can apart, so their names come from the nearest labelled boxes.
        unknown = labelled.scaled(strange[examples.labels, None])
        return with_labelled_neighbours(beliefs.normalised(), unknown, voters), labelled

    @cached_property
    def _whole(self) -> Reader:
        """Labels are weighed against every name: a list of codes can't say what a box looks like."""
        if self._task.names is None:
            return self.reader
        return reader_for(self._bench, self._task.vocabulary(shipped_lexicon()), self.reader.blank)
