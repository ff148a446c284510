"""The harness's own cost per trial, against Ray Tune with its defaults."""

import os
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from augbench.datasets.catalog import dataset_from_memory
from augbench.harness.plan import make_plan
from augbench.harness.registry import Registry
from augbench.harness.running import Runner
from augbench.harness.study import Study
from augbench.harness.tune.session import ray_session

DEFAULT_TRIALS = 8


def trivial_plan(cells):
    """Ten cells a fold, each a nearest-neighbour fit to 16 short rows."""
    X = np.random.default_rng(0).normal(size=(20, 1, 8))
    ratios = [n / 4 for n in range(1, 10)]
    study = Study.of(
        methods="duplicate", ratios=ratios, classifiers="1nn", repeats=cells // 50, quality=False
    )
    return make_plan(study, Registry(), [dataset_from_memory(X, np.arange(20) % 2)])


def ours(cells):
    """Worker-seconds per cell, start-up and the cells' own work included."""
    with tempfile.TemporaryDirectory() as out, Runner() as runner:
        started = time.perf_counter()
        done = runner.run(trivial_plan(cells), Path(out), "benchmark")
        assert (done.trained, done.failures) == (cells, {})
        return (time.perf_counter() - started) * os.cpu_count() / cells


def tune_defaults(scratch):
    from ray import tune

    def trial(config):
        import torch

        return {"score": float(torch.zeros(1))}

    loggers_on = mock.patch.dict(os.environ, {"TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "0"})
    settings = tune.RunConfig(storage_path=str(scratch), verbose=0)
    space = {"number": tune.grid_search(list(range(DEFAULT_TRIALS)))}
    started = time.perf_counter()
    with loggers_on:
        assert not tune.Tuner(trial, param_space=space, run_config=settings).fit().errors
    return (time.perf_counter() - started) * os.cpu_count() / DEFAULT_TRIALS


def rows():
    with ray_session("local", None) as scratch:
        pairs = [(tune_defaults(scratch), ours(5000)) for _ in range(3)]
    return [("Harness cost per trial", *map(statistics.median, zip(*pairs, strict=True)))]


if __name__ == "__main__":
    print(*rows(), sep="\n")
