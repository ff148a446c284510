import numpy as np

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Augmenter, State, spread_picks


class Duplicate(Augmenter):
    """Exact copies of real rows."""

    name = "duplicate"
    control = True

    def generate(
        self, real: Cases, state: State, label: int, count: int, rng: np.random.Generator
    ) -> Signals:
        return real.X[spread_picks(real, label, count, rng)]
