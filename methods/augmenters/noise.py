import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.noise import Distribution, proportional_noise


class Noise(Transform):
    """Changes each value by a random share of itself (a baseline of the road paper)."""

    name = "noise"
    ratio: float = Field(0.1, gt=0, le=1, description="the greatest share")
    distribution: Distribution = "uniform"

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        return proportional_noise(X, self.ratio, rng, self.distribution)
