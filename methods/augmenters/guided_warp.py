import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.mixing import Mixer, band_steps, check_dtw_size, random_others
from augbench.methods.timing import random_slices, read_at


class GuidedWarp(Mixer):
    """Gives a row the timing of another row of its class, found by DTW."""

    name = "guided-warp"
    band: float = Field(0.1, gt=0, le=1, description="the widest shift, as a share of the length")
    keep: float = Field(0.95, gt=0, le=1, description="a slice, so that a pair gives many rows")

    def check(self, real: Cases) -> None:
        check_dtw_size(self.name, real, self.band)

    def mix(self, real: Cases, rows: Signals, picks: Labels, rng: np.random.Generator) -> Signals:
        from augbench.methods.kernels.averaging import matched_steps
        from augbench.methods.kernels.dtw import align

        steps = rows.shape[2]
        guides = random_others(picks, len(rows), rng)
        paths = align(real.standardised(rows), guides, picks, band_steps(self.band, steps))
        clocks = matched_steps(paths.steps, paths.starts)
        sliced = read_at(clocks[:, None], random_slices(len(picks), steps, self.keep, rng))
        return read_at(rows[picks], sliced[:, 0])
