"""The road paper's tuning (§3.5): start small, and strengthen whichever network loses early on."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from augbench.methods.method import Checkpoints, State

Settings = dict[str, Any]
Side = Literal["generator", "discriminator"]

TUNED = ("generator_widths", "discriminator_widths", "generator_rate", "discriminator_rate")
MOST_PILOTS = 6
FIRST_SHARE = 1 / 4  # of the full widths
# G's loss has surged when D gives its rows less than this chance of being real.
SURGED = -math.log(0.2)
# D's loss is 2 log 2 when it guesses. Above this, it teaches G nothing.
GUESSING = 0.98 * 2 * math.log(2)


def tune(full: Settings, pilot: Callable[[Settings], State]) -> Settings:
    """Each round doubles the losing side's widths, up to the `full` ones, and then its rate."""
    settings = {
        name: tuple(math.ceil(FIRST_SHARE * width) for width in value)
        if "widths" in name
        else value
        for name, value in full.items()
    }
    for _ in range(MOST_PILOTS):
        side = losing_side(pilot(settings))
        if side is None:
            break
        widths, rate = f"{side}_widths", f"{side}_rate"
        if settings[widths] == full[widths]:
            settings[rate] *= 2
        else:
            pairs = zip(settings[widths], full[widths], strict=True)
            settings[widths] = tuple(min(2 * width, most) for width, most in pairs)
    return settings


def losing_side(pilot: State) -> Side | None:
    def late(name: str) -> float:
        curve = pilot[f"curve/{name}_loss"]
        return float(curve[len(curve) // 2 :].mean())

    if late("generator") > SURGED:
        return "generator"
    return "discriminator" if late("discriminator") > GUESSING else None


def stored(settings: Settings) -> State:
    return {f"tuned/{name}": np.array(value) for name, value in settings.items()}


def restored(state: State) -> Settings:
    return {name: state[f"tuned/{name}"].tolist() for name in TUNED}


class TunedCheckpoints(Checkpoints):
    """Keeps the tuned settings with the progress, so that a resumed fit needs no pilots."""

    def __init__(self, inner: Checkpoints, settings: Settings, progress: State | None) -> None:
        self._inner, self._settings, self._progress = inner, settings, progress

    def latest(self) -> State | None:
        return self._progress

    def due(self) -> bool:
        return self._inner.due()

    def save(self, progress: State) -> None:
        self._inner.save(progress | stored(self._settings))
