import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.timing import random_slices, read_at


class WindowSlice(Transform):
    """Keeps a random stretch of a row and spreads it over the full length."""

    name = "window-slice"
    keep: float = Field(0.9, gt=0, lt=1, description="the share of the length that is kept")

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        return read_at(X, random_slices(len(X), X.shape[2], self.keep, rng))
