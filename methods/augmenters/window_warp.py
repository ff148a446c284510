import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.timing import read_at


class WindowWarp(Transform):
    """Stretches or squeezes one random window of a row, then restores the row's length."""

    name = "window-warp"
    window: float = Field(0.1, gt=0, lt=1, description="the window's share of the length")
    factor: float = Field(2, gt=1, description="its length is multiplied or divided by this")

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        cases, _, steps = X.shape
        width = self.window * (steps - 1)
        starts = rng.random((cases, 1), np.float32) * (steps - 1 - width)
        factors = rng.choice(np.array([self.factor, 1 / self.factor], np.float32), (cases, 1))
        warped_time = np.arange(steps, dtype=np.float32) * (1 + self.window * (factors - 1))
        inside = np.clip(warped_time - starts, 0, width * factors)
        return read_at(X, warped_time + inside * (1 / factors - 1))
