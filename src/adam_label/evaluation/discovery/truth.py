"""What a search should find. Boxes are [left, top, right, bottom] on the upright picture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adam_label.arrays import Bools, Floats, Ints
from adam_label.dataset import Dataset, are_crowds
from adam_label.errors import AdamError
from adam_label.evaluation.hiding import shuffled
from adam_label.evaluation.sample import Sample, sample_of, true_rows
from adam_label.stages.survey import survey_images
from adam_label.stages.workbench import Progress


@dataclass(frozen=True)
class Boxes:
    image_of: Ints  # Among the dataset's images
    corners: Floats

    def __len__(self) -> int:
        return len(self.image_of)

    def __getitem__(self, places: Ints | Bools) -> "Boxes":
        return Boxes(self.image_of[places], self.corners[places])

    def on(self, image: int) -> Ints:
        return np.flatnonzero(self.image_of == image)


@dataclass(frozen=True)
class Truth:
    """A sample, some of whose boxes a run is not shown."""

    sample: Sample
    removed: Bools  # [boxes of the sample]

    @cached_property
    def wanted(self) -> Boxes:
        return self._at(self.sample.rows[self.removed])

    @cached_property
    def labels(self) -> list[str]:
        """Of the wanted boxes."""
        return [self.sample.truth[box] for box in np.flatnonzero(self.removed)]

    @cached_property
    def given(self) -> Boxes:
        return self._at(self.sample.rows[~self.removed])

    @cached_property
    def unscored(self) -> Boxes:
        """Objects with no true label. Not ADAM's earlier finds, or its errors would excuse themselves."""
        source = self.sample.source
        rows = np.flatnonzero(self.sample.found.usable() & ~are_crowds(source))
        return self._at(np.setdiff1d(rows, [*self.sample.rows, *source.found]))

    @cached_property
    def crowds(self) -> Boxes:
        return self._at(np.flatnonzero(self.sample.found.usable() & are_crowds(self.sample.source)))

    def posed(self) -> Dataset:
        """Every image, and only the given boxes."""
        nothing_hidden = np.zeros(len(self.sample), bool)
        return self.sample.posed(nothing_hidden, np.flatnonzero(~self.removed), self.sample.images)

    def _at(self, rows: Ints) -> Boxes:
        return Boxes(self.sample.source.image_of[rows], self.sample.found.corners[rows])


def draw_images(dataset: Dataset, most: int, seed: int, progress: Progress) -> Sample:
    """`most` images, or all with 0. Those with no box take part, since a box found there is wrong."""
    chosen = np.sort(shuffled(len(dataset.images), seed, "discover")[: most or None])
    drawn = true_rows(dataset) & ~are_crowds(dataset) & np.isin(dataset.image_of, chosen)
    sample = sample_of(dataset, drawn, survey_images(dataset, chosen.tolist(), progress), progress)
    if not len(sample.images):
        raise AdamError(f"{sample.found.reasons()[0]} No image to search is left: raise --discover-sample.")
    return sample
