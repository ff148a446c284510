import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.noise import gaussian


class Jitter(Transform):
    """Adds Gaussian noise, in proportion to each channel's spread."""

    name = "jitter"
    sigma: float = Field(0.03, gt=0)

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        noise = gaussian(X.shape, rng)
        noise *= self.sigma * real.spread
        noise += X
        return noise
