"""A conditional diffusion model that predicts velocity (Salimans and Ho 2022).

At angle a, a row is cos(a) × data + sin(a) × noise. The network predicts the derivative of that
with respect to a, and sampling follows it from a right angle down to zero.
"""

import math
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from augbench.methods.networks.layout import Floats, Layout
from augbench.methods.networks.model import Shape, normal
from augbench.methods.networks.patch_network import apply, patch_network
from augbench.methods.networks.whitened_model import WhitenedModel

if TYPE_CHECKING:
    from augbench.methods.augmenters.diffusion import Diffusion

FREQUENCIES = 4  # of the waves that tell the network the angle


class DiffusionModel(WhitenedModel):
    def __init__(self, options: "Diffusion", shape: Shape, alone: bool) -> None:
        super().__init__(shape, options.rate, alone)
        self._sampling_steps = options.sampling_steps
        patches, values = self.grid
        context = shape.classes + 2 * FREQUENCIES
        self.layout = Layout(patch_network(2 * values, context, patches, options.width, 2 * values))

    def noise(self, batch: int, rng: np.random.Generator) -> Floats:
        """Each row's angle, followed by its noise."""
        draws = rng.standard_normal((batch, 1 + math.prod(self.grid)), np.float32)
        draws[:, 0] = (np.arange(batch) + rng.random(batch)) * (math.pi / 2 / batch)
        return draws

    def loss(self, weights: Tensor, rows: Tensor, labels: Tensor, noise: Tensor) -> Tensor:
        angle, noise = noise[:, 0], noise[:, 1:].unflatten(1, self.grid)
        cos, sin = angle.cos()[:, None, None], angle.sin()[:, None, None]
        predicted = self._velocity(weights, cos * rows + sin * noise, labels, angle)
        return F.mse_loss(predicted, cos * noise - sin * rows)

    def patches(self, weights: Tensor, labels: Tensor, rng: np.random.Generator) -> Tensor:
        rows = normal((len(labels), *self.grid), rng, labels)
        stride, before = math.pi / 2 / self._sampling_steps, None
        for remaining in range(self._sampling_steps, 0, -1):
            angle = labels.new_full((len(labels),), remaining * stride)
            now = self._velocity(weights, rows, labels, angle)
            # Adams–Bashforth: second order, for one pass a step.
            rows = rows - stride * (now if before is None else 1.5 * now - 0.5 * before)
            before = now
        return rows

    def _velocity(self, weights: Tensor, rows: Tensor, labels: Tensor, angle: Tensor) -> Tensor:
        phases = angle[:, None] * 2 ** torch.arange(FREQUENCIES, device=angle.device)
        context = torch.cat([labels, phases.cos(), phases.sin()], 1)
        outputs = apply(self.layout.views(weights), torch.cat([rows, rows.abs()], 2), context)
        # A gain on each value lets rows with more channels than the network is wide be denoised.
        gain, offset = outputs.chunk(2, 2)
        return gain.tanh() * rows + offset
