"""A report made of ready tables and figures, such as a paper's, in the style of a study's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from augbench.reports import charts
from augbench.reports.document import Block, Document, Facts, Figure, Paragraph, Table, slugs
from augbench.reports.drawing import Drawing
from augbench.reports.phrasing import number
from augbench.reports.publishing import publish
from augbench.reports.results import ReportError
from augbench.reports.statistics.paired import (
    Estimate,
    NotTestable,
    corrected_t_test,
    plain_t_test,
)

__all__ = [
    "Estimate",
    "Exhibit",
    "LinesExhibit",
    "LinesPanel",
    "MatricesExhibit",
    "NotTestable",
    "TableExhibit",
    "TextExhibit",
    "corrected_t_test",
    "plain_t_test",
    "write_exhibit_report",
]

_MOST_SYMBOLS = 20


@dataclass(frozen=True)
class TableExhibit:
    """Floats show three decimals, and None or NaN a dash; any other value shows as it is."""

    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]


@dataclass(frozen=True)
class LinesPanel:
    title: str
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]]  # label to (x, y); a NaN breaks the line
    x_label: str = ""
    y_label: str = ""
    x_ticks: Mapping[float, str] | None = None  # names for the x values, where they are no scale
    marked_x: float | None = None  # a dotted upright, such as the chosen checkpoint


@dataclass(frozen=True)
class LinesExhibit:
    """Lines with the same label look the same in every panel."""

    title: str
    caption: str
    panels: Sequence[LinesPanel]


@dataclass(frozen=True)
class MatricesExhibit:
    """Confusion matrices by name: rows are true classes and columns predictions."""

    title: str
    caption: str
    classes: Sequence[str]
    matrices: Mapping[str, ArrayLike]


@dataclass(frozen=True)
class TextExhibit:
    """The caption is the first paragraph. As a `warning`, it is set off in a box."""

    title: str
    caption: str
    paragraphs: Sequence[str] = ()
    warning: bool = False


Exhibit = TableExhibit | LinesExhibit | MatricesExhibit | TextExhibit


def write_exhibit_report(
    title: str,
    introduction: str,
    exhibits: Sequence[Exhibit],
    out: Path,
    links: Mapping[str, str] | None = None,
) -> None:
    """Blank lines part the introduction's paragraphs; `links` maps labels to paths under `out`."""
    names = slugs([exhibit.title for exhibit in exhibits])
    lead, *more = introduction.split("\n\n")
    blocks: list[Block] = [Paragraph(text) for text in more]
    for exhibit, name in zip(exhibits, names, strict=True):
        blocks += _blocks(exhibit, name)
    beside = {**(links or {}), "report.tex": "report.tex"}
    publish(Document(title, "", ["", lead], blocks, beside, numbered=False), {}, Path(out))


def _blocks(exhibit: Exhibit, name: str) -> list[Block]:
    title, caption = exhibit.title, exhibit.caption
    if isinstance(exhibit, TextExhibit):
        paragraphs = list(filter(None, [caption, *exhibit.paragraphs]))
        if exhibit.warning:
            return [Facts([(title, " ".join(paragraphs))], warning=True)]
        return [Paragraph(text, title=title * (not n)) for n, text in enumerate(paragraphs)]
    if isinstance(exhibit, TableExhibit):
        if any(len(row) != len(exhibit.columns) for row in exhibit.rows):
            raise ReportError(f"every row of {title!r} needs {len(exhibit.columns)} values")
        rows = [[_shown(value) for value in row] for row in exhibit.rows]
        return [Table(title, caption, exhibit.columns, rows, name)]
    styles: dict[str, charts.Style] = {}
    if isinstance(exhibit, MatricesExhibit):
        panels = [
            charts.confusion(label, exhibit.classes, np.asarray(matrix), shares=False)
            for label, matrix in exhibit.matrices.items()
        ]
    else:
        lines = [line for panel in exhibit.panels for line in panel.lines.items()]
        short = all(np.size(x) <= _MOST_SYMBOLS for _, (x, _) in lines)
        for label, _ in lines:
            styles.setdefault(label, charts.nth_style(len(styles), symbols=short))
        panels = [_lines(panel, styles) for panel in exhibit.panels]
    if not panels:
        return [Paragraph(f"{caption} There is nothing to draw.", title=title)]
    legend = {label: style.swatch() for label, style in styles.items()}
    return [Figure(title, caption, panels, legend, name)]


def _lines(panel: LinesPanel, styles: Mapping[str, charts.Style]) -> Drawing:
    series = [charts.Series(x, y, styles[label]) for label, (x, y) in panel.lines.items()]
    ticks = dict(panel.x_ticks) if panel.x_ticks else None
    axes = charts.Axes(panel.x_label, panel.y_label, ticks, marked_x=panel.marked_x, height=210)
    return charts.lines(panel.title, series, axes)


def _shown(value: str | int | float | None) -> str:
    return number(value) if value is None or isinstance(value, float | np.floating) else str(value)
