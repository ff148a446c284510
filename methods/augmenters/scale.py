import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform


class Scale(Transform):
    """Multiplies each channel of a row by its own random factor."""

    name = "scale"
    sigma: float = Field(0.1, gt=0)

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        return X * (1 + self.sigma * rng.standard_normal((*X.shape[:2], 1), np.float32))
