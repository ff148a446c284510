"""The contract of methods: augmenters add rows, and adjustments change the fit without any."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Cases, Signals
from augbench.methods.classifier import Learner, Scorer
from augbench.methods.plugin import Plugin

# All that a fit learned. Plain arrays, so that it can be stored and sent without pickling.
# Keys under `curve/` are series of one length, plotted against `curve/iteration`;
# `chosen_iteration` marks the checkpoint that was kept; `snapshots` holds a few rows
# drawn at each of `snapshot_iterations`, shaped (iterations, rows, channels, steps), with
# their classes in `snapshot_labels`, shaped (rows,).
State = dict[str, NDArray[Any]]


class Checkpoints:
    """Lets a long fit be resumed. This base keeps nothing."""

    def latest(self) -> State | None:
        return None

    def due(self) -> bool:
        """Cheap enough to ask at every iteration."""
        return False

    def save(self, progress: State) -> None:
        """A fit resumed from `progress` must end exactly as an unbroken one does."""


class Job(NamedTuple):
    """The arguments of one call of `Augmenter.learn`."""

    real: Cases
    label: int | None
    rng: np.random.Generator
    checkpoints: Checkpoints


class Method(Plugin):
    # A free control: what a generator must beat to have earned anything.
    control: ClassVar[bool] = False

    def check(self, real: Cases) -> None:
        """Raise `Unsuitable`, at once, for data that the method cannot work on."""


class Adjustment(Method):
    """A method that adds no rows, and so has no ratio."""

    control = True

    def fit(self, learner: Learner, validation: Cases | None = None) -> Scorer:
        raise NotImplementedError


class Augmenter(Method):
    """Write `generate`, and `learn` if there is something to fit."""

    # `learn` is slow: it gets a trial of its own, and its state is stored.
    costly: ClassVar[bool] = False
    # `learn` is called once for each class that rows are asked of, with that class as `label`.
    per_class: ClassVar[bool] = False

    def learn(
        self, real: Cases, label: int | None, rng: np.random.Generator, checkpoints: Checkpoints
    ) -> State:
        """`real` holds every class. `label` is None unless the augmenter is `per_class`."""
        return {}

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        """The rough cost on one core of one `learn` from rows of this shape."""
        return 0.001

    def learn_together(self, jobs: Sequence[Job]) -> list[State]:
        """Several fits at once, which can fill a GPU. No fit's result depends on the others."""
        return [self.learn(*job) for job in jobs]

    def generate(
        self, real: Cases, state: State, label: int, count: int, rng: np.random.Generator
    ) -> Signals:
        """`count` new rows of class `label`, in the units of `real`."""
        raise NotImplementedError


class Transform(Augmenter):
    """An augmenter that changes each row by itself, and so can follow another in a chain."""

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        """A changed copy of `X`. `real` gives the channels' names and spread."""
        raise NotImplementedError

    def generate(
        self, real: Cases, state: State, label: int, count: int, rng: np.random.Generator
    ) -> Signals:
        return self.transform(real.X[spread_picks(real, label, count, rng)], real, rng)


def spread_picks(real: Cases, label: int, count: int, rng: np.random.Generator) -> NDArray[Any]:
    """`count` rows of one class, none used again before all have been used."""
    return np.resize(rng.permutation(np.flatnonzero(real.y == label)), count)
