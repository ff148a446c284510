"""The report of a study: the answer first, then the evidence, then how it was made."""

import math
from collections import defaultdict
from collections.abc import Sequence

from augbench.reports import charts, evidence
from augbench.reports.analysis import Analysis
from augbench.reports.answers import Answer
from augbench.reports.comparisons import UNNAMED
from augbench.reports.dataset_sections import dataset_anchors, dataset_sections
from augbench.reports.diagnostics import UNDER_TRAINED, Diagnostics
from augbench.reports.document import Block, Document, Entry, Facts, Section, Table
from augbench.reports.phrasing import ABSENT, counted, duration, interval, listed, number, signed
from augbench.reports.provenance import provenance

_MOST_REASONS = 5


def study_document(analysis: Analysis, links: Sequence[str]) -> Document:
    sections = [
        Section("Gains", "gains", evidence.gains(analysis)),
        Section("Across datasets", "across", evidence.across_datasets(analysis)),
        Section("Each dataset", "datasets", dataset_sections(analysis)),
        Section("Left out", "left-out", _left_out(analysis)),
        Section("Methods and provenance", "provenance", provenance(analysis)),
    ]
    blocks: list[Block] = [_answers(analysis)] if analysis.answers else []
    if notices := _notices(analysis):
        blocks.insert(0, Facts(notices, warning=True))
    return Document(
        "Which augmentation helps, and is the gain real?"
        if analysis.diagnostics
        else f"Which method beats {analysis.rules.baseline}, and is the gain real?",
        _subtitle(analysis),
        analysis.sentences,
        blocks + [section for section in sections if section.blocks],
        {name: name for name in links},
    )


def _subtitle(analysis: Analysis) -> str:
    rules = analysis.rules
    methods = {c.arm.method for f in analysis.findings.values() for c in f.comparisons}
    parts = [
        counted(len(analysis.findings), "dataset"),
        f"{counted(len(methods), 'method')} against “{rules.baseline}”",
        rules.metric_title + ", where lower is better" * rules.lower_is_better,
        rules.classifier * (rules.classifier != UNNAMED),
    ]
    if analysis.diagnostics:
        parts.append(f"{analysis.diagnostics.results.provenance.profile} profile")
    return " · ".join(filter(None, parts))


def _answers(analysis: Analysis) -> Table:
    anchors = dataset_anchors(analysis)
    columns = [
        "Dataset",
        "Answer",
        "Best method",
        "Gain, 95% interval",
        "After picking",
        "Base score",
    ]
    columns += ["Beats free controls?", "Cost per fold"]
    caption = (
        f"Gains are in {analysis.rules.metric_title}, with 95% intervals. A method is recommended "
        "only if its gain survives correction for every primary test in the study. The best of "
        "several methods is partly lucky: “after picking” is its gain on results that had no say "
        "in the pick."
    )
    if analysis.rules.controls:
        caption += f" Free controls: {listed(analysis.rules.controls)}."
    ends = [abs(end) for a in analysis.answers if a.featured for end in a.featured.interval or ()]
    reach = max([analysis.rules.margin, *sorted(ends)[: math.ceil(0.8 * len(ends))]])
    rows = [_answer(a, anchors[a.dataset], analysis.diagnostics, reach) for a in analysis.answers]
    return Table("What to use", caption, columns, rows, "summary", True).without_empty_columns()


def _answer(
    answer: Answer, anchor: str, diagnostics: Diagnostics | None, reach: float
) -> list[Entry | str]:
    featured, baseline = answer.featured, answer.findings.baseline
    row: list[Entry | str] = [
        Entry(answer.dataset, tags=answer.marks, link=anchor),
        Entry(answer.advice, answer.reason, tone=answer.verdict),
    ]
    score = number(answer.findings.baseline_score)
    if not featured:
        return [*row, ABSENT, ABSENT, ABSENT, score, ABSENT, ABSENT]
    rival = featured.against_control
    margin = (
        f"{signed(rival.gain)} vs {rival.reference}" if rival and rival.gain is not None else ""
    )
    cost = Entry(ABSENT)
    if diagnostics and baseline:
        own, usual = (diagnostics.seconds(answer.dataset, arm) for arm in (featured.arm, baseline))
        cost = Entry(duration(own), f"base {duration(usual)}", order=own)
    bounds, style = featured.interval, evidence.VERDICT_STYLES[answer.verdict]
    gauge = charts.gauge(charts.Interval("", featured.gain, bounds, None, style), reach)
    tags = [UNDER_TRAINED] * answer.under_trained + ["exploratory"] * (not featured.primary)
    return [
        *row,
        Entry(featured.arm.label, tags=tags),
        Entry(signed(featured.gain), interval(bounds) if bounds else "", picture=gauge),
        signed(answer.corrected_gain),
        score,
        Entry(answer.against_controls, margin),
        cost,
    ]


