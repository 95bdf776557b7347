"""The array types that every part speaks, and the little maths that they all share."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]

TINY = 1e-12
BLOCK_CELLS = 4_000_000  # 16 MB of float32: big enough for BLAS, small enough not to show in the peak.


def unit(vectors: Floats) -> Floats:
    """Float32 vectors of length 1 along the last axis. A zero vector stays zero."""
    vectors = np.asarray(vectors, dtype=np.float32)
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, TINY))


def shares(weights: Floats) -> Floats:
    """Each row scaled to sum to 1. A row of zeros stays zero."""
    return np.asarray(weights / np.maximum(weights.sum(axis=-1, keepdims=True), TINY))


def softmax(logits: Floats) -> Floats:
    return shares(np.exp(logits - logits.max(axis=-1, keepdims=True)))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def logit(chances: Floats, floor: float = 1e-5) -> Floats:
    chances = chances.astype(float).clip(floor, 1 - floor)
    return np.asarray(np.log(chances / (1 - chances)))


def entropy(probabilities: Floats) -> Floats:
    """In bits, along the last axis."""
    return np.asarray(-(probabilities * np.log2(np.maximum(probabilities, TINY))).sum(axis=-1))


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices that keep a [rows, width] product from ever being whole in memory. At least one."""
    step = max(1, BLOCK_CELLS // max(width, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, max(rows, 1), step))


def largest(values: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's `count` largest, largest first."""
    count = min(count, values.shape[1])
    columns = np.sort(np.argpartition(-values, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(values, columns, axis=1), axis=1, kind="stable")
    columns = np.take_along_axis(columns, order, axis=1)
    return columns, np.take_along_axis(values, columns, axis=1)


def sums_by(keys: Ints, weights: Floats, size: int = 0) -> Floats:
    """[size, or more] the weights' sum for each key."""
    return np.bincount(keys.ravel(), weights.ravel(), size).astype(float)


def pair_keys(first: Ints, second: Ints, size: int) -> Ints:
    """One number for each pair, which `divmod` by `size` takes apart. `second` lies below `size`."""
    return first.astype(np.int64) * size + second


def group_rows(keys: Ints) -> dict[int, Ints]:
    """The rows that hold each key, by ascending key."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))
