"""An augmenter with the steps around it: noised copies before, transforms and cleaning after."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Labels, Signals
from augbench.methods.classifier import Scorer
from augbench.methods.method import Augmenter, Checkpoints, Job, State, Transform
from augbench.methods.noise import Distribution, proportional_noise
from augbench.methods.plugin import MethodError, Plugin

# Bounds the redrawing when cleaning drops nearly every row.
MOST_CLEANING_ROUNDS = 10


class Noised(Plugin):
    """Noised copies of the real rows join what the augmenter learns from (road paper, eq. 1)."""

    name = "noised"
    ratio: float = Field(0.1, gt=0, le=1)
    distribution: Distribution = "uniform"

    def joined(self, real: Cases, rng: np.random.Generator) -> Cases:
        noised = proportional_noise(real.X, self.ratio, rng, self.distribution)
        return real.followed_by(real.imitation(noised, real.y))


@dataclass(frozen=True)
class Sample:
    cases: Cases
    kept: dict[int, float]  # by class, the share of drawn rows that cleaning kept


@dataclass(frozen=True)
class Recipe:
    augmenter: Augmenter
    transforms: tuple[Transform, ...] = ()
    noised: Noised | None = None
    clean: bool = False

    def check(self, real: Cases) -> None:
        for step in (self.augmenter, *self.transforms):
            step.check(real)

    def parts(self, wanted: Labels) -> list[int | None]:
        """The fits that these row counts need: one for each class, or None for all classes."""
        labels = [int(label) for label in np.flatnonzero(wanted)]
        return list(dict.fromkeys(self._part(label) for label in labels))

    def fit(
        self, real: Cases, part: int | None, seed: int, checkpoints: Checkpoints | None = None
    ) -> State:
        return self.augmenter.learn(*self.job(real, part, seed, checkpoints or Checkpoints()))

    def job(self, real: Cases, part: int | None, seed: int, checkpoints: Checkpoints) -> Job:
        self.check(real)
        rng = np.random.default_rng(seed)
        return Job(self.noised.joined(real, rng) if self.noised else real, part, rng, checkpoints)

    def sample(
        self,
        real: Cases,
        states: Mapping[int | None, State],
        wanted: Labels,
        seed: int,
        judge: Scorer | None = None,
    ) -> Sample:
        """Draw `wanted[c]` rows of each class c. Cleaning needs `judge`, and may leave fewer."""
        self.check(real)
        rng = np.random.default_rng(seed)
        source = self.noised.joined(real, rng) if self.noised else real
        rows, labels, kept = [real.X[:0]], [real.y[:0]], {}
        for label in map(int, np.flatnonzero(wanted)):
            state, count = states[self._part(label)], int(wanted[label])
            if not self.clean:
                X = self._draw(source, state, label, count, rng)
            elif judge is None:
                raise MethodError("cleaning needs a base classifier")
            else:
                X, kept[label] = self._draw_clean(source, state, label, count, rng, judge)
            rows.append(X)
            labels.append(np.full(len(X), label))
        return Sample(real.imitation(np.concatenate(rows), np.concatenate(labels)), kept)

    def _part(self, label: int) -> int | None:
        return label if self.augmenter.per_class else None

    def _draw(
        self, real: Cases, state: State, label: int, count: int, rng: np.random.Generator
    ) -> Signals:
        shape = (count, *real.X.shape[1:])
        X = _checked(self.augmenter, self.augmenter.generate(real, state, label, count, rng), shape)
        for step in self.transforms:
            X = _checked(step, step.transform(X, real, rng), shape)
        return X

    def _draw_clean(
        self,
        real: Cases,
        state: State,
        label: int,
        count: int,
        rng: np.random.Generator,
        judge: Scorer,
    ) -> tuple[Signals, float]:
        accepted: list[Signals] = []
        while sum(map(len, accepted)) < count and len(accepted) < MOST_CLEANING_ROUNDS:
            X = self._draw(real, state, label, count, rng)
            accepted.append(X[judge(X).argmax(axis=1) == label])
        pool = np.concatenate(accepted)
        return pool[:count], len(pool) / (count * len(accepted))


def _checked(step: Augmenter, rows: Signals, shape: tuple[int, ...]) -> Signals:
    X = np.asarray(rows, np.float32)
    if X.shape != shape:
        raise MethodError(f"{step.name} returned rows shaped {X.shape}, not {shape}")
    if not np.isfinite(X).all():
        raise MethodError(f"{step.name} returned NaN or infinite values")
    return X
