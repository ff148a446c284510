from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.classifier import Classifier, Learner, Scorer


class Cnn(Classifier):
    """The road paper's network: four convolutions and a dense layer, on the folded series."""

    name = "cnn"
    neural = True
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {"width": 16, "updates": 800},
        "smoke": {"width": 4, "updates": 60},
    }
    width: int = Field(32, ge=1, description="filters in the first layer")
    updates: int = Field(4000, ge=1, description="the same with and without extra rows")
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(0.01, gt=0, description="at its peak")

    def learner(self, real: Cases, seed: int, unlabelled: Signals | None = None) -> Learner:
        return CnnLearner(self, real, seed, unlabelled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        values = self.batch_size * shape[1] * shape[2]
        return self.updates * (1e-3 + values * self.width * (16 + self.width) * 9e-10)


class CnnLearner(Learner):
    classifier: Cnn

    def fit(self, train: Cases, validation: Cases | None = None) -> Scorer:
        from augbench.methods.networks.dcnn import trained_scorer

        options, rng = self.classifier, np.random.default_rng(self.seed)
        return trained_scorer(options, self.real, train, rng)
