"""A study's stored results, in the forms that the papers' tables ask for."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from augbench.harness.arms import BASELINE
from augbench.harness.gathering import gather
from augbench.harness.store import Store
from augbench.methods.cases import Labels, Scores
from augbench.reports.analysis import Analysis, analyse
from augbench.reports.comparisons import Comparison, Findings
from augbench.reports.diagnostics import UNDER_TRAINED, ClassQuality, Diagnostics
from augbench.reports.metrics import METRICS, Floats, Tally
from augbench.reports.predictions import Predictions
from augbench.reports.results import DatasetFacts, Results
from augbench.reports.scoreboard import Arm
from augbench.reports.statistics.paired import without_round_off

CLASS_METRICS = ("precision", "recall", "F1")


@dataclass(frozen=True, eq=False)
class Measured:
    """One study of one dataset. A trial that is not done gives NaN, and so does a mean over it."""

    results: Results
    options: dict[str, dict[str, Any]]  # by plugin
    trains: Labels | None  # (runs, rows), where the split tests on its training rows
    history: dict[str, Labels]  # by method: iteration, class meant, class given, for each snapshot

    @classmethod
    def read(cls, folder: Path) -> Self:
        with Store.reading(folder) as store:
            manifest = store.manifest()
            options = dict(manifest["provenance"]["classifiers"])
            for steps in manifest["options"].values():
                options |= steps
            judged: dict[str, list[list[int]]] = {}
            for record in store.records(with_scores=False):
                judged.setdefault(record.trial.method, []).extend(record.facts.get("history", ()))
            history = {method: np.array(rows) for method, rows in judged.items() if rows}
            trains = store.arrays.read(manifest["datasets"][0]["arrays"]).get("trains")
            return cls(gather(store), options, trains, history)

    def first_repeat(self) -> Self:
        facts = replace(self.facts, folds=tuple(f for f in self.facts.folds if f.repeat == 0))
        cells = tuple(cell for cell in self.results.cells if cell.repeat == 0)
        return replace(self, results=replace(self.results, datasets=(facts,), cells=cells))

    @property
    def facts(self) -> DatasetFacts:
        return self.results.datasets[0]

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.results)

    @property
    def diagnostics(self) -> Diagnostics:
        assert self.analysis.diagnostics
        return self.analysis.diagnostics

    @property
    def findings(self) -> Findings:
        return self.analysis.findings[self.facts.name]

    @property
    def predictions(self) -> Predictions:
        return self.diagnostics.predictions[self.facts.name]

    def arm(self, method: str, ratio: str | None = None) -> Arm | None:
        """With no ratio, the primary one. None if the method was left out."""
        arms = [arm for arm in self.predictions.arms if arm.method == method]
        wanted = ratio or self.facts.primary_ratio
        return next((arm for arm in arms if arm.ratio == wanted or len(arms) == 1), None)

    def scores(self, method: str, ratio: str | None = None) -> Floats:
        """The study's metric on each fold that defines it."""
        predictions, arm = self.predictions, self.arm(method, ratio)
        if arm is None:
            return np.full(len(predictions.defined), np.nan)
        values = predictions.values[predictions.arms.index(arm), predictions.defined]
        return values[:, METRICS.index(self.results.metric)]

    def mean(self, method: str, ratio: str | None = None) -> float:
        return float(self.scores(method, ratio).mean())

    def gains(self, method: str, ratio: str | None = None) -> Floats:
        return differences(self.scores(method, ratio), self.scores(BASELINE))

    def outputs(self, method: str) -> list[tuple[Labels, Scores]]:
        """Each fold's true classes and scores; nothing, unless every fold is done."""
        predictions, arm = self.predictions, self.arm(method)
        if arm is None or not predictions.done[row := predictions.arms.index(arm)].all():
            return []
        pairs = zip(predictions.folds, predictions.scores, strict=True)
        return [(self.facts.y[fold.test], scores[row]) for fold, scores in pairs]

    def by_class(self, method: str, metric: str) -> Floats:
        """(folds, classes) of one of `CLASS_METRICS`; NaN where a fold has none of a class."""
        values = np.full((len(self.facts.folds), len(self.facts.classes)), np.nan)
        for row, (y, scores) in zip(values, self.outputs(method), strict=False):
            tally = Tally.of(y, scores[None], np.ones((1, len(y))))
            row[:] = np.where(tally.actual > 0, getattr(tally, metric.lower())(), np.nan)[0, 0]
        return values

    def class_means(self, method: str, metric: str) -> Floats:
        return mean_of_known(self.by_class(method, metric), axis=0)

    def comparison(self, method: str, ratio: str | None = None) -> Comparison | None:
        arm = self.arm(method, ratio)
        return next((c for c in self.findings.comparisons if c.arm == arm), None)

    def verdict(self, method: str, ratio: str | None = None) -> str | None:
        if (comparison := self.comparison(method, ratio)) is None:
            return None
        mark = f"; {UNDER_TRAINED}" * self.analysis.under_trained(comparison)
        return comparison.verdict_in_full + mark

    def kept(self, method: str, label: int | None = None) -> float | None:
        """The share that cleaning kept of one class, or its mean over the classes."""
        every = self.diagnostics.kept(self.facts.name).items()
        shares = [share for (name, c), share in every if name == method and label in (None, c)]
        return float(np.mean(shares)) if shares else None

    def quality(self, method: str) -> dict[int, ClassQuality]:
        classes = self.diagnostics.quality.get(self.facts.name, [])
        return {one.label: one for one in classes if one.method == method}


@dataclass(frozen=True)
class Outcome:
    """An experiment's studies, by name."""

    wanted: str
    studies: dict[str, Measured]


def differences(scores: Floats, reference: Floats) -> Floats:
    """Equal scores differ by exactly 0, so that round-off never counts as a win."""
    gains = scores - reference
    return np.where(np.isnan(gains), np.nan, without_round_off(np.nan_to_num(gains)))


def mean_of_known(values: Floats, axis: int) -> Floats:
    return np.ma.masked_invalid(values).mean(axis=axis).filled(np.nan)
