"""`convolutional.Generator` and its gradient, compiled for the CPU."""

import math

import numpy as np
import torch
from torch import Tensor

from augbench.methods.networks.convolutional import TAPS, Generator
from augbench.methods.networks.layers_cpu import (
    Layer,
    gate,
    gather,
    leak,
    neighbours,
    scatter,
    sum_channels,
)
from augbench.methods.networks.products import ZERO, Buffers


class CompiledGenerator:
    def __init__(self, network: Generator) -> None:
        self._network, self._buffer = network, Buffers()
        image, half, quarter = network.grids
        self._layers = [
            Layer((cell, 0, cell) for cell in range(math.prod(quarter))),
            Layer.convolution(half, 2, transposed=True),
            Layer.convolution(image, 2, transposed=True),
        ]
        # The last layer has one output channel, so its nine taps fill the vectors instead.
        self._last, self._table = Layer.pointwise(image), neighbours(image, 1)

    def forward(self, weights: Tensor, inputs: Tensor) -> Tensor:
        self._weights = self._network.layout.views(weights.numpy())
        *hidden, kernel, bias = self._weights
        rows = len(inputs)
        self._activations = [inputs.numpy()[None]]
        for depth, (layer, width) in enumerate(
            zip(self._layers, self._network.widths, strict=True)
        ):
            y = self._buffer(depth, layer.cells, rows, width)
            layer.forward(y, hidden[2 * depth + 1], self._activations[-1], hidden[2 * depth])
            leak(y)
            self._activations.append(y)
        patches = self._buffer("patches", self._last.cells, rows, TAPS)
        self._last.backward(patches, ZERO, y, kernel.reshape(1, TAPS, -1))
        images = np.full((rows, self._last.cells), bias.item(), np.float32)
        scatter(images, patches, self._table)
        return torch.from_numpy(images.reshape(rows, *self._network.grids[0]))

    def weights_gradient(self, slope: Tensor) -> Tensor:
        layout, activations = self._network.layout, self._activations
        gradient = self._buffer("at weights", layout.size)
        *hidden, kernel, bias = layout.views(gradient)
        at_images = slope.numpy().reshape(len(slope), -1)
        bias[...] = at_images.sum()
        patches = self._buffer("patches", self._last.cells, len(slope), TAPS)
        gather(patches, at_images, self._table)
        self._last.gradient(kernel.reshape(1, TAPS, -1), patches, activations[-1])
        at_y = self._buffer(("slope", 3), *activations[-1].shape)
        self._last.forward(at_y, ZERO, patches, self._weights[-2].reshape(1, TAPS, -1))
        for depth, layer in reversed(list(enumerate(self._layers))):
            gate(at_y, activations[depth + 1])
            layer.gradient(hidden[2 * depth], activations[depth], at_y)
            if depth:
                sum_channels(hidden[2 * depth + 1], at_y)
                at_x = self._buffer(("slope", depth), *activations[depth].shape)
                layer.backward(at_x, ZERO, at_y, self._weights[2 * depth])
                at_y = at_x
        at_y.sum(1, keepdims=True, out=hidden[1])
        return torch.from_numpy(gradient)
