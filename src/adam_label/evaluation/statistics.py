"""The maths behind the figures."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from adam_label.arrays import Bools, Floats, Ints, entropy, shares, sums_by

Z_95 = 1.959964
SCORE_BINS = 10


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share, which holds up for few trials and near 0 or 1."""
    centre = right + Z_95**2 / 2
    spread = Z_95 * math.sqrt(right * (total - right) / total + Z_95**2 / 4)
    return max((centre - spread) / (total + Z_95**2), 0.0), min((centre + spread) / (total + Z_95**2), 1.0)


def majority_chance(chance: float, voters: int) -> float:
    """That most of the voters are right, if each is with this chance, independently. A tie is a toss."""
    right = np.ones(1)  # The chance of each number of right votes
    for _ in range(voters):
        right = np.convolve(right, [1 - chance, chance])
    return float(right @ np.heaviside(np.arange(voters + 1) - voters / 2, 0.5))


def score_bins(scores: Floats) -> Ints:
    return np.asarray(np.minimum(scores * SCORE_BINS, SCORE_BINS - 1), int)


def calibration_error(scores: Floats, right: Bools) -> float:
    """How far a score is from the share that is right, on average over the bins' boxes."""
    return float(np.abs(sums_by(score_bins(scores), scores - right)).sum() / len(scores))


def consistency(classes: Sequence[Hashable], names: Sequence[Hashable]) -> float:
    """B-cubed F1: 1 when each class has exactly one name of its own, right or not."""
    pairs, per_class, per_name = Counter(zip(classes, names, strict=True)), Counter(classes), Counter(names)
    precision = sum(count**2 / per_name[name] for (_, name), count in pairs.items()) / len(names)
    recall = sum(count**2 / per_class[label] for (label, _), count in pairs.items()) / len(names)
    return 2 * precision * recall / (precision + recall)


def label_entropy(labels: Iterable[Hashable]) -> float:
    """In bits. It falls as a few names take over the boxes."""
    return abs(float(entropy(shares(np.array(list(Counter(labels).values()), float)))))
