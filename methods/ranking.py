"""How well a score orders two sets of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def auroc(positives: NDArray[Any], negatives: NDArray[Any]) -> float:
    """The chance that a positive outscores a negative, ties counting half."""
    ordered = np.sort(negatives)
    beaten = np.searchsorted(ordered, positives) + np.searchsorted(ordered, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))
