"""What a dataset's objects look like, learned from its surest regions, and a map of where they are.

Boxes are [left, top, right, bottom] in shares of the picture.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adam_label.arrays import TINY, Floats, sigmoid
from adam_label.method.boxes import cover

LEAST_SCORE = 0.05  # Of a detection that teaches
# In deviations: where the describer's attention marks an object by itself, and where it does inside a box.
STANDS_OUT, STANDS_OUT_IN_BOX = 1.5, 0.7
NARROWEST_SPOT = 0.7  # In patches
OWN_SHARE = 0.3  # A picture's own example beside the lesson, for the objects that few others show
# Where nothing stands out from the background by this distance, the little that does is not blown up.
LEAST_CONTRAST = 0.42
COLDEST_SHARE = 0.1  # At least this much of a picture is taken to be background.
NARROWEST_RANGE = 0.4
GIVEN_WEIGHT = 4.0  # A box that the dataset has, beside a sure detection
HEAVIEST = 100.0  # In sure detections: one crowded picture must not be the whole lesson.


@dataclass(frozen=True)
class Patches:
    vectors: Floats  # [down, across, dimensions], of unit length
    attention: Floats  # [down, across], in deviations from the picture's mean


@dataclass(frozen=True)
class Example:
    """What objects and background look like, in one picture or in many."""

    means: Floats  # [2, dimensions] the objects', then the background's
    weights: Floats  # [2] about how many objects, and what share of a picture, those stand for

    @classmethod
    def of_table(cls, table: Floats) -> Self:
        rows = table.reshape(2, -1)
        return cls(rows[:, 1:], rows[:, 0])

    def as_table(self) -> Floats:
        return np.column_stack([self.weights, self.means])

    @property
    def contrast(self) -> Floats:
        return np.asarray(self.means[0] - self.means[1])


def example_of(patches: Patches, detected: Floats, scores: Floats, given: Floats) -> Example:
    """From a picture's detections, its given boxes, and what stands out where nothing is sure."""
    grid, attention = patches.attention.shape, patches.attention
    boxes, sureness = np.vstack([detected, given]), np.hstack([scores, np.ones(len(given))])
    weights = np.hstack([np.sqrt(scores) * (scores > LEAST_SCORE), np.full(len(given), GIVEN_WEIGHT)])
    spots = _spots(boxes, grid) * sigmoid(2 * (attention - STANDS_OUT_IN_BOX))
    salient = sigmoid(3 * (attention - STANDS_OUT))
    objects = np.tensordot(weights / np.maximum(spots.sum(axis=(1, 2)), TINY), spots, 1)
    objects += salient / salient.sum() * (1 - sureness.max(initial=0))
    occupied = (cover(boxes, grid) * np.sqrt(sureness)[:, None, None]).max(axis=0, initial=0)
    shares = np.stack([objects, (1 - occupied) ** 2 * (1 - salient) / attention.size])
    totals = shares.sum(axis=(1, 2))
    return Example(
        np.tensordot(shares, patches.vectors) / np.maximum(totals, TINY)[:, None], totals.clip(max=HEAVIEST)
    )


def pooled(examples: list[Example]) -> Example:
    totals = sum((example.weights for example in examples), np.zeros(2))
    sums = sum((example.means * example.weights[:, None] for example in examples), np.zeros((2, 1)))
    return Example(sums / np.maximum(totals, TINY)[:, None], totals)


def heat_map(patches: Patches, lesson: Example, own: Example) -> Floats:
    """[down, across] 0 where a patch is like the usual background, and 1 where like the usual object.

    A fitted classifier does far worse than these plain means: it learns the detector's blind spots.
    """
    direction = lesson.contrast + OWN_SHARE * own.contrast
    usual = max(lesson.contrast @ direction, LEAST_CONTRAST * np.linalg.norm(direction), TINY)
    heat = (patches.vectors @ direction - lesson.means[1] @ direction) / usual
    # A patch reflects its whole picture too, so the cloth under many coins looks like objects.
    floor = max(np.quantile(heat, COLDEST_SHARE), 0)
    return np.asarray((heat - floor) / max(1 - floor, NARROWEST_RANGE))


def _spots(boxes: Floats, grid: tuple[int, ...]) -> Floats:
    """[boxes, down, across] a bell over each box, since its corners are mostly background."""
    bells = []
    for axis, cells in zip((1, 0), grid, strict=True):
        low, high = boxes[:, [axis]] * cells, boxes[:, [axis + 2]] * cells
        distance = (np.arange(cells) + 0.5 - (low + high) / 2) / np.maximum((high - low) / 2, NARROWEST_SPOT)
        bells.append(np.exp(-1.5 * distance**2))
    return np.asarray(bells[0][:, :, None] * bells[1][:, None, :])
