"""The driving paper's generator. Its training step is in `networks/rcgan_model.py`."""

from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, PositiveFloat

from augbench.methods.networks.neural_augmenter import BatchSize, Iterations, NeuralAugmenter, Width

if TYPE_CHECKING:
    from augbench.methods.networks.model import Model, Shape


class RCGAN(NeuralAugmenter):
    """A recurrent conditional GAN: an LSTM generator against an LSTM discriminator."""

    name = "rcgan"
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        # At a rate of 1, D often diverges.
        "quick": {
            "iterations": 5000,
            "batch_size": 8,
            "hidden": 64,
            "latent": 16,
            "generator_rate": 0.0016,
            "discriminator_rate": 0.7,
        },
        "smoke": {"iterations": 10, "batch_size": 4, "hidden": 16, "latent": 4},
    }

    iterations: Iterations = 300_000  # 5,000 epochs of 60 trips
    batch_size: BatchSize = 1
    hidden: Width = 100
    latent: Width = 25
    generator_rate: PositiveFloat = 0.001
    discriminator_rate: PositiveFloat = 0.1
    smoothing: float = Field(0.1, ge=0, lt=1)
    peepholes: bool = False

    def model(self, shape: "Shape", compiled: bool) -> "Model":
        from augbench.methods.networks.rcgan_model import RcganModel

        return RcganModel(self, shape, compiled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        _, channels, steps = shape
        products = self.hidden * (self.hidden + self.latent + channels + 40)
        return self.iterations * (3e-4 + steps * products * (1e-10 + 7e-10 * self.batch_size))
