"""Text tables as loggers and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import clevercsv
import numpy as np
import pandas as pd

from augbench.datasets.errors import DataError
from augbench.datasets.readers.table import Column, Table, distinct
from augbench.datasets.readers.text import decode

_HEAD_BYTES = 2**18
_HEAD_ROWS = 300
_CELLS_PER_PIECE = 2_000_000
_EMPTY = ["", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "?"]
_VALUE = re.compile(r"[-+−(]?[\d.,\s]*\d[\d.,eE+\-)T/_]*|.*\d:\d\d.*|nan", re.IGNORECASE)
_UNIT = re.compile(r"[\[(].*[\])]|\w+/[\w^²*]+|-|%|°\w?|[mµun]?s|sec|deg|rad|[µu]t|h?pa|m?v|m|g")
_FOOTER = re.compile(r"(grand )?(totals?|sum|average|mean)\W*", re.IGNORECASE)


class NoRows(DataError):
    """The file holds no table of numbers. In a folder, it is passed over."""


@dataclass(frozen=True)
class _Dialect:
    encoding: str
    delimiter: str
    decimal: str
    skipped: int  # rows above the data
    header: list[str] | None
    width: int
    widest: int


def read_delimited(path: Path, rows: int | None = None) -> Table:
    """The whole file, or its first `rows` rows."""
    dialect = _sniff(path)
    names = distinct(dialect.header or [""] * dialect.width)
    columns = [Column(str(path), name, [], dialect.decimal) for name in names]
    table = Table(str(path), columns, dialect.header is not None, path)
    try:
        with path.open(encoding=dialect.encoding, errors="replace") as file:
            for piece in pd.read_csv(
                file,
                sep=r"\s+" if dialect.delimiter == " " else dialect.delimiter,
                decimal=dialect.decimal,
                header=None,
                names=range(dialect.widest + 1),
                skiprows=dialect.skipped,
                nrows=rows,
                chunksize=max(_HEAD_ROWS, _CELLS_PER_PIECE // dialect.width),
                low_memory=False,
                skipinitialspace=True,
                skip_blank_lines=False,  # so that rows keep their numbers
                keep_default_na=False,
                na_values=_EMPTY,
            ):
                piece.index += dialect.skipped + 1
                _append(table, piece, dialect)
    except pd.errors.ParserError as error:
        cause = " ".join(str(error).rpartition("error: ")[2].split())
        raise DataError(f"{path} has a stray separator or quote: {cause}.") from error
    if not len(table):
        raise NoRows(f"{path} has no rows of data.")
    return table


def _append(table: Table, piece: pd.DataFrame, dialect: _Dialect) -> None:
    columns = [column for _, column in piece.items()]
    filled = np.column_stack([~pd.isna(column.array) for column in columns])
    keep = filled.any(axis=1)
    repeated = np.zeros(len(piece), bool)
    if columns[0].dtype.kind == "O":
        first = columns[0].astype("string").fillna("")
        if dialect.width > 2:
            keep &= filled[:, 1:].any(axis=1)  # remarks between or below the rows
        keep &= ~first.str.startswith("# ").to_numpy(bool)
        if keep.any() and _FOOTER.fullmatch(first[keep].iloc[-1]):
            keep[np.flatnonzero(keep)[-1]] = False
    if dialect.header and columns[dialect.width - 1].dtype.kind == "O":
        last = columns[dialect.width - 1].astype("string").fillna("").str.strip()
        repeated = (last == dialect.header[-1].strip()).to_numpy(bool)
        if repeated.any():
            numbers = piece[repeated].apply(pd.to_numeric, errors="coerce").notna().any(axis=1)
            repeated = piece.index.isin(numbers.index[~numbers])
    keep &= ~repeated
    if (overflow := keep & filled[:, dialect.width :].any(axis=1)).any():
        raise DataError(
            f"{table.origin}, row {piece.index[overflow.argmax()]}, column {dialect.width + 1}:"
            f" the table has only {dialect.width} columns. Is a separator inside a value?"
        )
    table.restarts += (len(table) + np.cumsum(keep)[repeated]).tolist()
    if keep.any():
        for column, cells in zip(table.columns, columns, strict=False):
            column.pieces.append(cells if keep.all() else cells[keep])


def _sniff(path: Path) -> _Dialect:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        head += file.readline(_HEAD_BYTES)  # ends on a whole character, even in UTF-16
        head += file.read(len(head) % 2 if b"\0" in head[:8] else 0)
    text, encoding = decode(head, path)
    lines = io.StringIO(text, newline=None).readlines()[:_HEAD_ROWS]
    # Titles come first, so the last lines show the dialect best. Files with the same pattern
    # of digits share one answer, which keeps a folder of many clips quick.
    tail = [line.strip(" \r\n") for line in lines if re.search(r"\d", line)][-12:]
    pattern = (re.sub(r"-?\d+", "1", re.sub(" +", " ", line))[:400] for line in tail)
    delimiter = _delimiter("\n".join(pattern))
    try:
        if delimiter == " ":
            lines = [line.strip() for line in lines]
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise DataError(f"{path} is not a table: {error}.") from error

    values = [{i for i, cell in enumerate(row) if _VALUE.fullmatch(cell.strip())} for row in rows]
    body = [index for index, own in enumerate(values) if own]
    if not body:
        raise NoRows(f"{path} has no rows of numbers.")
    width = Counter(len(rows[index]) for index in body[::-1]).most_common(1)[0][0]
    usual = max(1, np.median([len(values[index]) for index in body if len(rows[index]) == width]))
    first = next(i for i in body if 2 * len(rows[i]) > width and 2 * len(values[i]) > usual)
    header: list[str] | None
    if _counts_up(rows[first]) and len(rows) > first + 1:
        first, header = first + 1, rows[first]
    else:
        wordy = [rows[index] if 2 * len(values[index]) < usual else [] for index in range(first)]
        above, header = _header(wordy, width, delimiter)
        # A first row with cells missing is data all the same.
        late = (i for i in body if above < i < first and not _are_units(rows[i]))
        first = next((i for i in late if header or len(rows[i]) == width), first)
    data = rows[first:]
    return _Dialect(
        encoding="utf-8-sig" if encoding in ("ascii", "utf_8") else encoding,
        delimiter=delimiter,
        decimal=_decimal([cell.strip() for row in data[:50] for cell in row], delimiter),
        skipped=first,
        header=header,
        width=len(header) if header else width,
        widest=max(len(header or ()), *map(len, data)),
    )


@lru_cache(maxsize=64)
def _delimiter(sample: str) -> str:
    # A semicolon or tab on every line outranks the comma, which is then a decimal mark. The
    # comma outranks the space, unless every value is a number with a decimal comma.
    lines = sample.split("\n")
    sure = [mark for mark in "\t;" if all(mark in line for line in lines)]
    marks = " " if re.match(r"1(,1)?( 1(,1)?)+( \w+)?$", lines[-1]) else ",|"
    sure = sure or [mark for mark in marks if all(mark in line for line in lines)]
    try:
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=sure or list(",;\t| "))
    except clevercsv.Error:
        dialect = None
    return (dialect and dialect.delimiter) or (sure or [","])[0]


def _counts_up(row: list[str]) -> bool:
    """Whether these are the names 0, 1, 2... that pandas gives to an array's columns."""
    numbers = [cell for cell in row if _VALUE.fullmatch(cell)]
    return len(numbers) > 2 and numbers == [str(count) for count in range(len(numbers))]


