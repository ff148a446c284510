"""The checks that every method and classifier must pass."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.augmenter_checks import AugmenterChecks
from augbench.methods.cases import Cases
from augbench.methods.classifier import Classifier
from augbench.methods.method import Adjustment, Augmenter, Method
from augbench.methods.probes import Breach, probe, require
from augbench.methods.scorer_checks import ScorerChecks

Shape = tuple[int, int, int]
SHAPES: tuple[Shape, ...] = ((6, 1, 8), (21, 2, 33), (40, 6, 50))


@dataclass(frozen=True)
class Finding:
    check: str
    problem: str | None  # None if the check passed


def check_plugin(plugin: Method | Classifier, shapes: tuple[Shape, ...] = SHAPES) -> list[Finding]:
    """One finding for each check. Give a slow plugin the options of its `smoke` profile."""
    suite: AugmenterChecks | ScorerChecks
    if isinstance(plugin, Augmenter):
        suite = AugmenterChecks(plugin)
    elif isinstance(plugin, Classifier | Adjustment):
        suite = ScorerChecks(plugin)
    else:
        return [Finding("is a plugin", "subclass Transform, Augmenter, Adjustment or Classifier")]
    checks: dict[str, Callable[[], object]] = {
        "has a name and a description": partial(_named, plugin),
        "works on many shapes": lambda: [suite.tolerates(_of_shape(shape)) for shape in shapes],
        "works on classes of 0, 1 and 2 rows": partial(suite.tolerates, probe((5, 0, 2, 1))),
        "works on a constant channel": partial(suite.tolerates, _with_constant_channel()),
        "leaves its input unchanged": partial(_input_kept, suite.output),
        "repeats from its seed": partial(_repeatable, suite.output),
    }
    return [Finding(name, _problem(check)) for name, check in (checks | suite.checks()).items()]


def _problem(check: Callable[[], object]) -> str | None:
    try:
        check()
    except Breach as breach:
        return str(breach)
    except Exception as error:
        return " ".join(f"{type(error).__name__}: {error}".split())
    return None


def _of_shape(shape: Shape) -> Cases:
    cases, channels, steps = shape
    return probe((cases - cases // 3, cases // 3), channels, steps)


def _with_constant_channel() -> Cases:
    real = probe()
    real.X[:, 1] = 5
    return real


def _named(plugin: Method | Classifier) -> None:
    name = getattr(plugin, "name", "")
    require(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name), "give it a name such as `my-method`")
    require(type(plugin).__doc__, "give the class a docstring; `bench list` shows its first line")


def _input_kept(output: Callable[[Cases, int], NDArray[Any]]) -> None:
    real, untouched = probe(), probe()
    output(real, 0)
    for name in ("X", "y", "groups", "weights"):
        same = np.array_equal(getattr(real, name), getattr(untouched, name))
        require(same, f"it changed the caller's {name}; work on a copy")


def _repeatable(output: Callable[[Cases, int], NDArray[Any]]) -> None:
    same = np.array_equal(output(probe(), 0), output(probe(), 0))
    require(same, "one seed gave two results; draw all randomness from `rng`")
