"""A window of any number of patches as SigLIP's tokens, and running the prepared graph on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from adam_label.arrays import Floats, Ints, Pixels, shares
from adam_label.models.encoder import View
from adam_label.models.processor import open_session
from adam_label.parallel import threaded_map, usable_cores

ANCHOR_WEIGHT = 1e-6  # Not zero: a tiny box may cover nothing else.


class Tokens(NamedTuple):
    patches: Pixels  # [tokens, pixels]
    positions: Ints  # [tokens]
    pooling: Floats  # [boxes, tokens], whose rows sum to 1


@dataclass(frozen=True)
class Layout:
    """How windows lie on a model's grid of positions.

    `anchors` are the positions whose tokens the model uses as its own working memory. With them, a window
    smaller than the trained grid can take the positions of the grid's middle. Without them it collapses.
    """

    patch: int
    grid: int
    anchors: tuple[int, ...] = ()

    def tokens(self, view: View) -> Tokens:
        patch = self.patch
        rows, columns = (side // patch for side in view.pixels.shape[:2])
        (down, across), positions, weights = _places(rows, columns, self.grid, self.anchors)
        patches = view.pixels.reshape(rows, patch, columns, patch, 3)[down, :, across]
        pooling = np.zeros((len(view.pooling), len(positions)), np.float32)
        pooling[:, : len(weights)] = shares(view.pooling * weights)
        return Tokens(patches.reshape(len(positions), -1), positions, pooling)


class ImageTower(Protocol):
    def embed_views(self, views: Iterable[View]) -> Iterator[Floats]: ...


class TowerSession:
    """Safe to call from threads. A run holds one window, so int8's scales depend on that window alone."""

    def __init__(self, graph: bytes | str, layout: Layout) -> None:
        self._session = open_session(graph)
        self._layout = layout

    def embed_views(self, views: Iterable[View]) -> Iterator[Floats]:
        return threaded_map(self.embed, views, usable_cores())

    def embed(self, view: View) -> Floats:
        patches, positions, pooling = self._layout.tokens(view)
        inputs = {"patches": patches[None], "positions": positions, "pooling": pooling}
        return np.asarray(self._session.run(None, inputs)[0][0])


@cache
def _places(
    rows: int, columns: int, grid: int, anchors: Sequence[int]
) -> tuple[tuple[Ints, Ints], Ints, Floats]:
    """Each token's row and column in the window, its position, and each patch's weight in a box."""
    down, across = (np.arange(count) + (grid - count) // 2 for count in (rows, columns))
    positions = (down[:, None] * grid + across).ravel()
    # A missing anchor gets a copy of the patch that would lie there in a full-sized window.
    missing = np.array([anchor for anchor in anchors if anchor not in positions], np.int64)
    copied = missing // grid * rows // grid * columns + missing % grid * columns // grid
    sources = np.divmod(np.hstack([np.arange(rows * columns), copied]), columns)
    # Anchors describe the whole window, not the spot, so they stay out of a box's embedding.
    weights = np.where(np.isin(positions, anchors), ANCHOR_WEIGHT, 1)
    return sources, np.hstack([positions, missing]).astype(np.int64), weights
