"""`recurrent.Recurrent` and its gradients, compiled for the CPU."""

import numpy as np
import torch
from torch import Tensor

from augbench.methods.kernels.compiling import kernel
from augbench.methods.kernels.lanes import Lanes, elementwise
from augbench.methods.networks.layout import Floats
from augbench.methods.networks.products import (
    ZERO,
    Buffers,
    Links,
    add_product,
    links_of,
    mixed_product,
    prepared,
    product,
)
from augbench.methods.networks.recurrent import CANDIDATE, FORGET, INPUT, OUTPUT, Recurrent

SINGLE = links_of([(0, 0, 0)])
TO_GATES = links_of((gate, 0, gate) for gate in range(4))
FROM_GATES = links_of((0, gate, gate) for gate in range(4))

# The states. Each starts with the zeros before the first step; SQUASHED is the cell's tanh.
HIDDEN, CELL, SQUASHED = range(3)


class CompiledRecurrent:
    """A slope may cover only the first rows of the batch; the others then cost nothing.

    Whatever a call returns is overwritten by the next call of the same method.
    """

    def __init__(self, network: Recurrent) -> None:
        self._network, self._buffer = network, Buffers()

    def forward(self, weights: Tensor, inputs: Tensor) -> Tensor:
        network, buffer = self._network, self._buffer
        drives, peep, head, head_bias = network.layout.views(weights.numpy())
        entry, loop, bias = network.sources(drives)
        self._entry, self._loop, self._peep, self._head = entry, loop, peep, head
        self._inputs = inputs.numpy()
        steps, rows, _ = self._inputs.shape
        self._gates = buffer("gates", 4, steps, rows, network.hidden)
        self._states = buffer("states", 3, steps + 1, rows, network.hidden)
        outputs = buffer("outputs", steps, rows, network.outputs)
        product(_by_gate(self._gates), bias, _matrix(self._inputs), entry, TO_GATES)
        _run_forward(self._gates, self._states, loop, self._peepholes(rows), TO_GATES)
        hidden = _matrix(self._states[HIDDEN, 1:])
        product(_matrix(outputs), head_bias[None, None], hidden, head[None], SINGLE)
        return torch.from_numpy(outputs)

    def inputs_gradient(self, slope: Tensor) -> Tensor:
        at_gates = _by_gate(self._backward(slope.numpy()))
        gradient = self._buffer("at inputs", *slope.shape[:2], self._network.inputs)
        product(_matrix(gradient), ZERO, at_gates, self._entry.mT, FROM_GATES)
        return torch.from_numpy(gradient)

    def weights_gradient(self, slope: Tensor) -> Tensor:
        at_outputs = slope.numpy()
        steps, rows, _ = at_outputs.shape
        at_gates = self._backward(at_outputs)
        layout, inputs = self._network.layout, self._network.inputs
        gradient = self._buffer("at weights", layout.size)
        drives, peep, head, head_bias = layout.views(gradient)
        sources = self._buffer("sources", steps + 1, rows, drives.shape[1])
        sources[:-1, :, :inputs] = self._inputs[:, :rows]
        sources[:, :, inputs:-1] = self._states[HIDDEN, :, :rows]
        sources[:, :, -1] = 1
        mixed_product(drives, ZERO, _matrix(sources[:-1]).mT, _by_gate(at_gates), TO_GATES)
        after, at_head = _matrix(sources[1:]).mT, _matrix(at_outputs)
        product(head[None], ZERO, after[:, inputs:-1], at_head, SINGLE)
        product(head_bias[None, None], ZERO, after[:, -1:], at_head, SINGLE)
        if self._network.peepholes:
            cells = self._states[CELL, :steps, :rows]
            np.einsum("gtnh,tnh->gh", at_gates[:CANDIDATE], cells, out=peep[:, 0])
        return torch.from_numpy(gradient)

    def _backward(self, at_outputs: Floats) -> Floats:
        loop, head = self._loop, self._head
        steps, rows, _ = at_outputs.shape
        at_hidden = self._buffer("at hidden", steps, rows, self._network.hidden)
        at_gates = self._buffer("at gates", 4, *at_hidden.shape)
        product(_matrix(at_hidden), ZERO, _matrix(at_outputs), head.T[None], SINGLE)
        peep = self._peepholes(rows)
        _run_backward(at_gates, at_hidden, self._gates, self._states, loop, peep, FROM_GATES)
        return at_gates

    def _peepholes(self, rows: int) -> Floats:
        """Repeated for each row, so that a step's rows and units are one flat loop."""
        peep = self._buffer("peepholes", 3, rows, self._network.hidden)
        if self._network.peepholes:
            peep[...] = self._peep
        return peep


