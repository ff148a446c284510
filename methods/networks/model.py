"""What the training loop needs of a generative model."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from augbench.methods.cases import Labels, Signals
from augbench.methods.networks.layout import Floats

Arrays = dict[str, NDArray[Any]]
Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class Shape:
    channels: int
    steps: int
    classes: int  # that the model is conditioned on


class Model:
    """A method's networks for one shape of data. What a fit learns is held outside, as variables.

    Rows are standardised per channel. All randomness comes from the NumPy generators passed in,
    so that a fit meets the same draws on every device.
    """

    losses: ClassVar[tuple[str, ...]]
    # How often, at most, a fit stops to judge its generator.
    judgings: ClassVar[int] = 40
    # Its step computes the gradients itself, so torch need not keep track of anything.
    compiled = False

    def start(self, rows: Signals, y: Labels, rng: np.random.Generator) -> tuple[Floats, Arrays]:
        """The rows in the form that `step` takes, and the first values of the variables."""
        raise NotImplementedError

    def noise(self, batch: int, rng: np.random.Generator) -> Floats:
        """The random input of one `step`."""
        raise NotImplementedError

    def step(
        self, variables: Tensors, rows: Tensor, labels: Tensor, noise: Tensor, count: Tensor
    ) -> Tensor:
        """Make update number `count` in place, and return the losses. `labels` is one-hot."""
        raise NotImplementedError

    def sampler(self, variables: Tensors) -> Tensors:
        """The variables that `sample` needs."""
        raise NotImplementedError

    def sample(self, sampler: Tensors, labels: Tensor, rng: np.random.Generator) -> Signals:
        raise NotImplementedError

    def rank(self, curves: Arrays) -> tuple[float, ...]:
        """Scores the checkpoint at the end of `curves`. The lowest is kept: here, the last."""
        return (-float(curves["iteration"][-1]),)


def normal(shape: tuple[int, ...], rng: np.random.Generator, like: Tensor) -> Tensor:
    return like.new_tensor(rng.standard_normal(shape, np.float32))


def reach_of(rows: Signals) -> Floats:
    """Per channel, what the 1 of a generator's tanh stands for: just past the furthest value."""
    return np.maximum(1.1 * np.abs(rows).max(axis=(0, 2)), 1).astype(np.float32)
