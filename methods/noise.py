"""The road paper's noise (eq. 1): each value s becomes s + αs, with α drawn from [-t, t]."""

from typing import Literal

import numpy as np

from augbench.methods.cases import Signals

Distribution = Literal["uniform", "normal", "triangular"]


def proportional_noise(
    X: Signals, ratio: float, rng: np.random.Generator, distribution: Distribution = "uniform"
) -> Signals:
    if distribution == "uniform":
        unit = 2 * rng.random(X.shape, np.float32) - 1
    elif distribution == "triangular":
        unit = rng.triangular(-1, 0, 1, X.shape).astype(np.float32)
    else:
        unit = np.clip(rng.standard_normal(X.shape, np.float32) / 3, -1, 1)
    return X * (1 + ratio * unit)
