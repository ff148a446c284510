"""Holm's step-down correction."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from augbench.reports.statistics.paired import ALPHA


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    p = np.asarray(p_values, dtype=np.float64)
    order = p.argsort(kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def holm_levels(p_values: ArrayLike) -> NDArray[np.float64]:
    """The level each test was held to: an interval at it leaves out 0 just when Holm rejects."""
    p = np.asarray(p_values, dtype=np.float64)
    step = np.minimum(p.argsort(kind="stable").argsort(), np.sum(holm(p) < ALPHA))
    return ALPHA / (len(p) - step)
