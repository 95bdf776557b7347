"""Choosing the boxes to look at, and finding them on their images. No image is decoded yet."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from adam_label import images
from adam_label.arrays import Bools, Floats, Ints, group_rows
from adam_label.dataset import Dataset, ImageRef
from adam_label.errors import AdamError, UnreadableImageError
from adam_label.method.windows import clip_to_image
from adam_label.parallel import threaded_map, usable_cores
from adam_label.repository.store import key_of
from adam_label.stages.workbench import Progress

# More than this hardly changes what a class says about the unnamed boxes, and each costs a look.
EXAMPLES_PER_CLASS = 256


@dataclass(frozen=True)
class Picture:
    ref: ImageRef
    fingerprint: str
    frame: images.Frame
    rows: Ints  # Its boxes that have an area

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.size

    @cached_property
    def location(self) -> str:
        return location_of(self.ref) or self.fingerprint


@dataclass
class Survey:
    corners: Floats  # [boxes, 4] on the upright picture; zeros where it was not opened
    pictures: dict[int, Picture] = field(default_factory=dict)
    unreadable: dict[int, str] = field(default_factory=dict)  # Why, by image

    def usable(self) -> Bools:
        """[boxes] those with an area, on an image that can be read."""
        usable = np.zeros(len(self.corners), bool)
        for picture in self.pictures.values():
            usable[picture.rows] = True
        return usable

    def reasons(self) -> list[str]:
        """A line for each unreadable image, in the dataset's order."""
        return [reason for _, reason in sorted(self.unreadable.items())]

    def give_up(self, image: int, error: UnreadableImageError) -> None:
        self.pictures.pop(image, None)
        self.unreadable[image] = str(error)


def location_of(ref: ImageRef) -> str | None:
    """A key for an image's path, by which a later run can tell that the file was replaced."""
    return key_of(os.path.abspath(ref.source)).hex() if isinstance(ref.source, Path) else None  # noqa: PTH100


def choose_examples(dataset: Dataset, unnamed: Ints) -> Ints:
    """Labelled rows to learn from. Those beside an unnamed box come first: they share its windows."""
    apart = ~np.isin(dataset.image_of, dataset.image_of[unnamed])
    taken: Counter[str] = Counter()
    chosen = []
    for row in np.argsort(apart, kind="stable").tolist():
        if (label := dataset.labels[row]) is not None and taken[label] < EXAMPLES_PER_CLASS:
            taken[label] += 1
            chosen.append(row)
    return np.array(sorted(chosen), dtype=np.int64)


def survey(dataset: Dataset, rows: Ints, progress: Progress) -> Survey:
    """The images of these rows."""
    return survey_images(dataset, np.unique(dataset.image_of[rows]).tolist(), progress)


def survey_images(dataset: Dataset, wanted: Sequence[int], progress: Progress) -> Survey:
    refs = [dataset.images[image] for image in wanted]
    opened = progress(
        threaded_map(_open, refs, usable_cores()), description="Finding images", total=len(refs)
    )
    rows_of = group_rows(dataset.image_of)
    found = Survey(np.zeros_like(dataset.boxes))
    for outcome, image in zip(opened, wanted, strict=True):
        if isinstance(outcome, UnreadableImageError):
            found.give_up(image, outcome)
            continue
        fingerprint, frame = outcome
        own = rows_of.get(image, np.zeros(0, np.int64))
        found.corners[own] = corners = clip_to_image(frame.upright(dataset.boxes[own]), frame.size)
        # Within one pixel there is nothing to see. It is also how coordinates from 0 to 1 would look.
        extent = corners[:, 2:] - corners[:, :2]
        has_area = (extent.min(axis=1) > 0.01) & (extent.max(axis=1) > 1)
        found.pictures[image] = Picture(dataset.images[image], fingerprint, frame, own[has_area])
    return found


def check_usable(dataset: Dataset, found: Survey) -> None:
    """Where nothing at all can be named, the cause is the dataset, and skipping would pass for success."""
    if dataset.images and not any(_exists(ref) for ref in dataset.images):
        looked = ", ".join(map(str, dataset.image_folders))
        raise AdamError(
            f"{dataset.document.path}: none of its images, such as {dataset.images[0].name}, was found in "
            f"{looked}. Give their folder with --images."
        )
    if found.pictures and dataset.boxes[:, 2:].all(axis=1).any() and dataset.boxes.max() <= 1:
        raise AdamError(
            f"{dataset.document.path or 'boxes'}: every coordinate is between 0 and 1. "
            "Multiply them by the image's width and height, since ADAM needs pixels."
        )


def _exists(ref: ImageRef) -> bool:
    return not isinstance(ref.source, Path) or os.path.exists(ref.source)  # noqa: PTH110  Never raises.


def _open(ref: ImageRef) -> tuple[str, images.Frame] | UnreadableImageError:
    try:
        return images.fingerprint(ref), images.measure(ref)
    except UnreadableImageError as error:
        return error
