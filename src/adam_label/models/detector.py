"""What discovery asks of its models. Boxes are [left, top, right, bottom] in the picture's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from PIL import Image

from adam_label.arrays import Floats
from adam_label.errors import AdamError


@dataclass(frozen=True)
class Detections:
    boxes: Floats  # [detections, 4]
    scores: Floats  # [detections] the chance that each is an object. Doubtful ones are of use too.
    names: Sequence[str]  # Empty strings from a detector that has no classes


class Model(Protocol):
    @property
    def identity(self) -> str:
        """All that decides its answers but the input. Stored answers are keyed by it."""
        ...


class Detector(Model, Protocol):
    def detect(self, picture: Image.Image) -> Detections:
        """`picture` is upright and RGB. It is called from one thread."""
        ...


def checked_answer(detector: Detector, picture: Image.Image) -> Detections:
    """Its detections as arrays of the stated shapes, whatever a user's detector held them in."""
    answer = detector.detect(picture)
    try:
        names = [str(name) for name in answer.names]
        boxes = np.asarray(answer.boxes, float).reshape(len(names), 4)
        scores = np.asarray(answer.scores, float).reshape(len(names))
        if not ((scores >= 0) & (scores <= 1)).all():
            raise ValueError
    except (AttributeError, RuntimeError, TypeError, ValueError) as error:
        raise AdamError(
            f"{detector.identity}: a detector must return `Detections` of NumPy arrays or lists, "
            "with four corners, a score from 0 to 1 and a name for each box."
        ) from error
    return Detections(boxes, scores, names)


class Describer(Model, Protocol):
    def describe(self, picture: Image.Image) -> tuple[Floats, Floats]:
        """[down, across, dimensions] a vector for each patch, and [down, across] how each stands out."""
        ...


@dataclass(frozen=True)
class Outlines:
    masks: Floats  # [outlines, down, across] logits, on any even grid over the picture
    quality: Floats  # [outlines] from 0 to 1


class Outliner(Model, Protocol):
    def outline(self, picture: Image.Image, points: Floats) -> Outlines:
        """A few outlines for each of the [points, 2], whose x and y are shares of the picture."""
        ...
