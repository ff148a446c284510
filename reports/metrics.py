"""Metrics of many classifiers' scores on the same cases, under many weightings of those cases.

Averages run over the classes that the cases hold, so every method is judged on the same classes.
A metric that the cases leave undefined is NaN here; callers say so in words.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

METRICS = ("macro_f1", "accuracy", "balanced_accuracy", "auroc", "mcc")
TITLES = {
    "macro_f1": "macro-F1",
    "balanced_accuracy": "balanced accuracy",
    "auroc": "AUROC",
    "mcc": "MCC",
}

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]
Scores = NDArray[np.floating]  # (arms, cases, classes)
Weights = NDArray[np.floating]  # (weightings, cases), whole numbers

_MOST_VALUES_AT_ONCE = 2_000_000


def _share(part: Floats, whole: Floats, otherwise: float) -> Floats:
    shares = np.full(np.broadcast_shapes(part.shape, whole.shape), otherwise, dtype=float)
    return np.divide(part, whole, out=shares, where=whole > 0)


@dataclass(frozen=True)
class Tally:
    """Weighted counts, each (weightings, arms, classes); `actual` is the same for all arms."""

    hits: Floats
    predicted: Floats
    actual: Floats

    @classmethod
    def of(cls, y: Labels, scores: Scores, weights: Weights) -> "Tally":
        classes = np.arange(scores.shape[2])
        chosen = scores.argmax(axis=2).T
        right = (chosen == y[:, None]).astype(weights.dtype)
        hits = [weights[:, y == label] @ right[y == label] for label in classes]
        predicted = [weights @ (chosen == label).astype(weights.dtype) for label in classes]
        actual = [weights[:, y == label].sum(axis=1, keepdims=True) for label in classes]
        return cls(*(np.stack(c, axis=2, dtype=np.float64) for c in (hits, predicted, actual)))

    def precision(self) -> Floats:
        """0 for a class that is there but never predicted."""
        unasked = (self.predicted == 0) & (self.actual == 0)
        return np.where(unasked, np.nan, _share(self.hits, self.predicted, 0))

    def recall(self) -> Floats:
        return _share(self.hits, self.actual, np.nan)

    def f1(self) -> Floats:
        return _share(2 * self.hits, self.predicted + self.actual, 0)

    def macro_f1(self) -> Floats:
        return self._macro(self.f1())

    def balanced_accuracy(self) -> Floats:
        return self._macro(_share(self.hits, self.actual, 0))

    def accuracy(self) -> Floats:
        return _share(self.hits.sum(axis=2), self.actual.sum(axis=2), np.nan)

    def mcc(self) -> Floats:
        total = self.actual.sum(axis=2)
        covariance = self.hits.sum(axis=2) * total - (self.predicted * self.actual).sum(axis=2)
        actual, predicted = (total**2 - (c**2).sum(axis=2) for c in (self.actual, self.predicted))
        return np.where(actual > 0, _share(covariance, np.sqrt(actual * predicted), 0), np.nan)

    def _macro(self, by_class: Floats) -> Floats:
        # A class with no cases has no hits, so it adds nothing to the sum.
        present = np.sign(self.actual).sum(axis=2)
        return _share(by_class.sum(axis=2), present, np.nan)


def measure(metric: str, y: Labels, scores: Scores, weights: Weights) -> Floats:
    """One of `METRICS`, as (weightings, arms)."""
    if metric == "auroc":
        return _auroc(y, scores, weights)
    return getattr(Tally.of(y, scores, weights), metric)()


def measure_all(y: Labels, scores: Scores) -> Floats:
    """(arms, metrics) of the unweighted cases, in the order of `metric_names`."""
    weights = np.ones((1, len(y)))
    tally = Tally.of(y, scores, weights)
    overall = [
        _auroc(y, scores, weights) if metric == "auroc" else getattr(tally, metric)()
        for metric in METRICS
    ]
    return np.concatenate([np.stack(overall, axis=2), tally.precision(), tally.recall()], axis=2)[0]


def metric_names(classes: tuple[str, ...]) -> list[str]:
    return [*METRICS, *(f"{kind}:{name}" for kind in ("precision", "recall") for name in classes)]


def _auroc(y: Labels, scores: Scores, weights: Weights) -> Floats:
    """The mean of each class against the rest; two classes are ranked by their margin."""
    columns: dict[int, NDArray[np.floating]]
    if scores.shape[2] == 2:
        finite = np.nan_to_num(scores).astype(np.float64)
        columns = {1: finite[:, :, 1] - finite[:, :, 0]}
    else:
        columns = {int(label): scores[:, :, label] for label in np.unique(y)}
    step = max(1, _MOST_VALUES_AT_ONCE // max(1, weights.size))
    areas = np.empty((len(columns), len(weights), len(scores)))
    for area, (label, column) in zip(areas, columns.items(), strict=True):
        for start in range(0, len(scores), step):
            area[:, start : start + step] = _area(y == label, column[start : start + step], weights)
    return _share(np.nansum(areas, axis=0), np.isfinite(areas).sum(axis=0, dtype=float), np.nan)


def _area(positive: NDArray[np.bool_], scores: NDArray[np.floating], weights: Weights) -> Floats:
    """The weighted share of (positive, negative) pairs in the right order; a tie counts half."""
    others = scores[:, ~positive]
    order = others.argsort(axis=1)
    ordered = np.take_along_axis(others, order, axis=1)
    running = np.zeros((len(weights), len(scores), others.shape[1] + 1))
    np.cumsum(weights[:, ~positive][:, order], axis=2, out=running[:, :, 1:])
    arms = np.arange(len(scores))[:, None]
    pairs = list(zip(ordered, scores[:, positive], strict=True))
    below = running[:, arms, np.array([row.searchsorted(own) for row, own in pairs])]
    up_to = running[:, arms, np.array([row.searchsorted(own, "right") for row, own in pairs])]
    own_weights = weights[:, None, positive]
    won = ((below + up_to) * own_weights).sum(axis=2) / 2
    return _share(won, running[:, :, -1] * own_weights.sum(axis=2), np.nan)
