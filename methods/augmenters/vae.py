"""A conditional VAE. Its loss and sampling are in `networks/vae_model.py`."""

from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, PositiveFloat

from augbench.methods.networks.neural_augmenter import BatchSize, Iterations, NeuralAugmenter, Width

if TYPE_CHECKING:
    from augbench.methods.networks.model import Model, Shape


class VAE(NeuralAugmenter):
    """A conditional variational autoencoder whose decoder gives each value a mean and a spread."""

    name = "vae"
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {"iterations": 1200, "width": 32},
        "smoke": {"iterations": 10, "batch_size": 8, "width": 8},
    }

    iterations: Iterations = 10_000
    batch_size: BatchSize = 32
    width: Width = 64
    latent: Width = Field(8, description="values for the whole row, and for each patch of 4 steps")
    rate: PositiveFloat = 0.003

    def model(self, shape: "Shape", compiled: bool) -> "Model":
        from augbench.methods.networks.vae_model import VaeModel

        return VaeModel(self, shape, alone=compiled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        _, channels, steps = shape
        products = self.batch_size * steps * self.width * (4.5 * self.width + 4 * channels + 100)
        return self.iterations * (3e-3 + 1.4e-10 * products)
