"""One folded section for each dataset: every comparison, and where the errors fall."""

import numpy as np

from augbench.reports import charts
from augbench.reports.analysis import Analysis
from augbench.reports.answers import Answer
from augbench.reports.comparisons import Comparison
from augbench.reports.diagnostics import UNDER_TRAINED, Diagnostics
from augbench.reports.document import Block, Entry, Facts, Figure, Section, Table, slugs
from augbench.reports.phrasing import (
    ABSENT,
    counted,
    duration,
    interval,
    listed,
    number,
    p_value,
    percent,
    signed,
)
from augbench.reports.predictions import Predictions
from augbench.reports.scoreboard import Arm
from augbench.reports.synthetic_rows import synthetic_rows

_MOST_CLASSES_DRAWN = 12
# Signals and training curves, in the whole report: they are most of its bytes.
_MOST_PANELS = 800


def dataset_anchors(analysis: Analysis) -> dict[str, str]:
    names = list(analysis.findings)
    return dict(zip(names, slugs([f"dataset {name}" for name in names]), strict=True))


def method_entry(comparison: Comparison, analysis: Analysis) -> Entry:
    classifier = comparison.arm.classifier
    other = classifier != analysis.rules.classifier
    return Entry(comparison.arm.label, f"with {classifier}" * other)


def verdict_entry(comparison: Comparison, under_trained: bool = False) -> Entry:
    because = comparison.obstacle and f"because {comparison.obstacle}"
    tags = [UNDER_TRAINED] * under_trained
    return Entry(comparison.verdict, because, tags, tone=comparison.verdict)


