"""Measures of how one set of rows resembles another. Rows come with standardised channels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Labels, Signals
from augbench.methods.distances import pairwise_distances
from augbench.methods.merits import auroc

Array = NDArray[Any]

BANDS = 8
# Longer rows are compared at evenly spaced steps.
MOST_VALUES = 1024
COVERAGE_NEIGHBOURS = 5
FOLDS = 5
# Noise on the statistics that tell real from synthetic, so that no tiny difference is decisive.
BLUR = 0.03
MOST_CORRELATED_CHANNELS = 12
OUTLINE_VALUES = 16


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


def statistics(X: Signals, rng: np.random.Generator) -> Array:
    """Levels, spectra, a coarse outline and correlations between channels, blurred a little."""
    centred = (X - X.mean(axis=2, keepdims=True))[:, :MOST_CORRELATED_CHANNELS]
    centred /= np.linalg.norm(centred, axis=2, keepdims=True) + 1e-6
    first, second = np.triu_indices(centred.shape[1], 1)
    correlations = (centred @ centred.transpose(0, 2, 1))[:, first, second]
    by_channel = np.hstack([levels(X), spectra(X)]) * np.sqrt(X.shape[1])
    pieces = np.array_split(X, min(X.shape[2], max(1, OUTLINE_VALUES // X.shape[1])), axis=2)
    table = np.hstack([by_channel, correlations, *(piece.mean(axis=2) for piece in pieces)])
    return table + rng.normal(0, BLUR, table.shape)


def real_or_synthetic_auroc(real: Array, real_folds: Labels, synthetic: Array) -> float:
    """Of a cross-validated ridge classifier on `statistics`; NaN if there are too few rows."""
    folds, real_folds = np.unique(real_folds, return_inverse=True)
    if min(len(real), len(synthetic)) < FOLDS or len(folds) < 2:
        return np.nan
    features = np.concatenate([real, synthetic])
    centre = synthetic.mean(axis=0)
    features = (features - centre) / features.std(axis=0)
    # Magnitudes let a linear classifier see a difference in spread.
    features = np.hstack([features, np.abs(features)])
    is_real = np.arange(len(features)) < len(real)
    fold_of = np.append(real_folds, np.arange(len(synthetic)) % len(folds))
    gram, areas = features @ features.T, []
    for fold in range(len(folds)):
        test, train = fold_of == fold, fold_of != fold
        # The constant stands for an intercept.
        system = gram[train][:, train] + 1e4 + features.shape[1] * np.eye(train.sum())
        scores = gram[test][:, train] @ np.linalg.solve(system, is_real[train].astype(float))
        areas.append(auroc(scores[is_real[test]], scores[~is_real[test]]))
    return float(np.average(areas, weights=np.bincount(real_folds)))


def self_distances(rows: Array) -> Array:
    """Equal rows are exactly zero apart, whatever the round-off."""
    distances = pairwise_distances(rows, rows)
    return np.where(distances > 1e-6 * max(distances.max(), 1), distances, 0)


def gaps(distances: Array) -> Array:
    """For each row of the matrix, its least distance above zero; infinite if there is none."""
    return np.where(distances > 1e-6, distances, np.inf).min(axis=1)


def off_diagonal(square: Array) -> Array:
    return square[~np.eye(len(square), dtype=bool)]
