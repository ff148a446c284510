import sys
import textwrap
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from augbench.harness import cli
from augbench.harness.execution import FoldRunner
from augbench.harness.running import Runner
from augbench.methods.method import Checkpoints

PLUGIN_IMPORTS = """
import os, pathlib, time
import numpy as np
from augbench.methods.classifier import Classifier
from augbench.methods.method import Augmenter, Transform
"""


@pytest.fixture
def without_ray(monkeypatch):
    """Runs trials in this process, last fold first, for tests that are not about Ray."""

    def train(runner, plan, trials, store):
        fits_last = sorted(trials, key=lambda trial: trial.kind == "fit")
        for trial in reversed(fits_last):
            fold = FoldRunner(
                plan.subjects[trial.place.dataset].material, trial.place, plan.toolbox
            )
            states = {key: store.state(key) for _, key in trial.needs}
            store.add([fold.run(trial, states, Checkpoints())])

    monkeypatch.setattr(Runner, "_train", train)


@pytest.fixture
def command(without_ray, monkeypatch, capsys, tmp_path):
    """Runs `bench` in this process, in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bench", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        out, err = capsys.readouterr()
        return SimpleNamespace(returncode=stop.value.code, stdout=out, stderr=err)

    return run


@pytest.fixture
def plugin(tmp_path):
    def write(source, name="mine.py"):
        (tmp_path / name).write_text(PLUGIN_IMPORTS + textwrap.dedent(source))
        return tmp_path / name

    return write


@pytest.fixture
def wait_for():
    def wait(condition, process=None):
        deadline = time.monotonic() + 240
        while not (condition.exists() if isinstance(condition, Path) else condition()):
            assert process is None or process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait
