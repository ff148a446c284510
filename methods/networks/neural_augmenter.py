"""What the augmenters that train a network share. Importing this does not import torch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Augmenter, Checkpoints, Job, State
from augbench.methods.plugin import Unsuitable

if TYPE_CHECKING:
    import torch

    from augbench.methods.networks.fit import Fit
    from augbench.methods.networks.model import Model, Shape

# The size limit of a row.
MOST_VALUES, MOST_CHANNELS = 16_384, 256

Iterations = Annotated[int, Field(ge=1, le=10**8, description="updates of the generator")]
BatchSize = Annotated[int, Field(ge=1, le=1024)]
Width = Annotated[int, Field(ge=1, le=2048)]


class NeuralAugmenter(Augmenter):
    """Write `model` and `estimated_seconds`."""

    costly = True
    neural = True

    iterations: Iterations
    batch_size: BatchSize

    def model(self, shape: "Shape", compiled: bool) -> "Model":
        """`compiled` picks the numba kernels, which train one fit on the CPU, over plain torch."""
        raise NotImplementedError

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        """The rough cost of one fit on one core, for rows shaped (cases, channels, steps)."""
        raise NotImplementedError

    def check(self, real: Cases) -> None:
        _, channels, steps = real.X.shape
        if channels * steps > MOST_VALUES or channels > MOST_CHANNELS:
            raise Unsuitable(
                f"{self.name} takes rows of up to {MOST_CHANNELS} channels and {MOST_VALUES:,} "
                f"values, and these have {channels} × {steps:,}; use shorter windows or fewer "
                "channels"
            )

    def learn(
        self, real: Cases, label: int | None, rng: np.random.Generator, checkpoints: Checkpoints
    ) -> State:
        return self.learn_together([Job(real, label, rng, checkpoints)])[0]

    def learn_together(self, jobs: Sequence[Job]) -> list[State]:
        from augbench.methods.networks.device import pick_device

        device = pick_device()
        if device.type == "cpu":
            return [self.learn_on(device, [job], compiled=True)[0] for job in jobs]
        return self.learn_on(device, jobs, compiled=False)

    def learn_on(self, device: "torch.device", jobs: Sequence[Job], compiled: bool) -> list[State]:
        """Jobs of one shape, resumed from one iteration, train as one stack."""
        from augbench.methods.networks.training import repeatable, train

        with repeatable():
            fits = [self._fit(job, compiled) for job in jobs]
            stacks = defaultdict(list)
            for fit in fits:
                stacks[fit.shape, fit.done].append(fit)
            for stack in stacks.values():
                train(stack, self.batch_size, device)
        states = [fit.state() for fit in fits]
        for job, state in zip(jobs, states, strict=True):
            if job.label is not None:
                state["snapshot_labels"] = np.full_like(state["snapshot_labels"], job.label)
        return states

    def generate(
        self, real: Cases, state: State, label: int, count: int, rng: np.random.Generator
    ) -> Signals:
        from augbench.methods.networks.fit import generate
        from augbench.methods.networks.training import repeatable

        shape = self._shape(real)
        y = np.full(count, 0 if self.per_class else label)
        with repeatable():
            return generate(self.model(shape, compiled=False), shape, state, y, rng)

    def _fit(self, job: Job, compiled: bool) -> "Fit":
        from augbench.methods.networks.fit import Fit

        self.check(job.real)
        X, y = job.real.X, job.real.y
        if self.per_class:
            X = X[y == job.label]
            y = np.zeros(len(X), np.int64)
        if not len(X):
            raise Unsuitable(f"{self.name} has no rows to learn from")
        shape = self._shape(job.real)
        model = self.model(shape, compiled)
        return Fit(model, shape, X, y, self.iterations, job.rng, job.checkpoints)

    def _shape(self, real: Cases) -> "Shape":
        from augbench.methods.networks.model import Shape

        _, channels, steps = real.X.shape
        return Shape(channels, steps, 1 if self.per_class else real.n_classes)
