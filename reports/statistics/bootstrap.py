"""Resampling of stored predictions: over test cases, and over seeds or folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from augbench.reports.metrics import Floats, Labels, Scores, measure
from augbench.reports.statistics.paired import Estimate, mean_and_variance

DRAWS = 400
_MOST_WEIGHTS = 10_000_000  # in memory at once


@lru_cache(maxsize=16)
def draw_counts(units: int, stream: int) -> NDArray[np.float32]:
    """(DRAWS, units): how often each draw holds each unit. Fixed, so that reports repeat."""
    picks = np.random.default_rng([stream, units]).integers(units, size=(DRAWS, units))
    flat = (picks + units * np.arange(DRAWS)[:, None]).ravel()
    return np.bincount(flat, minlength=DRAWS * units).reshape(DRAWS, units).astype(np.float32)


def weighted_mean(values: Floats, weights: NDArray[np.floating]) -> Floats:
    """(draws, arms): the mean of (draws, arms, folds) values, leaving out undefined ones."""
    weights = np.isfinite(values) * weights[:, None, :]
    with np.errstate(invalid="ignore"):
        return (np.nan_to_num(values) * weights).sum(axis=2) / weights.sum(axis=2)


@dataclass(frozen=True, eq=False)
class FoldScores:
    y: Labels
    scores: Scores
    units: Labels  # what each case is drawn with: itself, or its group


class CaseBootstrap:
    """Every arm's metric in every fold, with the same cases drawn for all arms and folds."""

    def __init__(self, metric: str, folds: Sequence[FoldScores]) -> None:
        self._metric = metric
        self._folds = folds

    @cached_property
    def units(self) -> Labels:
        return np.unique(np.concatenate([fold.units for fold in self._folds]))

    @cached_property
    def drawn(self) -> Floats:
        """(draws, arms, folds)."""
        return self._measure(self._counts)

    @cached_property
    def left_out(self) -> Floats:
        """The same, on the cases that each draw did not pick."""
        return self._measure((self._counts == 0).astype(np.float32))

    def variance(self, arm: int, reference: int) -> float:
        """Of the mean gain, from the choice of test cases alone."""
        gains = self._means[:, arm] - self._means[:, reference]
        count = len(self.units)
        variance = float(gains[np.isfinite(gains)].var()) * count / max(1, count - 1)
        return variance if variance > 1e-24 else 0.0

    @cached_property
    def _means(self) -> Floats:
        return weighted_mean(self.drawn, np.ones((1, len(self._folds))))

    @cached_property
    def _counts(self) -> NDArray[np.float32]:
        return draw_counts(len(self.units), stream=0)

    def _measure(self, counts: NDArray[np.float32]) -> Floats:
        by_fold = []
        for fold in self._folds:
            places = self.units.searchsorted(fold.units)
            parts = np.array_split(counts, min(DRAWS, 1 + DRAWS * len(places) // _MOST_WEIGHTS))
            drawn = [measure(self._metric, fold.y, fold.scores, part[:, places]) for part in parts]
            by_fold.append(np.concatenate(drawn))
        return np.stack(by_fold, axis=2)


def cases_and_seeds_test(
    differences: Floats, case_variance: float, units: int, training_share: float
) -> Estimate:
    """The paired bootstrap over test cases and seeds, read against Student's t.

    The seeds' part of the bootstrap variance has a closed form. Percentiles of five seeds have
    tails far too thin, so the two parts are added, and each lends its degrees of freedom by its
    share of the sum. (Satterthwaite's squared shares raise too many false alarms at Holm's levels.)
    Resamples draw their training sets from one pool, whose own luck no number of them averages
    out: it is at most `training_share` of their variance (Hoeffding's bound).
    """
    gain, variance = mean_and_variance(differences)
    seeds = len(differences)
    seed_variance = variance * (1 / seeds + training_share)
    total = case_variance + seed_variance
    doubt = case_variance / max(1, units - 1) + seed_variance / (seeds - 1)
    return Estimate(gain, math.sqrt(total), total / doubt if doubt else seeds - 1)
