import runpy
from pathlib import Path

import numpy as np
import pytest

from augbench.methods.augmenters.jitter import Jitter
from augbench.methods.augmenters.time_warp import TimeWarp
from augbench.methods.classifier import Classifier, Learner
from augbench.methods.classifiers.cnn import Cnn
from augbench.methods.classifiers.estimator import Estimator
from augbench.methods.classifiers.feature_mlp import FeatureMlp
from augbench.methods.classifiers.minirocket import MiniRocket
from augbench.methods.classifiers.nearest_neighbour import NearestNeighbour
from augbench.methods.contract import check_plugin
from augbench.methods.method import Augmenter, Transform

STUDY = runpy.run_path(str(Path(__file__).parents[1] / "studies" / "method_sizes.py"))
BUILT_IN = [
    *STUDY["builtin_methods"](),
    *(kind(**kind.profiles["smoke"]) for kind in (MiniRocket, Cnn, FeatureMlp)),
    NearestNeighbour(),
    Estimator(path="sklearn.linear_model.RidgeClassifier"),
]


def failed(plugin):
    return {f.check: f.problem for f in check_plugin(plugin) if f.problem}


@pytest.mark.parametrize("plugin", BUILT_IN, ids=lambda plugin: plugin.name)
def test_built_in_plugins_keep_the_contract(plugin):
    assert failed(plugin) == {}


def planted(base, **members):
    namespace = {"name": "planted", "__doc__": "Faulty.", "__module__": __name__}
    return type("Planted", (base,), namespace | members)()


def changing(change):
    return planted(Transform, transform=lambda self, X, real, rng: change(X, real, rng))


def drawing(pick, **members):
    def generate(self, real, state, label, count, rng):
        return jittered(real.X[rng.choice(pick(real, label), count)], real, rng)

    return planted(Augmenter, generate=generate, **members)


def members(real, label):
    return np.flatnonzero(real.y == label)


jittered = Jitter().transform


def in_place(X, real, rng):
    real.X[0] += 1
    return jittered(X, real, rng)


def warps_each_channel(X, real, rng):
    return TimeWarp().transform(X.reshape(-1, 1, X.shape[2]), real, rng).reshape(X.shape)


def full_batches(real, label):
    return np.concatenate(np.split(np.arange(len(real) // 8 * 8), len(real) // 8 or None))


def centroids(train):
    """Scores by nearness to each class's mean level, whatever the weights."""
    levels = [train.X[train.y == c].mean() if n else 1e9 for c, n in enumerate(train.class_counts)]
    return lambda X: -np.abs(X.mean(axis=(1, 2))[:, None] - levels)


def scoring(make):
    return planted(Classifier, fit=lambda self, train, rng: make(train))


class Hoarder(Learner):
    def fit(self, train, validation=None):
        self.real = self.real.followed_by(train)
        return centroids(self.real)


FAULTS = [
    ("has a name and a description", planted(Jitter, name="My Jitter")),
    ("has a name and a description", planted(Jitter, __doc__=None)),
    ("works on many shapes", changing(lambda X, *rest: jittered(X[..., :32], *rest))),
    ("works on many shapes", drawing(full_batches)),
    ("works on classes of 0, 1 and 2 rows", drawing(lambda *asked: members(*asked)[1:])),
    ("works on a constant channel", changing(lambda X, real, rng: X / real.spread)),
    ("leaves its input unchanged", changing(in_place)),
    ("repeats from its seed", changing(lambda X, *_: X + np.random.default_rng().random())),
    ("gives rows unlike its input", changing(lambda X, *_: X.copy())),
    (
        "gives new rows for a new seed",
        changing(lambda X, real, rng: jittered(X, real, np.random.default_rng(0))),
    ),
    ("gives rows of the class asked for", drawing(lambda real, label: np.arange(len(real)))),
    (
        "gives rows of the class asked for",
        drawing(lambda r, c: members(r, int(c == 0)), costly=True),
    ),
    ("keeps channels distinct", changing(lambda *a: jittered(*a)[:, [0] * a[0].shape[1]])),
    ("keeps channels in step", changing(warps_each_channel)),
    ("obeys each option", planted(Jitter, __annotations__={"strength": float}, strength=0.5)),
    ("learns plain arrays", drawing(members, learn=lambda *_: {"model": object()})),
    ("works on many shapes", scoring(lambda train: lambda X: centroids(train)(X)[:, 1])),
    ("learns an easy task", scoring(lambda train: lambda X: -centroids(train)(X))),
    ("scores each row by itself", scoring(lambda train: lambda X: centroids(train)(X - X.mean()))),
    ("obeys weights", scoring(centroids)),
    ("forgets earlier fits", planted(Classifier, learner=lambda *given: Hoarder(*given))),
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("check", "plugin"), FAULTS, ids=[check for check, _ in FAULTS])
def test_each_planted_fault_is_found(check, plugin):
    assert check in failed(plugin)


def test_every_check_has_a_planted_fault_and_sound_plugins_pass():
    findings = check_plugin(drawing(members)) + check_plugin(NearestNeighbour())
    assert {finding.check for finding in findings} == {check for check, _ in FAULTS}
    assert not any(finding.problem for finding in findings)
