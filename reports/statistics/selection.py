"""The gain to expect of a method that was picked for scoring best.

Bootstrap bias-corrected cross-validation (Tsamardinos et al.): pick the best on a draw of the
results, score that pick on what the draw left out, and average.
"""

from collections.abc import Sequence

import numpy as np

from augbench.reports.metrics import Floats, Labels
from augbench.reports.statistics.bootstrap import CaseBootstrap, draw_counts, weighted_mean


def corrected_over_folds(gains: Floats, repeats: Labels) -> float | None:
    """From (candidates, folds) gains. Only folds of one repeat share no test case."""
    held_out = []
    for repeat in np.unique(repeats):
        own = gains[None, :, repeats == repeat]
        held_out.append(_gain_of_picks(own, own))
    return _mean(np.concatenate(held_out))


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
