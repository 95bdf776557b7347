"""The box around a COCO polygon or run-length mask."""

from typing import Any, TypeAlias

import numpy as np

Box: TypeAlias = tuple[float, float, float, float]

NO_BOX: Box = (0.0, 0.0, 0.0, 0.0)

# Compressed runs are signed numbers, five bits to a character, lowest first. The alphabet starts at "0".
BITS_PER_CHARACTER = 5
MORE_FOLLOWS = 1 << BITS_PER_CHARACTER
NEGATIVE = MORE_FOLLOWS >> 1
ABSOLUTE_RUNS = 3  # Later runs are stored as the difference from the run two before.


def box_around(segmentation: Any) -> Box:
    """x, y, width, height; zeros for an empty shape. Raises ValueError if it is malformed."""
    try:
        if isinstance(segmentation, dict):
            return _around_mask(segmentation["counts"], *map(int, segmentation["size"]))
        return _around_polygons(segmentation)
    except (TypeError, KeyError, OverflowError) as error:
        raise ValueError("neither polygons nor a mask") from error


def decompress_runs(text: str) -> list[int]:
    """The lengths of the alternating runs of 0 and 1, down each column in turn."""
    runs: list[int] = []
    value = shift = 0
    for character in text:
        code = ord(character) - ord("0")
        if not 0 <= code < 2 * MORE_FOLLOWS:
            raise ValueError("not a compressed mask")
        value |= (code % MORE_FOLLOWS) << shift
        shift += BITS_PER_CHARACTER
        if not code & MORE_FOLLOWS:
            if code & NEGATIVE:
                value -= 1 << shift
            runs.append(value + (runs[-2] if len(runs) >= ABSOLUTE_RUNS else 0))
            value = shift = 0
    return runs


def _around_mask(counts: Any, height: int, width: int) -> Box:
    runs = np.array(decompress_runs(counts) if isinstance(counts, str) else counts, dtype=np.int64)
    if runs.ndim != 1 or (runs < 0).any() or min(height, width) < 0 or runs.sum() > height * width:
        raise ValueError("the runs don't fit the size")
    lengths, ends = runs[1::2], runs.cumsum()[1::2]
    lengths, ends = lengths[lengths > 0], ends[lengths > 0]
    if not len(lengths):
        return NO_BOX
    first_x, first_y = np.divmod(ends - lengths, height)
    last_x, last_y = np.divmod(ends - 1, height)
    # A run that goes on into the next column touches both the bottom and the top.
    top, bottom = (0, height - 1) if (last_x > first_x).any() else (first_y.min(), last_y.max())
    return float(first_x[0]), float(top), float(last_x[-1] - first_x[0] + 1), float(bottom - top + 1)


def _around_polygons(polygons: Any) -> Box:
    if not isinstance(polygons, list):
        raise ValueError("not a list")
    if not any(isinstance(polygon, list) for polygon in polygons):
        polygons = [polygons]  # Some tools leave out the outer list.
    points = np.concatenate([np.array(polygon, dtype=np.float64).reshape(-1, 2) for polygon in polygons])
    if not np.isfinite(points).all():
        raise ValueError("not finite")
    if not len(points):
        return NO_BOX
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right - left, bottom - top
