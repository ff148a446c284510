"""Any augmenter as a sampler in imbalanced-learn's style."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from augbench.methods.cases import Cases
from augbench.methods.classifier import Classifier
from augbench.methods.classifiers.minirocket import MiniRocket
from augbench.methods.plugin import MethodError
from augbench.methods.ratio import BALANCE, rows_wanted
from augbench.methods.recipe import Recipe

# Of the rows that one call returns: 8 GB as float32.
MOST_VALUES = 2 * 10**9


class Sampler(BaseEstimator):
    """Adds synthetic rows to arrays shaped (cases, channels, steps).

    Each call gives new rows; two samplers with one `random_state` give the same sequence of calls.
    After a call, `synthetic_` marks the new rows, and `kept_` has the share that cleaning kept.
    """

    def __init__(
        self,
        recipe: Recipe,
        ratio: float | str = BALANCE,
        random_state: int | None = None,
        classifier: Classifier | None = None,
    ) -> None:
        self.recipe = recipe
        self.ratio = ratio
        self.random_state = random_state
        self.classifier = classifier

    def fit_resample(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        channels: tuple[str, ...] = (),
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """The given rows unchanged, then the new ones. A 2-D `X` is one channel, and stays 2-D."""
        given, labels = _signals(X), _one_per_row(y, len(np.asarray(X)), "y")
        classes, codes = _coded(labels, "y")
        if groups is not None:
            groups = _coded(_one_per_row(groups, len(given), "groups"), "groups")[1]
        rows = given.reshape(len(given), -1, given.shape[-1])
        if channels and len(channels) != rows.shape[1]:
            raise MethodError(f"{len(channels)} names were given for {rows.shape[1]} channels")
        real = Cases.real(rows, codes, groups, channels=tuple(channels))
        wanted = rows_wanted(real.class_counts, self._checked_ratio(given.size))
        rng = self._stream()

        def seed() -> int:
            return int(rng.integers(2**63))

        states = {part: self.recipe.fit(real, part, seed()) for part in self.recipe.parts(wanted)}
        judge = None
        if self.recipe.clean and wanted.any():
            judge = (self.classifier or MiniRocket()).learner(real, seed()).baseline
        sample = self.recipe.sample(real, states, wanted, seed(), judge)
        new = sample.cases
        self.synthetic_ = np.arange(len(real) + len(new)) >= len(real)
        self.kept_ = {classes.tolist()[label]: share for label, share in sample.kept.items()}
        return (
            np.concatenate([given, new.X.reshape(len(new), *given.shape[1:])]),
            np.concatenate([labels, classes[new.y]]),
        )

    def _checked_ratio(self, values: int) -> float | str:
        ratio = self.ratio
        if ratio == BALANCE:
            return ratio
        if not isinstance(ratio, Real) or not 0 <= float(ratio) < np.inf:
            raise MethodError(f"ratio must be a number from 0 up, or {BALANCE!r}, not {ratio!r}")
        if float(ratio) * values > MOST_VALUES:
            raise MethodError(f"ratio {ratio} asks for over {MOST_VALUES:,} values; lower it")
        return ratio

    def _stream(self) -> np.random.Generator:
        if not hasattr(self, "_rng") or self._rng_seed != self.random_state:
            self._rng_seed: int | None = self.random_state
            self._rng = np.random.default_rng(self.random_state)
        return self._rng


def _signals(X: ArrayLike) -> NDArray[Any]:
    try:
        rows = np.asarray(X)
        rows = rows if rows.dtype.kind == "f" else rows.astype(np.float64)
    except (ValueError, TypeError) as error:
        raise MethodError("X must hold numbers, with every row of one length") from error
    if rows.ndim not in (2, 3) or not rows.size:
        raise MethodError(f"X must be shaped (cases, channels, steps), not {rows.shape}")
    if not (np.abs(rows) <= np.finfo(np.float32).max).all():
        raise MethodError("X has NaN or infinite values; fill them in first")
    return rows


def _one_per_row(values: ArrayLike, rows: int, name: str) -> NDArray[Any]:
    column = np.asarray(values)
    if column.shape not in ((rows,), (rows, 1)):
        raise MethodError(f"{name} must have one value for each of {rows} rows, not {column.shape}")
    return column.ravel()


def _coded(values: NDArray[Any], name: str) -> tuple[NDArray[Any], NDArray[Any]]:
    try:
        if (values != values).any():
            raise TypeError
        return np.unique(values, return_inverse=True)
    except TypeError as error:
        raise MethodError(f"{name} has missing values, or mixes text with numbers") from error
