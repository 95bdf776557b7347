"""Exact search for the nearest entries by cosine, a block of rows at a time."""

import numpy as np

from adam_label.arrays import Floats, largest, row_blocks
from adam_label.method.vote import Neighbours


def nearest(
    entries: Floats, queries: int, count: int, include_self: bool = False, skip: int = 0
) -> Neighbours:
    """The neighbours of the first `queries` entries, among all but the first `skip`. All are unit vectors."""
    count = min(count, len(entries) - max(skip, not include_self))
    found = []
    for rows in row_blocks(queries, len(entries)):
        similarity = entries[rows] @ entries.T
        similarity[:, :skip] = -np.inf
        if not include_self:
            np.fill_diagonal(similarity[:, rows], -np.inf)
        found.append(largest(similarity, count))
    return Neighbours(np.vstack([rows for rows, _ in found]), np.vstack([weights for _, weights in found]))
