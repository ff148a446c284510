"""The MiniRocket transform (Dempster, Schmidt and Webb 2021).

Each of 84 kernels has nine taps: three of weight 2 and six of weight -1. A feature is the share of
steps at which one kernel, at one dilation and summed over some channels, exceeds a bias.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from augbench.methods.cases import Signals

TAPS = 9
HEAVY_TAPS = np.array(list(combinations(range(TAPS), 3)))
KERNELS = len(HEAVY_TAPS)
MOST_DILATIONS = 32
# Rows are convolved side by side, which keeps the vector units full however short the series.
LANES = 64
# Steps convolved at a time, so that a kernel's output stays in the fastest cache.
SPAN = 64

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Rocket:
    dilations: Integers
    biases_per_kernel: Integers  # for each dilation
    reads: NDArray[np.bool_]  # (dilations, kernels, channels)
    biases: Floats  # by dilation, then kernel

    @classmethod
    def fitted(cls, X: Signals, features: int, rng: np.random.Generator) -> Self:
        """`features` is rounded down to a multiple of 84."""
        X = _long_enough(X)
        cases, channels, steps = X.shape
        dilations, counts = spread_dilations(steps, features // KERNELS)
        shape = (len(dilations), KERNELS)
        sizes = (2 ** rng.uniform(0, np.log2(min(channels, 9) + 1), shape)).astype(np.int64)
        reads = rng.random((*shape, channels)).argsort(axis=2) < sizes[..., None]
        # Multiples of the golden ratio cover the quantiles evenly.
        levels = np.arange(1, KERNELS * counts.sum() + 1) * (1 + np.sqrt(5)) / 2 % 1
        by_dilation = np.split(levels, KERNELS * np.cumsum(counts)[:-1])
        biases = [
            output_quantiles(X[rng.integers(cases, size=KERNELS)], read, dilation, level)
            for read, dilation, level in zip(reads, dilations, by_dilation, strict=True)
        ]
        return cls(dilations, counts, reads, np.concatenate(biases))

    def transform(self, X: Signals) -> Floats:
        return _positive_shares(
            _long_enough(X), self.dilations, self.biases_per_kernel, self.reads, self.biases
        )


def spread_dilations(steps: int, per_kernel: int) -> tuple[Integers, Integers]:
    """Dilations spaced evenly in the exponent, and how many of a kernel's biases each gets."""
    tried = min(per_kernel, MOST_DILATIONS)
    spaced = np.logspace(0, np.log2((steps - 1) / (TAPS - 1)), tried, base=2)
    dilations, repeats = np.unique(spaced.astype(np.int64), return_counts=True)
    counts = repeats * per_kernel // tried
    counts[: per_kernel - counts.sum()] += 1
    return dilations, counts


def output_quantiles(
    examples: Signals, reads: NDArray[np.bool_], dilation: int, levels: NDArray[np.float64]
) -> Floats:
    """Quantiles of each kernel's output on its own example, flat like `levels`."""
    steps = examples.shape[2]
    padded = np.zeros((KERNELS, steps + (TAPS - 1) * dilation), np.float32)
    padded[:, 4 * dilation : 4 * dilation + steps] = (examples * reads[..., None]).sum(axis=1)
    taps = np.stack([padded[:, tap * dilation :][:, :steps] for tap in range(TAPS)], axis=1)
    kernel = np.arange(KERNELS)[:, None]
    outputs = np.sort(3 * taps[kernel, HEAVY_TAPS].sum(axis=1) - taps.sum(axis=1))
    places = kernel * steps + levels.reshape(KERNELS, -1) * (steps - 1)
    return np.interp(places.ravel(), np.arange(outputs.size), outputs.ravel()).astype(np.float32)


def _long_enough(X: Signals) -> Signals:
    if X.shape[2] < TAPS:
        X = np.pad(X, ((0, 0), (0, 0), (0, TAPS - X.shape[2])), mode="edge")
    return np.ascontiguousarray(X, np.float32)


