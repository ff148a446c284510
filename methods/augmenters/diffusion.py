"""A conditional diffusion model. Its loss and sampling are in `networks/diffusion_model.py`."""

from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, PositiveFloat

from augbench.methods.networks.neural_augmenter import BatchSize, Iterations, NeuralAugmenter, Width

if TYPE_CHECKING:
    from augbench.methods.networks.model import Model, Shape


class Diffusion(NeuralAugmenter):
    """A small conditional diffusion model, which turns noise into a row in a few steps."""

    name = "diffusion"
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {"iterations": 2000, "width": 48, "sampling_steps": 10},
        "smoke": {"iterations": 10, "batch_size": 8, "width": 8, "sampling_steps": 3},
    }

    iterations: Iterations = 20_000
    batch_size: BatchSize = 32
    width: Width = 96
    sampling_steps: int = Field(20, ge=1, le=1000)
    rate: PositiveFloat = 0.003

    def model(self, shape: "Shape", compiled: bool) -> "Model":
        from augbench.methods.networks.diffusion_model import DiffusionModel

        return DiffusionModel(self, shape, alone=compiled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        _, channels, steps = shape
        products = self.batch_size * steps * self.width * (2.25 * self.width + 4 * channels + 50)
        return self.iterations * (1.7e-3 + 1.4e-10 * products)
