"""`convolutional.Discriminator` as an `unrolling.Critic`, compiled for the CPU.

A leaky ReLU is linear wherever it has a slope. So the Hessian times a direction is the ordinary
backward pass, differentiated along that direction with the gates held still (Pearlmutter 1994).
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from augbench.methods.networks.convolutional import TAPS, Discriminator
from augbench.methods.networks.layers_cpu import (
    Layer,
    gate,
    gather,
    leak,
    neighbours,
    scatter,
    sum_channels,
)
from augbench.methods.networks.layout import ALIGNMENT, Floats
from augbench.methods.networks.products import ZERO, Buffers
from augbench.methods.networks.unrolling import Curvature, Objective

HEAD = 3  # the depth of the last layer, which has no activation


class Weights(NamedTuple):
    kernels: list[Floats]
    biases: list[Floats]


class Trace(NamedTuple):
    """What one step of D leaves for its curvature. The lists have an array for each layer."""

    weights: Weights
    inputs: list[Floats]
    slopes: list[Floats]  # the loss's gradient at the outputs, before their activation
    bends: Floats  # the loss's second derivative at the logits


class CompiledCritic:
    def __init__(self, network: Discriminator) -> None:
        self._network, self._buffer = network, Buffers()
        image, half, quarter = network.grids
        # The images are cut into patches once, and serve all the unrolled steps.
        self._table = neighbours(image, 2)
        self._layers = [
            Layer.pointwise(half),
            Layer.convolution(half, 2),
            Layer.convolution(quarter, 1),
            Layer((0, cell, cell) for cell in range(math.prod(quarter))),
        ]

    def show(self, real: Tensor, fake: Tensor) -> None:
        self._rows, self._traces = len(real), 0
        images = np.concatenate([real.numpy(), fake.numpy()]).reshape(2 * self._rows, -1)
        self._patches = self._buffer("patches", len(self._table), 2 * self._rows, TAPS)
        gather(self._patches, images, self._table)
        # Rows that overlapped within a vector would stall each other's loads and stores.
        spaced = self._buffer("at fakes", len(self._table), self._rows, ALIGNMENT)
        self._at_fakes = spaced[:, :, :TAPS]
        self._at_fakes[...] = 0
        # Signs that make each row's loss softplus(sign × logit).
        self._signs = np.repeat(np.array([-1, 1], np.float32), self._rows)[None, :, None]

    def own_loss(self, weights: Tensor) -> tuple[Tensor, Tensor, Curvature]:
        views = self._views(weights)
        inputs, logits = self._forward(views)
        losses, errors = _softplus(self._signs * logits)
        gradient, slopes = self._backward(views, inputs, errors * self._signs / self._rows)
        trace = Trace(views, inputs, slopes, errors * (1 - errors) / self._rows)
        loss = torch.from_numpy(np.asarray(losses.sum() / self._rows))
        return loss, gradient, partial(self._curvature, trace)

    def generator_loss(self, weights: Tensor, objective: Objective) -> tuple[Tensor, Tensor]:
        views = self._views(weights)
        inputs, logits = self._forward(views)
        doubts, errors = _softplus(-logits)
        if objective == "minimax":
            at_logits = -self._signs * _softplus(self._signs * logits)[1]
        else:
            at_logits = -errors * (self._signs > 0)
        gradient, slopes = self._backward(views, inputs, at_logits / self._rows)
        self._add_at_fakes(slopes[0], views)
        return torch.from_numpy(np.asarray(doubts[:, self._rows :].mean())), gradient

    def fake_gradient(self) -> Tensor:
        image = self._network.grids[0]
        gradient = np.zeros((self._rows, math.prod(image)), np.float32)
        scatter(gradient, self._at_fakes, self._table)
        return torch.from_numpy(gradient.reshape(self._rows, *image))

    def _forward(self, weights: Weights) -> tuple[list[Floats], Floats]:
        self._traces += 1
        values = [self._patches]
        for depth, (layer, kernel, bias) in enumerate(zip(self._layers, *weights, strict=True)):
            y = self._buffer((self._traces, depth), layer.cells, 2 * self._rows, kernel.shape[2])
            layer.forward(y, bias, values[-1], kernel)
            if depth < HEAD:
                leak(y)
            values.append(y)
        return values[:-1], values[-1]

    def _backward(
        self, weights: Weights, inputs: list[Floats], at_logits: Floats
    ) -> tuple[Tensor, list[Floats]]:
        gradient = torch.from_numpy(self._buffer(self._traces, self._network.layout.size))
        at_kernels, at_biases = self._views(gradient)
        slopes = [at_logits]
        for depth in range(HEAD, -1, -1):
            layer, x, at_y = self._layers[depth], inputs[depth], slopes[0]
            layer.gradient(at_kernels[depth], x, at_y)
            sum_channels(at_biases[depth], at_y)
            if depth:
                at_x = self._buffer((self._traces, depth, "slope"), *x.shape)
                layer.backward(at_x, ZERO, at_y, weights.kernels[depth])
                gate(at_x, x)
                slopes.insert(0, at_x)
        return gradient, slopes

    def _curvature(self, trace: Trace, direction: Tensor) -> Tensor:
        """A name that starts with `d_` is the derivative along `direction`."""
        kernels, inputs, slopes = trace.weights.kernels, trace.inputs, trace.slopes
        d_weights = self._views(direction)
        d_values = [ZERO]
        for depth, (layer, d_kernel, d_bias) in enumerate(
            zip(self._layers, *d_weights, strict=True)
        ):
            d_y = self._buffer(("d value", depth), *slopes[depth].shape)
            layer.forward(d_y, d_bias, inputs[depth], d_kernel)
            if depth:
                layer.forward(d_y, d_y, d_values[depth], kernels[depth])
            if depth < HEAD:
                gate(d_y, inputs[depth + 1])
            d_values.append(d_y)

        d_gradient = torch.from_numpy(self._buffer("d gradient", self._network.layout.size))
        at_kernels, at_biases = self._views(d_gradient)
        d_slope = trace.bends * d_values[-1]
        for depth in range(HEAD, -1, -1):
            layer, x, at_kernel = self._layers[depth], inputs[depth], at_kernels[depth]
            layer.gradient(at_kernel, x, d_slope)
            sum_channels(at_biases[depth], d_slope)
            if depth:
                layer.gradient(at_kernel, d_values[depth], slopes[depth], at_kernel)
                below = d_values[depth]  # no longer needed, and already in the cache
                layer.backward(below, ZERO, d_slope, kernels[depth])
                layer.backward(below, below, slopes[depth], d_weights.kernels[depth])
                gate(below, x)
                d_slope = below
        self._add_at_fakes(d_slope, trace.weights)
        self._add_at_fakes(slopes[0], d_weights)
        return d_gradient

    def _add_at_fakes(self, slope: Floats, weights: Weights) -> None:
        fakes = slope[:, self._rows :]
        self._layers[0].backward(self._at_fakes, self._at_fakes, fakes, weights.kernels[0])

    def _views(self, flat: Tensor) -> Weights:
        first, *others = views = self._network.layout.views(flat.numpy())
        return Weights([first.reshape(1, TAPS, -1), *others[1::2]], views[1::2])


def _softplus(x: Floats) -> tuple[Floats, Floats]:
    """The function and its slope."""
    values = np.logaddexp(0, x)
    return values, np.exp(x - values)
