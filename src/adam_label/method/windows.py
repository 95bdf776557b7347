"""Which parts of an image the encoder is shown, and at what size.

Boxes and windows here are [left, top, right, bottom] in pixels.
"""

from dataclasses import dataclass

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.method.boxes import cover_along

FEWEST_PATCHES_ACROSS = 3
# A patch that another box covers too weighs a ninth, which tells a bicycle from its rider. A box that lies
# wholly inside another is not affected, since all its patches lose alike.
CONTESTED = 8.0


@dataclass(frozen=True)
class Optics:
    """What an encoder can be shown. One that can't pool over a box sees a window as a single patch."""

    patch: int  # A patch's side, in pixels
    grid: int  # The most patches along a side
    flexible: bool = False  # Whether it takes fewer

    @property
    def pools(self) -> bool:
        return self.grid > 1


@dataclass(frozen=True)
class Look:
    """One pass over the boxes. The defaults are a tight crop of each."""

    margin: float = 1.0  # A box's own window is this many times its size,
    least_aspect: float = 0.0  # with a short side of at least this share of the long one,
    least_side: float = 1.0  # and of at least this many pixels.
    grid: float = 14.0  # A window has at least this many patches along a side, were it square.
    shared_grid: float = 0.0  # Where boxes share, each own window keeps this many. 0: no sharing.


@dataclass(frozen=True)
class Window:
    corners: tuple[float, float, float, float]
    grid: tuple[int, int]  # Patches across and down
    members: Ints  # Which of the image's boxes it serves
    boxes: Floats  # [members + others, 4] those, then every other box that reaches into it

    def pooling(self) -> Floats:
        """[members, patches] each patch's weight in each box: the share covered, less if others claim it."""
        across, down = (
            cover_along(self.boxes, axis, self.grid[axis], *self.corners[axis::2]) for axis in (0, 1)
        )
        count = len(self.members)
        own = (down[:count, :, None] * across[:count, None, :]).reshape(count, -1)
        by_others = ((down.T @ across).ravel() - own).clip(min=0)
        return np.asarray(own / (1 + CONTESTED * by_others))


def clip_to_image(boxes: Floats, size: tuple[int, int]) -> Floats:
    """From x, y, width, height to the corners of the part inside the image."""
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]).clip(0, [*size, *size])


def own_windows(boxes: Floats, size: tuple[int, int], look: Look) -> Floats:
    """A window round each box, moved and cut to lie inside the image."""
    extent = (boxes[:, 2:] - boxes[:, :2]) * look.margin
    extent = np.maximum(extent, look.least_aspect * extent.max(axis=1, keepdims=True))
    extent = np.minimum(np.maximum(extent, look.least_side), size)
    corner = ((boxes[:, :2] + boxes[:, 2:] - extent) / 2).clip(0, size - extent)
    return np.hstack([corner, np.minimum(corner + extent, size)])


def plan_windows(
    boxes: Floats, wanted: Ints, size: tuple[int, int], look: Look, optics: Optics
) -> list[Window]:
    """Windows that serve each `wanted` one of an image's boxes once, in as few patches as the look allows."""
    own = own_windows(boxes, size, look)
    least = min(look.grid, optics.grid) if optics.flexible else optics.grid
    if not (look.shared_grid and optics.pools):
        return [_window(own[row], np.inf, least, optics, np.array([row]), boxes) for row in wanted]
    patch_wanted = np.sqrt((own[:, 2:] - own[:, :2]).prod(axis=1)) / look.shared_grid
    # The smallest box sets a window's detail, so each box that joins is seen at least as well as it asks.
    waiting = wanted[np.argsort(patch_wanted[wanted], kind="stable")]
    windows = []
    while len(waiting):
        patch = float(patch_wanted[waiting[0]])
        corners, taken = _grow(own[waiting], patch, least, optics.grid)
        windows.append(_window(corners, patch, least, optics, np.sort(waiting[taken]), boxes))
        waiting = np.delete(waiting, taken)
    return windows


def _grow(own: Floats, patch: float, least: float, most: int) -> tuple[Floats, list[int]]:
    """Widen the first window over others, cheapest first, while that beats giving them their own."""
    corners, taken = own[0], [0]
    while True:
        joined = np.hstack([np.minimum(corners[:2], own[:, :2]), np.maximum(corners[2:], own[:, 2:])])
        grids = (joined[:, 2:] - joined[:, :2]) / patch
        cost = np.maximum(grids.prod(axis=1), least**2)
        extra = np.where(grids.max(axis=1) <= most + 0.5, cost - cost[0], np.inf)
        extra[taken] = np.inf
        cheapest = int(extra.argmin())
        if extra[cheapest] > least**2:
            return corners, taken
        corners = joined[cheapest]
        taken.append(cheapest)


def _window(corners: Floats, patch: float, least: float, optics: Optics, rows: Ints, boxes: Floats) -> Window:
    left, top, right, bottom = corners.tolist()
    across = down = optics.grid
    if optics.flexible:
        extent = corners[2:] - corners[:2]
        patch = min(patch, float(np.sqrt(extent.prod())) / least)
        across, down = np.rint(extent / patch).clip(FEWEST_PATCHES_ACROSS, optics.grid).astype(int).tolist()
    inside = ((boxes[:, :2] < corners[2:]) & (boxes[:, 2:] > corners[:2])).all(axis=1)
    others = np.setdiff1d(np.flatnonzero(inside & optics.pools), rows)
    return Window((left, top, right, bottom), (across, down), rows, np.vstack([boxes[rows], boxes[others]]))
