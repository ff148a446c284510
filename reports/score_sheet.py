"""A file of scores as a grid of text under its header, indexed by line number."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import clevercsv
import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from augbench.reports.publishing import FORMULA
from augbench.reports.results import ReportError

MOST_MEGABYTES = 500
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_LINES_SAMPLED = 60
# Terminal colours, and other characters that show nothing.
_UNSEEN = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_MISSING = ["", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"]


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    cells: pd.DataFrame
    commas_separate: bool = False

    def is_numeric(self, column: str) -> bool:
        """Mostly, so that a typo is reported and does not turn its column into text."""
        filled = self.cells[column][~self.cells[column].str.lower().isin(_MISSING)]
        return filled.empty or filled.str.fullmatch(r"[-+−]?[\d.,][-+±\d\s.,%()eE]*").mean() >= 0.5

    def numbers(self, column: str, rows: pd.Index) -> pd.Series:
        """NaN where a cell is empty. `85%` is 0.85, and `0.85 ± 0.02` is its mean."""
        cells = self.cells.loc[rows, column]
        missing = cells.str.lower().isin(_MISSING)
        text = (
            cells.str.normalize("NFKC")
            .str.replace("−", "-")
            .str.replace(r"\s*(±|\+/-| \().*", "", regex=True)
        )
        with_comma = text[text.str.contains(",")]
        thousands = with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}")
        doubtful = self.commas_separate or text.str.contains(".", regex=False).any()
        if doubtful and len(with_comma) and thousands.all():
            self._refuse(cells, with_comma.index[0], "could be thousands or a decimal")
        in_percent = cells.str.contains("%")
        text = text.str.replace(",", ".").str.rstrip("% \u00a0\u202f")
        readable = text.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
        if (wrong := ~readable & ~missing).any():
            self._refuse(cells, wrong.idxmax(), "is not a number")
        values = text.where(readable).astype(np.float64)
        return values.where(~in_percent, values / 100)

    def _refuse(self, cells: pd.Series, line: int, why: str) -> None:
        raise ReportError(
            f"{self.name}, line {line}, column {cells.name!r}: {cells[line][:40]!r} {why}; "
            "write it like 1234.5, or leave it empty"
        )


def _tidy(column: pd.Series) -> pd.Series:
    """Without spare spaces, or the apostrophe that keeps a name from being a formula."""
    codes, texts = pd.factorize(column.fillna(""))
    tidied = [" ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", t)).split()) for t in texts]
    tidied = [t[1:] if t[:1] == "'" and FORMULA.match(t[1:]) else t for t in tidied]
    return pd.Series(np.array(tidied, dtype=object)[codes], column.index, dtype=str)


def _under_header(name: str, header: list[str], body: pd.DataFrame) -> pd.DataFrame:
    named = [title for title in header if title]
    if repeated := [title for title in named if named.count(title) > 1]:
        raise ReportError(f"{name} has two columns named {repeated[0]!r}; rename one")
    body = body[(body != "").any(axis=1) & (body != header).any(axis=1)]
    for position, title in enumerate(header):
        filled = body.index[body.iloc[:, position] != ""]
        if not title and len(filled) and any(header[:position]):
            raise ReportError(
                f"{name}, line {filled[0]}: column {position + 1} has a value but no header; "
                "name it, or quote values that hold the separator"
            )
    kept = [n for n, title in enumerate(header) if title or (body.iloc[:, n] != "").any()]
    return body.iloc[:, kept].set_axis([header[n] or f"Unnamed: {n}" for n in kept], axis=1)


def sheet_of_frame(frame: pd.DataFrame) -> Sheet:
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index()
    header = [" ".join(str(title).split()) for title in frame.columns]
    cells = frame.astype(str).where(frame.notna(), "").set_axis(range(1, len(frame) + 1))
    cells = cells.set_axis(range(len(header)), axis=1).apply(_tidy)
    return Sheet("the table", _under_header("the table", header, cells))


def read_sheet(path: Path) -> Sheet:
    text = _text_of(path)
    lines = [line for line in text[-20_000:].splitlines()[-_LINES_SAMPLED:] if line.strip()]
    # The end of the file is clear of titles; its very last lines may be a footer.
    sample = lines[len(lines) // 2 : len(lines) * 3 // 4 + 1]
    marks = [mark for mark in "\t;" if all(mark in line for line in sample)] or list(",| ")
    try:
        dialect = clevercsv.Sniffer().sniff("\n".join(sample), delimiters=marks)
        separator = (dialect and dialect.delimiter) or marks[0]
        head = islice(csv.reader(io.StringIO(text), delimiter=separator), _LINES_SAMPLED)
        grid = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(max(map(len, head))),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).apply(_tidy)
    except (clevercsv.Error, csv.Error, pd.errors.ParserError) as error:
        raise ReportError(f"{path} is not a table: {' '.join(str(error).split())}") from None
    grid.index = pd.RangeIndex(1, len(grid) + 1)
    grid = grid[~grid[0].str.startswith("# ") & (grid != "").any(axis=1)]
    filled = (grid != "").sum(axis=1)
    if filled.empty or filled.max() < 2:
        raise ReportError(f"{path} has one column; separate them with commas, semicolons or tabs")
    # Titles are narrower than the table. A header may leave its first cell empty.
    usual = filled[filled > 1].mode().max()
    top = ((filled >= usual) | ((filled == usual - 1) & (grid[0] == ""))).idxmax()
    body = grid[(grid.index > top) & (filled > 1)]
    if len(body) > 1 and not any(letter.isdigit() for letter in "".join(body.iloc[0])):
        body = body.iloc[1:]  # units
    return Sheet(str(path), _under_header(str(path), list(grid.loc[top]), body), separator == ",")


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_MEGABYTES * 1e6:
            raise ReportError(f"{path} is over {MOST_MEGABYTES} MB; keep one metric's rows")
        content = path.read_bytes()
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}") from None
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise ReportError(f"{path} is not a text table; save it as CSV in UTF-8")
    text = str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise ReportError(f"{path} is empty")
    return text
