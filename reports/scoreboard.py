"""One dataset's scores on the primary metric, with what a test must know of their splits."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from augbench.reports.metrics import Floats, Labels
from augbench.reports.results import NO_RATIO, SplitKind
from augbench.reports.statistics.bootstrap import CaseBootstrap, cases_and_seeds_test
from augbench.reports.statistics.paired import (
    Estimate,
    NotTestable,
    corrected_t_test,
    mean_and_variance,
    without_round_off,
)

LEAKY_SPLITS = ("shuffled", "labelled")
SEEDED_SPLITS = ("official", "resample")
FEWEST_SEEDS = 5
# The ratio of an arm that pools datasets whose primary ratios differ.
PRIMARY_RATIO = "primary"
# With fewer folds than this, a few equal differences too often pass for a small variance.
_FEWEST_TRUSTED_FOLDS = 4


class Arm(NamedTuple):
    """What is compared: a method at a ratio, under a classifier."""

    method: str
    ratio: str
    classifier: str

    @property
    def label(self) -> str:
        if self.ratio in (NO_RATIO, PRIMARY_RATIO):
            return self.method
        return (
            f"{self.method} ({self.ratio})"
            if self.ratio.isalpha()
            else f"{self.method} ×{self.ratio}"
        )


def ratio_order(ratio: str) -> tuple[float, str]:
    try:
        return float(ratio), ratio
    except ValueError:
        return math.inf, ratio


@dataclass(frozen=True, eq=False)
class Scoreboard:
    dataset: str
    arms: tuple[Arm, ...]
    values: Floats  # (arms, folds); NaN where an arm has no score
    primary: frozenset[Arm]
    split: SplitKind
    repeats: Labels  # of each fold
    partitions: Labels  # of each fold; folds with the same number are reruns of one split
    test_to_train: float
    gaps: dict[Arm, str] = field(default_factory=dict)  # why an arm lacks some scores
    obstacle: str = ""  # why nothing on this dataset can be tested
    groups: int | None = None
    bootstrap: CaseBootstrap | None = None
    simulated: bool = False
    lower_is_better: bool = False

    @property
    def leaky(self) -> bool:
        return self.split in LEAKY_SPLITS

    @property
    def test(self) -> str:
        return "bootstrap" if self.split in SEEDED_SPLITS else "corrected-t"

    @cached_property
    def row(self) -> dict[Arm, int]:
        return {arm: row for row, arm in enumerate(self.arms)}

    def baseline_of(self, classifier: str, baseline: str) -> Arm | None:
        wanted = (baseline, classifier)
        return next((a for a in self.arms if (a.method, a.classifier) == wanted), None)

    def mean(self, arm: Arm) -> float | None:
        values = self._by_split(self.values[self.row[arm]])
        return float(values.mean()) if len(values) else None

    def gains_by_fold(self, arm: Arm, reference: Arm) -> Floats:
        """Positive is better, whichever way the metric runs."""
        gains = self.values[self.row[arm]] - self.values[self.row[reference]]
        return -gains if self.lower_is_better else gains

    def gains(self, arm: Arm, reference: Arm) -> Floats:
        """One for each independent draw of a split or seed on which both arms have a score."""
        return without_round_off(self._by_split(self.gains_by_fold(arm, reference)))

    def estimate(self, arm: Arm, reference: Arm) -> Estimate:
        """The test that suits this kind of split. Raises `NotTestable`."""
        self._check(arm, reference)
        gains = self.gains(arm, reference)
        if self.split in SEEDED_SPLITS and self.bootstrap:
            if len(gains) < FEWEST_SEEDS:
                raise NotTestable(
                    f"this split needs {FEWEST_SEEDS} repeats and the study has {len(gains)}"
                )
            return cases_and_seeds_test(
                gains,
                self.bootstrap.variance(self.row[arm], self.row[reference]),
                len(self.bootstrap.units),
                1 / (1 + self.test_to_train) if self.split == "resample" else 0,
            )
        return self._cross_validated(gains, arm, reference)

    def _cross_validated(self, gains: Floats, arm: Arm, reference: Arm) -> Estimate:
        gain, variance = mean_and_variance(gains)
        floor = 0.0
        doubtful = self.split != "cv" or len(gains) < _FEWEST_TRUSTED_FOLDS or variance == 0
        if self.bootstrap and doubtful and gains.any():
            # Folds can agree by luck, but a gain is never surer than its test cases allow.
            floor = math.sqrt(self.bootstrap.variance(self.row[arm], self.row[reference]))
        # Repeats deal the same groups again, so they add no degrees of freedom beyond them.
        df = max(1, min(len(gains), self.groups or len(gains)) - 1)
        if variance == 0:
            return Estimate(gain, floor, df)
        estimate = corrected_t_test(gains, self.test_to_train)
        return replace(estimate, standard_error=max(estimate.standard_error, floor), df=df)

    def _check(self, arm: Arm, reference: Arm) -> None:
        # The folds that survive are no fair sample, so a gap stops the test.
        if arm in self.gaps:
            raise NotTestable(self.gaps[arm])
        if reference in self.gaps:
            raise NotTestable(f"for {reference.method}, {self.gaps[reference]}")
        if self.leaky:
            raise NotTestable("the paper's protocol lets test data leak into training")
        if self.obstacle:
            raise NotTestable(self.obstacle)

    def _by_split(self, values: Floats) -> Floats:
        known = np.isfinite(values)
        counts = np.bincount(self.partitions[known])
        totals = np.bincount(self.partitions[known], values[known])
        return totals[counts > 0] / counts[counts > 0]
