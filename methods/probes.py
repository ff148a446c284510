"""What the contract checks share: their small datasets, and how they fail."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from augbench.methods.cases import Cases


class Breach(Exception):
    """What a plugin did wrong, in one line."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Breach(problem)


def probe(
    class_sizes: Sequence[int] = (20, 12), channels: int = 3, steps: int = 32, seed: int = 0
) -> Cases:
    """Smooth, independent channels of deviation 1, in classes whose levels are 6 apart."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(class_sizes)), class_sizes))
    noise = rng.standard_normal((len(y), channels, steps + 2), np.float32)
    X = (noise[..., 2:] + noise[..., 1:-1] + noise[..., :-2]) / 3**0.5
    X += 6 * y[:, None, None]
    names = tuple(f"sensor{c // 3}_{'xyz'[c % 3]}" for c in range(channels))
    return Cases.real(X, y, n_classes=len(class_sizes), channels=names)


def twin_channels() -> Cases:
    """Rows that share one rough outline, and whose three channels are identical."""
    real = probe(steps=96)
    outline = np.random.default_rng(1).standard_normal(96, np.float32)
    channel = 3 * outline + real.X[:, :1]
    return replace(real, X=channel.repeat(3, axis=1))
