"""Writes a study's output files."""

from pathlib import Path

from augbench.reports.analysis import Analysis, analyse
from augbench.reports.publishing import publish
from augbench.reports.results import Results
from augbench.reports.study_document import study_document

_TABLES = ("scores.csv", "comparisons.csv", "details.csv")
OUTPUTS = (*_TABLES, "report.tex", "report.html")


def write_reports(results: Results, out: Path) -> Analysis:
    analysis = analyse(results)
    write_analysis(analysis, out)
    return analysis


def write_analysis(analysis: Analysis, out: Path) -> None:
    tables = dict(
        zip(_TABLES, (analysis.scores, analysis.comparisons, analysis.details), strict=True)
    )
    publish(study_document(analysis, links=[*tables, "report.tex"]), tables, Path(out))
