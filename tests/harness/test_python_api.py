import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from augbench.harness import run, sampler
from augbench.harness.errors import StudyError
from augbench.methods.augmenters.jitter import Jitter

SCRIPT = """
import os
import numpy as np
import psutil
import ray
from augbench.harness import run
from augbench.methods.method import Transform

class Shift(Transform):
    name = "shift"
    def transform(self, X, real, rng):
        family = psutil.Process().parent().parent()
        ends = {s.laddr.ip for p in family.children(True) for s in p.net_connections()}
        assert {ip.removeprefix("::ffff:") for ip in ends} <= {"127.0.0.1", "::1"}, ends
        return X + STEP

data, before = np.load("waves.npz"), dict(os.environ)
for STEP in (1, 1, 2):
    done = run(data["X"], data["y"], methods=[Shift], classifiers="1nn", ratios=1, quality=False)
    print(done.trained, done.failures)
assert not ray.is_initialized()
assert not [name for name in os.environ.keys() - before if name.startswith(("RAY_AUTH", "TUNE"))]
"""


def test_a_script_that_imported_ray_runs_its_own_class_and_runs_again(waves):
    (waves.parent / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=waves.parent, capture_output=True, text=True, timeout=600
    )
    assert done.stdout.splitlines() == ["10 {}", "0 {}", "5 {}"], done.stderr
    assert done.returncode == 0, done.stderr


def test_objects_arrays_and_names_give_the_same_scores(without_ray, waves, tmp_path):
    data = np.load(waves)
    by_object = run(
        data["X"],
        data["y"],
        methods=[Jitter(sigma=0.5)],
        classifiers=[LogisticRegression(C=0.01)],
        out=tmp_path / "objects",
    )
    by_name = run(
        waves,
        methods="jitter:sigma=0.5",
        classifiers="sklearn.linear_model.LogisticRegression:C=0.01",
        out=tmp_path / "names",
    )
    assert not by_object.failures
    assert set(by_object.analysis.scores.classifier) == {"LogisticRegression"}
    assert sorted(by_object.analysis.scores.value) == sorted(by_name.analysis.scores.value)


def test_a_stream_in_a_dataframe_is_split_by_its_groups(without_ray, tmp_path):
    row = np.arange(2400)
    frame = pd.DataFrame({"x": np.sin(row), "kind": row // 100 % 2, "rider": row // 400})
    settings = {"label": "kind", "group": "rider", "window": 20, "classifiers": "1nn"}
    done = run(frame, methods="jitter", out=tmp_path, **settings)
    assert [facts.split for facts in done.results.datasets] == ["grouped"]


def test_a_misspelt_setting_is_an_error(waves):
    with pytest.raises(StudyError, match="did you mean 'ratios'"):
        run(waves, ratio=1)


def test_a_sampler_takes_its_methods_options(waves):
    X, y = np.load(waves)["X"], np.load(waves)["y"]
    more, labels = sampler("jitter", random_state=0, sigma=1e-6).fit_resample(X, y)
    assert np.unique(labels, return_counts=True)[1].tolist() == [45, 45]
    assert np.abs(more[60:, None] - X[y == "rough"]).max(axis=(2, 3)).min(axis=1).max() < 1e-4
