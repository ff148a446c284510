from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from augbench.methods.cases import Cases, Labels, Scores
from augbench.methods.classifier import Learner, Scorer
from augbench.methods.inner_folds import inner_folds
from augbench.methods.merits import balanced_accuracy, macro_f1
from augbench.methods.method import Adjustment

Metric = Literal["macro_f1", "balanced_accuracy"]

METRICS = {"macro_f1": macro_f1, "balanced_accuracy": balanced_accuracy}
CANDIDATES = 64
PASSES = 2


class Threshold(Adjustment):
    """Shifts each class's score to what did best in cross-validation on the training rows."""

    name = "threshold"
    folds: int = Field(3, ge=2, le=100)
    metric: Metric = "macro_f1"

    def fit(self, learner: Learner, validation: Cases | None = None) -> Scorer:
        scorer = learner.baseline if validation is None else learner.fit(learner.real, validation)
        offsets = best_offsets(*self._left_out_scores(learner), self.metric)
        return lambda X: scorer(X) + offsets

    def _left_out_scores(self, learner: Learner) -> tuple[Scores, Labels]:
        """A classifier's scores on its own training rows are too good to set thresholds by."""
        real = learner.real
        fold_of = inner_folds(real, self.folds, np.random.default_rng(learner.seed))
        scores, labels = [np.empty((0, real.n_classes), np.float32)], [real.y[:0]]
        for fold in np.unique(fold_of):
            train = real.take(fold_of != fold)
            test = real.take((fold_of == fold) & (train.class_counts[real.y] > 0))
            if len(test):
                scores.append(learner.fit(train)(test.X))
                labels.append(test.y)
        return np.concatenate(scores), np.concatenate(labels)


def best_offsets(scores: Scores, y: Labels, metric: Metric) -> NDArray[np.float32]:
    """One class at a time. Of shifts that do equally well, the smallest is taken."""
    offsets = np.zeros(scores.shape[1], np.float32)
    present = np.unique(y)
    if len(present) < 2:
        return offsets
    for label in np.tile(present, PASSES):
        rivals = scores + offsets
        rivals[:, label] = -np.inf
        needed, otherwise = rivals.max(axis=1) - scores[:, label], rivals.argmax(axis=1)
        shifts = _candidates(needed, y == label)
        merits = [METRICS[metric](y, np.where(s > needed, label, otherwise)) for s in shifts]
        offsets[label] = shifts[np.argmax(merits)]
    return offsets


def _candidates(needed: NDArray[np.float32], own: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Zero, and shifts that just win a row of the class: halfway to the next row."""
    levels = np.unique(needed)
    places = np.unique(np.searchsorted(levels, needed[own]))
    places = places[places < len(levels) - 1]
    places = places[:: max(1, len(places) // CANDIDATES)]
    shifts = np.append(0, (levels[places] + levels[places + 1]) / 2)
    return shifts[np.argsort(np.abs(shifts), kind="stable")]
