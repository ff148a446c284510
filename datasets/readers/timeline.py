"""Where a log's rows stop following one another, and how fast they come."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.readers.table import Numbers

_MISSED_ROWS = 4  # more than this many make a gap
_PAUSE_SECONDS = 60


@dataclass(frozen=True, eq=False)
class Timeline:
    gaps: NDArray[np.bool_]  # true at the row after each one
    restarts: NDArray[np.bool_]  # the gaps that start a new trip: a long pause or a step back
    rate_hz: float | None


def timeline(seconds: Numbers) -> Timeline:
    """Jitter and repeated timestamps are not gaps. A row with no time follows the one before."""
    timed = np.flatnonzero(np.isfinite(seconds))
    steps = np.diff(seconds[timed])
    gaps, restarts = np.zeros((2, len(seconds)), bool)
    if not (steps > 0).any():
        return Timeline(gaps, restarts, None)
    rows = np.diff(timed)
    # A coarse clock ticks once in several rows, so its tick is longer than a row's step.
    tick = float(np.median((steps / rows)[steps > 0]))
    step = tick * float((steps != 0).mean())
    allowed = (tick + _MISSED_ROWS * step) * 1.001
    broken = (steps - step * (rows - 1) > allowed) | (steps < -allowed)
    gaps[timed[1:]] = broken
    restarts[timed[1:]] = broken & ((steps < 0) | (steps > _PAUSE_SECONDS))
    elapsed = steps[~broken].sum()
    return Timeline(gaps, restarts, float(rows[~broken].sum() / elapsed) if elapsed > 0 else None)


def runs_backwards(seconds: Numbers) -> bool:
    """Whether the newest row comes first."""
    steps = np.diff(seconds[:10_000])
    return bool((steps < 0).sum() > 20 * (steps > 0).sum())