def _failures(diagnostics: Diagnostics) -> dict[str, list[tuple[str, str]]]:
    """By cause, the dataset and method of each failed trial."""
    failures = defaultdict(list)
    for lined_up in (diagnostics.predictions, *diagnostics.by_share.values()):
        for dataset, predictions in lined_up.items():
            for arm in predictions.arms:
                for cause in predictions.failures(arm):
                    failures[cause.strip()[:400]].append((dataset, arm.method))
    return failures


def _skips(diagnostics: Diagnostics) -> dict[str, list[tuple[str, str]]]:
    """By reason; those that cost a whole dataset come first."""
    skips = defaultdict(list)
    for skip in sorted(diagnostics.results.skips, key=lambda skip: skip.method is not None):
        skips[skip.reason].append((skip.dataset, skip.method or ""))
    return skips


def _where(places: Sequence[tuple[str, str]], most: int) -> str:
    datasets, methods = (listed(filter(None, side), most) for side in zip(*places, strict=True))
    return " on ".join(filter(None, [methods, datasets])) or "a plugin"


def _notices(analysis: Analysis) -> list[tuple[str, str]]:
    notices = [("Note", note) for note in analysis.notes]
    if diagnostics := analysis.diagnostics:
        if failed := [place for places in _failures(diagnostics).values() for place in places]:
            what = f"{counted(len(failed), 'trial')} of {_where(failed, 3)}"
            notices.append(
                (
                    "Failed",
                    f"{what}. A comparison that lacks a trial gets no verdict; see “Left out”.",
                )
            )
        if pending := sum(cell.status == "pending" for cell in diagnostics.results.cells):
            total = counted(len(diagnostics.results.cells), "trial")
            notices.append(("Unfinished", f"{pending:,} of {total} have not run yet."))
        skips = list(_skips(diagnostics).items())
        for reason, places in skips[:_MOST_REASONS]:
            notices.append(("Skipped", f"{_where(places, 3)}: {reason}"))
        if len(skips) > _MOST_REASONS:
            rest = [place for _, places in skips[_MOST_REASONS:] for place in places]
            notices.append(("Skipped", f"{_where(rest, 3)}: see “Left out”."))
        if weak := sorted(diagnostics.under_trained):
            alike = defaultdict(list)
            for dataset, method in weak:
                alike[tuple(at for at, other in weak if other == method)].append((dataset, method))
            names = "; ".join(_where(places, 4) for places in alike.values())
            notices.append(("Under-trained", f"{names}: failed the quality check at this budget."))
    if simulated := [a.dataset for a in analysis.answers if a.board.simulated]:
        notices.append(("Simulated", f"{listed(simulated)}: never pooled with real data."))
    if leaky := [a.dataset for a in analysis.answers if a.board.leaky]:
        why = "a paper's own protocol, which lets test data into training. It gives no verdicts."
        notices.append(("Leaky", f"{listed(leaky)}: {why}"))
    return notices


def _left_out(analysis: Analysis) -> list[Block]:
    if not analysis.diagnostics:
        return []
    items = [
        ("Failed", f"{counted(len(places), 'trial')} of {_where(places, 200)}: {cause}")
        for cause, places in _failures(analysis.diagnostics).items()
    ] + [
        ("Skipped", f"{_where(places, 200)}: {reason}")
        for reason, places in _skips(analysis.diagnostics).items()
    ]
    return [Facts(items)] if items else []
