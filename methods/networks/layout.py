"""A network's weights as one flat vector, so that an optimiser's step is one operation."""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

Floats = NDArray[np.float32]
Vector = TypeVar("Vector", Floats, Tensor)

# Each part starts on a cache line.
ALIGNMENT = 16


class Part(NamedTuple):
    shape: tuple[int, ...]
    spread: float = 0.0  # of its random initial values


def dense(inputs: int, outputs: int, gain: float = 1.0) -> list[Part]:
    """The weights and the bias of a fully connected layer."""
    return [Part((inputs, outputs), gain / math.sqrt(inputs)), Part((outputs,))]


class Layout:
    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.size = 0
        self._places: list[tuple[slice, tuple[int, ...]]] = []
        self._runs: list[int] = []  # each part's length, then that of the gap after it
        for part in parts:
            count = math.prod(part.shape)
            gap = -count % ALIGNMENT
            self._places.append((slice(self.size, self.size + count), part.shape))
            self._runs += [count, gap]
            self.size += count + gap

    def views(self, flat: Vector) -> list[Vector]:
        if isinstance(flat, Tensor):
            # The gradient of a split is one concatenation; each slice would fill a whole vector.
            pieces = flat.split(self._runs)[::2]
            return [piece.view(part.shape) for piece, part in zip(pieces, self.parts, strict=True)]
        return [flat[place].reshape(shape) for place, shape in self._places]

    def initial(self, rng: np.random.Generator) -> Floats:
        flat = np.zeros(self.size, np.float32)
        for view, part in zip(self.views(flat), self.parts, strict=True):
            view[...] = part.spread * rng.standard_normal(part.shape, np.float32)
        return flat
