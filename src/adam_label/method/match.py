"""Comparing boxes with the lexicon's captions."""

from dataclasses import dataclass

import numpy as np

from adam_label.arrays import Floats, Ints, largest, row_blocks, softmax
from adam_label.method.ballots import Ballots
from adam_label.method.lexicon import Lexicon

SHORTLIST = 40  # Names kept for a box. Those beyond hold too little belief for any prior to lift.
TIER_PENALTIES = np.array([0.0, 0.0, 2.0, 3.5])  # In logits, by tier
# A name is scored by its best phrase, so one with many has more chances to match by accident.
PHRASE_PENALTY = 0.3  # Times the logarithm of their number
# Some captions ("person", "cat") sit near any picture that shows little. This much of each one's
# similarity to pictures of nothing is taken off.
BLANK_SHARE = 0.3


@dataclass(frozen=True)
class Reader:
    """A lexicon as one encoder reads it."""

    lexicon: Lexicon
    captions: Floats  # [captions, dimensions], unit length
    logit_scale: float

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

    def beliefs(self, embeddings: Floats, blank: Floats) -> Ballots:
        """Each box's likeliest names, from its embedding alone. `blank` embeds pictures of nothing."""
        tiers = np.maximum(self.lexicon.tiers, self.lexicon.tiers[self.lexicon.family])
        penalties = (TIER_PENALTIES[tiers] + PHRASE_PENALTY * np.log(self.lexicon.caption_counts)).astype(
            np.float32
        )
        best = [
            largest(self.logits(embeddings[rows] - BLANK_SHARE * blank) - penalties, SHORTLIST)
            for rows in row_blocks(len(embeddings), len(self.captions))
        ]
        return Ballots(
            np.vstack([names for names, _ in best]), softmax(np.vstack([logits for _, logits in best]))
        )
