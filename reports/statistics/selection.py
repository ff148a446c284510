"""The gain to expect of a method that was picked for scoring best.

Bootstrap bias-corrected cross-validation (Tsamardinos et al.): pick the best on a draw of the
results, score that pick on what the draw left out, and average.
"""

import math
from collections.abc import Sequence

import numpy as np

from augbench.reports.metrics import Floats, Labels
from augbench.reports.statistics.bootstrap import CaseBootstrap, draw_counts, weighted_mean


def corrected_over_folds(gains: Floats, repeats: Labels, test_to_train: float) -> float | None:
    """From (candidates, folds) gains. Only folds of one repeat share no test case.

    They do share training cases, which hides part of the luck. So the luck that shows is widened
    as the corrected t-test widens its error, though not past the gain of a pick made at random.
    """
    by_repeat = [gains[None, :, repeats == repeat] for repeat in np.unique(repeats)]
    held_out = _mean(np.concatenate([_gain_of_picks(own, own) for own in by_repeat]))
    if held_out is None:
        return None
    best = float(gains.mean(axis=1).max())
    widening = math.sqrt(1 + test_to_train * len(repeats) / len(by_repeat))
    return max(best - widening * max(0, best - held_out), min(held_out, float(gains.mean())))


def corrected_over_cases(
    bootstrap: CaseBootstrap, candidates: Sequence[int], baseline: int
) -> float | None:
    """Where seeds share their test cases: a pick is scored on other cases and other seeds."""
    drawn, left_out = (
        values[:, candidates] - values[:, [baseline]]
        for values in (bootstrap.drawn, bootstrap.left_out)
    )
    return _mean(_gain_of_picks(drawn, left_out))


def _gain_of_picks(drawn: Floats, left_out: Floats) -> Floats:
    counts = draw_counts(drawn.shape[2], stream=1)
    picks = np.nan_to_num(weighted_mean(drawn, counts), nan=-np.inf).argmax(axis=1)
    return weighted_mean(left_out, 1.0 * (counts == 0))[np.arange(len(picks)), picks]


def _mean(gains: Floats) -> float | None:
    defined = gains[np.isfinite(gains)]
    return float(defined.mean()) if len(defined) else None
