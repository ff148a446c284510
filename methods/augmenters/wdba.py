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
        from augbench.methods.kernels.averaging import barycentres
        from augbench.methods.kernels.dtw import align

        centres, back = np.unique(picks, return_inverse=True)
        near = neighbours_of(real, rows, centres, self.neighbours)
        reach = band_steps(self.band, rows.shape[2])
        paths = align(real.standardised(rows), centres.repeat(near.shape[1]), near.ravel(), reach)
        pairs = np.arange(near.size).reshape(near.shape)[back]
        # The nearest neighbour weighs 1/2 (Forestier et al. 2017). Without the random factor,
        # a row would give the same mean each time that it is picked.
        distances = np.sqrt(paths.costs[pairs]) + 1e-12
        weights = 0.5 ** (distances / distances.min(axis=1, keepdims=True))
        weights *= rng.standard_exponential(weights.shape, np.float32)
        return barycentres(rows, picks, near[back], pairs, weights, paths.steps, paths.starts)
