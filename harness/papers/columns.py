"""The three columns of every table: the paper, ours under its protocol, ours under the default."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from augbench.harness.arms import BASELINE
from augbench.harness.papers.measured import CLASS_METRICS, Measured
from augbench.reports.exhibits import (
    Exhibit,
    NotTestable,
    TableExhibit,
    corrected_t_test,
)
from augbench.reports.metrics import Floats
from augbench.reports.phrasing import ABSENT, counted, interval, number, p_value, percent, signed
from augbench.reports.scoreboard import SEEDED_SPLITS

PROTOCOLS = ("paper's protocol", "default protocol")
COLUMNS = ("Paper", *(f"Ours, {protocol}" for protocol in PROTOCOLS))

Value = str | int | float | None
Row = list[Value]


@dataclass(frozen=True)
class Protocols:
    as_published: Measured
    default: Measured

    def __iter__(self) -> Iterator[Measured]:
        return iter((self.as_published, self.default))

    def named(self) -> Iterator[tuple[str, Measured]]:
        return zip(PROTOCOLS, self, strict=True)

    def row(self, labels: Sequence[str], stated: Value, ours: Callable[[Measured], Value]) -> Row:
        return [*labels, stated, *map(ours, self)]

    @property
    def dataset(self) -> str:
        facts = self.default.facts
        return facts.name + " (simulated)" * facts.simulated


@dataclass(frozen=True)
class Chapter:
    """One experiment's part of a report. Its first exhibit is the table that the terminal shows."""

    finding: str
    headline: TableExhibit
    exhibits: Sequence[Exhibit] = ()


def gain_rows(
    protocols: Protocols, method: str, stated: Sequence[str | None] = (None, None, None)
) -> list[Row]:
    """`stated` is the paper's score without and with the method, and its p."""
    before, after, p = stated
    default, row = protocols.default, protocols.row
    metric, comparison = default.analysis.rules.metric_title, default.comparison(method)
    gain = None
    if before and after:
        gain = signed(float(after) - float(before), len(after.partition(".")[2]))
    rows = [
        row([f"Mean {metric}, real rows alone"], before, lambda m: m.mean(BASELINE)),
        row([f"Mean {metric}, with synthetic rows"], after, lambda m: m.mean(method)),
        row(["Gain"], gain, lambda m: signed(m.gains(method).mean())),
        row(["Folds or runs with a gain"], None, lambda m: wins(m.gains(method))),
    ]
    if any(m.kept(method) is not None for m in protocols):
        label = "Share of drawn rows that cleaning keeps"
        rows.append(row([label], None, lambda m: percent(m.kept(method))))
    if default.facts.split not in SEEDED_SPLITS:
        plain = p and f"{p} (test not named)"
        rows += [
            row(["p, plain paired t-test"], plain, lambda m: t_test(m, method, corrected=False)),
            row(["p, corrected paired t-test"], None, lambda m: t_test(m, method, corrected=True)),
        ]
    if comparison:
        holm = f"p of the verdict, corrected for {counted(comparison.family, 'method')}"
        rows += [
            ["95% interval of the gain", None, None, interval(comparison.interval)],
            [holm, None, None, p_value(comparison.p_holm)],
            ["Verdict", None, None, default.verdict(method)],
        ]
        if rival := comparison.against_control:
            label = f"Gain over the best free control, {rival.reference}"
            rows.append([label, None, None, f"{signed(rival.gain)} ({rival.verdict})"])
    return rows


def gain_in_words(protocols: Protocols, method: str) -> str:
    metric = protocols.default.analysis.rules.metric_title
    changes = [
        f"from {number(m.mean(BASELINE))} to {number(m.mean(method))} under the {name}"
        for name, m in protocols.named()
    ]
    verdict = protocols.default.verdict(method) or "none"
    return f"{metric} goes {changes[0]}, and {changes[1]} (verdict: {verdict})"


def t_test(measured: Measured, method: str, corrected: bool) -> str:
    gains = measured.gains(method)
    # The correction is for test rows that were held out, and this split holds none out.
    if np.isnan(gains).any() or (corrected and measured.facts.split == "labelled"):
        return ABSENT
    try:
        return p_value(corrected_t_test(gains, measured.findings.board.test_to_train * corrected).p)
    except NotTestable as reason:
        return f"not testable, because {reason}"


def wins(gains: Floats) -> str:
    return ABSENT if np.isnan(gains).any() else f"{(gains > 0).sum()} of {gains.size}"


def change(before: float, after: float, digits: int = 3) -> str:
    if np.isnan([before, after]).all():
        return ABSENT
    return f"{number(before, digits)} → {number(after, digits)}"


def class_table(
    title: str,
    caption: str,
    protocols: Protocols,
    method: str,
    stated: Mapping[tuple[str, int], str],
) -> TableExhibit:
    """`stated` has the paper's entries, by metric and class."""
    rows: list[Row] = []
    for metric in CLASS_METRICS:
        means = [
            (m.class_means(BASELINE, metric), m.class_means(method, metric)) for m in protocols
        ]
        for label, name in enumerate(protocols.default.facts.classes):
            ours = [change(before[label], after[label]) for before, after in means]
            rows.append([metric, name, stated.get((metric, label)), *ours])
    caption = f"Real rows alone → with the GAN's rows. {caption}"
    return TableExhibit(title, caption, ["Metric", "Class", *COLUMNS], rows)
