"""What the detector called the boxes that it found. That is evidence, and never a label."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from adam_label.arrays import TINY, Ints
from adam_label.method.ballots import NO_NAME, Ballots
from adam_label.method.lexicon import Lexicon

LARGEST_BONUS = 4.0  # In logits
ASSUMED_WRONG = 1.0  # In sure detections


class Hint(NamedTuple):
    name: str
    score: float


def favour_hints(beliefs: Ballots, lexicon: Lexicon, rows: Ints, hints: Mapping[int, Hint]) -> Ballots:
    """Lift the family of each box's hint, so that a "bird" can still be a penguin.

    A detector is believed as far as the encoder agrees with it over the dataset. Away from its own classes
    it calls sharks aeroplanes, and then it has next to no say.
    """
    if not hints:
        return beliefs
    index = {name: lexicon.index(name) for name in {"", *(hint.name for hint in hints.values())}}
    given = [hints.get(row, Hint("", 0)) for row in rows.tolist()]
    names, scores = np.array([index[hint.name] for hint in given]), np.array([hint.score for hint in given])
    scores *= names != NO_NAME
    hinted = beliefs.renamed(lexicon.family).names == lexicon.family[names, None]
    agreement = scores @ (beliefs.weights * hinted).sum(axis=1) / (scores.sum() + ASSUMED_WRONG + TINY)
    return beliefs.scaled(
        np.exp(LARGEST_BONUS * agreement**2 * np.sqrt(scores)[:, None] * hinted)
    ).normalised()
