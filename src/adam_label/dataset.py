"""Images and boxes, as columns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from PIL import Image

from adam_label.arrays import Bools, Floats, Ints

ClassId: TypeAlias = int | str

PLACEHOLDERS = ("", "unknown", "object", "unlabeled", "unlabelled")
BOX_DECIMALS = 2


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

    def with_found(
        self, image_of: Ints, boxes: Floats, chances: Floats, unsearched: Collection[int]
    ) -> "Document":
        """A copy with these boxes as its last rows. The function `with_found` describes the arguments."""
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
    found: Mapping[int, float] = field(default_factory=dict)  # By row of ADAM's own: the chance of an object
    crowds: Sequence[int] = ()  # The rows that are one box round many objects
    is_bare: bool = False  # Images with no annotations at all, and not yet searched for objects


def with_found(
    dataset: Dataset, image_of: Ints, boxes: Floats, chances: Floats, unsearched: Collection[int] = ()
) -> Dataset:
    """A copy with these boxes as unnamed rows at the end. It is no longer bare.

    `boxes` are x, y, width, height in the annotations' coordinates, and `chances` that each shows an object.
    `unsearched` are the images that could not be read, which the output for a bare dataset leaves out.
    """
    image_of = np.asarray(image_of, dtype=np.int64)
    # Rounded as they are written, so that a run on the output looks at the very same boxes.
    boxes = np.asarray(boxes, dtype=np.float64).reshape(-1, 4).round(BOX_DECIMALS)
    chances = np.asarray(chances, dtype=np.float64)
    return replace(
        dataset,
        image_of=np.concatenate([dataset.image_of, image_of]),
        boxes=np.concatenate([dataset.boxes, boxes]),
        labels=[*dataset.labels, *[None] * len(boxes)],
        confidence=np.concatenate([dataset.confidence, np.full(len(boxes), np.nan)]),
        document=dataset.document.with_found(image_of, boxes, chances, unsearched),
        found={**dataset.found, **dict(enumerate(chances.tolist(), start=len(dataset.labels)))},
        is_bare=False,
    )


def is_placeholder(name: str, placeholders: Collection[str] = PLACEHOLDERS) -> bool:
    """Whether this class means "no name yet". An empty one always does."""
    return name.strip().casefold() in {"", *(other.strip().casefold() for other in placeholders)}


def are_crowds(dataset: Dataset) -> Bools:
    return np.isin(np.arange(len(dataset.labels)), dataset.crowds)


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
