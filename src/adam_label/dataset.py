"""Images and boxes, as columns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from PIL import Image

from adam_label.arrays import Bools, Floats, Ints

ClassId: TypeAlias = int | str

PLACEHOLDERS = ("", "unknown", "object", "unlabeled", "unlabelled")


@dataclass(frozen=True)
class ImageRef:
    """An image as the annotations list it."""

    name: str
    source: Path | Image.Image  # A path may not exist.
    size: tuple[int, int] | None = None  # Width and height, where the annotations state them.


@dataclass(frozen=True)
class Guess:
    """ADAM's answer for one box."""

    name: str
    score: float
    candidates: tuple[str, ...]


class Document(Protocol):
    """The file that a dataset came from, which can be written again with names filled in."""

    @property
    def format(self) -> str: ...

    @property
    def path(self) -> Path | None: ...

    def render(
        self, guesses: Mapping[int, Guess], new_classes: Mapping[str, ClassId], unnamed: Collection[int] = ()
    ) -> bytes:
        """The same document, with the boxes at these rows named and these classes appended.

        The `unnamed` rows lose any earlier guess of ADAM's.
        """
        ...


@dataclass(frozen=True)
class Dataset:
    """One row per box."""

    images: Sequence[ImageRef]
    image_of: Ints  # [boxes] index into `images`
    boxes: Floats  # [boxes, 4] x, y, width, height in pixels; zeros for a shape with no extent
    labels: Sequence[str | None]  # None where the box is unnamed, or holds an earlier guess of ADAM's
    confidence: Floats  # [boxes] a detector's confidence in the label; NaN for a person's
    document: Document
    classes: Mapping[str, ClassId] = field(default_factory=dict)  # Every class declared, but `PLACEHOLDERS`
    taken_ids: frozenset[ClassId] = frozenset()  # Every class id declared, placeholders' too
    spare_classes: Sequence[str] = ()  # Classes that the user declared for boxes, and has not given to any
    image_folders: Sequence[Path] = ()  # Where the images were looked for


def is_placeholder(name: str, placeholders: Collection[str] = PLACEHOLDERS) -> bool:
    """Whether this class means "no name yet". An empty one always does."""
    return name.strip().casefold() in {"", *(other.strip().casefold() for other in placeholders)}


def labelled_by_people(dataset: Dataset) -> Bools:
    labelled: Bools = np.array([label is not None for label in dataset.labels], bool)
    return labelled & np.isnan(dataset.confidence)


def summarize(dataset: Dataset) -> dict[str, Any]:
    """What `adam inspect --json` prints. The largest class comes first."""
    classes = Counter(label for label in dataset.labels if label is not None)
    return {
        "format": dataset.document.format,
        "images": len(dataset.images),
        "boxes": len(dataset.labels),
        "unnamed": len(dataset.labels) - classes.total(),
        "classes": dict(classes.most_common()),
    }
