"""Every reading of the stream holds its own row number, so a spy can tell what a fit has seen."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from augbench.datasets.catalog import dataset_from_memory
from augbench.datasets.reading import Reading
from augbench.harness.execution import FoldRunner
from augbench.harness.plan import make_plan
from augbench.harness.registry import Registry
from augbench.harness.study import Study
from augbench.methods.classifier import Classifier, Learner
from augbench.methods.method import Augmenter, Checkpoints

SEEN = set()


def see(*arrays):
    for array in arrays:
        if array is not None:
            rows = getattr(array, "X", array)
            SEEN.update(np.rint(rows[:, 0]).astype(int).ravel().tolist())


class SpyAugmenter(Augmenter):
    name = "spy"
    costly: ClassVar[bool] = True

    def learn(self, real, label, rng, checkpoints):
        see(real)
        return {}

    def generate(self, real, state, label, count, rng):
        see(real)
        return rng.choice(real.X[real.y == label], count)


class SpyLearner(Learner):
    def fit(self, train, validation=None):
        see(train, validation)
        return lambda X: np.random.default_rng(0).random((len(X), train.n_classes), np.float32)


class SpyClassifier(Classifier):
    name = "spy-classifier"
    validates: ClassVar[bool] = True

    def learner(self, real, seed, unlabelled=None):
        see(real, unlabelled)
        return SpyLearner(self, real, seed, unlabelled)


def leaked_readings(grouped, **settings):
    row = np.arange(6000)
    stream = pd.DataFrame(
        {
            "sensor": row.astype(float),
            "other": np.sin(row),
            "event": np.where(row % 200 < 40, "bump", "flat"),
            "trip": row // 1000,
        }
    )
    group = "trip" if grouped else None
    reading = Reading(label="event", channels=("sensor", "other"), group=group, window=20, stride=4)
    dataset = dataset_from_memory(
        stream if grouped else stream.drop(columns="trip"), reading=reading
    )
    registry = Registry()
    methods = [
        registry.adopt(SpyAugmenter),
        "spy+clean",
        "spy@R+F/R+F",
        "threshold",
        "class-weight",
    ]
    study = Study.of(methods=methods, classifiers=[registry.adopt(SpyClassifier)], **settings)
    plan = make_plan(study, registry, [dataset])
    material, leaked = plan.subjects["data"].material, 0
    for place, fold in material.folds.items():
        SEEN.clear()
        runner, states = FoldRunner(material, place, plan.toolbox), {}
        for trial in (trial for trial in plan.trials if trial.place == place):
            outcome = runner.run(trial, states, Checkpoints())
            assert not outcome.error
            states[trial.key] = outcome.arrays
        assert set(dataset.X[fold.train, 0].ravel().astype(int)) <= SEEN
        leaked += len(SEEN & set(dataset.X[fold.test, 0].ravel().astype(int)))
    return leaked


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize("settings", [{}, {"label_limit": 60, "learning_curve": [0.5]}])
def test_no_reading_of_a_test_window_reaches_any_fitting_step(grouped, settings):
    assert leaked_readings(grouped, **settings) == 0


def test_the_spies_catch_the_leak_of_shuffled_windows():
    assert leaked_readings(False, split="shuffled") > 1000
