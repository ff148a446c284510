"""The driving paper's nine statistics of each channel (§IV-D)."""

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Signals

MODE_BINS = 10


def summaries(X: Signals) -> NDArray[np.float32]:
    """Mean, median, mode, deviation, skewness, kurtosis, both quartiles and their distance.

    Shaped (cases, channels × 9). A constant channel has skewness and kurtosis 0.
    """
    ordered = np.sort(X).astype(np.float64)
    mean = ordered.mean(axis=2)
    centred = ordered - mean[..., None]
    squares = centred * centred
    variance = squares.mean(axis=2)
    divisor = np.where(variance > 1e-12, variance, np.inf)
    skewness = (squares * centred).mean(axis=2) / divisor**1.5
    kurtosis = (squares * squares).mean(axis=2) / divisor**2
    low, median, high = np.quantile(ordered, [0.25, 0.5, 0.75], axis=2)
    columns = [mean, median, _mode(ordered), variance**0.5, skewness, kurtosis, low, high]
    table = np.stack([*columns, high - low], axis=2, dtype=np.float32)
    return table.reshape(len(X), X.shape[1] * 9)


def _mode(ordered: NDArray[np.float64]) -> NDArray[np.float64]:
    """No value of a continuous signal repeats, so: the middle of the fullest of ten equal bins."""
    least = ordered[..., 0]
    width = (ordered[..., -1] - least) / MODE_BINS
    places = (ordered - least[..., None]) / np.where(width > 0, width, 1)[..., None]
    bins = np.minimum(places, MODE_BINS - 1).astype(np.uint8)
    counts = np.stack([(bins == place).sum(axis=2) for place in range(MODE_BINS)])
    return least + (counts.argmax(axis=0) + 0.5) * width
