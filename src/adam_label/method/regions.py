"""Which of a picture's detections and outlines are objects. Boxes are in shares of the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from adam_label.arrays import Bools, Floats, Ints, sigmoid
from adam_label.method.boxes import area, nesting, over_union
from adam_label.method.heat import Heat, box_of, profile
from adam_label.method.lesson import Patches

SURE = 0.5  # A detection this likely is known, and no outline is sought inside it.
SOLID = 0.35  # Less solid than this, a box is a backdrop to other things, and does not own them.
LIKELY = 0.3  # Nor is a second outline sought inside a region this likely.
LEAST_CHANCE = 0.1  # Of a region that is worth naming
SAME = 0.5  # Boxes with more intersection over union than this show one thing.
# Two objects can overlap that much too, but only the detector can tell.
DUPLICATE, DETECTED_DUPLICATE, DETECTED = 0.45, 0.65, 0.3
NESTED = 0.75
NESTED_SHARE = 0.3  # What is left of a nested box's chance, should the other box be wrong
MOST_DETECTIONS = 300
EDGE = 0.01
# A logistic regression, fitted by benchmarks/discovery_weights.py. In the order of `features`.
COEFFICIENTS = np.array(
    [-5.76, 0.04, 2.63, 0.84, 2.88, 1.29, 1.14, 3.23, -0.83, 0.34, 1.55, -0.08, 0.41, -0.89, 0.66, 0.86]
)


@dataclass(frozen=True)
class Regions:
    boxes: Floats  # [regions, 4]
    chances: Floats  # [regions] that each is an object
    scores: Floats  # [regions] the detector's score for that very object; 0 where it saw none
    names: Sequence[str]  # The detector's
    solidity: Floats  # [regions] see `Heat.solidity`

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.vstack([np.zeros((0, 4)), *(part.boxes for part in parts)]),
            np.hstack([[], *(part.chances for part in parts)]),
            np.hstack([[], *(part.scores for part in parts)]),
            [name for part in parts for name in part.names],
            np.hstack([[], *(part.solidity for part in parts)]),
        )

    def __getitem__(self, rows: Ints | Bools) -> Self:
        names = [self.names[row] for row in np.arange(len(self.names))[rows]]
        return type(self)(self.boxes[rows], self.chances[rows], self.scores[rows], names, self.solidity[rows])


def distinct(boxes: Floats, scores: Floats, overlap: float = 0.7) -> Ints:
    """The rows of the best of a detector's boxes, without those that repeat a better one."""
    rows = np.argsort(-scores, kind="stable")[:MOST_DETECTIONS]
    repeats, kept = over_union(boxes[rows], boxes[rows]) > overlap, np.ones(len(rows), bool)
    for index in range(len(rows)):
        kept[index + 1 :] &= ~(kept[index] & repeats[index, index + 1 :])
    return rows[kept]


def outlined(masks: Floats, quality: Floats) -> tuple[Floats, Floats]:
    """The box of each mask's largest piece, and [boxes, 2] the mask's quality and sharpness."""
    rows = []
    for mask, estimate in zip(masks, quality, strict=True):
        labels, count = scipy.ndimage.label(mask > 0, np.ones((3, 3)))
        if count:
            sizes = np.bincount(labels.ravel())[1:]
            box = box_of(scipy.ndimage.find_objects(labels)[sizes.argmax()], mask.shape)
            rows.append([*box, estimate, (mask > 1).sum() / (mask > -1).sum()])
    table = np.reshape(rows, (-1, 6))
    return table[:, :4], table[:, 4:]


def features(
    detected: Floats, scores: Floats, outlines: Floats, traits: Floats, heat: Heat, patches: Patches
) -> Floats:
    """[detected + outlines, features] Most say how far the three sources agree on a box."""
    boxes = np.vstack([detected, outlines])
    by_detector = _support(boxes, detected, np.sqrt(scores))
    core, _, ring = profile(boxes, patches.vectors).swapaxes(0, 1)
    return np.column_stack(
        [
            np.ones(len(boxes)),
            np.arange(len(boxes)) < len(detected),
            by_detector,
            np.pad(scores, (0, len(outlines))),
            _support(boxes, outlines, traits[:, 0]),
            _support(boxes, *heat.blobs()),
            profile(boxes, heat.bounded),
            profile(boxes, patches.attention) @ [1, 0, -1],
            np.linalg.norm(core - ring, axis=1) * ring.any(axis=1),
            heat.solidity(boxes),
            np.log(area(boxes)),
            (np.abs(boxes - [0, 0, 1, 1]) < EDGE).sum(axis=1),
            np.vstack([np.zeros((len(detected), 2)), traits - 1]),
        ]
    )


def chances(table: Floats) -> Floats:
    return sigmoid(table @ COEFFICIENTS)


def without_repeats(regions: Regions, given: Floats, given_solidity: Floats) -> Regions:
    """The likely regions, best first, less duplicates, parts and groups. `given` boxes come before any."""
    boxes, left = regions.boxes, regions.chances.copy()
    own_merit = regions.scores * (regions.scores > LEAST_CHANCE)

    def give_way(box: Floats, chance: float, solidity: float, overlap: Floats | float) -> None:
        owned = (solidity > SOLID) | (area(boxes) > area(box[None]))
        nested = (nesting(boxes, box[None])[:, 0] > NESTED) & owned
        left[nested] = np.minimum(left, np.maximum(own_merit, NESTED_SHARE * (1 - chance) * left))[nested]
        left[over_union(boxes, box[None])[:, 0] > overlap] = 0

    for box, solidity in zip(given, given_solidity, strict=True):
        give_way(box, 1, solidity, DUPLICATE)
    rows, kept = [], []
    while left.max(initial=0) >= LEAST_CHANCE:
        rows.append(row := int(left.argmax()))
        kept.append(left[row])
        allowed = np.where(regions.scores > DETECTED, DETECTED_DUPLICATE, DUPLICATE)
        give_way(boxes[row], left[row], regions.solidity[row], allowed)
        left[row] = 0
    chosen = regions[np.array(rows, int)]
    return Regions(chosen.boxes, np.array(kept), chosen.scores, chosen.names, chosen.solidity)


def _support(boxes: Floats, others: Floats, weights: Floats) -> Floats:
    """[boxes] the best weight, times the overlap, among the others that show the same thing."""
    overlap = over_union(boxes, others)
    return np.asarray((overlap * (overlap > SAME) * weights).max(axis=1, initial=0))