def _are_units(cells: list[str]) -> bool:
    named = [cell.strip().casefold() for cell in cells if cell.strip()]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in named) >= len(named)


def _header(rows: list[list[str]], width: int, delimiter: str) -> tuple[int, list[str] | None]:
    """The fullest row that is not a row of units, and its position. Of equals, the lowest."""
    best: list[str] = []
    position, most = -1, 0
    for index, row in enumerate(rows):
        cells = [cell.strip() for cell in row]
        if cells and cells[0].startswith("#") and (cells[0] != "#" or delimiter == " "):
            cells = [cells[0].lstrip("# "), *cells[1:]][cells[0] == "#" :]
        named = sum(map(bool, cells))
        fits = len(cells) == width if delimiter == " " else 2 * named >= width
        if fits and named >= most and not (best and _are_units(cells)):
            position, best, most = index, cells, named
    while best and not best[-1]:
        best.pop()
    return position, best or None


def _decimal(cells: list[str], delimiter: str) -> str:
    """The mark that more cells use in a way that cannot be a thousands separator."""
    if delimiter == "," or not any("," in cell for cell in cells):
        return "."
    votes = Counter(
        match[1]
        for cell in cells
        if (match := re.fullmatch(r"[-+−]?[\d\s.,']*([.,])\d+([eE][-+]?\d+)?", cell))
        and not re.fullmatch(r"[-+−]?[1-9]\d{0,2}(([.,])\d{3})(\2\d{3})*", cell)
    )
    return "," if votes[","] >= votes["."] else "."
