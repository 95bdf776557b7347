"""Running a prepared SigLIP image tower on a window of any number of patches."""

from collections.abc import Sequence

import numpy as np

from adam_label.arrays import Floats, shares
from adam_label.models.encoder import View
from adam_label.models.processor import open_session

ANCHOR_WEIGHT = 1e-6  # Not zero: a tiny box may cover nothing else.


class TowerSession:
    """Safe to call from threads. A run holds one window, so int8's scales depend on that window alone.

    `anchors` are the positions whose tokens the model uses as its own working memory. With them, a window
    smaller than the trained grid can take the positions of the grid's middle. Without them it collapses.
    """

    def __init__(self, graph: bytes | str, patch: int, grid: int, anchors: Sequence[int] = ()) -> None:
        self._session = open_session(graph)
        self._patch = patch
        self._grid = grid
        self._anchors = np.array(anchors, dtype=np.int64)

    def embed(self, view: View) -> Floats:
        patch, grid = self._patch, self._grid
        rows, columns = (side // patch for side in view.pixels.shape[:2])
        patches = (
            view.pixels.reshape(rows, patch, columns, patch, 3).swapaxes(1, 2).reshape(rows * columns, -1)
        )
        down, across = (np.arange(count) + (grid - count) // 2 for count in (rows, columns))
        positions = (down[:, None] * grid + across).ravel()

        # A missing anchor gets a copy of the patch that would lie there in a full-sized window.
        missing = self._anchors[~np.isin(self._anchors, positions)]
        copied = missing // grid * rows // grid * columns + missing % grid * columns // grid
        # Anchors describe the whole window, not the spot, so they stay out of a box's embedding.
        pooling = view.pooling * np.where(np.isin(positions, self._anchors), ANCHOR_WEIGHT, 1)
        inputs = {
            "patches": np.vstack([patches, patches[copied]])[None],
            "positions": np.hstack([positions, missing]).astype(np.int64),
            "pooling": np.pad(shares(pooling), [(0, 0), (0, len(missing))]).astype(np.float32),
        }
        return np.asarray(self._session.run(None, inputs)[0][0])