def dataset_sections(analysis: Analysis) -> list[Block]:
    anchors, diagnostics = dataset_anchors(analysis), analysis.diagnostics
    sections: list[Block] = []
    for answer in analysis.answers:
        anchor = anchors[answer.dataset]
        blocks = _comparisons(answer, analysis, anchor)
        if diagnostics:
            blocks = [
                _facts(answer, diagnostics.predictions[answer.dataset]),
                *blocks,
                *_errors(answer, diagnostics),
                *_events(answer, diagnostics),
                *synthetic_rows(diagnostics, answer.dataset, _MOST_PANELS // len(anchors)),
            ]
        sections.append(Section(answer.title, anchor, blocks, answer.advice, len(anchors) == 1))
    return sections


def _facts(answer: Answer, predictions: Predictions) -> Facts:
    facts = predictions.facts
    sizes = np.bincount(facts.y, minlength=len(facts.classes))
    data = f"{counted(len(facts.y), 'case')} of {counted(len(facts.channels), 'channel')}"
    data += f" × {facts.steps} steps"
    if facts.groups is not None:
        data += f", in {counted(len(np.unique(facts.groups)), 'group')}"
    classes = (f"{name} ({size:,})" for name, size in zip(facts.classes, sizes, strict=True))
    items = [("Data", data), ("Classes", listed(classes, 12)), ("Split", facts.split_description)]
    if (score := answer.findings.baseline_score) is not None:
        items.append(("Baseline", f"{answer.findings.rules.metric_title} {number(score)}"))
    notes = [*facts.notes, *predictions.caveats()]
    return Facts([*items, *(("Note", note) for note in notes)])


def _comparisons(answer: Answer, analysis: Analysis, anchor: str) -> list[Block]:
    diagnostics, findings = analysis.diagnostics, answer.findings

    def tested(c: Comparison) -> list[Entry | str]:
        return [
            *(method_entry(c, analysis), verdict_entry(c, analysis.under_trained(c))),
            *(number(c.score), signed(c.gain), interval(c.interval)),
            *map(p_value, (c.p, c.p_holm, c.p_study)),
            number(c.detectable),
        ]

    def described(c: Comparison) -> list[Entry | str]:
        rival = c.against_control
        seconds = diagnostics.seconds(c.dataset, c.arm) if diagnostics else None
        return [
            *(method_entry(c, analysis), signed(c.effect_size, 2)),
            "/".join(map(str, c.wins_ties_losses)),
            *map(percent, c.chances or (None, None, None)),
            *(
                (signed(rival.gain), Entry(rival.verdict, tone=rival.verdict))
                if rival
                else 2 * [ABSENT]
            ),
            Entry(duration(seconds), order=seconds),
        ]

    tests = ["Method", "Verdict", "Score", "Gain", "95% interval", "p", "p Holm", "p study"]
    tests.append("Detectable gain")
    control = findings.best_control.arm.method if findings.best_control else "control"
    sizes = ["Method", "Effect size", "Win/tie/loss", "Better", "Equivalent", "Worse"]
    sizes += [f"Gain on {control}", f"Against {control}", "Cost per fold"]
    test = {
        "bootstrap": "Paired bootstrap over test cases and repeats",
        "corrected-t": "Nadeau–Bengio corrected paired t-test",
    }[answer.board.test]
    tables = [
        Table(
            f"Primary comparisons on {answer.title}",
            f"{test}, on {analysis.rules.metric_title}. The verdict follows “p Holm”, corrected "
            "over these methods; “p study” allows for the other datasets too. The detectable gain "
            "is the smallest that the verdict would find four times in five.",
            tests,
            [tested(c) for c in findings.primary],
            anchor,
        ),
        Table(
            "Size and cost",
            "Cohen's d and the wins are over folds or repeats. Better, equivalent (within "
            f"±{analysis.rules.margin:g}) and worse are the Bayesian correlated t-test's "
            "probabilities, with no correction for the number of methods.",
            sizes,
            [described(c) for c in findings.primary],
        ),
        Table(
            "Exploratory comparisons",
            "Other ratios and classifiers, with Holm over all of this dataset's comparisons. They "
            "are leads for another study, and the summary recommends none of them.",
            tests,
            [tested(c) for c in findings.comparisons if not c.primary],
            folded=True,
        ),
    ]
    return [table.without_empty_columns() for table in tables if table.rows]


def _errors(answer: Answer, diagnostics: Diagnostics) -> list[Block]:
    classes = diagnostics.predictions[answer.dataset].facts.classes
    arms = [answer.findings.baseline, answer.featured.arm if answer.featured else None]
    counts = {arm: diagnostics.confusion(answer.dataset, arm) for arm in arms if arm}
    counts = {arm: matrix for arm, matrix in counts.items() if matrix.any()}
    if not counts:
        return []
    rows = [
        [name, *(text for matrix in counts.values() for text in _of_class(matrix, label))]
        for label, name in enumerate(classes)
    ]
    kinds = ("precision", "recall", "F1")
    columns = ["Class", *(f"{arm.method}: {kind}" for arm in counts for kind in kinds)]
    caption = "Over the test cases of all folds. scores.csv has every method, fold by fold."
    if len(classes) > _MOST_CLASSES_DRAWN:
        caption += f" Confusion matrices are drawn for up to {_MOST_CLASSES_DRAWN} classes."
        return [Table("Results by class", caption, columns, rows)]
    panels = [charts.confusion(arm.label, classes, matrix, True) for arm, matrix in counts.items()]
    return [
        Table("Results by class", caption, columns, rows),
        Figure("Confusion matrices", "Rows are true classes; columns are predictions.", panels),
    ]


def _of_class(counts: np.ndarray, label: int) -> list[str]:
    hits, predicted, actual = counts[label, label], counts[:, label].sum(), counts[label].sum()
    if not actual:
        return [ABSENT] * 3
    shares = (hits / max(1, predicted), hits / actual, 2 * hits / (predicted + actual))
    return [number(share) for share in shares]


def _events(answer: Answer, diagnostics: Diagnostics) -> list[Block]:
    arms: list[Arm] = [arm for arm in answer.board.arms if arm in answer.board.primary]
    rows = [
        [
            arm.label,
            str(found.events),
            percent(found.recall),
            number(found.false_alarms_per_hour, 1),
        ]
        for arm in arms
        if (found := diagnostics.events(answer.dataset, arm)) and found.events
    ]
    caption = (
        "An event is found if any of its windows gets its class. A run of background windows that "
        "are taken for an event is one false alarm; hours are hours of background."
    )
    columns = ["Method", "Events", "Found", "False alarms per hour"]
    return [Table("Events", caption, columns, rows).without_empty_columns()] if rows else []
