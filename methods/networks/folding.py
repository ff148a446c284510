"""The road paper's rearrangement of a series into an image (§3.4), and its inverse.

Each channel is cut into equal pieces, which become consecutive rows. The number of pieces is the
one that makes the image about twice as wide as tall, so 6 × 50 becomes the paper's 12 × 25.
Where the pieces don't divide the length, the channel's last value fills the gap.
"""

import math

import numpy as np

from augbench.methods.cases import Signals


def folded_shape(channels: int, steps: int) -> tuple[int, int]:
    """The image's height and width."""
    pieces = max(1, round(math.sqrt(steps / (2 * channels))))
    return channels * pieces, math.ceil(steps / pieces)


def fold(X: Signals) -> Signals:
    """(cases, channels, steps) → (cases, height, width)."""
    cases, channels, steps = X.shape
    height, width = folded_shape(channels, steps)
    gap = height * width // channels - steps
    return np.pad(X, ((0, 0), (0, 0), (0, gap)), mode="edge").reshape(cases, height, width)


def unfold(images: Signals, channels: int, steps: int) -> Signals:
    """(cases, height, width) → (cases, channels, steps)."""
    cases, height, width = images.shape
    padded = images.reshape(cases, channels, height * width // channels)
    return np.ascontiguousarray(padded[:, :, :steps])
