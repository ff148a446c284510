import numpy as np
from pydantic import Field

from augbench.methods.augmenters.jitter import Jitter
from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.mixing import Mixer, band_steps, check_dtw_size, random_others


class Spawner(Mixer):
    """The mean of two rows of a class, aligned by DTW through a random step, plus noise."""

    name = "spawner"
    band: float = Field(0.1, gt=0, le=1, description="the widest shift, as a share of the length")
    sigma: float = Field(0.05, ge=0, description="of the noise, as in jitter")

    def check(self, real: Cases) -> None:
        check_dtw_size(self.name, real, self.band)

    def mix(self, real: Cases, rows: Signals, picks: Labels, rng: np.random.Generator) -> Signals:
        from augbench.methods.kernels.averaging import aligned_means
        from augbench.methods.kernels.dtw import align

        steps = rows.shape[2]
        partners = random_others(picks, len(rows), rng)
        cuts = rng.integers(1, max(steps, 2), len(picks))
        paths = align(real.standardised(rows), picks, partners, band_steps(self.band, steps), cuts)
        means = aligned_means(rows, picks, partners, paths.steps, paths.starts)
        return Jitter(sigma=self.sigma).transform(means, real, rng) if self.sigma else means
