"""Checks that every neural method and classifier gives on a GPU what it gives on the CPU.

    python -m augbench.methods.device_check

It needs neither Ray nor sktime. Exit status: 0 all agree, 1 some differ, 2 there is no GPU.
"""

import importlib
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import torch
from numpy.typing import NDArray

from augbench.methods import augmenters, classifiers
from augbench.methods.cases import Cases
from augbench.methods.classifier import Classifier
from augbench.methods.method import Checkpoints, Job
from augbench.methods.networks.neural_augmenter import NeuralAugmenter

Neural = NeuralAugmenter | Classifier

# Round-off grows as training goes on, so the runs are short.
UPDATES = 8
STACKED_FITS = 3
# The devices' difference, as a share of the change that the updates made.
TOLERANCE = 0.02


def neural_plugins() -> Iterator[Neural]:
    for package in (augmenters, classifiers):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            for kind in vars(importlib.import_module(found.name)).values():
                if getattr(kind, "neural", False) and kind.__module__ == found.name:
                    yield kind(**kind.profiles["smoke"])


def disagreement(plugin: Neural, device: str) -> float:
    """How far the output on `device` is from the CPU's, as a share of what training changes.

    An augmenter trains on `device` with the GPU's kernels, alone and in a stack.
    """
    output: Callable[..., NDArray[Any]]
    if isinstance(plugin, NeuralAugmenter):
        output = partial(_rows, plugin)
        others = [output(UPDATES, device, fits) for fits in (1, STACKED_FITS)]
    else:
        output = partial(_scores, plugin)
        others = [output(UPDATES, device)]
    expected = output(UPDATES)
    change = np.linalg.norm(expected - output(1))
    return float(np.max([np.linalg.norm(other - expected) / change for other in others]))


def check(device: str) -> bool:
    """Prints a line for each plugin."""
    verdicts = []
    for plugin in neural_plugins():
        try:
            share = disagreement(plugin, device)
        except RuntimeError as error:
            agrees, detail = False, " ".join(str(error).split())
        else:
            agrees, detail = share <= TOLERANCE, f"difference {share:.1e}, tolerance {TOLERANCE}"
        print(f"{plugin.name:14}{'agrees' if agrees else 'DIFFERS':9}{detail}", flush=True)
        verdicts.append(agrees)
    return all(verdicts)


def main() -> int:
    if not torch.cuda.is_available():
        print("torch sees no CUDA device, so there is nothing to compare.", file=sys.stderr)
        return 2
    # TF32 would hide a real difference behind its own round-off.
    torch.backends.cudnn.allow_tf32 = False
    return 0 if check("cuda") else 1


def _cases(seed: int) -> Cases:
    rng = np.random.default_rng(seed)
    y = np.arange(48) % 3
    phase = rng.uniform(0, 2 * np.pi, (48, 6, 1))
    waves = np.sin(phase + np.linspace(0, 6, 50) * (1 + y[:, None, None]))
    return Cases.real(waves + rng.normal(0, 0.2, waves.shape), y)


def _rows(plugin: NeuralAugmenter, updates: int, device: str = "", fits: int = 1) -> NDArray[Any]:
    """The last fit's rows. With no device, the fit runs as a study on the CPU runs it."""
    plugin = plugin.model_copy(update={"iterations": updates})
    label = 1 if plugin.per_class else None
    jobs = [
        Job(_cases(seed), label, np.random.default_rng(seed), Checkpoints())
        for seed in reversed(range(fits))
    ]
    state = plugin.learn_on(torch.device(device or "cpu"), jobs, compiled=not device)[-1]
    return plugin.generate(jobs[-1].real, state, 1, 32, np.random.default_rng(0))


def _scores(plugin: Classifier, updates: int, device: str = "cpu") -> NDArray[Any]:
    plugin = plugin.model_copy(update={"updates": updates})
    with mock.patch.dict(os.environ, AUGBENCH_DEVICE=device):
        return plugin.learner(_cases(0), seed=0).baseline(_cases(1).X)


if __name__ == "__main__":
    sys.exit(main())
