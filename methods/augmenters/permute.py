from typing import Self

import numpy as np
from pydantic import Field, model_validator

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform


class Permute(Transform):
    """Cuts a row at random steps and joins the segments in another order."""

    name = "permute"
    min_segments: int = Field(2, ge=2)
    max_segments: int = Field(5, ge=2)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_segments > self.max_segments:
            raise ValueError("min_segments must not exceed max_segments")
        return self

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        from augbench.methods.kernels.segments import reordered

        cases, _, steps = X.shape
        most = min(self.max_segments, steps)
        segments = rng.integers(min(self.min_segments, most), most + 1, size=(cases,))
        return reordered(np.ascontiguousarray(X), segments, rng.random((cases, 2, most)))
