"""One fit's data, random draws, curves and best checkpoint."""

import json

import numpy as np
import torch
from torch import Tensor

from augbench.methods.cases import Labels, Signals
from augbench.methods.method import Checkpoints, State
from augbench.methods.networks.discrepancy import Discrepancy
from augbench.methods.networks.layout import Floats
from augbench.methods.networks.model import Arrays, Model, Shape, Tensors
from augbench.methods.networks.scaling import Scaling

JUDGED_ROWS = 192  # over all classes
FEWEST_JUDGED_PER_CLASS = 8
SHORTEST_INTERVAL = 10  # iterations between judgings
SNAPSHOTS = 10
SNAPSHOT_ROWS = 16  # over all classes
SAMPLED_VALUES = 2**15  # per pass through a generator, which bounds the memory of sampling


class Fit:
    def __init__(
        self,
        model: Model,
        shape: Shape,
        X: Signals,
        y: Labels,
        iterations: int,
        rng: np.random.Generator,
        checkpoints: Checkpoints,
    ) -> None:
        self.model, self.shape, self.checkpoints = model, shape, checkpoints
        self._scaling = Scaling.of(X)
        rows = self._scaling.standardised(X)
        self._labels = np.eye(shape.classes, dtype=np.float32)[y]
        # Each class is drawn equally often, or the rare one would hardly be learned.
        chances = np.cumsum(1 / np.bincount(y)[y])
        self._bounds = chances[:-1] / chances[-1]

        present = np.unique(y)
        each = max(JUDGED_ROWS // len(present), FEWEST_JUDGED_PER_CLASS)
        judged = np.concatenate([rng.permutation(np.flatnonzero(y == c))[:each] for c in present])
        self._discrepancy = Discrepancy(rows[judged], y[judged])
        self._judged_labels = np.tile(present, each)
        self._judging_seed = int(rng.integers(2**63))
        judgings = max(1, min(model.judgings, iterations // SHORTEST_INTERVAL))
        self.stops = [iterations * (i + 1) // judgings for i in range(judgings)]
        self._snapshot_stops = self.stops[::-1][:: -(-judgings // SNAPSHOTS)]
        self._snapshot_rows = max(SNAPSHOT_ROWS, len(present))

        self._rng = np.random.default_rng(rng.integers(2**63))
        self.done = 0
        self._rows, self.variables = model.start(rows, y, rng)
        self.losses = np.zeros((iterations, len(model.losses)), np.float32)
        self.record: State = {}
        if (progress := checkpoints.latest()) is not None:
            self._resume(progress)

    def draw(self, batch: int) -> tuple[Floats, Floats, Floats]:
        """One step's rows, labels and noise."""
        picks = self._bounds.searchsorted(self._rng.random(batch))
        return self._rows[picks], self._labels[picks], self.model.noise(batch, self._rng)

    def judge(self, variables: Tensors, losses: Tensor) -> None:
        """Extend the curves by a point, and keep this checkpoint if it is the best so far."""
        sampler = self.model.sampler(variables)
        # The same noise each time: checkpoints then differ by their weights alone.
        rng = np.random.default_rng(self._judging_seed)
        rows = sample(self.model, self.shape, sampler, self._judged_labels, rng)
        since = ([0, *self.stops])[self.stops.index(self.done)]
        recent = losses[since : self.done].cpu().numpy()
        self._append("curve/iteration", self.done)
        self._append("curve/mmd", self._discrepancy(rows, self._judged_labels))
        for name, values in zip(self.model.losses, recent.T, strict=True):
            self._append(f"curve/{name}", values.mean())
        self._append(f"curve/{self.model.losses[0]}_spread", recent[:, 0].std())
        if self.done in self._snapshot_stops:
            self._append("snapshot_iterations", self.done)
            self._append("snapshots", self._scaling.restored(rows[: self._snapshot_rows]))

        rank = self.model.rank(section(self.record, "curve"))
        first = "rank" not in self.record
        if first or (np.isfinite(rows).all() and rank < tuple(self.record["rank"])):
            self.record |= {"rank": np.array(rank), "chosen_iteration": np.array(self.done)}
            self.record |= _under("sampler", _copied(sampler))

    def save(self, variables: Tensors, losses: Tensor) -> None:
        draws = json.dumps(self._rng.bit_generator.state).encode()
        self.checkpoints.save(
            _under("variables", _copied(variables))
            | _under("record", self.record)
            | _copied({"losses": losses[: self.done]})
            | {"draws": np.frombuffer(draws, np.uint8)}
        )

    def state(self) -> State:
        return (
            {name: value for name, value in self.record.items() if name != "rank"}
            | _under("scaling", self._scaling._asdict())
            | {"snapshot_labels": self._judged_labels[: self._snapshot_rows]}
        )

    def _resume(self, progress: State) -> None:
        self.done = len(progress["losses"])
        self.losses[: self.done] = progress["losses"]
        self.variables = section(progress, "variables")
        self.record = section(progress, "record")
        self._rng.bit_generator.state = json.loads(progress["draws"].tobytes())

    def _append(self, name: str, value: float | Floats) -> None:
        self.record[name] = np.array([*self.record.get(name, ()), value])


def sample(
    model: Model, shape: Shape, sampler: Tensors, y: Labels, rng: np.random.Generator
) -> Signals:
    """A standardised row for each label."""
    labels = next(iter(sampler.values())).new_tensor(np.eye(shape.classes)[y])
    rows = np.empty((len(y), shape.channels, shape.steps), np.float32)
    size = max(16, SAMPLED_VALUES // (shape.channels * shape.steps))
    for start in range(0, len(y), size):
        rows[start : start + size] = model.sample(sampler, labels[start : start + size], rng)
    return rows


def generate(
    model: Model, shape: Shape, state: State, y: Labels, rng: np.random.Generator
) -> Signals:
    """Rows in the original units, from a finished fit."""
    sampler = {name: torch.tensor(value) for name, value in section(state, "sampler").items()}
    return Scaling(**section(state, "scaling")).restored(sample(model, shape, sampler, y, rng))


def section(state: State, name: str) -> Arrays:
    prefix = f"{name}/"
    return {k.removeprefix(prefix): value for k, value in state.items() if k.startswith(prefix)}


def _under(name: str, arrays: Arrays) -> State:
    return {f"{name}/{key}": value for key, value in arrays.items()}


def _copied(tensors: Tensors) -> Arrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}
