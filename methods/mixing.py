"""What the methods that combine rows of one class have in common."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.augmenters.jitter import Jitter
from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.distances import nearest_others
from augbench.methods.method import Augmenter, State, spread_picks
from augbench.methods.plugin import Unsuitable

MOST_DTW_STEPS = 10_000
# Of cases × channels × steps × the steps within the band.
MOST_DTW_WORK = 2e10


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
    steps = real.X.shape[2]
    if steps > MOST_DTW_STEPS:
        raise Unsuitable(f"{name} takes at most {MOST_DTW_STEPS:,} steps; use shorter windows")
    work = real.X.size * (2 * band_steps(band, steps) + 1)
    if work > MOST_DTW_WORK:
        raise Unsuitable(
            f"{name} takes at most {MOST_DTW_WORK:.0e} values × steps in the band, and this data "
            f"has {work:.1e}; use shorter windows or a narrower band"
        )
