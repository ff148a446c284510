"""The MiniRocket transform (Dempster, Schmidt and Webb 2021).

Each of 84 kernels has nine taps: three of weight 2 and six of weight -1. A feature is the share of
steps at which one kernel, at one dilation and summed over some channels, exceeds a bias.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Signals
from augbench.methods.kernels.rocket_counts import (
    HEAVY_TAPS,
    KERNELS,
    TAPS,
    Bank,
    Floats,
    Integers,
    write_counts,
)

MOST_DILATIONS = 32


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

    def transform(self, X: Signals, centre: Floats | float = 0, gain: Floats | float = 1) -> Floats:
        """The features, less `centre` and times `gain`."""
        X = _long_enough(X)
        features = np.empty((len(X), len(self.biases)), np.float32)
        scaling = np.empty((2, 1, len(self.biases)), np.float32)
        scaling[0], scaling[1] = gain / self._steps_counted(X.shape[2]), centre * gain
        write_counts(features, X, self._bank, scaling)
        return features

    @cached_property
    def _bank(self) -> Bank:
        order = np.argsort(~self.reads, axis=2, kind="stable")[..., : self.reads.sum(axis=2).max()]
        channels = np.where(np.take_along_axis(self.reads, order, 2), order, -1)
        return Bank(self.dilations, self.biases_per_kernel, channels, self.biases / np.float32(3))

    def _steps_counted(self, steps: int) -> Integers:
        """For each feature. Every other kernel leaves out the steps at which it overhangs."""
        trimmed = np.add.outer(np.arange(len(self.dilations)), np.arange(KERNELS)) % 2
        counted = steps - trimmed * (TAPS - 1) * self.dilations[:, None]
        return np.repeat(counted.ravel(), np.repeat(self.biases_per_kernel, KERNELS))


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
