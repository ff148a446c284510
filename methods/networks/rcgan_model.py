"""The recurrent conditional GAN (driving paper, §IV-C; Esteban, Hyland and Rätsch 2017)."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from augbench.methods.cases import Labels, Signals
from augbench.methods.networks.adam import GAN_DECAY, Adam, new_player
from augbench.methods.networks.averaging import follow
from augbench.methods.networks.layout import Floats
from augbench.methods.networks.model import Arrays, Model, Shape, Tensors, normal, reach_of
from augbench.methods.networks.recurrent import Recurrent, TracedRecurrent

if TYPE_CHECKING:
    from augbench.methods.augmenters.rcgan import RCGAN
    from augbench.methods.networks.recurrent_cpu import CompiledRecurrent


class RcganModel(Model):
    losses = ("generator_loss", "discriminator_loss")

    def __init__(self, options: "RCGAN", shape: Shape, compiled: bool) -> None:
        self.options, self.shape, self.compiled = options, shape, compiled
        hidden, peepholes = options.hidden, options.peepholes
        self.generator = Recurrent(
            options.latent + shape.classes, hidden, shape.channels, peepholes
        )
        self.discriminator = Recurrent(shape.channels + shape.classes, hidden, 1, peepholes)
        kernel: Callable[[Recurrent], TracedRecurrent | CompiledRecurrent] = TracedRecurrent
        adam = Adam
        if compiled:
            from augbench.methods.networks import adam_cpu, recurrent_cpu

            kernel, adam = recurrent_cpu.CompiledRecurrent, adam_cpu.CompiledAdam
        self._generating = kernel(self.generator)
        self._judging = kernel(self.discriminator)
        self._adam = adam(options.generator_rate, GAN_DECAY)

    def start(self, rows: Signals, y: Labels, rng: np.random.Generator) -> tuple[Floats, Arrays]:
        targets = np.array([[1 - self.options.smoothing], [0]], np.float32)  # real, then fake
        weights = self.generator.initial(rng)
        return rows, {
            "generator": new_player(weights),
            "average": weights,
            "discriminator": self.discriminator.initial(rng),
            "reach": reach_of(rows),
            "targets": targets.repeat(self.options.batch_size, 0),
        }

    def noise(self, batch: int, rng: np.random.Generator) -> Floats:
        return rng.standard_normal((self.shape.steps, 2 * batch, self.options.latent), np.float32)

    def step(
        self, variables: Tensors, rows: Tensor, labels: Tensor, noise: Tensor, count: Tensor
    ) -> Tensor:
        generator, discriminator = variables["generator"], variables["discriminator"]
        reach, targets = variables["reach"], variables["targets"]
        batch, channels, steps = rows.shape
        share = 1 / (batch * steps)
        labels = torch.cat([labels, labels]).expand(steps, -1, -1)

        # D's round leaves G as it is, so one pass makes the fakes of both rounds.
        drawn = self._generating.forward(generator[0], torch.cat([noise, labels], 2))
        bounded = (drawn / reach).tanh()
        fakes = torch.cat([bounded * reach, labels], 2)

        real = torch.cat([rows.permute(2, 0, 1), labels[:, :batch]], 2)
        logits = self._judging.forward(discriminator, torch.cat([real, fakes[:, batch:]], 1))
        discriminator_loss = (F.softplus(logits) - targets * logits).sum()
        gradient = self._judging.weights_gradient(logits.sigmoid() - targets)
        discriminator.sub_(gradient, alpha=self.options.discriminator_rate * share)

        doubts = -self._judging.forward(discriminator, fakes[:, :batch])
        generator_loss = F.softplus(doubts).sum()
        at_inputs = self._judging.inputs_gradient(doubts.sigmoid() * -share)
        slope = at_inputs[:, :, :channels] * (1 - bounded[:, :batch].square())
        gradient = self._generating.weights_gradient(slope)
        self._adam.update(generator, gradient, count)
        follow(variables["average"], generator[0], count)
        return torch.stack([generator_loss, discriminator_loss]) * share

    def sampler(self, variables: Tensors) -> Tensors:
        return {"weights": variables["average"], "reach": variables["reach"]}

    def sample(self, sampler: Tensors, labels: Tensor, rng: np.random.Generator) -> Signals:
        steps, reach = self.shape.steps, sampler["reach"]
        noise = normal((steps, len(labels), self.options.latent), rng, labels)
        inputs = torch.cat([noise, labels.expand(steps, -1, -1)], 2)
        rows = (self.generator(sampler["weights"], inputs) / reach).tanh() * reach
        return rows.permute(1, 2, 0).cpu().numpy()

    def rank(self, curves: Arrays) -> tuple[float, ...]:
        return (float(curves["mmd"][-1]),)
