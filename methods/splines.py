"""Smooth random curves about 1."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


def random_curves(
    count: int, steps: int, knots: int, sigma: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    """Cubic splines through draws of N(1, σ) at both ends and at `knots` places between."""
    heights = 1 + sigma * rng.standard_normal((count, knots + 2), np.float32)
    return heights @ _basis(knots + 2, steps)


@lru_cache(maxsize=8)
def _basis(points: int, steps: int) -> NDArray[np.float32]:
    """A spline is linear in its heights, so one matrix serves every curve."""
    from scipy.interpolate import CubicSpline

    spline = CubicSpline(np.linspace(0, 1, points), np.eye(points))
    return np.ascontiguousarray(spline(np.linspace(0, 1, steps)).T, np.float32)
