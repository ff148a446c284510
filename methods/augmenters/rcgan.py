"""The driving paper's generator. Its training step is in `networks/rcgan_model.py`."""

from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, PositiveFloat, PositiveInt

from augbench.methods.networks.neural_augmenter import NeuralAugmenter

if TYPE_CHECKING:
    from augbench.methods.networks.model import Model, Shape


class RCGAN(NeuralAugmenter):
    """A recurrent conditional GAN: an LSTM generator against an LSTM discriminator."""

    name = "rcgan"
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {"iterations": 300, "batch_size": 8, "hidden": 32, "latent": 8},
        "smoke": {"iterations": 10, "batch_size": 4, "hidden": 16, "latent": 4},
    }

    iterations: PositiveInt = 300_000  # 5,000 epochs of 60 trips
    batch_size: PositiveInt = 1
    hidden: PositiveInt = 100
    latent: PositiveInt = 25
    generator_rate: PositiveFloat = 0.001
    discriminator_rate: PositiveFloat = 0.1
    smoothing: float = Field(0.1, ge=0, lt=1)
    peepholes: bool = False

    def model(self, shape: "Shape", compiled: bool) -> "Model":
        from augbench.methods.networks.rcgan_model import RcganModel

        return RcganModel(self, shape, compiled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        _, channels, steps = shape
        weights = 4 * self.hidden * (self.hidden + (self.latent + channels) / 2)
        return self.iterations * (2e-4 + steps * weights * (1e-10 + 2.5e-10 * self.batch_size))
