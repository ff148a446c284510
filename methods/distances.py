"""Euclidean distances between rows, in memory that does not grow with the number of pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

PAIRS_AT_ONCE = 2**22


def squared_distance_blocks(
    queries: NDArray[Any], rows: NDArray[Any], dtype: type = np.float64
) -> Iterator[NDArray[Any]]:
    """Consecutive blocks of the (queries, rows) matrix. Trailing axes are flattened."""
    flat = rows.reshape(len(rows), -1)
    # Centring keeps a large offset, such as gravity, from cancelling the digits that matter.
    centre = flat.mean(axis=0, dtype=dtype)
    flat = flat - centre
    norms = np.einsum("ij,ij->i", flat, flat)
    size = max(1, PAIRS_AT_ONCE // len(rows))
    for start in range(0, max(len(queries), 1), size):
        part = queries[start : start + size].reshape(-1, flat.shape[1]) - centre
        block = (-2 * part) @ flat.T
        block += norms
        block += np.einsum("ij,ij->i", part, part)[:, None]
        yield np.maximum(block, 0, out=block)


def nearest_distances(queries: NDArray[Any], rows: NDArray[Any]) -> NDArray[np.float64]:
    blocks = squared_distance_blocks(queries, rows)
    return np.sqrt(np.concatenate([block.min(axis=1) for block in blocks]))


def pairwise_distances(queries: NDArray[Any], rows: NDArray[Any]) -> NDArray[np.float64]:
    return np.sqrt(np.concatenate(list(squared_distance_blocks(queries, rows))))


def nearest_others(rows: NDArray[Any], of: NDArray[Any], count: int) -> NDArray[np.int64]:
    """For each position in `of`, the `count` nearest rows other than itself, in no order."""
    asked, back = np.unique(of, return_inverse=True)
    found, done = [], 0
    for block in squared_distance_blocks(rows[asked], rows, np.float32):
        taken = [asked[done : done + len(block)]]
        # For the usual handful of neighbours, this is ten times as fast as partitioning.
        for _ in range(count):
            block[np.arange(len(block)), taken[-1]] = np.inf
            taken.append(block.argmin(axis=1))
        found.append(np.sort(np.column_stack(taken[1:])))
        done += len(block)
    return np.concatenate(found)[back]
