"""The road paper's generator. Its training step is in `networks/unrolled_model.py`."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from augbench.methods.networks.neural_augmenter import NeuralAugmenter

if TYPE_CHECKING:
    from augbench.methods.networks.model import Model, Shape

Widths = tuple[PositiveInt, PositiveInt, PositiveInt]


class UnrolledGAN(NeuralAugmenter):
    """A convolutional GAN for each class, whose generator looks ahead at the discriminator."""

    name = "unrolled-gan"
    per_class = True
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {
            "iterations": 200,
            "batch_size": 16,
            "generator_widths": (32, 32, 16),
            "discriminator_widths": (16, 16, 16),
        },
        "smoke": {
            "iterations": 4,
            "batch_size": 4,
            "generator_widths": (8, 8, 8),
            "discriminator_widths": (8, 8, 8),
        },
    }

    iterations: PositiveInt = 10_000
    batch_size: PositiveInt = 32
    unrolling_steps: NonNegativeInt = 10
    latent: PositiveInt = 100
    generator_widths: Widths = (512, 256, 128)
    discriminator_widths: Widths = (32, 64, 128)
    generator_rate: PositiveFloat = 5e-4
    discriminator_rate: PositiveFloat = 1e-4
    objective: Literal["minimax", "non-saturating"] = "minimax"

    def model(self, shape: "Shape", compiled: bool) -> "Model":
        from augbench.methods.networks.unrolled_model import UnrolledModel

        return UnrolledModel(self, shape, compiled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        _, channels, steps = shape
        g, d = self.generator_widths, self.discriminator_widths
        generating = (g[0] * g[1] + 4 * g[1] * g[2]) * 3
        judging = (4 * d[0] + d[0] * d[1] + d[1] * d[2]) * (6 + 18 * self.unrolling_steps)
        products = self.batch_size * channels * steps * 9 / 16 * (generating + judging)
        return self.iterations * (1e-3 + 2e-11 * products)
