import math

import numpy as np

from augbench.methods.cases import Cases, Scores, Signals
from augbench.methods.classifier import Classifier, Scorer
from augbench.methods.distances import nearest_distances


class NearestNeighbour(Classifier):
    """The class of the nearest row, by Euclidean distance on the series as stored."""

    name = "1nn"

    def fit(self, train: Cases, rng: np.random.Generator) -> Scorer:
        # A weight is a number of copies, and copies of a row are no nearer than the row.
        by_class = [train.X[(train.y == c) & (train.weights > 0)] for c in range(train.n_classes)]

        def score(X: Signals) -> Scores:
            closeness = np.zeros((len(X), len(by_class)))
            for label, rows in enumerate(by_class):
                if len(rows):
                    closeness[:, label] = 1 / (nearest_distances(X, rows) + 1e-30)
            return (closeness / closeness.sum(axis=1, keepdims=True)).astype(np.float32)

        return score

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        return 0.001 + math.prod(shape) * shape[0] / 1e11
