"""A network's forward pass, kept so that gradients can be asked of it."""

from collections.abc import Callable
from typing import Protocol

import torch
from torch import Tensor

Forward = Callable[[Tensor, Tensor], Tensor]  # (flat weights, inputs) → outputs


class Pass(Protocol):
    """What a training step needs of a generator, whichever kernels compute it."""

    def forward(self, weights: Tensor, inputs: Tensor) -> Tensor: ...

    def weights_gradient(self, slope: Tensor) -> Tensor:
        """`slope` is the loss's gradient at the outputs of the latest `forward`."""
        ...


class Traced:
    """Any torch function as a `Pass`, by automatic differentiation."""

    def __init__(self, function: Forward) -> None:
        self._function = function

    def forward(self, weights: Tensor, inputs: Tensor) -> Tensor:
        self._outputs, self._pull = torch.func.vjp(self._function, weights, inputs)[:2]
        return self._outputs

    def weights_gradient(self, slope: Tensor) -> Tensor:
        return self._pull(slope)[0]

    def inputs_gradient(self, slope: Tensor) -> Tensor:
        return self._pull(slope)[1]
