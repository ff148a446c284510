"""Small dense networks, trained by Adam in one compiled loop.

A network is one flat vector. Each layer is a matrix of (outputs, inputs + 1), the last column being
the bias. A batch is held as (units, rows), so that every pointwise step is one flat loop.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

TANH, MAXOUT, RECTIFIER = range(3)
ACTIVATIONS = {"tanh": TANH, "maxout": MAXOUT, "rectifier": RECTIFIER}
# Values below this are taken as zero: subnormal floats are very slow on some processors.
TINY = np.float32(1e-15)
FAST = {"contract", "nsz", "nnan"}


def initial_layers(sizes: list[int], rng: np.random.Generator) -> list[Floats]:
    """Glorot's uniform weights, and zero biases."""
    layers = []
    for inputs, outputs in pairwise(sizes):
        limit = math.sqrt(6 / (inputs + outputs))
        weights = rng.uniform(-limit, limit, (outputs, inputs))
        layers.append(np.hstack([weights, np.zeros((outputs, 1))]).astype(np.float32))
    return layers


def trained(
    layers: list[Floats],
    activation: str,
    rows: tuple[NDArray[Any], ...],
    *,
    classify: bool,
    rate: float,
    epochs: list[int],
    batch_size: int,
    seed: int,
) -> list[list[Floats]]:
    """The layers after each of the rising `epochs`, on rows of (inputs, targets, weights).

    The loss is cross-entropy if `classify`, else squared error. A maxout layer has two rows for
    each unit: all the first pieces, then all the second.
    """
    shapes = np.array([layer.shape for layer in layers])
    inputs, targets, weights = (np.ascontiguousarray(part, np.float32) for part in rows)
    snapshots = _train(
        np.concatenate([layer.ravel() for layer in layers]), shapes, ACTIVATIONS[activation],
        inputs, targets, weights, classify, rate, np.array(epochs), batch_size, seed,
    )  # fmt: skip
    edges = np.cumsum(shapes.prod(axis=1))[:-1]
    return [
        [part.reshape(shape) for part, shape in zip(np.split(flat, edges), shapes, strict=True)]
        for flat in snapshots
    ]


def outputs(layers: list[Floats], activation: str, inputs: Floats) -> Floats:
    """The last layer's linear outputs, shaped (rows, outputs)."""
    units = inputs.T
    for layer, following in pairwise(layers):
        sums = layer[:, :-1] @ units + layer[:, -1:]
        units = np.empty((following.shape[1] - 1, len(inputs)), np.float32)
        _activate(ACTIVATIONS[activation], sums.ravel(), units.ravel())
    return (layers[-1][:, :-1] @ units + layers[-1][:, -1:]).T


@njit(cache=True)
def _train(
    parameters: Floats,
    shapes: Integers,
    activation: int,
    inputs: Floats,
    targets: Floats,
    weights: Floats,
    classify: bool,
    rate: float,
    epochs: Integers,
    batch_size: int,
    seed: int,
) -> Floats:
    np.random.seed(seed)
    gradient = np.zeros_like(parameters)
    mean, square = gradient.copy(), gradient.copy()
    layers, slopes = _matrices(parameters, shapes), _matrices(gradient, shapes)
    units = [np.ones((width, batch_size), np.float32) for width in shapes[:, 1]]
    blames = [np.empty((width, batch_size), np.float32) for width in shapes[:, 1]]
    sums = [np.empty((height, batch_size), np.float32) for height in shapes[:, 0]]
    snapshots = np.empty((len(epochs), len(parameters)), np.float32)
    order, updates, last = np.arange(len(inputs)), 0, len(shapes) - 1
    for epoch in range(1, epochs[-1] + 1):
        np.random.shuffle(order)
        for first in range(0, len(order), batch_size):
            batch, entry = order[first : first + batch_size], units[0]
            for column, row in enumerate(batch):
                for feature in range(inputs.shape[1]):
                    entry[feature, column] = inputs[row, feature]
            for i in range(last + 1):
                np.dot(layers[i], units[i], sums[i])
                if i < last:
                    _activate(activation, sums[i].ravel(), units[i + 1][:-1].ravel())
            # From here on, each of `sums` is overwritten by the loss's gradient with respect to it.
            _loss_gradient(sums[last], targets, weights, batch, classify)
            for i in range(last, -1, -1):
                np.dot(sums[i], units[i].T, slopes[i])
                if i > 0:
                    np.dot(layers[i].T, sums[i], blames[i])
                    blame = blames[i][:-1].ravel()
                    _pass_back(activation, units[i].ravel(), blame, sums[i - 1].ravel())
            updates += 1
            _adam(parameters, gradient, mean, square, rate, updates)
        for place in range(len(epochs)):
            if epochs[place] == epoch:
                snapshots[place] = parameters
    return snapshots


