"""Columns of cells, read as numbers or as categories when that is asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from augbench.datasets.errors import DataError
from augbench.datasets.labels import key

Numbers = NDArray[np.float64]

_NO_VALUE = r"(?i)|[-?]+|nan?|n/a|null|none|#[a-z/0]+[!?]?"
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+( ?(?![eE]\d)([^\W\d]|[%°])[\w/^]*)")
_NUMERAL = re.compile(r"\W*\d[^:]*$")
_SAMPLE = 2000


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of a column's name, in lower case: uptimeNanos is uptime and nanos."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or underscores."""
    return re.sub(r"[\s_]+", "", key(name))


@dataclass(eq=False)
class Column:
    """The pieces are consecutive. Each has the type that its own cells allow."""

    origin: str
    name: str  # its number from 1, where there is no header
    pieces: list[pd.Series]  # indexed by the row's number in the file
    decimal: str = "."

    def fault(self, row: object, problem: str) -> DataError:
        return DataError(f"{self.origin}, row {row}, column {self.name}: {problem}")

    def part(self, rows: int) -> "Column":
        return Column(self.origin, self.name, [self.pieces[0].head(rows)], self.decimal)

    def ends(self, rows: int) -> "Column":
        pieces = [self.pieces[0].head(rows), self.pieces[-1].tail(rows)]
        return Column(self.origin, self.name, pieces, self.decimal)

    @cached_property
    def sample(self) -> pd.Series:
        """Cells that are not empty, spread over the first piece that has any."""
        for piece in self.pieces:
            if len(cells := piece.dropna()):
                break
        return cells.iloc[:: 1 + len(cells) // _SAMPLE]

    @cached_property
    def is_numeric(self) -> bool:
        first = self.pieces[0]
        if first.dtype.kind in "iuf" and np.isfinite(_as_numbers(first, self.decimal)[0]).any():
            return True
        cells = self.sample.iloc[:: 1 + len(self.sample) // 100]
        # Most text is told at a glance, which matters in a folder of thousands of files.
        numerals = (_NUMERAL.match(str(cell)) for cell in cells.tolist())
        if cells.dtype.kind not in "iuf" and not any(numerals):
            return False
        values, unreadable = _as_numbers(cells, self.decimal)
        return bool(np.isfinite(values).sum() > unreadable.sum())

    def numbers(self, strict: bool = True) -> Numbers:
        """NaN where a cell is empty. If strict, a cell that holds anything else is an error."""

        def convert(piece: pd.Series) -> Numbers:
            values, unreadable = _as_numbers(piece, self.decimal)
            if strict and unreadable.any():
                first = int(unreadable.argmax())
                cell = str(piece.iloc[first])[:40]
                raise self.fault(piece.index[first], f"{cell!r} is not a number.")
            return np.where(np.isinf(values), np.nan, values)

        return self.joined(convert)

    def categories(self) -> tuple[NDArray[np.int32], list[Any]]:
        """For each row, a position in a list of the spellings. An empty cell is None."""
        spellings: dict[Any, int] = {}

        def convert(piece: pd.Series) -> NDArray[np.int32]:
            codes, uniques = pd.factorize(piece)
            own = [*uniques.tolist(), None] if (codes < 0).any() else uniques.tolist()
            positions = [spellings.setdefault(cell, len(spellings)) for cell in own]
            return np.array(positions, np.int32)[codes]

        return self.joined(convert), list(spellings)

    def joined(self, convert: Callable[[pd.Series], NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([convert(piece) for piece in self.pieces])

    def row_number(self, position: int) -> object:
        return np.concatenate([piece.index for piece in self.pieces])[position]


@dataclass(eq=False)
class Table:
    origin: str  # how messages name it
    columns: list[Column]
    has_header: bool = True
    path: Path | None = None
    # Rows before which the header came again, as it does where files were joined.
    restarts: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(map(len, self.columns[0].pieces))

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in self.columns}

    def get(self, name: str) -> Column | None:
        return self._by_name.get(name_key(name))

    def __getitem__(self, name: str) -> Column:
        if (column := self.get(name)) is None:
            raise DataError(f"{self.origin} has no column {name!r}, which the other files have.")
        return column


def from_frame(frame: pd.DataFrame, origin: str, path: Path | None = None) -> Table:
    if frame.empty:
        raise DataError(f"{origin} has no rows of data.")
    timed = isinstance(frame.index, pd.DatetimeIndex | pd.TimedeltaIndex)
    if timed or any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    has_header = not all(isinstance(name, int | np.integer) for name in frame.columns)
    names = distinct([str(name) if has_header else "" for name in frame.columns])
    columns = [Column(origin, name, [frame.iloc[:, index]]) for index, name in enumerate(names)]
    return Table(origin, columns, has_header, path)


def distinct(names: list[str]) -> list[str]:
    """A column with no name is called by its number, and a repeated name gets its number."""
    result: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        name = " ".join(name.split()) or str(number)
        while name_key(name) in result:
            name = f"{name} ({number})"
        result[name_key(name)] = name
    return list(result.values())


def _as_numbers(cells: pd.Series, decimal: str) -> tuple[Numbers, NDArray[np.bool_]]:
    """The values, and which cells are neither a number nor empty."""
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(np.float64, na_value=np.nan), np.zeros(len(cells), bool)
    text = cells.astype("string").fillna("").str.strip()
    if not text.str.fullmatch(r"[ -~]*").all():
        text = text.str.normalize("NFKC").str.replace("−", "-")
    typed = text[text != ""]
    unit = _WITH_UNIT.fullmatch(typed.iloc[0]) if len(typed) else None
    if unit and typed.str.endswith(unit[1]).all():
        text = text.str.removesuffix(unit[1])
    # The other mark sets off thousands only if it does so in every cell that has it.
    other = "." if decimal == "," else ","
    grouped = rf"[-+]?[1-9]\d{{0,2}}([{other} ']\d{{3}})+([{decimal}]\d*)?"
    marked = text[text.str.contains(rf"\d[{other} ']\d")]
    if len(marked) and marked.str.fullmatch(grouped).all():
        text = text.str.replace(f"[{other} ']", "", regex=True)
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    values = numbers.to_numpy(np.float64, na_value=np.nan)
    return values, np.isnan(values) & ~text.str.fullmatch(_NO_VALUE).to_numpy(bool)
