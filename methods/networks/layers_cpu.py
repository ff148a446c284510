"""Linear layers on arrays shaped (cells, rows, channels), and the steps between them."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from augbench.methods.kernels.compiling import kernel
from augbench.methods.networks.convolutional import LEAK, TAPS, Grid
from augbench.methods.networks.layout import Floats
from augbench.methods.networks.products import ZERO, links_of, mixed_product

Table = NDArray[np.int64]

_LEAK = np.float32(LEAK)


def neighbours(fine: Grid, stride: int) -> Table:
    """For each cell of a convolution's output and each tap, the input cell, or -1 for padding."""
    cells = np.pad(np.arange(math.prod(fine)).reshape(fine), 1, constant_values=-1)
    windows = np.lib.stride_tricks.sliding_window_view(cells, (3, 3))[::stride, ::stride]
    return np.array(windows, np.int64).reshape(-1, TAPS)


class Layer:
    """Each wire (out, in, tap) adds `x[in] @ weights[tap]` to `y[out]`."""

    def __init__(self, wires: Iterable[tuple[int, int, int]]) -> None:
        wires = list(wires)
        self._forward = links_of(wires)
        self._backward = links_of((source, target, tap) for target, source, tap in wires)
        self._by_tap = links_of((tap, source, target) for target, source, tap in wires)
        self.cells = len(self._forward)

    @classmethod
    def convolution(cls, fine: Grid, stride: int, transposed: bool = False) -> "Layer":
        table = neighbours(fine, stride)
        wires = [(cell, table[cell, tap], tap) for cell, tap in np.argwhere(table >= 0)]
        return cls([(b, a, tap) for a, b, tap in wires] if transposed else wires)

    @classmethod
    def pointwise(cls, grid: Grid) -> "Layer":
        return cls((cell, cell, 0) for cell in range(math.prod(grid)))

    def forward(self, y: Floats, start: Floats, x: Floats, weights: Floats) -> None:
        mixed_product(y, start, x, weights, self._forward)

    def backward(self, at_x: Floats, start: Floats, at_y: Floats, weights: Floats) -> None:
        mixed_product(at_x, start, at_y, weights.mT, self._backward)

    def gradient(self, at_weights: Floats, x: Floats, at_y: Floats, start: Floats = ZERO) -> None:
        mixed_product(at_weights, start, x.mT, at_y, self._by_tap)


@kernel()
def leak(values: Floats) -> None:
    flat = values.reshape(-1)
    for i in range(len(flat)):
        flat[i] = flat[i] if flat[i] > 0 else _LEAK * flat[i]


@kernel()
def gate(slopes: Floats, activations: Floats) -> None:
    """Multiply by the slope that the leaky ReLU had at `activations`."""
    flat, signs = slopes.reshape(-1), activations.reshape(-1)
    for i in range(len(flat)):
        flat[i] = flat[i] if signs[i] > 0 else _LEAK * flat[i]


@kernel()
def sum_channels(sums: Floats, values: Floats) -> None:
    """The gradient of a bias shaped (1, 1, channels)."""
    cells, rows, channels = values.shape
    flat, totals = values.reshape(cells, -1), np.zeros(rows * channels, np.float32)
    for cell in range(cells):
        for i in range(len(totals)):
            totals[i] += flat[cell, i]
    sums[:] = 0
    for row in range(rows):
        for channel in range(channels):
            sums[0, 0, channel] += totals[row * channels + channel]


@kernel()
def gather(patches: Floats, images: Floats, table: Table) -> None:
    """Cut flat images into patches shaped (cells, rows, taps)."""
    for cell in range(len(table)):
        for tap in range(TAPS):
            pixel = table[cell, tap]
            for row in range(len(images)):
                patches[cell, row, tap] = images[row, pixel] if pixel >= 0 else 0


@kernel()
def scatter(images: Floats, patches: Floats, table: Table) -> None:
    """Add patches onto flat images: the transpose of `gather`."""
    for cell in range(len(table)):
        for tap in range(TAPS):
            pixel = table[cell, tap]
            if pixel >= 0:
                for row in range(len(images)):
                    images[row, pixel] += patches[cell, row, tap]
