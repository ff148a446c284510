import numpy as np
from numba import njit
from numpy.typing import NDArray

from augbench.methods.cases import Signals


@njit(cache=True)
def interpolate(X: Signals, positions: NDArray[np.float32]) -> Signals:
    """Positions past an end read that end."""
    cases, channels, steps = X.shape
    length = positions.shape[1]
    out = np.empty((cases, channels, length), np.float32)
    # Unsigned, so that numba adds no test for negative indices.
    left, right = np.empty(length, np.uint32), np.empty(length, np.uint32)
    share = np.empty(length, np.float32)
    last = np.float32(steps - 1)
    for case in range(cases):
        for t in range(length):
            position = min(max(positions[case, t], np.float32(0)), last)
            whole = np.int32(position)
            left[t], right[t] = whole, min(whole + 1, steps - 1)
            share[t] = position - np.float32(whole)
        for channel in range(channels):
            row, target = X[case, channel], out[case, channel]
            for t in range(length):
                target[t] = row[left[t]] + share[t] * (row[right[t]] - row[left[t]])
    return out
