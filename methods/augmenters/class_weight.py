from dataclasses import replace

import numpy as np

from augbench.methods.cases import Cases
from augbench.methods.classifier import Learner, Scorer
from augbench.methods.method import Adjustment


class ClassWeight(Adjustment):
    """Weights the real rows so that every class counts the same."""

    name = "class-weight"

    def fit(self, learner: Learner, validation: Cases | None = None) -> Scorer:
        real = learner.real
        totals = np.bincount(real.y, real.weights)
        weights = real.weights * totals[totals > 0].mean() / totals[real.y]
        return learner.fit(replace(real, weights=weights), validation)
