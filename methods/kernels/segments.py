import numpy as np
from numba import njit
from numpy.typing import NDArray

from augbench.methods.cases import Labels, Signals


@njit(cache=True)
def reordered(X: Signals, segments: Labels, chances: NDArray[np.float64]) -> Signals:
    """`chances` is uniform, shaped (cases, 2, segments): for the cuts, and for the order."""
    cases, channels, steps = X.shape
    out = np.empty_like(X)
    edges, order = np.zeros(chances.shape[2] + 1, np.int64), np.zeros(chances.shape[2], np.int64)
    for case in range(cases):
        count = segments[case]
        for i in range(1, count):
            cut, place = int(chances[case, 0, i] * (steps - count + 1)), i
            while place > 1 and edges[place - 1] > cut:
                edges[place] = edges[place - 1]
                place -= 1
            edges[place] = cut
        # One more step for each segment, so that none is empty.
        for i in range(1, count):
            edges[i] += i
        edges[count] = steps
        moved = False
        for i in range(count):
            other = int(chances[case, 1, i] * (i + 1))
            order[i] = order[other]
            order[other] = i
            moved |= other != i
        for channel in range(channels):
            filled = 0
            for i in range(count):
                # The order that would change nothing is reversed.
                segment = order[i if moved else count - 1 - i]
                source = X[case, channel, edges[segment] : edges[segment + 1]]
                target = out[case, channel, filled:]
                for t in range(len(source)):
                    target[t] = source[t]
                filled += len(source)
    return out
