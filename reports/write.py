"""Writes a study's output files."""

from pathlib import Path

from augbench.reports.analysis import Analysis, analyse
from augbench.reports.results import Results


def write_reports(results: Results, out: Path) -> Analysis:
    analysis = analyse(results)
    out.mkdir(parents=True, exist_ok=True)
    analysis.scores.to_csv(out / "scores.csv", index=False)
    analysis.comparisons.to_csv(out / "comparisons.csv", index=False)
    (out / "report.html").write_text(analysis.summary.to_html(), encoding="utf-8")
    return analysis
