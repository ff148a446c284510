"""New rows from the DTW paths between real ones. The arrays of paths are those of `dtw.Paths`."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from augbench.methods.cases import Labels, Signals

Floats = NDArray[np.float32]
Steps = NDArray[np.int16]


@njit(cache=True)
def matched_steps(paths: Steps, starts: Labels) -> Floats:
    """For each step of a pair's first row, the mean of the second's steps paired with it."""
    sums = np.zeros((len(paths), paths.shape[1] // 2), np.float32)
    counts = np.zeros(sums.shape, np.float32)
    for pair in range(len(paths)):
        for place in range(starts[pair], paths.shape[1]):
            sums[pair, paths[pair, place, 0]] += paths[pair, place, 1]
            counts[pair, paths[pair, place, 0]] += 1
    sums /= counts
    return sums


@njit(cache=True)
def aligned_means(
    rows: Signals, firsts: Labels, seconds: Labels, paths: Steps, starts: Labels
) -> Signals:
    """Each pair's mean along its path, brought back to the rows' length."""
    _, channels, steps = rows.shape
    out = np.empty((len(paths), channels, steps), np.float32)
    for pair in range(len(paths)):
        a, b, path = rows[firsts[pair]], rows[seconds[pair]], paths[pair, starts[pair] :]
        for t in range(steps):
            position = t * (len(path) - 1) / max(steps - 1, 1)
            left = int(position)
            right, share = min(left + 1, len(path) - 1), position - left
            for channel in range(channels):
                before = a[channel, path[left, 0]] + b[channel, path[left, 1]]
                after = a[channel, path[right, 0]] + b[channel, path[right, 1]]
                out[pair, channel, t] = (before + share * (after - before)) / 2
    return out


@njit(cache=True)
def barycentres(
    rows: Signals,
    centres: Labels,
    near: Labels,
    pairs: Labels,
    weights: Floats,
    paths: Steps,
    starts: Labels,
) -> Signals:
    """One pass of DTW barycentre averaging from each centre, which weighs 1.

    `near`, `pairs` and `weights` are shaped (centres, neighbours): each neighbour's row, its path
    from the centre, and its weight.
    """
    _, channels, steps = rows.shape
    out = np.empty((len(centres), channels, steps), np.float32)
    mass = np.empty(steps, np.float32)
    for n in range(len(centres)):
        mass[:] = 1
        sums, centre = out[n], rows[centres[n]]
        sums[:] = 0
        for k in range(near.shape[1]):
            other, pair, weight = rows[near[n, k]], pairs[n, k], weights[n, k]
            for place in range(starts[pair], 2 * steps):
                # Unsigned, so that numba adds no test for negative indices.
                here, there = np.uint16(paths[pair, place, 0]), np.uint16(paths[pair, place, 1])
                mass[here] += weight
                for channel in range(channels):
                    sums[channel, here] += weight * other[channel, there]
        for channel in range(channels):
            for t in range(steps):
                sums[channel, t] = (sums[channel, t] + centre[channel, t]) / mass[t]
    return out
