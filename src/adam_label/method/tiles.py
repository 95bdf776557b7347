"""Searching a picture in parts, for objects too small to see in the whole. Boxes are in shares of it."""

from dataclasses import replace

import numpy as np

from adam_label.arrays import Floats
from adam_label.method.boxes import area
from adam_label.method.regions import EDGE, Regions

WHOLE = (0.0, 0.0, 1.0, 1.0)
OVERLAP = 0.25  # Of a tile's side

Tile = tuple[float, float, float, float]


def plan_tiles(count: int) -> list[Tile]:
    """The whole picture, and then `count` by `count` parts of it, unless that is 1."""
    side = 1 / (count - (count - 1) * OVERLAP)
    spans = [(start, min(start + side, 1.0)) for start in np.linspace(0, 1 - side, count).tolist()]
    parts = [(left, top, right, bottom) for top, bottom in spans for left, right in spans]
    return [WHOLE, *parts] if count > 1 else [WHOLE]


def into_tile(boxes: Floats, tile: Tile) -> Floats:
    """The parts of the boxes that lie in the tile, in shares of it."""
    corner, extent = _placement(tile)
    parts = ((boxes - corner) / extent).clip(0, 1)
    return np.asarray(parts[area(parts) > 0])


def out_of_tile(regions: Regions, tile: Tile) -> Regions:
    """In shares of the picture, and without those that the tile's edge has cut."""
    corner, extent = _placement(tile)
    cut = (np.abs(regions.boxes - WHOLE) < 2 * EDGE) & ~np.isclose(tile, WHOLE)
    return replace(regions, boxes=regions.boxes * extent + corner)[~cut.any(axis=1)]


def _placement(tile: Tile) -> tuple[Floats, Floats]:
    return np.tile(tile[:2], 2), np.tile(np.subtract(tile[2:], tile[:2]), 2)
