import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.mixing import Mixer, band_steps, check_dtw_size, neighbours_of


class WeightedDba(Mixer):
    """A weighted mean of a row and its nearest rows of the class, each aligned to it by DTW."""

    name = "wdba"
    band: float = Field(0.1, gt=0, le=1, description="the widest shift, as a share of the length")
    neighbours: int = Field(6, ge=1)

    def check(self, real: Cases) -> None:
        check_dtw_size(self.name, real, self.band)

    def mix(self, real: Cases, rows: Signals, picks: Labels, rng: np.random.Generator) -> Signals:
        from augbench.methods.kernels.dtw import barycentres

        near = neighbours_of(real, rows, picks, self.neighbours)
        # Without these, a row would give the same mean each time that it is picked.
        luck = rng.exponential(size=near.shape)
        reach = band_steps(self.band, rows.shape[2])
        return barycentres(rows, real.standardised(rows), picks, near, luck, reach)
