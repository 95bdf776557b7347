"""The default recipe's proposals: the lexicon's names for each box, in the light of the labelled boxes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from adam_label.arrays import Floats
from adam_label.method import evidence
from adam_label.method.ballots import NO_NAME, Ballots, tally
from adam_label.method.match import Reader
from adam_label.stages.captions import reader_for, shipped_lexicon
from adam_label.stages.naming import Task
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
        self._offered = reader_for(bench, self.lexicon)
        self._blank = blank_embedding(bench)

    def beliefs(self, embeddings: Floats) -> Ballots:
        """From the encoder alone."""
        return self._offered.beliefs(embeddings, self._blank)

    def propose(self, embeddings: Floats, labelled: Ballots) -> tuple[Ballots, Ballots]:
        """The unnamed boxes' ballots, and the labelled boxes' weighed anew. `embeddings` has theirs last."""
        count = len(embeddings) - len(labelled.names)
        if count == len(embeddings):
            return self.beliefs(embeddings), labelled

        whole = self._whole.lexicon
        in_whole = np.array([whole.index(name) for name in self.lexicon.names])
        seen = self._whole.beliefs(embeddings, self._blank)
        examples = evidence.Examples(seen[count:], in_whole[labelled.names[:, 0]], labelled.weights[:, 0])
        familiar = np.zeros(len(whole), bool)
        for label in np.unique(examples.labels):
            familiar[label] = shipped_lexicon().find(whole.names[label]) is not None
        goes_on = evidence.continuation(seen[:count], examples, whole.family)[whole.family[in_whole]]
        beliefs = evidence.translate(seen[:count], examples, whole.family, familiar)

        if self._whole is not self._offered:
            # Belief in a listed name stands. The rest is shared out as the list alone would have it.
            listed = np.full(len(whole), NO_NAME)
            listed[in_whole] = np.arange(len(in_whole))
            beliefs = beliefs.renamed(listed[whole.family])
            rest = self.beliefs(embeddings[:count]).scaled(
                (1 - beliefs.weights.sum(axis=1, keepdims=True)).clip(min=0)
            )
            beliefs = tally(beliefs, rest, keep=rest.names.shape[1])
        return beliefs.scaled(goes_on[beliefs.names]).normalised(), labelled.scaled(goes_on[labelled.names])

    @cached_property
    def _whole(self) -> Reader:
        """Labels are weighed against every name: a list of codes can't say what a box looks like."""
        if self._task.names is None:
            return self._offered
        return reader_for(self._bench, self._task.vocabulary(shipped_lexicon()))
