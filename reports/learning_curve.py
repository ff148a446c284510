"""The gain against the number of real labels, and whether more of them would still help."""

import math
from dataclasses import replace

import numpy as np

from augbench.reports import charts
from augbench.reports.analysis import Analysis
from augbench.reports.comparisons import Comparison, Findings, compare, correct
from augbench.reports.dataset_sections import verdict_entry
from augbench.reports.document import Block, Entry, Figure, Table
from augbench.reports.phrasing import interval, number, signed
from augbench.reports.predictions import Predictions
from augbench.reports.scoreboard import Scoreboard

_FEWER = "fewer labels"


def _last_step(findings: Findings, full: Predictions, fewer: Predictions) -> Comparison | None:
    """The baseline on all labels against itself on fewer, by the dataset's own test."""
    arm = findings.baseline
    if arm not in fewer.cells or arm is None:
        return None
    cells = [cell for cell in full.cells[arm] if cell]
    cells += [replace(cell, method=_FEWER) for cell in fewer.cells[arm] if cell]
    board = Predictions(full.results, full.facts, cells).scoreboard()
    return compare(board, arm, arm._replace(method=_FEWER), findings.rules)


def _gain(board: Scoreboard, findings: Findings, comparison: Comparison) -> float:
    arms = (comparison.arm, findings.baseline)
    if findings.baseline is None or any(a not in board.row or a in board.gaps for a in arms):
        return math.nan
    gains = board.gains(comparison.arm, findings.baseline)
    return float(gains.mean()) if len(gains) else math.nan


def learning_curves(analysis: Analysis) -> list[Block]:
    diagnostics = analysis.diagnostics
    if not diagnostics or not diagnostics.by_share:
        return []
    styles: dict[str, charts.Style] = {}
    panels, steps = [], []
    for answer in analysis.answers:
        findings, full = answer.findings, diagnostics.predictions[answer.dataset]
        shares = {s: own[answer.dataset] for s, own in diagnostics.by_share.items()}
        shares = {share: own for share, own in shares.items() if own.done.any()}
        if not shares:
            continue
        boards = [own.scoreboard() for own in shares.values()] + [answer.board]
        labels = np.array([*shares, 1]) * np.mean([fold.n_train for fold in full.folds])
        series = [
            charts.Series(
                labels,
                [_gain(board, findings, c) for board in boards],
                styles.setdefault(c.arm.method, charts.nth_style(len(styles))),
            )
            for c in findings.primary
        ]
        panels.append(charts.lines(answer.title, series, charts.Axes("real labels", zero=True)))
        if step := _last_step(findings, full, shares[max(shares)]):
            scores = [b.mean(step.arm) if step.arm in b.row else None for b in boards]
            steps.append((answer, " → ".join(f"{n:.0f}" for n in labels), scores, step))
    correct([step for *_, step in steps])
    rows: list[list[Entry | str]] = [
        [
            *(Entry(answer.dataset, tags=answer.marks), labels, " → ".join(map(number, scores))),
            *(signed(step.gain), interval(step.interval), verdict_entry(step)),
        ]
        for answer, labels, scores, step in steps
    ]
    figure = Figure(
        "Gain against the number of real labels",
        "Each method's gain when only a share of the real training rows is used. Exploratory.",
        panels,
        {method: style.swatch() for method, style in styles.items()},
        "learning-curves",
    )
    table = Table(
        "Would more real data still help?",
        "The baseline's score as real labels are added. If the last step helps, the curve is still "
        "rising, and more recordings are likely to pay. Holm's correction runs over the datasets.",
        ["Dataset", "Real labels", "Baseline", "Last step", "95% interval", "Verdict"],
        rows,
        "more-data",
    )
    return [*([figure] if panels else []), *([table] if rows else [])]
