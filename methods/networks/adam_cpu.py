"""Adam's step and its gradient, each in one pass over the weights."""

import numpy as np
import torch
from torch import Tensor

from augbench.methods.kernels.compiling import kernel
from augbench.methods.networks.adam import GUARD, SQUARE_DECAY, Adam, Pull
from augbench.methods.networks.layout import Floats

# (the mean's decay, the bias-corrected rate, the square's bias correction)
Factors = tuple[float, float, float]

_ONE, _GUARD = np.float32(1), np.float32(GUARD)
_SQUARE_DECAY, _SQUARE_GAIN = np.float32(SQUARE_DECAY), np.float32(1 - SQUARE_DECAY)


class CompiledAdam(Adam):
    def update(self, player: Tensor, gradient: Tensor, count: Tensor) -> None:
        _move(player.numpy(), gradient.numpy(), self._factors(count))

    def traced(self, player: Tensor, gradient: Tensor, count: Tensor) -> tuple[Tensor, Pull]:
        """The pull overwrites the slope that it is given."""
        moved, factors = player.clone(), self._factors(count)
        values, gradients = moved.numpy(), gradient.numpy()
        _move(values, gradients, factors)

        def pull(slope: Tensor) -> tuple[Tensor, Tensor]:
            direction = torch.empty_like(gradient)
            _pull(slope.numpy(), direction.numpy(), values, gradients, factors)
            return slope, direction

        return moved, pull

    def _factors(self, count: Tensor) -> Factors:
        return (self.mean_decay, *self.corrections(count.item()))


@kernel()
def _move(player: Floats, gradient: Floats, factors: Factors) -> None:
    decay, stride, unbias = np.float32(factors[0]), np.float32(factors[1]), np.float32(factors[2])
    weights, means, squares = player[0], player[1], player[2]
    for i in range(len(gradient)):
        mean = decay * means[i] + (_ONE - decay) * gradient[i]
        square = _SQUARE_DECAY * squares[i] + _SQUARE_GAIN * gradient[i] * gradient[i]
        means[i], squares[i] = mean, square
        weights[i] -= stride * mean / np.sqrt(square * unbias + _GUARD)


@kernel()
def _pull(
    slope: Floats, direction: Floats, moved: Floats, gradient: Floats, factors: Factors
) -> None:
    decay, stride, unbias = np.float32(factors[0]), np.float32(factors[1]), np.float32(factors[2])
    at_weights, at_means, at_squares = slope[0], slope[1], slope[2]
    means, squares = moved[1], moved[2]
    for i in range(len(gradient)):
        inverse = _ONE / np.sqrt(squares[i] * unbias + _GUARD)
        push = at_weights[i] * stride * inverse
        at_mean = at_means[i] - push
        at_square = at_squares[i] + push * (means[i] * inverse) * inverse * unbias * np.float32(0.5)
        direction[i] = (_ONE - decay) * at_mean + _SQUARE_GAIN * (
            gradient[i] + gradient[i]
        ) * at_square
        at_means[i], at_squares[i] = decay * at_mean, _SQUARE_DECAY * at_square
