"""The geometry of boxes, each [left, top, right, bottom]."""

import numpy as np

from adam_label.arrays import TINY, Floats


def area(boxes: Floats) -> Floats:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))


def shared_area(boxes: Floats, others: Floats) -> Floats:
    """[boxes, others]"""
    low, high = np.maximum(boxes[:, None, :2], others[:, :2]), np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.asarray((high - low).clip(min=0).prod(axis=2))


def over_union(boxes: Floats, others: Floats) -> Floats:
    """[boxes, others] intersection over union."""
    shared = shared_area(boxes, others)
    return np.asarray(shared / np.maximum(area(boxes)[:, None] + area(others) - shared, TINY))


def nesting(boxes: Floats, others: Floats) -> Floats:
    """[boxes, others] how much of the smaller of each two lies in the larger."""
    smaller = np.minimum(area(boxes)[:, None], area(others))
    return np.asarray(shared_area(boxes, others) / np.maximum(smaller, TINY))


def scaled(boxes: Floats, factor: float) -> Floats:
    """About their centres."""
    growth = (boxes[:, 2:] - boxes[:, :2]) * (factor - 1) / 2
    return boxes + np.hstack([-growth, growth])


def cover_along(boxes: Floats, axis: int, cells: int, start: float = 0, stop: float = 1) -> Floats:
    """[boxes, cells] the share of each of a row's or column's cells that each box covers."""
    edges, step = np.linspace(start, stop, cells + 1, retstep=True)
    return np.asarray(np.diff(edges.clip(boxes[:, [axis]], boxes[:, [axis + 2]]), axis=1) / step)


def cover(boxes: Floats, grid: tuple[int, ...]) -> Floats:
    """[boxes, down, across] the same for a grid over the whole picture. Boxes are in shares of it."""
    return cover_along(boxes, 1, grid[0])[:, :, None] * cover_along(boxes, 0, grid[1])[:, None, :]