@njit(cache=True)
def _matrices(flat: Floats, shapes: Integers) -> list[Floats]:
    views, start = [], 0
    for height, width in shapes:
        views.append(flat[start : start + height * width].reshape(height, width))
        start += height * width
    return views


@njit(cache=True, fastmath=FAST, error_model="numpy")
def _activate(activation: int, sums: Floats, units: Floats) -> None:
    if activation == TANH:
        for i in range(len(units)):
            units[i] = _tanh(sums[i])
    elif activation == MAXOUT:
        second = sums[len(units) :]
        for i in range(len(units)):
            units[i] = max(sums[i], second[i])
    else:
        for i in range(len(units)):
            units[i] = max(sums[i], np.float32(0))


@njit(cache=True, fastmath=FAST, error_model="numpy", inline="always")
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction, cut where it reaches 1. Unlike libm's, it vectorises."""
    f = np.float32
    x = min(max(value, f(-6.29)), f(6.29))
    s = x * x
    above = f(34459425) + s * (f(4729725) + s * (f(135135) + s * (f(990) + s)))
    below = f(34459425) + s * (f(16216200) + s * (f(945945) + s * (f(13860) + s * f(45))))
    return x * above / below


@njit(cache=True, fastmath=FAST)
def _pass_back(activation: int, units: Floats, blame: Floats, sums: Floats) -> None:
    zero = np.float32(0)
    if activation == TANH:
        for i in range(len(blame)):
            sums[i] = blame[i] * (np.float32(1) - units[i] * units[i])
    elif activation == MAXOUT:
        second = sums[len(blame) :]
        for i in range(len(blame)):
            first_won, amount = sums[i] >= second[i], blame[i]
            sums[i] = amount if first_won else zero
            second[i] = zero if first_won else amount
    else:
        for i in range(len(blame)):
            amount = blame[i]
            sums[i] = amount if units[i] > zero else zero


@njit(cache=True, error_model="numpy")
def _loss_gradient(
    sums: Floats, targets: Floats, weights: Floats, batch: Integers, classify: bool
) -> None:
    height = len(sums)
    for column, row in enumerate(batch):
        share, total = weights[row] / np.float32(len(batch)), np.float32(1)
        if classify:
            top, total = sums[0, column], np.float32(0)
            for unit in range(1, height):
                top = max(top, sums[unit, column])
            for unit in range(height):
                sums[unit, column] = np.exp(max(sums[unit, column] - top, np.float32(-60)))
                total += sums[unit, column]
        for unit in range(height):
            error = share * (sums[unit, column] / total - targets[row, unit])
            sums[unit, column] = error if abs(error) > TINY else 0
    # A short batch leaves stale columns, which must add nothing.
    sums[:, len(batch) :] = 0


@njit(cache=True, fastmath=FAST, error_model="numpy")
def _adam(
    parameters: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, updates: int
) -> None:
    f = np.float32
    correction = math.sqrt(1 - 0.999**updates)
    step, guard = f(rate * correction / (1 - 0.9**updates)), f(1e-8 * correction)
    for i in range(len(parameters)):
        # The offset keeps a dead unit's moments from decaying into subnormals.
        slope = gradient[i] + TINY * f(1e-2)
        mean[i] = moment = f(0.9) * mean[i] + f(0.1) * slope
        square[i] = power = f(0.999) * square[i] + f(0.001) * (slope * slope)
        parameters[i] -= step * moment / (np.sqrt(power) + guard)
