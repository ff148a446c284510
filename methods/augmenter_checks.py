"""The contract checks that are particular to augmenters."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal, get_args, get_origin

import numpy as np
from pydantic import ValidationError

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Augmenter, State, Transform
from augbench.methods.plugin import Unsuitable
from augbench.methods.probes import probe, require, twin_channels
from augbench.methods.recipe import Recipe

ROWS = 24


class Fitted:
    def __init__(self, augmenter: Augmenter, real: Cases, seed: int = 0) -> None:
        self.recipe, self.real = Recipe(augmenter), real
        parts = self.recipe.parts(real.class_counts)
        self.states: dict[int | None, State] = {p: self.recipe.fit(real, p, seed) for p in parts}

    def rows(self, seed: int = 0, label: int | None = None, count: int = ROWS) -> Signals:
        asked = self.real.class_counts > 0
        if label is not None:
            asked = np.arange(len(asked)) == label
        return self.recipe.sample(self.real, self.states, count * asked, seed).cases.X


class AugmenterChecks:
    def __init__(self, augmenter: Augmenter) -> None:
        self.augmenter = augmenter

    def checks(self) -> dict[str, Callable[[], object]]:
        checks: dict[str, Callable[[], object]] = {
            "gives new rows for a new seed": self._varies,
            "gives rows of the class asked for": self._labels_in_step,
            "keeps channels distinct": self._channels_distinct,
            "obeys each option": self._options_matter,
            "learns plain arrays": self._state_is_storable,
        }
        if not self.augmenter.control:
            checks["gives rows unlike its input"] = self._differs_from_input
        # Whether a trained generator has learned the alignment is a matter of its quality.
        if not self.augmenter.costly:
            checks["keeps channels in step"] = self._channels_aligned
        return checks

    def output(self, real: Cases, seed: int) -> Signals:
        return Fitted(self.augmenter, real, seed).rows(seed)

    def tolerates(self, real: Cases) -> None:
        """It may decline the data, but only at once."""
        try:
            self.augmenter.check(real)
        except Unsuitable:
            return
        fitted = Fitted(self.augmenter, real)
        fitted.rows(count=1)
        fitted.rows()

    @cached_property
    def _fitted(self) -> Fitted:
        return Fitted(self.augmenter, probe())

    def _differs_from_input(self) -> None:
        rows = self._fitted.rows()
        differences = np.abs(rows[:, None] - probe().X).max(axis=(2, 3)).min(axis=1)
        require((differences < 1e-5).mean() < 0.5, "most of its rows equal real rows")

    def _varies(self) -> None:
        first, second = self._fitted.rows(seed=1), self._fitted.rows(seed=2)
        require(not np.array_equal(first, second), "two seeds gave the same rows; draw from `rng`")
        # A fixed stream of noise on rows that `rng` picked passes the test above.
        if isinstance(step := self.augmenter, Transform):
            real = probe()
            a, b = (step.transform(real.X.copy(), real, np.random.default_rng(s)) for s in (1, 2))
            require(not np.array_equal(a, b), "it changes rows alike on each call; draw from `rng`")

    def _labels_in_step(self) -> None:
        low, high = (self._fitted.rows(label=label).mean(axis=(1, 2)) for label in (0, 1))
        require(not np.array_equal(low, high), "it gives the same rows for every class")
        if self.augmenter.costly:
            # A short fit need not have found the classes, but must not have swapped them.
            require(high.mean() - low.mean() > -3, "its rows look like the other class")
        else:
            strays = (low > 3).sum() + (high < 3).sum()
            require(strays <= ROWS // 4, f"{strays} of {2 * ROWS} rows look like the other class")

    def _channels_distinct(self) -> None:
        rows = self._fitted.rows(label=0)
        copied = np.ptp(rows - rows[:, :1], axis=2)[:, 1:] < 1e-6
        require(not copied.all(axis=0).any(), "channel 0 is copied to other channels")

    def _channels_aligned(self) -> None:
        rows = Fitted(self.augmenter, twin_channels()).rows(label=0)
        spectra = np.fft.rfft(rows - rows.mean(axis=2, keepdims=True))
        by_lag = np.fft.irfft(spectra[:, 1:] * spectra[:, :1].conj())
        shifted = np.abs(by_lag).argmax(axis=2) != 0
        require(shifted.mean() < 0.25, "identical channels drift apart; give them one clock")

    def _state_is_storable(self) -> None:
        for state in self._fitted.states.values():
            plain = isinstance(state, dict) and all(
                isinstance(value, np.ndarray | np.generic) and value.dtype != object
                for value in state.values()
            )
            require(plain, "`learn` must return a dict of NumPy arrays, which can be stored")

    def _options_matter(self) -> None:
        idle = [name for name in type(self.augmenter).model_fields if not self._matters(name)]
        require(not idle, f"changing {', '.join(idle)} has no effect")

    def _matters(self, option: str) -> bool:
        """An option with no other value that can be guessed is given the benefit of the doubt."""
        tried = False
        for variant in _variants(self.augmenter, option):
            tried = True
            for make in (probe, _unnamed_probe):
                if not np.array_equal(_outcome(variant, make()), self._usual(make)):
                    return True
        return not tried

    def _usual(self, make: Callable[[], Cases]) -> Signals:
        return self._fitted.rows() if make is probe else _outcome(self.augmenter, make())


def _unnamed_probe() -> Cases:
    real = probe((9, 3), channels=6, steps=16)
    return Cases.real(real.X, real.y)


def _outcome(augmenter: Augmenter, real: Cases) -> Signals:
    try:
        return Fitted(augmenter, real).rows()
    except Unsuitable:
        return real.X[:0]


def _variants(augmenter: Augmenter, option: str) -> Iterator[Augmenter]:
    """The augmenter with other valid values of one option."""
    value, kind = getattr(augmenter, option), type(augmenter).model_fields[option].annotation
    others: list[Any] = []
    if get_origin(kind) is Literal:
        others = list(get_args(kind))
    elif isinstance(value, bool):
        others = [not value]
    elif isinstance(value, int):
        others = [value // 2, value + 1, 2 * value, 1]
    elif isinstance(value, float):
        others = [value / 2, 2 * value, value + 0.5, value / 20]
    for other in dict.fromkeys(others):
        if other != value:
            with contextlib.suppress(ValidationError):
                yield type(augmenter).model_validate(dict(augmenter) | {option: other})
