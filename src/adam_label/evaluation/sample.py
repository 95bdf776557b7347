"""The boxes that an evaluation scores, and the datasets that a run is shown of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from adam_label import images
from adam_label.arrays import Bools, Floats, Ints
from adam_label.dataset import Dataset, ImageRef, labelled_by_people
from adam_label.errors import AdamError, UnreadableImageError, UsageError
from adam_label.evaluation.hiding import shuffled
from adam_label.method.lexicon import phrase_of
from adam_label.parallel import threaded_map, usable_cores
from adam_label.stages.see import MOST_DECODERS
from adam_label.stages.survey import Picture, Survey, check_usable, survey
from adam_label.stages.workbench import Progress


@dataclass(frozen=True)
class Sample:
    """Boxes with a true class, an area and a readable image. Elsewhere, a *box* is an index into `rows`."""

    source: Dataset
    found: Survey
    rows: Ints  # In `source`, ascending
    by_detector: bool  # No label is a person's, so a detector's stand in for the truth.
    left_out: Mapping[str, int]  # Rows, by the reason

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def truth(self) -> list[str]:
        """Each box's class. Of two spellings of one, the first."""
        first: dict[str, str] = {}
        labels = (str(self.source.labels[row]) for row in self.rows)
        return [first.setdefault(phrase_of(label), label) for label in labels]

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.truth))

    @cached_property
    def image_of(self) -> Ints:
        return self.source.image_of[self.rows]

    @cached_property
    def images(self) -> Ints:
        """Those that were drawn and can be read, ascending. Some may hold no box of the sample."""
        return np.array(sorted(self.found.pictures), int)

    @cached_property
    def alone(self) -> Bools:
        """Whether a box is the only one in its image, those left out included."""
        return np.asarray(np.bincount(self.source.image_of)[self.image_of] == 1)

    @cached_property
    def sides(self) -> Floats:
        """That of a square with each box's area, in the annotations' pixels."""
        return np.asarray(np.sqrt(self.source.boxes[self.rows, 2:].prod(axis=1)))

    def locate(self, box: int) -> tuple[Picture, Floats]:
        """Its image, and its corners on that."""
        return self.found.pictures[int(self.image_of[box])], self.found.corners[self.rows[box]]

    def posed(self, hidden: Bools, boxes: Ints, pictures: Ints | None = None) -> Dataset:
        """Just these boxes, on their images or on the ascending `pictures`.

        It is built afresh, so no field holds a hidden label.
        """
        rows, hidden = self.rows[boxes], hidden[boxes]
        labels = [None if hide else self.truth[box] for box, hide in zip(boxes, hidden, strict=True)]
        pictures = np.unique(self.image_of[boxes]) if pictures is None else pictures
        return Dataset(
            images=[self.source.images[image] for image in pictures],
            image_of=np.searchsorted(pictures, self.image_of[boxes]),
            boxes=self.source.boxes[rows],
            labels=labels,
            confidence=np.where(hidden, np.nan, self.source.confidence[rows]),
            document=_NoDocument(),
        )


class _NoDocument:
    """The real one holds every label."""

    format = "none"
    path: Path | None = None

    def render(self, *_: object, **__: object) -> bytes:
        raise NotImplementedError

    def with_found(self, *_: object, **__: object) -> "_NoDocument":
        return self


def draw_sample(dataset: Dataset, most: int, seed: int, progress: Progress) -> Sample:
    """Whole images in a seeded order, until they hold `most` labelled boxes. With 0, all of them."""
    where = dataset.document.path or "boxes"
    if not (true := true_rows(dataset)).any():
        raise UsageError(
            f"{where}: no box has a label to check against, and ADAM's own guesses don't count. "
            "Label some boxes first."
        )
    order = shuffled(len(dataset.images), seed, "sample")
    counts = np.bincount(dataset.image_of[true], minlength=len(order))[order]
    drawn = true & np.isin(dataset.image_of, order[counts.cumsum() - counts < (most or np.inf)])
    sample = sample_of(dataset, drawn, survey(dataset, np.flatnonzero(drawn), progress), progress)
    if not len(sample):
        check_usable(dataset, sample.found)
        cause = next(iter(sample.found.unreadable.values()), "Check their coordinates.")
        raise AdamError(f"{where}: no labelled box has an area on an image that can be read. {cause}")
    return sample


def true_rows(dataset: Dataset) -> Bools:
    """People's labels, or a detector's where there are no others."""
    by_people = labelled_by_people(dataset)
    return by_people if by_people.any() else _labelled(dataset)


def sample_of(dataset: Dataset, drawn: Bools, found: Survey, progress: Progress) -> Sample:
    """Those of the `drawn` rows that can be seen. `found` is a survey of their images."""
    _give_up_damaged(found, progress)
    labelled, true, usable = _labelled(dataset), true_rows(dataset), drawn & found.usable()
    unreadable = drawn & np.isin(dataset.image_of, list(found.unreadable))
    left_out = {
        "unnamed": ~labelled,
        "by_detector": labelled & ~true,
        "not_sampled": true & ~drawn,
        "unreadable": unreadable,
        "without_area": drawn & ~usable & ~unreadable,
    }
    totals = {reason: int(rows.sum()) for reason, rows in left_out.items()}
    return Sample(dataset, found, np.flatnonzero(usable), not labelled_by_people(dataset).any(), totals)


def _labelled(dataset: Dataset) -> Bools:
    return np.array([label is not None for label in dataset.labels], bool)


def _give_up_damaged(found: Survey, progress: Progress) -> None:
    """A survey reads only headers. Decoding now leaves every experiment with the same boxes."""
    refs = {image: picture.ref for image, picture in found.pictures.items()}
    errors = threaded_map(_damage, refs.values(), min(usable_cores(), MOST_DECODERS))
    for error, image in zip(
        progress(errors, description="Checking images", total=len(refs)), refs, strict=True
    ):
        if error:
            found.give_up(image, error)


def _damage(ref: ImageRef) -> UnreadableImageError | None:
    try:
        images.decode(ref)
    except UnreadableImageError as error:
        return error
    return None
