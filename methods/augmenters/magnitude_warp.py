import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.splines import random_curves


class MagnitudeWarp(Transform):
    """Multiplies each channel of a row by its own smooth random curve."""

    name = "magnitude-warp"
    sigma: float = Field(0.2, gt=0)
    knots: int = Field(4, ge=0, le=1000)

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        cases, channels, steps = X.shape
        curves = random_curves(cases * channels, steps, self.knots, self.sigma, rng)
        return X * curves.reshape(X.shape)
