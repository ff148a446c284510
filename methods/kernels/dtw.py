"""Dynamic time warping within a band, with one path for all channels."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from augbench.methods.cases import Labels, Signals

Floats = NDArray[np.float32]

# One pair's cells depend on each other, so the vector units work across this many pairs.
LANES = 64
FAR = np.float32(1e30)
BOTH, FIRST, SECOND = range(3)


class Paths(NamedTuple):
    """A pair's path is `steps[pair, starts[pair]:]`: the step of its first row and its second."""

    steps: NDArray[np.int16]
    starts: Labels
    costs: Floats  # the summed squared distance


def align(
    rows: Signals, firsts: Labels, seconds: Labels, reach: int, cuts: Labels | None = None
) -> Paths:
    """The cheapest paths. A pair's rows reach the step of its cut together."""
    pairs, steps = len(firsts), rows.shape[2]
    paths = Paths(
        np.zeros((pairs, 2 * steps, 2), np.int16),
        np.empty(pairs, np.int64),
        np.empty(pairs, np.float32),
    )
    cuts = np.zeros(pairs, np.int64) if cuts is None else cuts
    _align(np.ascontiguousarray(rows), firsts, seconds, cuts, min(reach, steps - 1), *paths)
    return paths


@njit(cache=True)
def _align(
    rows: Signals,
    firsts: Labels,
    seconds: Labels,
    cuts: Labels,
    reach: int,
    paths: NDArray[np.int16],
    starts: Labels,
    costs: Floats,
) -> None:
    _, channels, steps = rows.shape
    a = np.zeros((steps, channels, LANES), np.float32)
    b, cut = a.copy(), np.zeros(LANES, np.int32)
    moves = np.empty((steps, 2 * reach + 1, LANES), np.uint8)
    for first in range(0, len(firsts), LANES):
        lanes = min(LANES, len(firsts) - first)
        for lane in range(lanes):
            cut[lane] = cuts[first + lane]
            one, other = rows[firsts[first + lane]], rows[seconds[first + lane]]
            for channel in range(channels):
                for t in range(steps):
                    a[t, channel, lane], b[t, channel, lane] = one[channel, t], other[channel, t]
        totals = _fill(a, b, cut, moves)
        for lane in range(lanes):
            path, i, j, place = paths[first + lane], steps - 1, steps - 1, 2 * steps - 1
            while i > 0 or j > 0:
                path[place, 0], path[place, 1] = i, j
                move = moves[i, j - i + reach, lane]
                # The edges are tested so that even costs that overflowed give a valid path.
                if i == 0 or j == 0:
                    move = SECOND if i == 0 else FIRST
                i, j, place = i - (move != SECOND), j - (move != FIRST), place - 1
            starts[first + lane], costs[first + lane] = place, totals[lane]


@njit(cache=True, fastmath={"nnan", "nsz", "contract"})
def _fill(a: Floats, b: Floats, cut: NDArray[np.int32], moves: NDArray[np.uint8]) -> Floats:
    """Records the best move into each cell (i, j), at [i, j - i + reach]. Gives the total costs."""
    steps, channels, lanes = a.shape
    reach = moves.shape[1] // 2
    # Two rows of totals, taken in turn, each within a border that no path crosses.
    totals = np.full((2, 2 * reach + 3, lanes), FAR)
    totals[1, reach + 1] = 0
    cost, zero = np.empty(lanes, np.float32), np.float32(0)
    for i in range(steps):
        here, above = totals[i % 2], totals[1 - i % 2]
        for j in range(max(0, i - reach), min(steps, i + reach + 1)):
            k, low, high = j - i + reach, np.int32(min(i, j)), np.int32(max(i, j))
            for lane in range(lanes):
                cost[lane] = FAR if (low < cut[lane]) & (cut[lane] <= high) else zero
            for channel in range(channels):
                for lane in range(lanes):
                    gap = a[i, channel, lane] - b[j, channel, lane]
                    cost[lane] += gap * gap
            for lane in range(lanes):
                cost[lane] += min(above[k + 1, lane], above[k + 2, lane], here[k, lane])
            for lane in range(lanes):
                here[k + 1, lane] = cost[lane]
        both, first, second, move = (
            above[1:].ravel(),
            above[2:].ravel(),
            here.ravel(),
            moves[i].ravel(),
        )
        for cell in range(len(move)):
            aside = FIRST if first[cell] <= second[cell] else SECOND
            move[cell] = BOTH if both[cell] <= min(first[cell], second[cell]) else aside
    return totals[(steps - 1) % 2, reach + 1]
