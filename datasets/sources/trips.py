"""The driving paper's channels, classes and preprocessing.

Its last step, min-max scaling, is left to the classifier, which fits it on training rows only.
"""

import numpy as np
from numpy.typing import NDArray

CHANNELS = ("longitudinal", "lateral", "pitch", "yaw", "roll")
CLASSES = ("normal", "aggressive")
YAW = CHANNELS.index("yaw")
MINUTE = 60
_AVERAGED = 10


def preprocess(seconds: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows in the order of time, down to 1 Hz and through a moving average of ten samples.

    As in the paper, rows are picked and not filtered. The average looks back, and over fewer
    samples at the start, so that a minute stays 60 steps.
    """
    ticks = np.arange(seconds[0], seconds[-1] + 1e-6)
    totals = np.cumsum(values[np.searchsorted(seconds, ticks - 1e-6)], axis=0)
    totals[_AVERAGED:] -= totals[:-_AVERAGED].copy()
    counts = np.minimum(np.arange(len(ticks)) + 1, _AVERAGED)
    return (totals.T / counts).T
