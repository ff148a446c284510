"""The arrays that methods and classifiers exchange."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Signals = NDArray[np.float32]  # (cases, channels, steps)
Labels = NDArray[np.int64]
Scores = NDArray[np.float32]  # (cases, classes); the highest score is the prediction

# About how many values of a channel its spread is taken from.
SPREAD_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Cases:
    """Labelled rows. A class in `range(n_classes)` may have none."""

    X: Signals
    y: Labels
    groups: Labels  # rows that must stay on one side of any inner split; -1 for synthetic rows
    weights: NDArray[np.float64]
    n_classes: int
    channels: tuple[str, ...] = ()

    @classmethod
    def real(
        cls,
        X: NDArray[Any],
        y: NDArray[Any],
        groups: NDArray[Any] | None = None,
        n_classes: int | None = None,
        channels: tuple[str, ...] = (),
    ) -> Self:
        """Recorded rows of equal weight. With no groups, each row is its own."""
        return cls(
            X=np.ascontiguousarray(X, np.float32),
            y=np.asarray(y, np.int64),
            groups=np.arange(len(y)) if groups is None else np.asarray(groups, np.int64),
            weights=np.ones(len(y)),
            n_classes=int(np.max(y)) + 1 if n_classes is None else n_classes,
            channels=channels,
        )

    def __len__(self) -> int:
        return len(self.y)

    @property
    def synthetic(self) -> NDArray[np.bool_]:
        return self.groups < 0

    @property
    def class_counts(self) -> Labels:
        return np.bincount(self.y, minlength=self.n_classes)

    @cached_property
    def spread(self) -> Signals:
        """Half of each channel's range, shaped (channels, 1): the 1 of data scaled to [-1, 1].

        The range leaves out a thousandth at each end, so that a glitch does not set it.
        """
        rows = self.X[:: max(1, self.X[:, 0].size // SPREAD_SAMPLE)]
        values = np.sort(rows.transpose(1, 0, 2).reshape(rows.shape[1], -1))
        tail = values.shape[1] // 1000
        width = values[:, -1 - tail] - values[:, tail]
        if not width.all():
            width = np.where(width > 0, width, np.ptp(self.X, axis=(0, 2)))
        return width[:, None] / 2

    def standardised(self, X: Signals) -> Signals:
        """`X` in units where each of these cases' channels has mean 0 and deviation 1."""
        mean, deviation = self._moments
        return (X - mean) / deviation

    @cached_property
    def _moments(self) -> tuple[Signals, Signals]:
        mean = self.X.mean(axis=(0, 2), dtype=np.float64)[:, None]
        deviation = self.X.std(axis=(0, 2), dtype=np.float64)[:, None]
        return mean.astype(np.float32), np.where(deviation > 0, deviation, 1).astype(np.float32)

    def take(self, rows: NDArray[Any]) -> Self:
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            groups=self.groups[rows],
            weights=self.weights[rows],
        )

    def imitation(self, X: Signals, y: Labels) -> Self:
        """Synthetic rows with these cases' classes and channels."""
        return replace(self, X=X, y=y, groups=np.full(len(y), -1), weights=np.ones(len(y)))

    def followed_by(self, other: Self) -> Self:
        return replace(
            self,
            X=np.concatenate([self.X, other.X]),
            y=np.concatenate([self.y, other.y]),
            groups=np.concatenate([self.groups, other.groups]),
            weights=np.concatenate([self.weights, other.weights]),
        )
