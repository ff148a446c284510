"""Noise for whole arrays of rows."""

import math
from typing import Literal

import numpy as np

from augbench.methods.cases import Signals

Distribution = Literal["uniform", "normal", "triangular"]

# Small enough to stay in the cache through all the steps of `gaussian`.
PAIRS_AT_ONCE = 2**14


def gaussian(shape: tuple[int, ...], rng: np.random.Generator) -> Signals:
    """By Box and Muller's transform, which vectorises where NumPy's own sampler does not."""
    size = math.prod(shape)
    pairs = np.empty((2, (size + 1) // 2), np.float32)
    for start in range(0, pairs.shape[1], PAIRS_AT_ONCE):
        first, second = pairs[:, start : start + PAIRS_AT_ONCE]
        bits = rng.integers(2**64, size=len(first), dtype=np.uint64).view(np.uint32)
        radius, angle = bits.astype(np.float32).reshape(2, -1)
        radius = np.sqrt(-2 * np.log((radius + 1) * 2**-32))
        angle *= 2 * math.pi * 2**-32
        np.multiply(radius, np.cos(angle), out=first)
        np.multiply(radius, np.sin(angle), out=second)
    return pairs.ravel()[:size].reshape(shape)


def proportional_noise(
    X: Signals, ratio: float, rng: np.random.Generator, distribution: Distribution = "uniform"
) -> Signals:
    """The road paper's eq. 1: each value s becomes s + αs, with α drawn from [-ratio, ratio]."""
    if distribution == "uniform":
        unit = 2 * rng.random(X.shape, np.float32) - 1
    elif distribution == "triangular":
        unit = rng.triangular(-1, 0, 1, X.shape).astype(np.float32)
    else:
        unit = np.clip(gaussian(X.shape, rng) / 3, -1, 1)
    return X * (1 + ratio * unit)