@njit(cache=True)
def _positive_shares(
    X: Signals, dilations: Integers, counts: Integers, reads: NDArray[np.bool_], biases: Floats
) -> Floats:
    cases, channels, steps = X.shape
    margin = 4 * dilations.max()
    features = np.empty((cases, len(biases)), np.float32)
    # A channel is flat, step by step and lane by lane, so that a tap is a shifted slice.
    block = np.zeros((channels, (steps + 2 * margin) * LANES), np.float32)
    thirds = np.empty((channels, SPAN * LANES), np.float32)
    output = np.empty(SPAN * LANES, np.float32)
    above = np.empty((KERNELS * counts.max(), LANES), np.float32)
    for first in range(0, cases, LANES):
        lanes = min(LANES, cases - first)
        for lane in range(lanes):
            for channel in range(channels):
                for t in range(steps):
                    block[channel, (margin + t) * LANES + lane] = X[first + lane, channel, t]
        feature = 0
        for index in range(len(dilations)):
            reach, gap, count = 4 * dilations[index], dilations[index] * LANES, counts[index]
            above[: KERNELS * count] = 0
            for start in range(0, steps, SPAN):
                stop = min(start + SPAN, steps)
                for channel in range(channels):
                    signal = block[channel, (margin - reach + start) * LANES :]
                    _third_of_taps(signal, gap, thirds[channel, : (stop - start) * LANES])
                for kernel in range(KERNELS):
                    # Every other kernel leaves out the steps at which it overhangs the series.
                    skip = reach if (index + kernel) % 2 else 0
                    low, high = max(start, skip), min(stop, steps - skip)
                    if low >= high:
                        continue
                    used = output[: (high - low) * LANES]
                    used[:] = 0
                    for channel in range(channels):
                        if reads[index, kernel, channel]:
                            signal = block[channel, (margin - reach + low) * LANES :]
                            third = thirds[channel, (low - start) * LANES :]
                            _add_output(signal, third, kernel, gap, used)
                    for place in range(kernel * count, (kernel + 1) * count):
                        _count_above(used, biases[feature + place] / np.float32(3), above[place])
            for kernel in range(KERNELS):
                each = np.float32(1 / (steps - (2 * reach if (index + kernel) % 2 else 0)))
                for lane in range(lanes):
                    target = features[first + lane, feature + kernel * count :]
                    for place in range(count):
                        target[place] = above[kernel * count + place, lane] * each
            feature += KERNELS * count
    return features


@njit(cache=True)
def _third_of_taps(signal: Floats, gap: int, out: Floats) -> None:
    out[:] = 0
    for tap in range(TAPS):
        shifted = signal[tap * gap :]
        for i in range(len(out)):
            out[i] += shifted[i]
    for i in range(len(out)):
        out[i] /= np.float32(3)


@njit(cache=True)
def _add_output(signal: Floats, third: Floats, kernel: int, gap: int, out: Floats) -> None:
    """Adds a third of the kernel's output: its heavy taps, less a third of all nine."""
    a = signal[HEAVY_TAPS[kernel, 0] * gap :]
    b = signal[HEAVY_TAPS[kernel, 1] * gap :]
    c = signal[HEAVY_TAPS[kernel, 2] * gap :]
    for i in range(len(out)):
        out[i] += a[i] + b[i] + c[i] - third[i]


@njit(cache=True)
def _count_above(output: Floats, bias: np.float32, counts: Floats) -> None:
    steps = len(output) // LANES
    one, zero = np.float32(1), np.float32(0)
    # Four steps at a time, which spares most of the loads and stores of the counts.
    for t in range(0, steps - 3, 4):
        at = output[t * LANES :]
        for lane in range(len(counts)):
            counts[lane] += (
                (one if at[lane] > bias else zero)
                + (one if at[lane + LANES] > bias else zero)
                + (one if at[lane + 2 * LANES] > bias else zero)
                + (one if at[lane + 3 * LANES] > bias else zero)
            )
    for t in range(steps - steps % 4, steps):
        at = output[t * LANES :]
        for lane in range(len(counts)):
            counts[lane] += one if at[lane] > bias else zero
