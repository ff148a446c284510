"""Why a method helped or didn't: its cost, the quality of its rows, and where its errors fall."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from augbench.reports.metrics import Labels
from augbench.reports.predictions import Predictions, line_up
from augbench.reports.results import Fit, Quality, Results
from augbench.reports.scoreboard import Arm

UNDER_TRAINED = "under-trained at this budget"


@dataclass(frozen=True, eq=False)
class ClassQuality:
    """One method's rows of one class, over the folds on which they were measured."""

    method: str
    label: int
    measures: dict[str, float]  # means
    flags: tuple[str, ...]  # those raised on at least half of the folds
    failed: bool  # at least half of the folds raised some flag
    example: Quality | None

    @classmethod
    def of(cls, folds: list[Quality]) -> "ClassQuality":
        values = defaultdict(list)
        for fold in folds:
            for name, value in fold.measures.items():
                if np.isfinite(value):
                    values[name].append(value)
        raised = Counter(flag for fold in folds for flag in fold.flags)
        failed = 2 * sum(bool(fold.flags) for fold in folds) >= len(folds)
        usual = [flag for flag in raised if 2 * raised[flag] >= len(folds)]
        return cls(
            folds[0].method,
            folds[0].label,
            {name: float(np.mean(own)) for name, own in values.items()},
            tuple(sorted(usual or raised)) if failed else (),
            failed,
            next((fold for fold in folds if fold.synthetic_examples is not None), None),
        )


@dataclass(frozen=True)
class EventScores:
    events: int
    recall: float | None
    false_alarms_per_hour: float | None


class Diagnostics:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.predictions = line_up(results, results.cells)
        self.generators = {method.name for method in results.methods if method.generator}

    @cached_property
    def fits(self) -> dict[tuple[str, str], list[Fit]]:
        """By dataset and method."""
        fits = defaultdict(list)
        for fit in sorted(self.results.fits, key=lambda f: (f.repeat, f.fold, f.label or 0)):
            fits[fit.dataset, fit.method].append(fit)
        return dict(fits)

    @cached_property
    def quality(self) -> dict[str, list[ClassQuality]]:
        """By dataset."""
        folds = defaultdict(list)
        for one in sorted(self.results.quality, key=lambda q: (q.repeat, q.fold)):
            folds[one.dataset, one.method, one.label].append(one)
        quality = defaultdict(list)
        for key in sorted(folds):
            quality[key[0]].append(ClassQuality.of(folds[key]))
        return dict(quality)

    @cached_property
    def under_trained(self) -> set[tuple[str, str]]:
        return {
            (dataset, one.method)
            for dataset, classes in self.quality.items()
            for one in classes
            if one.failed and one.method in self.generators
        }

    @cached_property
    def by_share(self) -> dict[float, dict[str, Predictions]]:
        shares = self.results.by_share
        return {s: line_up(self.results, shares[s]) for s in sorted(shares) if s < 1}

    def seconds(self, dataset: str, arm: Arm) -> float | None:
        """For one fold: fitting the generator, sampling and classifying."""
        cells = [c for c in self.predictions[dataset].cells[arm] if c and c.status == "done"]
        if not cells:
            return None
        fits = self.fits.get((dataset, arm.method), [])
        fitted_folds = len({(fit.repeat, fit.fold) for fit in fits})
        fitting = sum(fit.seconds for fit in fits) / max(1, fitted_folds)
        return fitting + sum(cell.seconds for cell in cells) / len(cells)

    def kept(self, dataset: str) -> dict[tuple[str, int], float]:
        """By method and class, the mean share of drawn rows that cleaning kept."""
        shares = defaultdict(list)
        for arm, cells in self.predictions[dataset].cells.items():
            for cell in filter(None, cells):
                for label, share in cell.kept.items():
                    shares[arm.method, label].append(share)
        return {key: float(np.mean(shares[key])) for key in sorted(shares)}

    def confusion(self, dataset: str, arm: Arm) -> NDArray[np.int64]:
        """(actual, predicted), summed over the finished folds of every repeat."""
        facts = self.predictions[dataset].facts
        size = len(facts.classes)
        counts = np.zeros(size * size, dtype=np.int64)
        for _, test, chosen in self._choices(dataset, arm):
            counts += np.bincount(facts.y[test] * size + chosen, minlength=size * size)
        return counts.reshape(size, size)

    def events(self, dataset: str, arm: Arm) -> EventScores | None:
        """An event is found if one of its windows is; a run of wrong windows is one alarm."""
        facts = self.predictions[dataset].facts
        if facts.events is None:
            return None
        found: dict[tuple[int, int], bool] = {}
        alarms = quiet_windows = 0
        for repeat, test, chosen in self._choices(dataset, arm):
            order = test.argsort()
            test, chosen = test[order], chosen[order]
            events, right = facts.events[test], chosen == facts.y[test]
            hit = set(events[right].tolist())
            for event in np.unique(events[events >= 0]).tolist():
                found[repeat, event] = found.get((repeat, event), False) or event in hit
            if facts.background is not None:
                quiet = facts.y[test] == facts.background
                wrong = quiet & ~right
                follows = np.diff(test) == 1
                if facts.groups is not None:
                    follows &= np.diff(facts.groups[test]) == 0
                alarms += int(wrong.sum() - (wrong[1:] & wrong[:-1] & follows).sum())
                quiet_windows += int(quiet.sum())
        hours = quiet_windows * (facts.stride_seconds or 0) / 3600
        return EventScores(
            len({event for _, event in found}),
            sum(found.values()) / len(found) if found else None,
            alarms / hours if hours else None,
        )

    def _choices(self, dataset: str, arm: Arm) -> list[tuple[int, Labels, Labels]]:
        predictions = self.predictions[dataset]
        row = predictions.arms.index(arm)
        return [
            (fold.repeat, fold.test, predictions.scores[column][row].argmax(axis=1))
            for column, fold in enumerate(predictions.folds)
            if predictions.done[row, column]
        ]
