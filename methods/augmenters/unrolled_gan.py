"""The road paper's generator. Its training step is in `networks/unrolled_model.py`."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Checkpoints, Job, State
from augbench.methods.networks import tuning
from augbench.methods.networks.neural_augmenter import BatchSize, Iterations, NeuralAugmenter, Width

if TYPE_CHECKING:
    from augbench.methods.networks.model import Model, Shape

Widths = tuple[Width, Width, Width]

PILOT_SHARE = 0.1  # of the iterations


class UnrolledGAN(NeuralAugmenter):
    """A convolutional GAN for each class, whose generator looks ahead at the discriminator."""

    name = "unrolled-gan"
    per_class = True
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        # Narrow networks need higher rates to move as far in an update.
        "quick": {
            "iterations": 1600,
            "batch_size": 8,
            "latent": 32,
            "generator_widths": (32, 32, 16),
            "discriminator_widths": (8, 16, 16),
            "generator_rate": 0.003,
            "discriminator_rate": 0.0007,
        },
        "smoke": {
            "iterations": 4,
            "batch_size": 4,
            "generator_widths": (8, 8, 8),
            "discriminator_widths": (8, 8, 8),
        },
    }

    iterations: Iterations = 10_000
    batch_size: BatchSize = 32
    unrolling_steps: int = Field(10, ge=0, le=100, description="K; 0 is a plain GAN")
    latent: Width = 100
    generator_widths: Widths = (512, 256, 128)
    discriminator_widths: Widths = (32, 64, 128)
    generator_rate: PositiveFloat = 5e-4
    discriminator_rate: PositiveFloat = 1e-4
    objective: Literal["minimax", "non-saturating"] = "minimax"
    autotune: bool = Field(False, description="choose widths and rates from short pilot fits")

    def model(self, shape: "Shape", compiled: bool) -> "Model":
        from augbench.methods.networks.unrolled_model import UnrolledModel

        return UnrolledModel(self, shape, compiled)

    def learn_together(self, jobs: Sequence[Job]) -> list[State]:
        if self.autotune:
            return [self._learn_tuned(job) for job in jobs]
        return super().learn_together(jobs)

    def generate(
        self, real: Cases, state: State, label: int, count: int, rng: np.random.Generator
    ) -> Signals:
        if self.autotune:
            return self._with(tuning.restored(state)).generate(real, state, label, count, rng)
        return super().generate(real, state, label, count, rng)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        _, channels, steps = shape
        (g1, g2, g3), (d1, d2, d3) = self.generator_widths, self.discriminator_widths
        generating = 3 * (g1 * g2 + 4 * g2 * g3)
        judging = (10 * d1 + d1 * d2 + d2 * d3) * (6 + 18 * self.unrolling_steps)
        # Wide layers run nearer to the processor's peak.
        pace = 1.1e-11 if min(self.batch_size, d1) >= 32 else 2.2e-11
        products = self.batch_size * channels * steps * 9 / 16 * (generating + judging)
        iteration = 4e-4 * (1 + self.unrolling_steps) + pace * products
        return self.iterations * iteration * (1.3 if self.autotune else 1)

    def _learn_tuned(self, job: Job) -> State:
        pilot_seed, progress = job.rng.integers(2**63), job.checkpoints.latest()

        def pilot(settings: tuning.Settings) -> State:
            short = self._with(settings, iterations=math.ceil(PILOT_SHARE * self.iterations))
            return short.learn(
                job.real, job.label, np.random.default_rng(pilot_seed), Checkpoints()
            )

        if progress is None:
            settings = tuning.tune({name: getattr(self, name) for name in tuning.TUNED}, pilot)
        else:
            settings = tuning.restored(progress)
        checkpoints = tuning.TunedCheckpoints(job.checkpoints, settings, progress)
        state = self._with(settings).learn(job.real, job.label, job.rng, checkpoints)
        return state | tuning.stored(settings)

    def _with(self, settings: tuning.Settings, **others: int) -> Self:
        return self.model_validate(dict(self) | settings | others | {"autotune": False})
