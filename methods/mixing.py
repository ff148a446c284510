"""What the methods that combine rows of one class have in common."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.augmenters.jitter import Jitter
from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.distances import nearest_others
from augbench.methods.method import Augmenter, State, spread_picks
from augbench.methods.plugin import Unsuitable

# Cells of one alignment: steps × the band's width. That is 5,000 steps at the usual band.
MOST_DTW_CELLS = 5_005_000
# Of cases × channels × cells.
MOST_DTW_WORK = 2e10
# Paths are kept as 16-bit steps.
MOST_DTW_STEPS = 30_000


class Mixer(Augmenter):
    """Write `mix`. A class of one row has nothing to be mixed with, and is jittered instead."""

    def mix(self, real: Cases, rows: Signals, picks: Labels, rng: np.random.Generator) -> Signals:
        """A new row from each pick, which is a position in `rows`: two or more, of one class."""
        raise NotImplementedError

    def picks(self, real: Cases, label: int, count: int, rng: np.random.Generator) -> Labels:
        """Positions in `real` of the rows to start from."""
        return spread_picks(real, label, count, rng)

    def generate(
        self, real: Cases, state: State, label: int, count: int, rng: np.random.Generator
    ) -> Signals:
        members = np.flatnonzero(real.y == label)
        if len(members) == 1:
            return Jitter().generate(real, state, label, count, rng)
        picks = np.searchsorted(members, self.picks(real, label, count, rng))
        return self.mix(real, real.X[members], picks, rng)


def random_others(picks: Labels, rows: int, rng: np.random.Generator) -> Labels:
    return (picks + rng.integers(1, rows, len(picks))) % rows


def neighbours_of(real: Cases, rows: Signals, picks: Labels, count: int) -> Labels:
    """The nearest others in `rows`, with every channel counting the same whatever its unit."""
    return nearest_others(real.standardised(rows), picks, min(count, len(rows) - 1))


def blend(rows: Signals, first: Labels, second: Labels, shares: NDArray[Any]) -> Signals:
    """The points that lie these shares of the way from the first rows to the second."""
    start, mixed = rows[first], rows[second]
    mixed -= start
    mixed *= shares.astype(np.float32)[:, None, None]
    mixed += start
    return mixed


def band_steps(band: float, steps: int) -> int:
    return max(1, round(band * steps))


def check_dtw_size(name: str, real: Cases, band: float) -> None:
    cases, channels, steps = real.X.shape
    cells = steps * (2 * band_steps(band, steps) + 1)
    for size, limit, unit in (
        (steps, MOST_DTW_STEPS, "steps"),
        (cells, MOST_DTW_CELLS, "steps × band width"),
        (cases * channels * cells, MOST_DTW_WORK, "cases × channels × steps × band width"),
    ):
        if size > limit:
            raise Unsuitable(
                f"{name} takes at most {limit:,.0f} {unit}, and this data has {size:,}; "
                "use shorter windows or a narrower band"
            )
