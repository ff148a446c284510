import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.mixing import Mixer, blend, neighbours_of


class Smote(Mixer):
    """A random point between a row and one of its nearest rows of the same class."""

    name = "smote"
    neighbours: int = Field(5, ge=1)

    def mix(self, real: Cases, rows: Signals, picks: Labels, rng: np.random.Generator) -> Signals:
        near = neighbours_of(real, rows, picks, self.neighbours)
        partners = near[np.arange(len(picks)), rng.integers(near.shape[1], size=len(picks))]
        return blend(rows, picks, partners, rng.random(len(picks)))
