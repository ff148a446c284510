import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.noise import proportional_noise
from augbench.methods.timing import played_at


class TimeStretch(Transform):
    """Slows a row down about its middle, then adds noise (a baseline of the road paper)."""

    name = "time-stretch"
    factor: float = Field(1.25, gt=1, description="the greatest slowing; each row draws its own")
    noise: float = Field(0.1, ge=0, le=1, description="the most that a value changes, as a share")

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        slowed = played_at(X, 1 / rng.uniform(1, self.factor, len(X)))
        return proportional_noise(slowed, self.noise, rng)
