"""Measures for choices made within the training rows, fast enough to take in a loop."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Labels


def auroc(positives: NDArray[Any], negatives: NDArray[Any]) -> float:
    """The chance that a positive outscores a negative, ties counting half."""
    ordered = np.sort(negatives)
    beaten = np.searchsorted(ordered, positives) + np.searchsorted(ordered, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def macro_f1(y: Labels, predicted: Labels) -> float:
    hits, actual, called = _tallies(y, predicted)
    return float((2 * hits / (actual + called)).mean())


def balanced_accuracy(y: Labels, predicted: Labels) -> float:
    hits, actual, _ = _tallies(y, predicted)
    return float((hits / actual).mean())


def _tallies(y: Labels, predicted: Labels) -> list[Labels]:
    """For each class in `y`: its rows called right, its rows, and the rows called by its name."""
    present = np.flatnonzero(np.bincount(y))
    parts = y[y == predicted], y, predicted
    return [np.bincount(part, minlength=present[-1] + 1)[present] for part in parts]
