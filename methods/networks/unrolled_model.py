"""The road paper's Unrolled GAN (§3.5, §4.3), for the rows of one class."""

from typing import TYPE_CHECKING

import numpy as np
from torch import Tensor

from augbench.methods.cases import Labels, Signals
from augbench.methods.networks.adam import GAN_DECAY, Adam, new_player
from augbench.methods.networks.convolutional import Discriminator, Generator
from augbench.methods.networks.folding import fold, folded_shape, unfold
from augbench.methods.networks.layout import Floats
from augbench.methods.networks.model import Arrays, Model, Shape, Tensors, normal, reach_of
from augbench.methods.networks.traced import Pass, Traced
from augbench.methods.networks.unrolling import Critic, TracedCritic, unroll

if TYPE_CHECKING:
    from augbench.methods.augmenters.unrolled_gan import UnrolledGAN

# A steady loss varies at most this many times as much as it has typically done.
STEADY_SPREAD = 1.25


class UnrolledModel(Model):
    losses = ("generator_loss", "discriminator_loss")

    def __init__(self, options: "UnrolledGAN", shape: Shape, compiled: bool) -> None:
        self.options, self.shape, self.compiled = options, shape, compiled
        image = folded_shape(shape.channels, shape.steps)
        self.generator = Generator(options.latent, options.generator_widths, image)
        self.discriminator = Discriminator(options.discriminator_widths, image)
        self._generating: Pass = Traced(self.generator)
        self._critic: Critic = TracedCritic(self.discriminator)
        adam = Adam
        if compiled:
            from augbench.methods.networks import adam_cpu, convolutional_cpu, critic_cpu

            self._generating = convolutional_cpu.CompiledGenerator(self.generator)
            self._critic = critic_cpu.CompiledCritic(self.discriminator)
            adam = adam_cpu.CompiledAdam
        self._generator_adam = adam(options.generator_rate, GAN_DECAY)
        self._discriminator_adam = adam(options.discriminator_rate, GAN_DECAY)

    def start(self, rows: Signals, y: Labels, rng: np.random.Generator) -> tuple[Floats, Arrays]:
        images = fold(rows)
        return images, {
            "generator": new_player(self.generator.initial(rng)),
            "discriminator": new_player(self.discriminator.layout.initial(rng)),
            "reach": reach_of(rows).repeat(images.shape[1] // self.shape.channels)[:, None],
        }

    def noise(self, batch: int, rng: np.random.Generator) -> Floats:
        return rng.standard_normal((batch, self.options.latent), np.float32)

    def step(
        self, variables: Tensors, rows: Tensor, labels: Tensor, noise: Tensor, count: Tensor
    ) -> Tensor:
        generator, discriminator = variables["generator"], variables["discriminator"]
        reach, options = variables["reach"], self.options
        bounded = (self._generating.forward(generator[0], noise) / reach).tanh()
        self._critic.show(rows, bounded * reach)
        unrolled = unroll(
            self._critic,
            self._discriminator_adam,
            discriminator,
            count,
            options.unrolling_steps,
            options.objective,
        )
        slope = unrolled.fake_gradient * (1 - bounded.square())
        self._generator_adam.update(generator, self._generating.weights_gradient(slope), count)
        discriminator.copy_(unrolled.discriminator)
        return unrolled.losses

    def sampler(self, variables: Tensors) -> Tensors:
        return {"weights": variables["generator"][0], "reach": variables["reach"]}

    def sample(self, sampler: Tensors, labels: Tensor, rng: np.random.Generator) -> Signals:
        noise = normal((len(labels), self.options.latent), rng, labels)
        reach = sampler["reach"]
        images = (self.generator(sampler["weights"], noise) / reach).tanh() * reach
        return unfold(images.cpu().numpy(), self.shape.channels, self.shape.steps)

    def rank(self, curves: Arrays) -> tuple[float, ...]:
        """The paper accepts any checkpoint where G's loss is flat and steady; MMD picks one."""
        means, spreads = curves["generator_loss"], curves["generator_loss_spread"]
        flat = len(means) > 1 and abs(means[-1] - means[-2]) <= spreads[-1]
        steady = spreads[-1] <= STEADY_SPREAD * np.median(spreads[len(spreads) // 2 :])
        return float(not (flat and steady)), float(curves["mmd"][-1])
