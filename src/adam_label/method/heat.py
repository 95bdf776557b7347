"""Reading a heat map: its peaks, its blobs, and how well a box fits them. Boxes are in shares of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # Its modules load on first use, so naming alone does not wait for them.

from adam_label.arrays import TINY, Floats, Ints
from adam_label.method.boxes import cover, scaled

LEAST_PEAK = 0.4
MOST_PEAKS = 40  # Each costs a call of the outliner's decoder.
LEAST_LEFTOVER, MOST_LEFTOVERS = 0.7, 12
SMOOTHING = 0.6  # In patches
LEVELS = (0.3, 0.45, 0.6, 0.8, 1.0)  # Blobs are cut at each, since neighbours part only at the higher ones.
SOLID_LEVEL = 0.6
ZOOM = 4  # A blob's edge is placed to within this part of a patch.
HOTTEST = 1.3
CORE, SURROUND = 0.5, 1.5  # Times a box's size


@dataclass(frozen=True)
class Heat:
    values: Floats  # [down, across]

    def peaks(self, explained: Floats) -> Floats:
        """[peaks, 2] x and y of the hottest spots outside the `explained` boxes."""
        smooth = scipy.ndimage.gaussian_filter(self.values, SMOOTHING)
        free = cover(explained, smooth.shape).max(axis=0, initial=0) <= 0.5
        is_peak = (smooth >= scipy.ndimage.maximum_filter(smooth, 3)) & (self.values > LEAST_PEAK) & free
        return self._centres(np.argwhere(is_peak)[np.argsort(-smooth[is_peak], kind="stable")[:MOST_PEAKS]])

    def leftovers(self, explained: Floats, tried: Floats) -> Floats:
        """As `peaks`, for the hot patches still left, since objects that touch share one peak."""
        left = self.values * (cover(explained, self.values.shape).max(axis=0, initial=0) < 0.3)
        left[*(tried[:, ::-1] * left.shape).astype(int).T] = 0
        cells: list[tuple[int, int]] = []
        while len(cells) < MOST_LEFTOVERS and left.max() > LEAST_LEFTOVER:
            row, column = divmod(int(left.argmax()), left.shape[1])
            cells.append((row, column))
            left[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = 0
        return self._centres(np.reshape(cells, (-1, 2)))

    def blobs(self) -> tuple[Floats, Floats]:
        """The box of each hot area at each level, and its highest heat, up to 1."""
        fine = scipy.ndimage.zoom(self.values, ZOOM, order=1, mode="nearest", grid_mode=True)
        boxes, heights = [], []
        for level in LEVELS:
            labels, _ = scipy.ndimage.label(fine > level)
            for label, place in enumerate(scipy.ndimage.find_objects(labels), 1):
                boxes.append(box_of(place, fine.shape))
                heights.append(fine[place][labels[place] == label].max())
        return np.reshape(boxes, (-1, 4)), np.minimum(heights, 1)

    def solidity(self, boxes: Floats) -> Floats:
        """[boxes] how much of each a single hot area fills. A tray of things is not solid, and a dog is."""
        labels, count = scipy.ndimage.label(self.values > SOLID_LEVEL)
        covered = cover(boxes, labels.shape)
        filled = np.tensordot(covered, labels[..., None] == np.arange(1, count + 1))
        return np.asarray(filled.max(axis=1, initial=0) / np.maximum(covered.sum(axis=(1, 2)), TINY))

    @cached_property
    def bounded(self) -> Floats:
        return self.values.clip(0, HOTTEST)

    def _centres(self, cells: Ints) -> Floats:
        return np.asarray(((cells + 0.5) / self.values.shape)[:, ::-1])


def profile(boxes: Floats, values: Floats) -> Floats:
    """[boxes, 3, ...] a map's mean in each box's core, in all of it, and in a ring round it."""
    core, whole, wider = (cover(scaled(boxes, factor), values.shape) for factor in (CORE, 1, SURROUND))
    parts = np.stack([core, whole, wider - whole], axis=1).astype(np.float32)
    return np.tensordot(parts / np.maximum(parts.sum(axis=(2, 3), keepdims=True), TINY), values)


def box_of(place: tuple[slice, ...], shape: tuple[int, ...]) -> Floats:
    down, across = place
    return np.asarray([across.start, down.start, across.stop, down.stop] / np.tile(shape[::-1], 2))
