"""Puts a document's files in place, each whole or not at all."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from augbench.reports.document import Document
from augbench.reports.latex import SIGNATURE, latex_files
from augbench.reports.webpage import webpage

# A spreadsheet runs a cell that starts so, unless it is a number; an apostrophe makes it text.
FORMULA = re.compile(r"(?![+-]?\d+\.?\d*$)'*[=+\-@\t\r]")


def csv_bytes(table: pd.DataFrame) -> bytes:
    guarded = {}
    for column in table.select_dtypes(exclude=["number", "bool"]):
        names = [name for name in table[column].unique() if isinstance(name, str)]
        if formulas := {name: f"'{name}" for name in names if FORMULA.match(name)}:
            guarded[column] = table[column].replace(formulas)
    return table.assign(**guarded).to_csv(index=False, lineterminator="\n").encode()


def publish(document: Document, tables: Mapping[str, pd.DataFrame], out: Path) -> None:
    files = {name: csv_bytes(table) for name, table in tables.items()}
    files |= latex_files(document) | {"report.html": webpage(document).encode()}
    stale = _parts_of_earlier_report(out) - files.keys()
    out.mkdir(parents=True, exist_ok=True)
    # All are written before any is moved, so a full disk leaves the earlier report as it was.
    with tempfile.TemporaryDirectory(prefix=".report-", dir=out) as staging:
        staged = {name: Path(staging, str(number)) for number, name in enumerate(files)}
        for name, path in staged.items():
            path.write_bytes(files[name])
        for name, path in staged.items():
            (out / name).parent.mkdir(exist_ok=True)
            path.replace(out / name)
    for name in stale:
        (out / name).unlink(missing_ok=True)


def _parts_of_earlier_report(out: Path) -> set[str]:
    """Only what an earlier report.tex names is ours to remove."""
    path = out / "report.tex"
    source = path.read_text(encoding="ascii", errors="replace") if path.is_file() else ""
    if not source.startswith(SIGNATURE):
        return set()
    return set(re.findall(r"\{(tables/[a-z0-9-]+\.tex|figures/[a-z0-9-]+\.pdf)\}", source))