def _matrix(values: Floats) -> Floats:
    return values.reshape(1, -1, values.shape[-1])


def _by_gate(values: Floats) -> Floats:
    return values.reshape(4, -1, values.shape[-1])


def _tanh(x: Lanes) -> Lanes:
    """Lambert's continued fraction, cut at nine terms. It is within 1e-5 everywhere."""
    x = x.within(6.29)  # where the fraction reaches 1
    s = x * x
    odd = 34459425 + s * (4729725 + s * (135135 + s * (990 + s)))
    even = 34459425 + s * (16216200 + s * (945945 + s * (13860 + s * 45)))
    return x * odd / even


@elementwise
def _door(drive: Lanes, peephole: Lanes, cell: Lanes) -> tuple[Lanes, ...]:
    return (0.5 + 0.5 * _tanh(0.5 * (drive + peephole * cell)),)


@elementwise
def _remember(drive: Lanes, enter: Lanes, keep: Lanes, before: Lanes) -> tuple[Lanes, ...]:
    candidate = _tanh(drive)
    return candidate, keep * before + enter * candidate


@elementwise
def _release(cell: Lanes, leave: Lanes) -> tuple[Lanes, ...]:
    squashed = _tanh(cell)
    return squashed, leave * squashed


@elementwise
def _back_through_cell(*values: Lanes) -> tuple[Lanes, ...]:
    at_hidden, at_cell, enter, keep, leave, candidate, before, squashed, *peepholes = values
    at_cell = at_cell + at_hidden * leave * (1 - squashed * squashed)
    at_doors = (
        at_cell * candidate * enter * (1 - enter),
        at_cell * before * keep * (1 - keep),
        at_hidden * squashed * leave * (1 - leave),
    )
    at_before = at_cell * keep
    for at_door, peephole in zip(at_doors, peepholes, strict=True):
        at_before = at_before + at_door * peephole
    return (*at_doors, at_cell * enter * (1 - candidate * candidate), at_before)


@kernel()
def _run_forward(gates: Floats, states: Floats, loop: Floats, peep: Floats, links: Links) -> None:
    """`gates` arrives with the inputs' share of each drive, and leaves with the gates' values."""
    _, steps, rows, _ = gates.shape
    weights = prepared(loop, rows)
    g, s, p = gates.reshape(4, steps, -1), states.reshape(3, steps + 1, -1), peep.reshape(3, 1, -1)
    for t in range(steps):
        add_product(gates[:, t], states[HIDDEN, t : t + 1], weights, links)
        for door in range(CANDIDATE):
            _door(((g, door, t),), ((g, door, t), (p, door, 0), (s, CELL, t)))
        _remember(
            ((g, CANDIDATE, t), (s, CELL, t + 1)),
            ((g, CANDIDATE, t), (g, INPUT, t), (g, FORGET, t), (s, CELL, t)),
        )
        _release(((s, SQUASHED, t + 1), (s, HIDDEN, t + 1)), ((s, CELL, t + 1), (g, OUTPUT, t)))


@kernel()
def _run_backward(
    at_gates: Floats,
    at_hidden: Floats,
    gates: Floats,
    states: Floats,
    loop: Floats,
    peep: Floats,
    links: Links,
) -> None:
    """`at_hidden` arrives with the outputs' share. `at_gates` leaves with the drives' gradient."""
    steps, rows, units = at_hidden.shape
    weights = prepared(loop.transpose(0, 2, 1), rows)
    g, s, p = gates.reshape(4, steps, -1), states.reshape(3, steps + 1, -1), peep.reshape(3, 1, -1)
    at_g, at_h = at_gates.reshape(4, steps, -1), at_hidden.reshape(1, steps, -1)
    at_c = np.zeros((1, 1, rows * units), np.float32)
    for t in range(steps - 1, -1, -1):
        _back_through_cell(
            ((at_g, INPUT, t), (at_g, FORGET, t), (at_g, OUTPUT, t), (at_g, CANDIDATE, t),
             (at_c, 0, 0)),
            ((at_h, 0, t), (at_c, 0, 0), (g, INPUT, t), (g, FORGET, t), (g, OUTPUT, t),
             (g, CANDIDATE, t), (s, CELL, t), (s, SQUASHED, t + 1),
             (p, INPUT, 0), (p, FORGET, 0), (p, OUTPUT, 0)),
        )  # fmt: skip
        if t:
            add_product(at_hidden[t - 1 : t], at_gates[:, t], weights, links)
