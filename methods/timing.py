"""Changes of a row's clock. All of a row's channels share one clock."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Signals


def read_at(X: Signals, positions: NDArray[Any]) -> Signals:
    """Each row at its own fractional steps, shaped (cases, steps), by linear interpolation."""
    from augbench.methods.kernels.interpolation import interpolate

    return interpolate(
        np.ascontiguousarray(X, np.float32), np.ascontiguousarray(positions, np.float32)
    )


def played_at(X: Signals, speeds: NDArray[Any]) -> Signals:
    """Each row at its own speed, about its middle. What lies past an end is its mirror image."""
    last = X.shape[2] - 1
    positions = last / 2 + speeds[:, None] * (np.arange(last + 1) - last / 2)
    return read_at(X, last - np.abs(positions % max(2 * last, 1) - last))


def random_slices(count: int, steps: int, keep: float, rng: np.random.Generator) -> NDArray[Any]:
    """Positions for `read_at` that span the share `keep` of each row."""
    starts = rng.random((count, 1), np.float32) * ((1 - keep) * (steps - 1))
    return starts + keep * np.arange(steps, dtype=np.float32)
