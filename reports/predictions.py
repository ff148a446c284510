"""A dataset's cells, lined up by arm and fold, and the scores that follow from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from augbench.reports.metrics import METRICS, TITLES, Floats, Labels, measure_all, metric_names
from augbench.reports.results import NO_RATIO, Cell, DatasetFacts, ReportError, Results
from augbench.reports.scoreboard import SEEDED_SPLITS, Arm, Scoreboard, ratio_order
from augbench.reports.statistics.bootstrap import CaseBootstrap, FoldScores

SCORE_COLUMNS = ["dataset", "method", "ratio", "classifier", "repeat", "fold", "metric", "value"]
# One recording has no groups to draw, and its neighbouring windows are not independent.
_STRETCHES_OF_ONE_GROUP = 10
# More independent cases than this are drawn in bundles, which leaves the variance as it is.
_MOST_UNITS = 2000


class Predictions:
    def __init__(self, results: Results, facts: DatasetFacts, cells: Sequence[Cell]) -> None:
        self.results = results
        self.facts = facts
        self.metric = results.metric
        self.folds = sorted(facts.folds, key=lambda fold: (fold.repeat, fold.fold))
        self.arms = _ordered({Arm(c.method, c.ratio, c.classifier) for c in cells}, results)
        self.primary = frozenset(
            arm
            for arm in self.arms
            if arm.classifier == results.primary_classifier
            and arm.ratio in (facts.primary_ratio, NO_RATIO)
        )
        found = {(c.method, c.ratio, c.classifier, c.repeat, c.fold): c for c in cells}
        self.cells = {
            arm: [found.get((*arm, fold.repeat, fold.fold)) for fold in self.folds]
            for arm in self.arms
        }
        self.done = np.zeros((len(self.arms), len(self.folds)), dtype=bool)
        self.scores = [self._stack(column) for column in range(len(self.folds))]

    @cached_property
    def values(self) -> Floats:
        """(arms, folds, metrics)."""
        shape = (*self.done.shape, len(metric_names(self.facts.classes)))
        values = np.full(shape, np.nan)
        for column, fold in enumerate(self.folds):
            if self.done[:, column].any():
                values[:, column] = measure_all(self.facts.y[fold.test], self.scores[column])
        values[~self.done] = np.nan
        return values

    @cached_property
    def defined(self) -> Labels:
        """The folds whose test cases give the primary metric a value."""
        needed = 2 if self.metric in ("auroc", "mcc") else 1
        classes = [len(np.unique(self.facts.y[fold.test])) for fold in self.folds]
        return np.flatnonzero(np.array(classes) >= needed)

    def failures(self, arm: Arm) -> list[str]:
        return [
            cell.error or "its scores hold NaN or are missing"
            for cell, done in zip(self.cells[arm], self.done[self.arms.index(arm)], strict=True)
            if cell and cell.status != "pending" and not done
        ]

    def caveats(self) -> list[str]:
        """What the folds themselves did to the scores."""
        classes = len(np.unique(self.facts.y))
        short = sum(len(np.unique(self.facts.y[fold.test])) < classes for fold in self.folds)
        undefined = len(self.folds) - len(self.defined)
        reruns = len(self.defined) - len(set(self._partitions().tolist()))
        of_all = f"of {len(self.folds)} test folds"
        said = {
            f"{short} {of_all} lack a class, and are scored on the classes that they hold.": short,
            f"{undefined} {of_all} hold one class, which leaves {TITLES.get(self.metric)} "
            "undefined; they are left out for every method.": undefined,
            f"{reruns} {of_all} repeat an earlier one, and are averaged with it.": reruns,
        }
        return [sentence for sentence, applies in said.items() if applies]

    def table(self) -> pd.DataFrame:
        """The rows of scores.csv. A value that is undefined has no row."""
        arm, fold, metric = np.nonzero(np.isfinite(self.values))
        arms = np.array(self.arms, dtype=object).reshape(-1, 3)
        folds = np.array([(f.repeat, f.fold) for f in self.folds], dtype=int).reshape(-1, 2)
        names = np.array(metric_names(self.facts.classes), dtype=object)
        columns = [self.facts.name, *arms[arm].T, *folds[fold].T, names[metric]]
        values = self.values[arm, fold, metric]
        return pd.DataFrame(dict(zip(SCORE_COLUMNS, [*columns, values], strict=True)))

    def scoreboard(self) -> Scoreboard:
        facts = self.facts
        folds = [self.folds[column] for column in self.defined]
        units = self._units() % _MOST_UNITS
        fold_scores = [
            FoldScores(facts.y[fold.test], self.scores[column], units[fold.test])
            for fold, column in zip(folds, self.defined, strict=True)
        ]
        grouped = facts.split == "grouped" and facts.groups is not None
        return Scoreboard(
            dataset=facts.name,
            arms=self.arms,
            values=self.values[:, self.defined, METRICS.index(self.metric)],
            primary=self.primary,
            split=facts.split,
            repeats=np.array([fold.repeat for fold in folds], dtype=np.int64),
            partitions=self._partitions(),
            test_to_train=sum(len(f.test) for f in folds) / max(1, sum(f.n_train for f in folds)),
            gaps=self._gaps(),
            obstacle=""
            if folds
            else f"no test fold has the two classes that {TITLES.get(self.metric)} needs",
            groups=len(np.unique(np.asarray(facts.groups))) if grouped else self._blocks(),
            bootstrap=CaseBootstrap(self.metric, fold_scores) if folds else None,
            simulated=facts.simulated,
        )

    def _stack(self, column: int) -> np.ndarray:
        shape = (len(self.folds[column].test), len(self.facts.classes))
        stacked = np.zeros((len(self.arms), *shape), dtype=np.float32)
        for row, cells in enumerate(self.cells.values()):
            cell = cells[column]
            if cell is None or cell.status != "done" or cell.scores is None:
                continue
            if cell.scores.shape != shape:
                raise ReportError(
                    f"{cell.method} on {cell.dataset} has scores of shape {cell.scores.shape}, "
                    f"but its fold needs {shape}"
                )
            stacked[row], self.done[row, column] = cell.scores, True
        self.done[:, column] &= ~np.isnan(stacked).any(axis=(1, 2))
        return stacked

    def _gaps(self) -> dict[Arm, str]:
        gaps = {}
        for arm, missing in zip(self.arms, (~self.done).sum(axis=1), strict=True):
            if missing:
                failed = len(self.failures(arm))
                what = "failed" if failed else "did not run yet"
                gaps[arm] = f"{failed or missing} of {len(self.folds)} trials {what}"
        return gaps

    def _partitions(self) -> Labels:
        if self.facts.split == "official" or self.facts.split == "labelled":
            return np.arange(len(self.defined))
        seen: dict[bytes, int] = {}
        tests = (np.sort(self.folds[column].test).tobytes() for column in self.defined)
        return np.array([seen.setdefault(test, len(seen)) for test in tests], dtype=np.int64)

    def _blocks(self) -> int | None:
        """Moving the cuts between a stream's blocks gives no more of them."""
        return len({f.fold for f in self.folds}) if self.facts.split == "blocked" else None

    def _units(self) -> Labels:
        facts = self.facts
        cases = np.arange(len(facts.y))
        if facts.split not in SEEDED_SPLITS or facts.groups is None or not self.folds:
            return cases
        tested = np.unique(np.concatenate([fold.test for fold in self.folds]))
        if len(np.unique(facts.groups[tested])) > 1:
            return facts.groups
        return tested.searchsorted(cases) * _STRETCHES_OF_ONE_GROUP // len(tested)


def _ordered(arms: Iterable[Arm], results: Results) -> tuple[Arm, ...]:
    """By name, so that the order in which methods were given or finished changes no file."""

    def key(arm: Arm) -> tuple:
        first = (arm.classifier != results.primary_classifier, arm.classifier)
        return *first, arm.method != results.baseline, arm.method, ratio_order(arm.ratio)

    return tuple(sorted(arms, key=key))


def line_up(results: Results, cells: Iterable[Cell]) -> dict[str, Predictions]:
    by_dataset = defaultdict(list)
    for cell in cells:
        by_dataset[cell.dataset].append(cell)
    return {f.name: Predictions(results, f, by_dataset[f.name]) for f in results.datasets}
