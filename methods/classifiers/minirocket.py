from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from augbench.methods.cases import Cases, Labels, Scores, Signals
from augbench.methods.classifier import Classifier, Learner, Scorer
from augbench.methods.memo import ArrayMemo

if TYPE_CHECKING:
    from augbench.methods.kernels.ridge import Ridge

Features = NDArray[np.float32]
Places = dict[tuple[int, bytes], int]  # by class and content


class MiniRocket(Classifier):
    """MiniRocket's convolution features, with a ridge classifier."""

    name = "minirocket"
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {"features": 2016},
        "smoke": {"features": 252},
    }
    features: int = Field(9996, ge=84, le=50_000, description="rounded down to a multiple of 84")

    def learner(self, real: Cases, seed: int, unlabelled: Signals | None = None) -> Learner:
        return RocketLearner(self, real, seed, unlabelled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        cases, channels, steps = shape
        side = min(cases, self.features)
        transform = cases * steps * (self.features + 300 * min(channels, 4)) / 1.5e10
        return 0.003 + transform + (cases * self.features * side + side**3) / 1e11


class RocketLearner(Learner):
    """Equal rows of one class are merged into one weighted row, so copies change nothing."""

    classifier: MiniRocket

    def fit(self, train: Cases, validation: Cases | None = None) -> Scorer:
        known, of_real = self._real_places
        places, start = dict(known), len(of_real)
        # Most training sets begin with the real rows, whose places are known.
        same_labels = np.array_equal(train.y[:start], self.real.y)
        if not (same_labels and np.array_equal(train.X[:start], self.real.X)):
            start = 0
        place_of_row = np.append(of_real[:start], _places(train.X[start:], train.y[start:], places))
        weights = np.bincount(place_of_row, train.weights, minlength=len(places))
        found, first = np.unique(place_of_row, return_index=True)
        extra = train.take(first[found >= len(known)])
        features, ridge = self._shared
        coefficients, intercepts = ridge.solve(
            weights, features.compute(extra.X), np.eye(train.n_classes)[extra.y]
        )
        return partial(_scores, self._remembered, coefficients, intercepts)

    @cached_property
    def _real_places(self) -> tuple[Places, Labels]:
        places: Places = {}
        return places, _places(self.real.X, self.real.y, places)

    @cached_property
    def _shared(self) -> tuple["RocketFeatures", "Ridge"]:
        from augbench.methods.kernels.ridge import Ridge

        first = np.unique(self._real_places[1], return_index=True)[1]
        distinct = self.real.take(first)
        features = RocketFeatures(distinct, self.classifier.features, self.seed)
        targets = np.eye(distinct.n_classes)[distinct.y]
        return features, Ridge(features.of_real, targets, distinct.groups)

    @cached_property
    def _remembered(self) -> ArrayMemo:
        return ArrayMemo(self._shared[0].compute)


class RocketFeatures:
    """The transform and its scaling, both fitted to real rows."""

    def __init__(self, real: Cases, count: int, seed: int) -> None:
        from augbench.methods.kernels.rocket import Rocket

        # A kernel sums channels, so without a common unit the largest would drown the others.
        X = real.standardised(real.X)
        self._real = real
        self._rocket = Rocket.fitted(X, count, np.random.default_rng(seed))
        features = self._rocket.transform(X)
        self._mean = features.mean(axis=0, dtype=np.float64).astype(np.float32)
        features -= self._mean
        deviation = np.sqrt(np.einsum("ij,ij->j", features, features) / len(X))
        # A feature that barely varies among real rows must not explode on other rows.
        self._gain = 1 / np.maximum(deviation, max(0.1 * float(deviation.mean()), 1e-4))
        features *= self._gain
        self.of_real = features

    def compute(self, X: Signals) -> Features:
        return self._rocket.transform(self._real.standardised(X), self._mean, self._gain)


def _places(X: Signals, y: Labels, places: Places) -> Labels:
    """Each row's number among the distinct rows in `places`, which gains those that are new."""
    keys = zip(y.tolist(), (row.tobytes() for row in X), strict=True)
    return np.array([places.setdefault(key, len(places)) for key in keys], np.int64)


def _scores(
    features: ArrayMemo, coefficients: Features, intercepts: Features, X: Signals
) -> Scores:
    return features(X) @ coefficients + intercepts
