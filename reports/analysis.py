"""A study's results, tested: the one object that every output is written from."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from augbench.reports import answers
from augbench.reports.across import ALL, Ranking, compare_across, correct_for_study, rank
from augbench.reports.comparisons import Comparison, Findings, Rules
from augbench.reports.diagnostics import Diagnostics
from augbench.reports.metrics import METRICS
from augbench.reports.predictions import SCORE_COLUMNS
from augbench.reports.results import ReportError, Results
from augbench.reports.scoreboard import Scoreboard

COMPARISON_COLUMNS = [
    *("dataset", "method", "ratio", "classifier", "metric", "gain", "ci_low", "ci_high"),
    *("test", "primary", "p", "p_holm", "p_study", "verdict"),
]
DETAIL_COLUMNS = [
    *("score", "detectable_gain", "effect_size", "wins", "ties", "losses"),
    *("p_better", "p_equivalent", "p_worse", "control", "gain_over_control", "verdict_on_control"),
    *("corrected_gain", "under_trained"),
]


class Analysis:
    """Of a study's predictions (with `diagnostics`), or of a table of scores made elsewhere."""

    def __init__(
        self,
        boards: Sequence[Scoreboard],
        rules: Rules,
        source: Diagnostics | pd.DataFrame,
        notes: Sequence[str] = (),
    ) -> None:
        self.rules = rules
        self.notes = tuple(notes)
        self._source = source
        self.diagnostics = source if isinstance(source, Diagnostics) else None
        self.findings = {board.dataset: Findings(board, rules) for board in boards}
        findings = list(self.findings.values())
        self.across = compare_across(findings, rules)
        correct_for_study(findings, self.across)

    def winner(self, dataset: str) -> tuple[str, str] | None:
        """The method and ratio that the report recommends, if any."""
        return _method_and_ratio(self._findings_of(dataset).winner)

    def leader(self, dataset: str) -> tuple[str, str] | None:
        """The method and ratio with the largest gain, whatever its verdict."""
        return _method_and_ratio(self._findings_of(dataset).leader)

    @cached_property
    def scores(self) -> pd.DataFrame:
        if isinstance(self._source, pd.DataFrame):
            return self._source
        tables = [one.table() for one in self._source.predictions.values() if one.done.any()]
        if not tables:
            return pd.DataFrame(columns=SCORE_COLUMNS)
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A figure that a comparison cannot have is missing, and its verdict says why."""
        rows = [
            (
                *(c.dataset, *c.arm, self.rules.metric, c.gain, *(c.interval or (None, None))),
                *(c.test, c.primary, c.p, c.p_holm, c.p_study, c.verdict_in_full),
            )
            for c in self._every_comparison
        ]
        numbers = ("gain", "ci_low", "ci_high", "p", "p_holm", "p_study")
        return pd.DataFrame(rows, columns=COMPARISON_COLUMNS).astype(dict.fromkeys(numbers, float))

    @cached_property
    def details(self) -> pd.DataFrame:
        """More about each row of `comparisons`, in the same order."""
        corrected = {a.featured: a.corrected_gain for a in self.answers}
        rows = []
        for c in self._every_comparison:
            rival = c.against_control
            rows.append(
                (
                    *(c.dataset, *c.arm, c.score, c.detectable, c.effect_size),
                    *c.wins_ties_losses,
                    *(c.chances or [None] * 3),
                    *((rival.reference, rival.gain, rival.verdict) if rival else [None] * 3),
                    *(corrected.get(c), self.under_trained(c)),
                )
            )
        return pd.DataFrame(rows, columns=[*COMPARISON_COLUMNS[:4], *DETAIL_COLUMNS])

    @cached_property
    def ranking(self) -> Ranking | None:
        return rank(list(self.findings.values()), self.rules)

    @cached_property
    def answers(self) -> list[answers.Answer]:
        return [answers.Answer(findings, self.diagnostics) for findings in self.findings.values()]

    @cached_property
    def summary(self) -> pd.DataFrame:
        rows = [answer.in_brief() for answer in self.answers]
        return pd.DataFrame(rows, columns=answers.BRIEF_COLUMNS)

    @cached_property
    def sentences(self) -> list[str]:
        return answers.headline(self.answers, self.across, self.rules)

    @property
    def headline(self) -> str:
        return " ".join(self.sentences)

    def under_trained(self, comparison: Comparison) -> bool:
        """Across datasets, if it is so on any of them."""
        weak = self.diagnostics.under_trained if self.diagnostics else set()
        datasets = self.findings if comparison.dataset == ALL else [comparison.dataset]
        return any((dataset, comparison.arm.method) in weak for dataset in datasets)

    @property
    def _every_comparison(self) -> list[Comparison]:
        return [c for one in self.findings.values() for c in one.comparisons] + self.across

    def _findings_of(self, dataset: str) -> Findings:
        if dataset not in self.findings:
            known = ", ".join(self.findings)
            raise ReportError(f"the study has no dataset {dataset!r}; it has {known}")
        return self.findings[dataset]


def _method_and_ratio(comparison: Comparison | None) -> tuple[str, str] | None:
    return (comparison.arm.method, comparison.arm.ratio) if comparison else None


def analyse(results: Results) -> Analysis:
    if results.metric not in METRICS:
        raise ReportError(f"unknown metric {results.metric!r}; choose from {', '.join(METRICS)}")
    controls = [m.name for m in results.methods if m.control and m.name != results.baseline]
    rules = Rules(results.metric, results.baseline, results.primary_classifier, controls)
    diagnostics = Diagnostics(results)
    boards = [predictions.scoreboard() for predictions in diagnostics.predictions.values()]
    return Analysis(boards, rules, diagnostics)
