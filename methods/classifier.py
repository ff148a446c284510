"""The contract of classifiers."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np

from augbench.methods.cases import Cases, Scores, Signals
from augbench.methods.plugin import Plugin

Scorer = Callable[[Signals], Scores]


class Classifier(Plugin):
    """Write `fit`; or, to share work between the fits of one fold, write `learner`."""

    # Validation rows change the fit.
    validates: ClassVar[bool] = False

    def fit(self, train: Cases, rng: np.random.Generator) -> Scorer:
        """Learn from `train`, weights included. The scorer gives a column for every class."""
        if type(self).learner is Classifier.learner:
            raise NotImplementedError(f"{self.name} defines neither fit nor learner")
        return self.learner(train, int(rng.integers(2**63))).fit(train)

    def learner(self, real: Cases, seed: int, unlabelled: Signals | None = None) -> "Learner":
        return Learner(self, real, seed, unlabelled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        """The rough cost on one core of one fit to rows of this shape."""
        return 0.01 + 1e-7 * math.prod(shape)


class Learner:
    """A classifier bound to one fold's real training rows, which serves every method and ratio.

    Whatever must not depend on the extra rows (scaling, regularisation, the number of updates)
    comes from `real`. A fit's result never depends on the fits before it.
    """

    def __init__(
        self, classifier: Classifier, real: Cases, seed: int, unlabelled: Signals | None = None
    ) -> None:
        self.classifier = classifier
        self.real = real
        self.seed = seed
        self.unlabelled = unlabelled

    def fit(self, train: Cases, validation: Cases | None = None) -> Scorer:
        """`train` is real rows, synthetic rows, or the real ones followed by synthetic ones."""
        return self.classifier.fit(train, np.random.default_rng(self.seed))

    @cached_property
    def baseline(self) -> Scorer:
        """The classifier trained on the real rows alone."""
        return self.fit(self.real)
