import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from augbench.methods.classifiers.estimator import Estimator, wrap
from augbench.methods.plugin import MethodError, Unsuitable
from augbench.methods.probes import probe

TEST = probe(seed=1)


def scores(classifier, real=None, seed=0):
    return classifier.learner(real or probe(), seed).baseline(TEST.X)


class OneColumn(RidgeClassifier):
    def decision_function(self, X):
        return super().decision_function(X)[:, None]


class TwoColumns(RidgeClassifier):
    def decision_function(self, X):
        return super().decision_function(X)[:, None] * [-1, 1]


def test_scores_of_every_shape_agree():
    expected = scores(wrap(RidgeClassifier()))
    assert np.array_equal(expected.argmax(axis=1), TEST.y)
    assert np.array_equal(scores(wrap(OneColumn())), expected)
    assert np.array_equal(scores(wrap(TwoColumns())), expected)


def test_a_path_with_options_equals_the_estimator_itself():
    real = probe()
    plain = LogisticRegression(C=0.001).fit(real.X.reshape(32, -1).astype(float), real.y)
    found = scores(Estimator(path="sklearn.linear_model.LogisticRegression", options={"C": 0.001}))
    assert found == pytest.approx(plain.predict_proba(TEST.X.reshape(32, -1)), abs=1e-5)


def test_sktime_classifiers_get_three_dimensions():
    from sktime.classification.dummy import DummyClassifier

    shapes = []

    class Spy(DummyClassifier):
        def fit(self, X, y):
            shapes.append(X.shape)
            return super().fit(X, y)

    assert scores(wrap(Spy()))[0] == pytest.approx([20 / 32, 12 / 32])
    assert shapes == [(32, 3, 32)]


def test_a_class_with_no_rows_has_a_column_and_never_wins():
    found = scores(wrap(RidgeClassifier()), probe((9, 0, 9)))
    assert found.shape == (32, 3) and set(found.argmax(axis=1)) <= {0, 2}


def test_nested_random_states_come_from_the_seed():
    forest = wrap(make_pipeline(StandardScaler(), RandomForestClassifier(3)))
    noisy = replace(probe(), y=np.arange(32) % 2)
    assert np.array_equal(scores(forest, noisy), scores(forest, noisy))
    assert not np.array_equal(scores(forest, noisy), scores(forest, noisy, seed=1))


def test_extra_rows_do_not_weaken_the_penalty():
    real = probe()
    learner = wrap(make_pipeline(StandardScaler(), RidgeClassifier(1000))).learner(real, 0)
    doubled = learner.fit(real.followed_by(real.imitation(real.X, real.y)))
    assert doubled(TEST.X) == pytest.approx(learner.baseline(TEST.X), abs=1e-5)


def test_weights_are_never_silently_dropped():
    with pytest.raises(Unsuitable, match="no sample weights"):
        scores(wrap(KNeighborsClassifier()), replace(probe(), weights=np.arange(1.0, 33)))


def test_a_wrapped_estimator_is_described_by_its_content():
    def dump(C=1.0, factor=2, step=None):
        step = step or (lambda X: X * factor)
        pipeline = make_pipeline(FunctionTransformer(step), LogisticRegression(C=C))
        return json.dumps(wrap(pipeline).model_dump(mode="json"))

    assert dump() == dump() and "0x" not in dump()
    variants = [dump(), dump(C=2.0), dump(factor=3), dump(step=np.abs), dump(step=np.tanh)]
    variants += [dump(step=lambda X: X + 1), dump(step=lambda X: X - 1)]
    assert len(set(variants)) == len(variants)


def test_a_wrapped_estimator_survives_pickling_and_is_left_unfitted():
    mine = RidgeClassifier(alpha=50)
    assert np.array_equal(scores(pickle.loads(pickle.dumps(wrap(mine)))), scores(wrap(mine)))
    assert not hasattr(mine, "coef_")


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("sklearn.svm.SVCC", {}, "cannot import"),
        ("sklearn.svm", {}, "not a class"),
        ("pathlib.Path", {}, "not a scikit-learn or sktime classifier"),
        ("sklearn.svm.SVC", {"c": 1}, "unexpected keyword argument 'c'"),
    ],
)
def test_a_bad_path_or_option_is_named(path, options, message):
    with pytest.raises(ValidationError, match=message):
        Estimator(path=path, options=options)


@pytest.mark.parametrize("thing", [LinearRegression(), RidgeClassifier, 3])
def test_only_classifier_objects_can_be_wrapped(thing):
    with pytest.raises(MethodError):
        wrap(thing)
