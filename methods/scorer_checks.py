"""The contract checks that are particular to classifiers, and to adjustments of their fits."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from augbench.methods.cases import Cases, Scores
from augbench.methods.classifier import Classifier, Scorer
from augbench.methods.classifiers.minirocket import MiniRocket
from augbench.methods.method import Adjustment
from augbench.methods.plugin import Unsuitable
from augbench.methods.probes import probe, require


class ScorerChecks:
    def __init__(self, plugin: Classifier | Adjustment) -> None:
        self.plugin = plugin

    def checks(self) -> dict[str, Callable[[], object]]:
        checks: dict[str, Callable[[], object]] = {
            "learns an easy task": self._learns,
            "scores each row by itself": self._rows_independent,
        }
        if isinstance(classifier := self.plugin, Classifier):
            checks["obeys weights"] = lambda: _obeys_weights(classifier)
            checks["forgets earlier fits"] = lambda: _forgets(classifier)
        return checks

    def output(self, real: Cases, seed: int) -> Scores:
        scores = np.asarray(self._scorer(real, seed)(real.X))
        shape = len(real), real.n_classes
        require(scores.shape == shape, f"scores are shaped {scores.shape}, not {shape}")
        require(np.isfinite(scores).all(), "scores hold NaN or infinite values")
        return scores

    def tolerates(self, real: Cases) -> None:
        with contextlib.suppress(Unsuitable):
            self.output(real, 0)

    def _scorer(self, real: Cases, seed: int) -> Scorer:
        if isinstance(self.plugin, Classifier):
            return self.plugin.learner(real, seed).baseline
        self.plugin.check(real)
        return self.plugin.fit(MiniRocket(features=168).learner(real, seed))

    def _learns(self) -> None:
        require(_accuracy(self._scorer(probe(), 0)) >= 0.8, "it confuses two far-apart classes")

    def _rows_independent(self) -> None:
        scorer, test = self._scorer(probe(), 0), probe(seed=1)
        alike = np.allclose(scorer(test.X[test.y == 0]), scorer(test.X)[test.y == 0], atol=1e-3)
        require(alike, "a row's scores depend on the other test rows, which is a leak")


def _accuracy(scorer: Scorer) -> float:
    test = probe(seed=1)
    return float((scorer(test.X).argmax(axis=1) == test.y).mean())


def _obeys_weights(classifier: Classifier) -> None:
    real, decoys = probe(), probe((60, 60), seed=2)
    weightless = replace(real.imitation(decoys.X, 1 - decoys.y), weights=np.zeros(len(decoys)))
    with contextlib.suppress(Unsuitable):
        scorer = classifier.learner(real, 0).fit(real.followed_by(weightless))
        require(_accuracy(scorer) >= 0.8, "rows of weight 0 misled it; obey or raise Unsuitable")


def _forgets(classifier: Classifier) -> None:
    real, extra = probe(), probe(seed=2)
    used = classifier.learner(real, 0)
    used.fit(real.followed_by(real.imitation(extra.X, extra.y)))(real.X)
    same = np.array_equal(used.fit(real)(real.X), classifier.learner(real, 0).fit(real)(real.X))
    require(same, "a fit's result depends on the fits before it")
