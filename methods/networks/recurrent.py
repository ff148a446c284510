"""An LSTM with a linear head, in plain torch (driving paper, eqs. 3 to 7)."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from augbench.methods.networks.layout import Floats, Layout, Part, Vector, dense
from augbench.methods.networks.traced import Traced

# The order of the gates. The first three have peepholes.
INPUT, FORGET, OUTPUT, CANDIDATE = range(4)


class Recurrent:
    """(steps, rows, inputs) → (steps, rows, outputs)."""

    def __init__(self, inputs: int, hidden: int, outputs: int, peepholes: bool) -> None:
        self.inputs, self.hidden, self.outputs, self.peepholes = inputs, hidden, outputs, peepholes
        self.layout = Layout(
            [
                Part((4, inputs + hidden + 1, hidden), 1),
                Part((3, 1, hidden)),
                *dense(hidden, outputs),
            ]
        )

    def sources(self, drives: Vector) -> tuple[Vector, Vector, Vector]:
        """The gates' weights on the inputs, their weights on the hidden state, and their bias."""
        return drives[:, : self.inputs], drives[:, self.inputs : -1], drives[:, -1:]

    def initial(self, rng: np.random.Generator) -> Floats:
        weights = self.layout.initial(rng)
        entry, loop, bias = self.sources(self.layout.views(weights)[0])
        entry /= math.sqrt(self.inputs)
        loop /= math.sqrt(self.hidden)
        bias[...] = 0
        # Some units start quick, for vibration, and some slow, for what lasts the whole row.
        bias[FORGET] = np.linspace(-2, 2, self.hidden)
        return weights

    def __call__(self, weights: Tensor, inputs: Tensor) -> Tensor:
        drives, peep, head, head_bias = self.layout.views(weights)
        entry, loop, bias = (part.transpose(0, 1).flatten(1) for part in self.sources(drives))
        hidden = cell = inputs.new_zeros(inputs.shape[1], self.hidden)
        states = []
        for drive in (inputs @ entry + bias).unbind():
            gates = torch.addmm(drive, hidden, loop).unflatten(1, (4, self.hidden)).transpose(0, 1)
            doors, candidate = gates.split([3, 1])
            if self.peepholes:
                doors = doors + peep * cell
            enter, keep, leave = doors.sigmoid().unbind()
            cell = keep * cell + enter * candidate.squeeze(0).tanh()
            hidden = leave * cell.tanh()
            states.append(hidden)
        return torch.stack(states) @ head + head_bias


class TracedRecurrent(Traced):
    """A slope may cover only the first rows of the batch; the others then have none."""

    def weights_gradient(self, slope: Tensor) -> Tensor:
        missing = self._outputs.shape[1] - slope.shape[1]
        return super().weights_gradient(F.pad(slope, (0, 0, 0, missing)))
