"""The road paper's generator and discriminator (§4.3), in plain torch.

Kernels are 3 × 3 with padding 1, and are stored as (9, inputs, outputs). A stride of 2 halves a
side, rounding up, so the paper's 12 × 25 image meets grids of 6 × 13 and 3 × 7.
"""

import math

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from augbench.methods.networks.layout import Floats, Layout, Part

Grid = tuple[int, int]
Widths = tuple[int, int, int]

LEAK = 0.2
TAPS = 9
WHOLE_ROW_LATENTS = 4
# Keeps the variance level from layer to layer, whatever the widths.
GAIN = math.sqrt(2 / (1 + LEAK**2))


def grids(image: Grid) -> tuple[Grid, Grid, Grid]:
    height, width = image
    return image, (-(-height // 2), -(-width // 2)), (-(-height // 4), -(-width // 4))


def _convolution(inputs: int, outputs: int, gain: float = GAIN) -> list[Part]:
    return [Part((TAPS, inputs, outputs), gain / math.sqrt(TAPS * inputs)), Part((1, 1, outputs))]


class Generator:
    """(rows, latent) → (rows, height, width), before the tanh."""

    def __init__(self, latent: int, widths: Widths, image: Grid) -> None:
        self.latent, self.widths, self.grids = latent, widths, grids(image)
        cells = math.prod(self.grids[2])
        self.layout = Layout(
            [
                Part((cells, latent, widths[0]), GAIN / math.sqrt(latent)),
                Part((cells, 1, widths[0])),
                # With a stride of 2, an output meets a quarter of the taps.
                *_convolution(widths[0], widths[1], 2 * GAIN),
                *_convolution(widths[1], widths[2], 2 * GAIN),
                *_convolution(widths[2], 1, 0.5),
            ]
        )

    def initial(self, rng: np.random.Generator) -> Floats:
        """Half of the first layer starts alike in every cell, and reads only a few latent values.

        Real rows are loud or quiet throughout, which independent cells take very long to learn.
        """
        weights = self.layout.initial(rng)
        shared = self.layout.views(weights)[0][:, :, : self.widths[0] // 2]
        few = min(self.latent, WHOLE_ROW_LATENTS)
        shared[:, :few] = shared[0, :few] * math.sqrt(self.latent / few)
        shared[:, few:] = 0
        return weights

    def __call__(self, weights: Tensor, noise: Tensor) -> Tensor:
        entry, entry_bias, *layers = self.layout.views(weights)
        image, half, quarter = self.grids
        x = (noise @ entry + entry_bias).permute(1, 2, 0).unflatten(2, quarter)
        for kernel, bias, stride, grid in zip(
            layers[::2], layers[1::2], (2, 2, 1), (half, image, image), strict=True
        ):
            kernel = kernel.permute(1, 2, 0).unflatten(2, (3, 3))
            extra = [(side - 1) % stride for side in grid]
            x = F.conv_transpose2d(F.leaky_relu(x, LEAK), kernel, bias.flatten(), stride, 1, extra)
        return x.squeeze(1)


class Discriminator:
    """(rows, height, width) → a logit for each row."""

    def __init__(self, widths: Widths, image: Grid) -> None:
        self.widths, self.grids = widths, grids(image)
        cells = math.prod(self.grids[2])
        self.layout = Layout(
            [
                *_convolution(1, widths[0]),
                *_convolution(widths[0], widths[1]),
                *_convolution(widths[1], widths[2]),
                Part((cells, widths[2], 1), 0.5 / math.sqrt(cells * widths[2])),
                Part((1, 1, 1)),
            ]
        )

    def __call__(self, weights: Tensor, images: Tensor) -> Tensor:
        *layers, head, head_bias = self.layout.views(weights)
        x = images.unsqueeze(1)
        for kernel, bias, stride in zip(layers[::2], layers[1::2], (2, 2, 1), strict=True):
            kernel = kernel.permute(2, 1, 0).unflatten(2, (3, 3))
            x = F.leaky_relu(F.conv2d(x, kernel, bias.flatten(), stride, 1), LEAK)
        return x.flatten(1) @ head.transpose(0, 1).flatten() + head_bias.flatten()
