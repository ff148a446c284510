"""Adam as a function that can be differentiated.

A player is shaped (3, weights): the weights, then the running mean and square of their gradient.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from augbench.methods.networks.layout import Floats

SQUARE_DECAY = 0.999
# The mean's decay in a GAN, where the other player soon makes a gradient stale.
GAN_DECAY = 0.5
# Adam's epsilon, squared and under the root, where it also keeps the root's slope finite at zero.
GUARD = 1e-16

# The loss's gradient at the new player → its gradients at the old player and at `gradient`.
Pull = Callable[[Tensor], tuple[Tensor, Tensor]]


def new_player(weights: Floats) -> Floats:
    return np.stack([weights, np.zeros_like(weights), np.zeros_like(weights)])


@dataclass(frozen=True)
class Adam:
    """`count` is the number of the update being made, from 1."""

    rate: float
    mean_decay: float = 0.9

    def corrections(self, count: Any) -> tuple[Any, Any]:
        """The rate with the mean's bias correction, and the square's bias correction."""
        return self.rate / (1 - self.mean_decay**count), 1 / (1 - SQUARE_DECAY**count)

    def moved(self, player: Tensor, gradient: Tensor, count: Tensor) -> Tensor:
        weights, mean, square = player.unbind()
        mean = self.mean_decay * mean + (1 - self.mean_decay) * gradient
        square = SQUARE_DECAY * square + (1 - SQUARE_DECAY) * gradient * gradient
        stride, unbias = (factor.to(player.dtype) for factor in self.corrections(count.double()))
        weights = weights - stride * mean * (square * unbias + GUARD).rsqrt()
        return torch.stack([weights, mean, square])

    def update(self, player: Tensor, gradient: Tensor, count: Tensor) -> None:
        player.copy_(self.moved(player, gradient, count))

    def traced(self, player: Tensor, gradient: Tensor, count: Tensor) -> tuple[Tensor, Pull]:
        moved, pull = torch.func.vjp(lambda p, g: self.moved(p, g, count), player, gradient)[:2]
        return moved, pull
