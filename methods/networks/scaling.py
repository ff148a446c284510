"""Per-channel scaling that can be undone."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Signals


class Scaling(NamedTuple):
    """Each field is shaped (channels, 1)."""

    mean: NDArray[np.float64]
    spread: NDArray[np.float64]  # 0 for a constant channel, which then stays constant

    @classmethod
    def of(cls, X: Signals) -> Self:
        mean, spread = X.mean((0, 2), np.float64), X.std((0, 2), np.float64)
        return cls(mean[:, None], spread[:, None])

    def standardised(self, X: Signals) -> Signals:
        return ((X - self.mean) / np.where(self.spread > 0, self.spread, 1)).astype(np.float32)

    def restored(self, rows: Signals) -> Signals:
        return (rows * self.spread + self.mean).astype(np.float32)
