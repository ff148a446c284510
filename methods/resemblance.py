"""Measures of how one set of rows resembles another. Rows come with standardised channels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Signals
from augbench.methods.distances import pairwise_distances
from augbench.methods.ranking import auroc

Array = NDArray[Any]

BANDS = 8
# Longer rows are compared at evenly spaced steps.
MOST_VALUES = 1024
COVERAGE_NEIGHBOURS = 5
FOLDS = 5


def waveforms(X: Signals) -> Array:
    """Flat rows whose distance is the root mean square of their difference."""
    kept = X[:, :, :: -(-X.shape[1] * X.shape[2] // MOST_VALUES)]
    size = kept.shape[1] * kept.shape[2]
    return kept.reshape(len(X), size) / np.float32(np.sqrt(size))


def levels(X: Signals) -> Array:
    """Each channel's mean and deviation."""
    return np.hstack([X.mean(axis=2), X.std(axis=2)]) / np.sqrt(X.shape[1])


def spectra(X: Signals) -> Array:
    """The root of each channel's share of power in bands that widen with frequency."""
    power = np.abs(np.fft.rfft(X - X.mean(axis=2, keepdims=True))) ** 2
    last = power.shape[2] - 1
    starts = np.unique(np.geomspace(1, last + 1, BANDS, endpoint=False).astype(int).clip(0, last))
    bands = np.add.reduceat(power, starts, axis=2)
    shares = bands / (bands.sum(axis=2, keepdims=True) + 1e-6)
    return np.sqrt(shares / X.shape[1]).reshape(len(X), X.shape[1] * len(starts))


def spectral_distance(real: Signals, synthetic: Signals) -> float:
    """Hellinger's distance between the mean spectra: 0 if equal, 1 if they share no band."""
    a, b = (np.sqrt(np.square(spectra(X)).mean(axis=0)) for X in (real, synthetic))
    return float(np.linalg.norm(a - b) / np.sqrt(2))


def mmd(within_real: Array, within_synthetic: Array, across: Array) -> float:
    """From distances: the root of the unbiased estimate, with a Gaussian kernel.

    The bandwidth is the real rows' median distance, so that it is the same for every method.
    """
    pairs = off_diagonal(within_real)
    width = np.median(pairs[pairs > 0])
    real, synthetic, mixed = (
        np.exp(-0.5 * (distances / width) ** 2).mean()
        for distances in (pairs, off_diagonal(within_synthetic), across)
    )
    return float(np.sqrt(max(real + synthetic - 2 * mixed, 0)))


def coverage(within_real: Array, across: Array) -> float:
    """The share of real rows with a synthetic row among their nearest (Naeem et al. 2020)."""
    reach = np.sort(within_real)[:, min(COVERAGE_NEIGHBOURS, len(within_real) - 1)]
    return float((across.min(axis=1) <= reach).mean())


def distinct_rows(within: Array, tolerance: float) -> float:
    """How many rows there are, if rows within `tolerance` of each other count as one."""
    return float((1 / np.maximum((within <= tolerance).sum(axis=1), 1)).sum())


def real_or_synthetic_auroc(real: Signals, synthetic: Signals) -> float:
    """Of a cross-validated ridge classifier on levels and spectra. Each side needs FOLDS rows."""
    X = np.concatenate([real, synthetic])
    features = np.hstack([levels(X), spectra(X)]).astype(np.float64)
    features = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-3)
    # Magnitudes let a linear classifier see a difference in spread.
    features = np.hstack([features, np.abs(features)])
    is_real = np.arange(len(X)) < len(real)
    fold_of, gram = np.arange(len(X)) % FOLDS, features @ features.T
    areas = []
    for fold in range(FOLDS):
        test, train = fold_of == fold, fold_of != fold
        # The constant stands for an intercept.
        system = gram[train][:, train] + 1e4 + features.shape[1] * np.eye(train.sum())
        scores = gram[test][:, train] @ np.linalg.solve(system, is_real[train].astype(float))
        areas.append(auroc(scores[is_real[test]], scores[~is_real[test]]))
    return float(np.mean(areas))


def self_distances(rows: Array) -> Array:
    """Equal rows are exactly zero apart, whatever the round-off."""
    distances = pairwise_distances(rows, rows)
    return np.where(distances > 1e-6 * max(distances.max(), 1), distances, 0)


def gaps(distances: Array) -> Array:
    """For each row of the matrix, its least distance above zero; infinite if there is none."""
    return np.where(distances > 1e-6, distances, np.inf).min(axis=1)


def off_diagonal(square: Array) -> Array:
    return square[~np.eye(len(square), dtype=bool)]
