"""Per-channel scaling that can be undone."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Signals

# Of a channel's whole spread: the least that rows are taken to differ by, even if all are equal.
LEAST_SPREAD = 0.01


class Scaling(NamedTuple):
    """Rows as differences from their mean curve, so that a network spends itself on what varies."""

    mean: NDArray[np.float64]  # (channels, steps)
    spread: NDArray[np.float64]  # (channels, 1); 0 for a constant channel, which stays constant

    @classmethod
    def of(cls, X: Signals) -> Self:
        between_rows = np.sqrt(X.var(0, np.float64).mean(1))
        spread = np.maximum(between_rows, LEAST_SPREAD * X.std((0, 2), np.float64))
        return cls(X.mean(0, np.float64), spread[:, None])

    def standardised(self, X: Signals) -> Signals:
        return ((X - self.mean) / np.where(self.spread > 0, self.spread, 1)).astype(np.float32)

    def restored(self, rows: Signals) -> Signals:
        return (rows * self.spread + self.mean).astype(np.float32)
