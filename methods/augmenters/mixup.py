import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.mixing import Mixer, blend, random_others


class Mixup(Mixer):
    """A weighted mean of two random rows of the same class."""

    name = "mixup"
    alpha: float = Field(0.4, gt=0, description="the weight is drawn from Beta(alpha, alpha)")

    def mix(self, real: Cases, rows: Signals, picks: Labels, rng: np.random.Generator) -> Signals:
        shares = rng.beta(self.alpha, self.alpha, len(picks))
        return blend(rows, picks, random_others(picks, len(rows), rng), shares)
