"""Rows with each class's mean curve, spectrum and channel correlations taken out, and put back.

The VAE and the diffusion model learn whitened rows. What a Gaussian can describe is then right
from the start, and a small network is left with the rest.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import fft

from augbench.methods.cases import Labels, Signals
from augbench.methods.networks.layout import Floats

# A class's estimates lean on those of all classes as much as on this many rows of its own.
BORROWED_ROWS = 2
# Keeps whitening from blowing up round-off where there is no power at all.
LEAST_POWER = 1e-4


class Whitening(NamedTuple):
    """Each field has an entry for each class."""

    mean: Floats  # (channels, steps)
    amplitude: Floats  # (channels, steps), of the cosine transform
    mixing: Floats  # (octaves, channels, channels): slow and fast parts may correlate differently

    @classmethod
    def of(cls, rows: Signals, y: Labels, classes: int) -> Self:
        """`rows` have mean zero."""
        members = [y == label for label in range(classes)]
        counts = np.bincount(y, minlength=classes)[:, None, None]

        def blended(sums: list[Floats]) -> Floats:
            pooled = np.sum(sums, 0) / len(rows)
            blend = (np.stack(sums) + BORROWED_ROWS * pooled) / (counts + BORROWED_ROWS)
            return blend.astype(np.float32)

        mean = blended([rows[own].sum(0) for own in members])
        waves = fft.dct(rows - mean[y], norm="ortho")
        amplitude = np.sqrt(
            blended([np.square(waves[own]).sum(0) for own in members]) + LEAST_POWER
        )
        waves /= amplitude[y]
        mixing = []
        for octave in _octaves(rows.shape[2]):
            band = waves[:, :, octave]
            sums = [np.tensordot(band[own], band[own], ((0, 2), (0, 2))) for own in members]
            powers, axes = np.linalg.eigh(blended(sums) / band.shape[2])
            mixing.append((axes * np.sqrt(powers.clip(LEAST_POWER))[:, None]) @ axes.mT)
        return cls(mean, amplitude, np.stack(mixing, 1))

    def whitened(self, rows: Signals, y: Labels) -> Signals:
        waves = fft.dct(rows - self.mean[y], norm="ortho") / self.amplitude[y]
        return fft.idct(_mixed(waves, np.linalg.inv(self.mixing), y), norm="ortho")

    def coloured(self, rows: Signals, y: Labels) -> Signals:
        waves = _mixed(fft.dct(rows, norm="ortho"), self.mixing, y)
        return fft.idct(waves * self.amplitude[y], norm="ortho") + self.mean[y]


def _octaves(steps: int) -> list[slice]:
    """The level, then ever wider bands."""
    return [slice(2**n - 1, 2 ** (n + 1) - 1) for n in range(steps.bit_length())]


def _mixed(waves: Signals, mixing: Floats, y: Labels) -> Signals:
    mixed = np.empty_like(waves)
    for label in np.unique(y):
        for matrix, octave in zip(mixing[label], _octaves(waves.shape[2]), strict=True):
            mixed[y == label, :, octave] = matrix @ waves[y == label, :, octave]
    return mixed
