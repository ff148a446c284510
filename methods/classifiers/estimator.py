"""Any scikit-learn or sktime classifier, by its import path or as an object."""

import inspect
import pkgutil
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PrivateAttr, model_validator

from augbench.methods.cases import Cases, Labels, Scores, Signals
from augbench.methods.classifier import Classifier, Learner, Scorer
from augbench.methods.description import described, import_path
from augbench.methods.plugin import MethodError, Unsuitable

# Their estimators take (cases, channels, steps). All others get flat rows.
SERIES_LIBRARIES = ("sktime", "aeon")


class Estimator(Classifier):
    """Any scikit-learn or sktime classifier, by its import path."""

    name = "estimator"
    path: str = Field(description="such as sklearn.ensemble.RandomForestClassifier")
    options: dict[str, Any] = Field({}, description="arguments of its constructor")

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        self.unfitted()
        return self

    def unfitted(self) -> Any:
        from sklearn.base import clone

        try:
            found = pkgutil.resolve_name(self.path)
        except (ImportError, AttributeError, ValueError) as error:
            raise MethodError(f"cannot import {self.path}: {error}") from error
        if not isinstance(found, type):
            raise MethodError(f"{self.path} is not a class")
        _check_classifier(found, self.path)
        try:
            return clone(found(**self.options))
        except (TypeError, ImportError) as error:
            raise MethodError(f"cannot build {self.path}: {error}") from error

    def learner(self, real: Cases, seed: int, unlabelled: Signals | None = None) -> Learner:
        return EstimatorLearner(self, real, seed, unlabelled)


class Wrapped(Estimator):
    """A caller's own estimator. Here `options` only describes it, for result keys and reports."""

    _prototype: Any = PrivateAttr()

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        return self

    def unfitted(self) -> Any:
        from sklearn.base import clone

        return clone(self._prototype)


def wrap(estimator: Any) -> Classifier:
    """The estimator is copied without what it has learned, and is never changed."""
    from sklearn.base import clone

    if isinstance(estimator, type):
        raise MethodError(f"give an object, {estimator.__name__}(), and not its class")
    path = import_path(type(estimator))
    _check_classifier(estimator, path)
    prototype = clone(estimator)
    wrapped = Wrapped(path=path, options=described(prototype))
    wrapped._prototype = prototype
    return wrapped


class EstimatorLearner(Learner):
    classifier: Estimator

    def fit(self, train: Cases, validation: Cases | None = None) -> Scorer:
        train = train.take(train.weights > 0)
        present, y = np.unique(train.y, return_inverse=True)
        if len(present) == 1:
            only = np.eye(train.n_classes, dtype=np.float32)[present]
            return lambda X: only.repeat(len(X), axis=0)
        model = self.classifier.unfitted()
        parameters = model.get_params()
        unseeded = [k for k, v in parameters.items() if k.endswith("random_state") and v is None]
        seeds = np.random.default_rng(self.seed).integers(2**31 - 1, size=len(unseeded))
        model.set_params(**dict(zip(sorted(unseeded), seeds.tolist(), strict=True)))
        flat = not any(map(_takes_series, [model, *parameters.values()]))
        model.fit(_shaped(train.X, flat), y, **self._weighting(model, train))
        return partial(_scores, model, flat, present, train.n_classes)

    def _weighting(self, model: Any, train: Cases) -> dict[str, NDArray[np.float64]]:
        """Weights that sum to the number of real rows, so that extra rows weaken no penalty."""
        weights = train.weights * (len(self.real) / train.weights.sum())
        keyword = _weight_keyword(model)
        if keyword is None and np.ptp(weights) > 0:
            raise Unsuitable(f"{self.classifier.path} takes no sample weights")
        return {keyword: weights} if keyword and (weights != 1).any() else {}


def _scores(model: Any, flat: bool, present: Labels, classes: int, X: Signals) -> Scores:
    rows = _shaped(X, flat)
    if hasattr(model, "predict_proba"):
        known, total = np.asarray(model.predict_proba(rows)), 1
    elif hasattr(model, "decision_function"):
        known, total = np.asarray(model.decision_function(rows)), 0
    else:
        known, total = np.eye(len(present))[np.ravel(model.predict(rows)).astype(int)], 1
    known = known.reshape(len(X), -1)
    if known.shape[1] == 1:  # of two classes, the second's alone
        known = np.hstack([total - known, known])
    if known.shape[1] != len(present):
        raise MethodError(
            f"{type(model).__name__} gave {known.shape[1]} scores for {len(present)} classes"
        )
    # A class with no training rows never wins.
    scores = np.zeros((len(X), classes), np.float32)
    scores[:] = 0 if total else known.min(axis=1, keepdims=True) - 1
    scores[:, present] = known
    return scores


def _shaped(X: Signals, flat: bool) -> NDArray[np.float64]:
    return (X.reshape(len(X), -1) if flat else X).astype(np.float64)


def _takes_series(part: Any) -> bool:
    return any(base.__module__.split(".")[0] in SERIES_LIBRARIES for base in type(part).__mro__)


def _weight_keyword(model: Any) -> str | None:
    from sklearn.pipeline import Pipeline

    if isinstance(model, Pipeline):
        step, last = model.steps[-1]
        return f"{step}__{keyword}" if (keyword := _weight_keyword(last)) else None
    return "sample_weight" if "sample_weight" in inspect.signature(model.fit).parameters else None


def _check_classifier(found: Any, path: str) -> None:
    from sklearn.base import ClusterMixin, RegressorMixin

    kind = found if isinstance(found, type) else type(found)
    complete = all(hasattr(found, method) for method in ("fit", "predict", "get_params"))
    if not complete or issubclass(kind, RegressorMixin | ClusterMixin):
        raise MethodError(f"{path} is not a scikit-learn or sktime classifier")
