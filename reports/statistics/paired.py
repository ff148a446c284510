"""Paired t-tests on score differences, and all that follows from a gain and its standard error."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

ALPHA = 0.05
POWER = 0.8
# A few folds mostly understate their spread, so power is reckoned at this upper limit of it.
_CAUTION = 0.7


class NotTestable(Exception):
    """The message completes "not testable, because …"."""


def without_round_off(values: ArrayLike) -> NDArray[np.float64]:
    """Differences that are equal on paper, such as 0.3 − 0.2 and 0.2 − 0.1, made equal."""
    values = np.asarray(values, dtype=np.float64)
    scale = 10.0 ** math.ceil(math.log10(np.abs(values).max(initial=1e-3)))
    return np.round(values / scale, 10) * scale + 0.0


@dataclass(frozen=True)
class Estimate:
    """A mean gain whose error, over `standard_error`, follows Student's t."""

    gain: float
    standard_error: float
    df: float

    def __post_init__(self) -> None:
        if self.standard_error == 0 and self.gain != 0:
            raise NotTestable(
                "the gain is the same in every fold, which leaves no spread to judge by"
            )

    @property
    def p(self) -> float:
        """Two-sided."""
        if self.standard_error == 0:
            return 1.0
        return float(2 * special.stdtr(self.df, -abs(self.gain) / self.standard_error))

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        reach = self._critical(alpha) * self.standard_error
        return self.gain - reach, self.gain + reach

    def detectable(self, alpha: float = ALPHA) -> float:
        """The smallest true gain that a test at this level finds with probability `POWER`."""
        critical = self._critical(alpha)
        shift = special.nctdtrinc(self.df, 1 - POWER, critical)
        if not 0 < shift < 1e5:
            # So far out, the estimated spread alone decides whether the test rejects.
            shift = critical * math.sqrt(special.chdtri(self.df, 1 - POWER) / self.df)
        cautious = math.sqrt(self.df / special.chdtri(self.df, _CAUTION))
        return float(shift * cautious * self.standard_error)

    def chances(self, margin: float) -> tuple[float, float, float]:
        """Better, equivalent within the margin, worse: the Bayesian correlated t-test."""
        if self.standard_error == 0:
            return 0.0, 1.0, 0.0
        better = float(special.stdtr(self.df, (self.gain - margin) / self.standard_error))
        worse = float(special.stdtr(self.df, (-self.gain - margin) / self.standard_error))
        return better, max(0.0, 1 - better - worse), worse

    def _critical(self, alpha: float) -> float:
        return -float(special.stdtrit(self.df, alpha / 2))


def mean_and_variance(differences: ArrayLike) -> tuple[float, float]:
    values = without_round_off(differences)
    if len(values) < 2:
        raise NotTestable("one split gives no spread to judge by")
    return float(values.mean()), float((values - values[0]).var(ddof=1))


def corrected_t_test(differences: ArrayLike, test_to_train: float) -> Estimate:
    """Nadeau and Bengio's test of per-fold differences; `test_to_train` is n_test ÷ n_train."""
    gain, variance = mean_and_variance(differences)
    count = np.size(differences)
    return Estimate(gain, math.sqrt(variance * (1 / count + test_to_train)), count - 1)


def plain_t_test(differences: ArrayLike) -> Estimate:
    """Takes folds as independent, which they are not: for showing beside the corrected test."""
    return corrected_t_test(differences, 0)
