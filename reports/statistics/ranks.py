"""Tests across datasets, on one mean score for each dataset and method."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from augbench.reports.metrics import Floats
from augbench.reports.statistics.multiplicity import holm
from augbench.reports.statistics.paired import ALPHA, without_round_off

# Above this, the normal curve stands in for the exact distribution of the signed ranks.
_MOST_EXACT = 150


def ranks(values: ArrayLike) -> Floats:
    """From 1 for the smallest; ties share their mean rank."""
    rounded = without_round_off(values)
    ordered = np.sort(rounded)
    return (ordered.searchsorted(rounded) + ordered.searchsorted(rounded, "right") + 1) / 2


@lru_cache(maxsize=64)
def _chance_of_at_most(doubled_ranks: tuple[int, ...]) -> Floats:
    """The distribution function of the sum of those that a fair coin keeps."""
    total = sum(doubled_ranks)
    if len(doubled_ranks) > _MOST_EXACT:
        spread = math.hypot(*doubled_ranks) / 2
        return special.ndtr((np.arange(total + 1) + 1 - total / 2) / spread)
    chances = np.zeros(total + 1)
    chances[0] = 1
    reach = 0
    for rank in doubled_ranks:
        chances[rank : rank + reach + 1] += chances[: reach + 1]
        reach += rank
    return chances.cumsum() / 2.0 ** len(doubled_ranks)


class SignedRanks:
    """Wilcoxon's test, exact under ties. Zeros are ranked, and split between the signs."""

    def __init__(self, differences: ArrayLike) -> None:
        self._differences = values = without_round_off(differences)
        rank = ranks(np.abs(values))
        plus, minus, zero = (float(rank[s].sum()) for s in (values > 0, values < 0, values == 0))
        self.r_plus, self.r_minus = plus + zero / 2, minus + zero / 2
        signed = tuple(sorted(int(2 * r) for r in rank[values != 0]))
        self.p = min(1.0, 2 * float(_chance_of_at_most(signed)[int(2 * min(plus, minus))]))

    @property
    def gain(self) -> float:
        """The Hodges–Lehmann estimate: the typical gain that the test is about."""
        return float(np.median(self._pair_means()))

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Unbounded where so few datasets cannot reach this level."""
        untied = _chance_of_at_most(tuple(range(2, 2 * len(self._differences) + 1, 2)))[::2]
        outside = int(untied.searchsorted(alpha / 2))
        if outside == 0:
            return -math.inf, math.inf
        means = self._pair_means()
        return float(means[outside - 1]), float(means[-outside])

    def _pair_means(self) -> Floats:
        first, second = np.triu_indices(len(self._differences))
        return np.sort(self._differences[first] + self._differences[second]) / 2


def datasets_needed(comparisons: int = 1) -> int:
    """The fewest on which a method that wins everywhere passes Holm among so many."""
    return math.floor(math.log2(2 * comparisons / ALPHA)) + 1


@dataclass(frozen=True, eq=False)
class Friedman:
    """Friedman's test as Demšar gives it, with no correction for ties. Rank 1 is the best."""

    mean_ranks: Floats
    datasets: int

    @classmethod
    def of(cls, scores: Floats) -> "Friedman":
        """From (datasets, methods) scores, of which higher is better."""
        return cls(np.mean([ranks(row.max() - row) for row in scores], axis=0), len(scores))

    @property
    def df(self) -> tuple[int, int]:
        methods = len(self.mean_ranks)
        return methods - 1, (methods - 1) * (self.datasets - 1)

    @property
    def rank_error(self) -> float:
        """The standard error of a difference of two mean ranks."""
        methods = len(self.mean_ranks)
        return math.sqrt(methods * (methods + 1) / (6 * self.datasets))

    @property
    def chi2(self) -> float:
        spread = np.sum((self.mean_ranks - self.mean_ranks.mean()) ** 2)
        return float(2 * spread / self.rank_error**2)

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df[0], self.chi2))

    @property
    def iman_davenport(self) -> float:
        """Infinite if every dataset gives the same order."""
        rest = self.datasets * self.df[0] - self.chi2
        return (self.datasets - 1) * self.chi2 / rest if rest > 1e-9 else math.inf

    @property
    def iman_davenport_p(self) -> float:
        return float(special.fdtrc(*self.df, self.iman_davenport))

    def z_test(self, method: int, reference: int) -> tuple[float, float]:
        """z, positive if the method ranks better, and its unadjusted p."""
        z = float(self.mean_ranks[reference] - self.mean_ranks[method]) / self.rank_error
        return z, float(2 * special.ndtr(-abs(z)))

    def nemenyi(self, alpha: float = ALPHA) -> float:
        """The critical difference of mean ranks."""
        # The distribution of the range of normals; importing scipy.stats for it takes a second.
        count, z, width = len(self.mean_ranks), np.linspace(-8, 8, 161), np.linspace(0, 9, 901)
        inside = (special.ndtr(z) - special.ndtr(z - width[:, None])) ** (count - 1)
        chance = count * np.trapezoid(inside * np.exp(-(z**2) / 2), z) / math.sqrt(2 * math.pi)
        quantile = np.interp(1 - alpha, chance, width)
        return float(quantile) / math.sqrt(2) * self.rank_error


def differing_pairs(scores: Floats) -> NDArray[np.bool_]:
    """(methods, methods): Wilcoxon's test with Holm over all pairs."""
    count = scores.shape[1]
    pairs = list(combinations(range(count), 2))
    differ = np.zeros((count, count), dtype=bool)
    p = [SignedRanks(scores[:, a] - scores[:, b]).p for a, b in pairs]
    differ[np.triu_indices(count, 1)] = holm(p) < ALPHA
    return differ | differ.T


def cliques(mean_ranks: Floats, differ: NDArray[np.bool_]) -> list[list[int]]:
    """The longest runs of methods, in rank order, of which no two differ.

    Only runs, since a bar drawn over a gap would seem to join the method in the gap.
    """
    order = mean_ranks.argsort(kind="stable")
    runs, covered = [], 0
    for start in range(len(order)):
        end = start + 1
        while end < len(order) and not differ[order[end], order[start:end]].any():
            end += 1
        if end > covered and end - start > 1:
            runs.append(order[start:end].tolist())
        covered = max(covered, end)
    return runs
