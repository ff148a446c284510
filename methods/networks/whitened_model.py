"""What the VAE and the diffusion model share: whitened patches, and descent on a single loss."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from augbench.methods.cases import Labels, Signals
from augbench.methods.networks.adam import Adam, new_player
from augbench.methods.networks.averaging import follow
from augbench.methods.networks.layout import Floats, Layout
from augbench.methods.networks.model import Arrays, Model, Shape, Tensors
from augbench.methods.networks.whitening import Whitening

PATCH_STEPS = 4


class WhitenedModel(Model):
    """Set `layout`, and write `loss` and `patches`. Rows are shaped (rows, *self.grid)."""

    losses = ("loss",)
    judgings = 5
    layout: Layout

    def __init__(self, shape: Shape, rate: float, alone: bool) -> None:
        """A fit that trains `alone` on the CPU can do without `torch.func`, which is slow there."""
        self.shape, self._adam = shape, Adam(rate)
        self._gradient_and_loss: Callable[..., tuple[Tensor, Tensor]]
        self._gradient_and_loss = torch.func.grad_and_value(self.loss)
        if alone:
            from augbench.methods.networks.adam_cpu import CompiledAdam

            self._gradient_and_loss, self._adam = self._backpropagated, CompiledAdam(rate)
        self.grid = -(-shape.steps // PATCH_STEPS), PATCH_STEPS * shape.channels

    def loss(self, weights: Tensor, rows: Tensor, labels: Tensor, noise: Tensor) -> Tensor:
        raise NotImplementedError

    def patches(self, weights: Tensor, labels: Tensor, rng: np.random.Generator) -> Tensor:
        """A new row for each label."""
        raise NotImplementedError

    def start(self, rows: Signals, y: Labels, rng: np.random.Generator) -> tuple[Floats, Arrays]:
        whitening = Whitening.of(rows, y, self.shape.classes)
        gap = -self.shape.steps % PATCH_STEPS
        padded = np.pad(whitening.whitened(rows, y), ((0, 0), (0, 0), (0, gap)))
        padded[:, :, self.shape.steps :] = rng.standard_normal((*rows.shape[:2], gap))
        weights = self.layout.initial(rng)
        variables = {"player": new_player(weights), "average": weights, **whitening._asdict()}
        return padded.mT.reshape(len(rows), *self.grid), variables

    def step(
        self, variables: Tensors, rows: Tensor, labels: Tensor, noise: Tensor, count: Tensor
    ) -> Tensor:
        player, average = variables["player"], variables["average"]
        gradient, loss = self._gradient_and_loss(player[0], rows, labels, noise)
        self._adam.update(player, gradient, count)
        follow(average, player[0], count)
        return loss[None]

    def sampler(self, variables: Tensors) -> Tensors:
        return {name: variables[name] for name in ("average", *Whitening._fields)}

    def sample(self, sampler: Tensors, labels: Tensor, rng: np.random.Generator) -> Signals:
        patches = self.patches(sampler["average"], labels, rng).cpu().numpy()
        rows = patches.reshape(len(labels), -1, self.shape.channels)[:, : self.shape.steps].mT
        whitening = Whitening(*(sampler[name].cpu().numpy() for name in Whitening._fields))
        return whitening.coloured(rows, labels.argmax(1).cpu().numpy())

    def _backpropagated(self, weights: Tensor, *batch: Tensor) -> tuple[Tensor, Tensor]:
        with torch.enable_grad():
            leaf = weights.detach().requires_grad_()
            loss = self.loss(leaf, *batch)
            return torch.autograd.grad(loss, leaf)[0], loss.detach()
