"""Comparing boxes with the lexicon's captions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adam_label.arrays import Floats, Ints, largest, row_blocks, softmax
from adam_label.method.ballots import Ballots
from adam_label.method.level import Level
from adam_label.method.lexicon import Lexicon

# Kept for a box. A blurred box's true class can lie far down its list, and the dataset can still lift it.
NAMES_KEPT, CLASSES_KEPT = 20, 48
# A name is scored by its best phrase, so one with many has more chances to match by accident.
PHRASE_PENALTY = 0.3  # Times the logarithm of their number
# Some captions ("person", "cat") sit near any picture that shows little. This much of each one's
# similarity to pictures of nothing is taken off.
BLANK_SHARE = 0.35


@dataclass(frozen=True)
class Reader:
    """A lexicon as one encoder reads it. `blank` embeds pictures of nothing."""

    lexicon: Lexicon
    captions: Floats  # [captions, dimensions], unit length
    logit_scale: float
    blank: Floats | float = 0.0

    def logits(self, embeddings: Floats) -> Floats:
        """[boxes, names] by each name's best caption. Call it on a block of boxes at a time."""
        counts = self.lexicon.caption_counts
        return self.logit_scale * np.maximum.reduceat(
            embeddings @ self.captions.T, counts.cumsum() - counts, axis=1
        )

    def logits_of(self, embeddings: Floats, names: Ints) -> Floats:
        """[boxes, width] for just these names of each box."""
        blocks = row_blocks(len(embeddings), len(self.captions))
        return np.vstack(
            [np.take_along_axis(self.logits(embeddings[rows]), names[rows], axis=1) for rows in blocks]
        )

    def fits(self, embeddings: Floats) -> Iterator[Floats]:
        """`logits` less what each name pays, a block of boxes at a time."""
        for rows in row_blocks(len(embeddings), len(self.captions)):
            yield self.logits(embeddings[rows] - BLANK_SHARE * self.blank) - self._penalties

    def by_name(self, embeddings: Floats) -> Ballots:
        """Each box's likeliest names, from its embedding alone."""
        blocks = [Ballots(*largest(softmax(fits), NAMES_KEPT)) for fits in self.fits(embeddings)]
        return Ballots.stacked(blocks).normalised()

    def by_class(self, embeddings: Floats, level: Level) -> Ballots:
        """Each box's likeliest classes. A class has the belief of all its names."""
        order = np.argsort(level.classes, kind="stable")
        classes, starts = np.unique(level.classes[order], return_index=True)
        blocks = []
        for fits in self.fits(embeddings):
            beliefs = softmax(fits + level.bonus.astype(np.float32))
            columns, weights = largest(np.add.reduceat(beliefs[:, order], starts, axis=1), CLASSES_KEPT)
            blocks.append(Ballots(classes[columns], weights))
        return Ballots.stacked(blocks).normalised()

    @cached_property
    def _penalties(self) -> Floats:
        for_phrases = PHRASE_PENALTY * np.log(self.lexicon.caption_counts)
        return np.asarray(self.lexicon.rarity + for_phrases, np.float32)
