"""A conditional variational autoencoder (Kingma and Welling 2014; Sohn, Lee and Yan 2015)."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from augbench.methods.networks.layout import Floats, Layout
from augbench.methods.networks.model import Shape, normal
from augbench.methods.networks.patch_network import apply, patch_network
from augbench.methods.networks.whitened_model import WhitenedModel

if TYPE_CHECKING:
    from augbench.methods.augmenters.vae import VAE

# Log standard deviations stay within this, so that no single value can blow the loss up.
LOG_SCALE_LIMIT = 3.0


class VaeModel(WhitenedModel):
    """The latent has a few values for the whole row, and as many again for each patch."""

    def __init__(self, options: "VAE", shape: Shape, alone: bool) -> None:
        super().__init__(shape, options.rate, alone)
        (patches, values), latent, width = self.grid, options.latent, options.width
        self._latent = patches + 1, latent
        encoder = patch_network(2 * values, shape.classes, patches, width, 4 * latent)
        decoder = patch_network(2 * latent, shape.classes + latent, patches, width, 2 * values)
        self.layout, self._split = Layout(encoder + decoder), len(encoder)

    def noise(self, batch: int, rng: np.random.Generator) -> Floats:
        return rng.standard_normal((batch, *self._latent), np.float32)

    def loss(self, weights: Tensor, rows: Tensor, labels: Tensor, noise: Tensor) -> Tensor:
        """The negative evidence lower bound for each value, less a constant."""
        views = self.layout.views(weights)
        # Magnitudes let the encoder see loudness from its first update.
        whole, local = apply(views[: self._split], torch.cat([rows, rows.abs()], 2), labels).chunk(
            2, 2
        )
        mean, log_scale = _gaussian(torch.cat([whole.mean(1, keepdim=True), local], 1))
        divergence = (mean.square() + (2 * log_scale).exp() - 1) / 2 - log_scale
        centre, log_spread = self._decoded(views, mean + log_scale.exp() * noise, labels)
        surprise = ((rows - centre) / log_spread.exp()).square() / 2 + log_spread
        return (surprise.sum() + divergence.sum()) / rows.numel()

    def patches(self, weights: Tensor, labels: Tensor, rng: np.random.Generator) -> Tensor:
        latent = normal((len(labels), *self._latent), rng, labels)
        centre, log_spread = self._decoded(self.layout.views(weights), latent, labels)
        # The centre alone would be smoother than any real row.
        return centre + log_spread.exp() * normal(centre.shape, rng, labels)

    def _decoded(
        self, views: list[Tensor], latent: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor]:
        whole, local = latent[:, :1], latent[:, 1:]
        inputs = torch.cat([whole.expand_as(local), local], 2)
        return _gaussian(apply(views[self._split :], inputs, torch.cat([labels, whole[:, 0]], 1)))


def _gaussian(outputs: Tensor) -> tuple[Tensor, Tensor]:
    mean, raw = outputs.chunk(2, 2)
    return mean, LOG_SCALE_LIMIT * (raw / LOG_SCALE_LIMIT).tanh()
