"""Dynamic time warping within a band, with one path for all channels.

`rows` are in their own units. `scaled` are the same rows with standardised channels, and decide
the paths.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from augbench.methods.cases import Labels, Signals
from augbench.methods.kernels.interpolation import interpolate

Floats = NDArray[np.float32]
FAR = np.float32(1e30)


@njit(cache=True, fastmath={"nnan", "nsz", "contract"})
def align(a: Floats, b: Floats, reach: int) -> tuple[Labels, Labels, float]:
    """The steps of `a` and of `b` along the cheapest path, and its summed squared distance."""
    channels, steps = a.shape
    reach = min(reach, steps - 1)
    # Cell (i, j) is kept at [i + 1, j - i + reach + 1], within a border that no path crosses.
    total = np.full((steps + 1, 2 * reach + 3), FAR)
    total[0, reach + 1] = 0
    costs = np.empty(2 * reach + 1, np.float32)
    for i in range(steps):
        low, high = max(0, i - reach), min(steps, i + reach + 1)
        cost = costs[: high - low]
        cost[:] = 0
        for channel in range(channels):
            value, others = a[channel, i], b[channel, low:high]
            for j in range(len(cost)):
                cost[j] += (value - others[j]) * (value - others[j])
        start = low - i + reach + 1
        above, here, left = total[i, start:], total[i + 1, start:], FAR
        for j in range(len(cost)):
            here[j] = left = cost[j] + min(left, min(above[j], above[j + 1]))
    in_a, in_b = np.zeros(2 * steps, np.int64), np.zeros(2 * steps, np.int64)
    i, j, place = steps - 1, steps - 1, 2 * steps - 1
    while i > 0 or j > 0:
        in_a[place], in_b[place] = i, j
        place -= 1
        k = j - i + reach + 1
        both, up, left = total[i, k], total[i, k + 1], total[i + 1, k - 1]
        if i > 0 and j > 0 and both <= up and both <= left:
            i, j = i - 1, j - 1
        elif j == 0 or (i > 0 and up <= left and k <= 2 * reach) or k == 1:
            i -= 1
        else:
            j -= 1
    return in_a[place:], in_b[place:], total[steps, reach + 1]


@njit(cache=True)
def matched_steps(scaled: Signals, guides: Labels, picks: Labels, reach: int) -> Floats:
    """For each step of a guide, the mean step of the pick that is aligned with it."""
    sums = np.zeros((len(picks), scaled.shape[2]), np.float32)
    counts = np.zeros_like(sums)
    for n in range(len(picks)):
        in_guide, in_pick, _ = align(scaled[guides[n]], scaled[picks[n]], reach)
        for place in range(len(in_guide)):
            sums[n, in_guide[place]] += in_pick[place]
            counts[n, in_guide[place]] += 1
    return sums / counts


@njit(cache=True)
def aligned_means(
    rows: Signals, scaled: Signals, picks: Labels, partners: Labels, cuts: Labels, reach: int
) -> Signals:
    """Each pair is aligned before and after its cut, averaged, and brought back to length."""
    _, channels, steps = rows.shape
    out = np.empty((len(picks), channels, steps), np.float32)
    mean, positions = np.empty((1, channels, 2 * steps), np.float32), out[0, :1].copy()
    for n in range(len(picks)):
        a, b, length = picks[n], partners[n], 0
        for start, stop in ((0, cuts[n]), (cuts[n], np.int64(steps))):
            if start == stop:
                continue
            in_a, in_b, _ = align(
                scaled[a, :, start:stop].copy(), scaled[b, :, start:stop].copy(), reach
            )
            for channel in range(channels):
                for place in range(len(in_a)):
                    mean[0, channel, length + place] = (
                        rows[a, channel, start + in_a[place]]
                        + rows[b, channel, start + in_b[place]]
                    ) / 2
            length += len(in_a)
        mean[0, :, length:] = 0
        for t in range(steps):
            positions[0, t] = t * (length - 1) / max(steps - 1, 1)
        out[n] = interpolate(mean, positions)[0]
    return out


@njit(cache=True)
def barycentres(
    rows: Signals,
    scaled: Signals,
    picks: Labels,
    near: Labels,
    luck: NDArray[np.float64],
    reach: int,
) -> Signals:
    """One pass of DTW barycentre averaging from each pick (Forestier et al. 2017).

    The pick weighs 1, and its nearest neighbour 1/2 times its luck; the weight halves again with
    each further such distance. A row's alignments serve all the picks of it.
    """
    _, channels, steps = rows.shape
    neighbours = near.shape[1]
    out = np.empty((len(picks), channels, steps), np.float32)
    sums = np.empty((neighbours, channels, steps), np.float32)
    counts, distances = np.empty((neighbours, steps), np.float32), np.empty(neighbours)
    mass, aligned_to = np.empty(steps, np.float32), -1
    for n in np.argsort(picks):
        if picks[n] != aligned_to:
            aligned_to = picks[n]
            sums[:], counts[:] = 0, 0
            for k in range(neighbours):
                in_pick, in_other, cost = align(scaled[aligned_to], scaled[near[n, k]], reach)
                distances[k], other = np.sqrt(cost) + 1e-12, rows[near[n, k]]
                for place in range(len(in_pick)):
                    counts[k, in_pick[place]] += 1
                    for channel in range(channels):
                        sums[k, channel, in_pick[place]] += other[channel, in_other[place]]
        mass[:] = 1
        out[n] = rows[aligned_to]
        for k in range(neighbours):
            weight = np.float32(luck[n, k] * 0.5 ** (distances[k] / distances.min()))
            for t in range(steps):
                mass[t] += weight * counts[k, t]
            for channel in range(channels):
                for t in range(steps):
                    out[n, channel, t] += weight * sums[k, channel, t]
        for channel in range(channels):
            for t in range(steps):
                out[n, channel, t] /= mass[t]
    return out
