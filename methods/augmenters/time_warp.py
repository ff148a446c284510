import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.splines import random_curves
from augbench.methods.timing import read_at

# Time never stops or runs backwards, however large sigma is.
LEAST_SPEED = 0.05


class TimeWarp(Transform):
    """Plays a row at a smoothly changing speed, keeping its first and last steps."""

    name = "time-warp"
    sigma: float = Field(0.2, gt=0)
    knots: int = Field(4, ge=0, le=1000)

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        cases, _, steps = X.shape
        speeds = random_curves(cases, steps, self.knots, self.sigma, rng).clip(LEAST_SPEED)
        speeds[:, 0] = 0
        elapsed = speeds.cumsum(axis=1, dtype=np.float64)
        return read_at(X, elapsed * ((steps - 1) / elapsed[:, -1:].clip(LEAST_SPEED)))
