"""Times in any spelling, as seconds."""

import re
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from augbench.datasets.readers.table import Column, Numbers, words

# The time of day is taken from every cell at once. What is left, the date and the zone, has few
# spellings, and those are parsed one by one.
_REST = r"\s*(?P<half>[AaPp]\.?[Mm]\b\.?)?(?P<after>.*)$"
_SPELLINGS = (
    # 14:50, 14:50:00.250, 14:50:00,250 and 14:50:00:250
    r"^(?P<before>.*?)(?P<h>\d{1,2}):(?P<m>\d\d)(?::(?P<s>\d\d))?(?:[.,:](?P<f>\d+))?" + _REST,
    # 2020-03-12_14-50-00 and 12/03/2020 14.50.00.250
    r"^(?P<before>\d+[-./]?\d\d[-./]?\d+[T_ -])"
    r"(?P<h>\d\d)[-._](?P<m>\d\d)[-._](?P<s>\d\d)(?:[-._,](?P<f>\d+))?" + _REST,
    # 200312T145000250
    r"^(?P<before>\d{6}|\d{8})[T_ -](?P<h>\d\d)(?P<m>\d\d)(?P<s>\d\d)[._,]?(?P<f>\d*)" + _REST,
    # A date alone.
    r"^(?P<before>\d{1,4}[-/. ]\w{1,9}[-/. ]\d{2,4})(?P<h>)(?P<m>)(?P<s>)(?P<f>)(?P<half>)"
    r"(?P<after>)$",
)
_UNITS = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
_UNIT_WORDS = {
    "seconds": ("s", "sec", "secs", "second", "seconds"),
    "milliseconds": ("ms", "msec", "millis", "millisecond", "milliseconds"),
    "microseconds": ("us", "μs", "usec", "micros", "microsecond", "microseconds"),
    "nanoseconds": ("ns", "nsec", "nanos", "nanosecond", "nanoseconds"),
}
_SERIAL = "days, as a spreadsheet counts them"
_EPOCH = datetime(1970, 1, 1)
YEAR_2000, YEAR_2100 = 946_684_800, 4_102_444_800


@dataclass(frozen=True, eq=False)
class Times:
    seconds: Numbers  # NaN where a cell is empty
    unit: str | None  # of a column of numbers; None for clock times
    zone: float | None = None  # seconds ahead of UTC, where the cells say

    @property
    def scale(self) -> float:
        return _scale(self.unit)


def is_clock(column: Column) -> bool:
    sample = column.sample.head(50)
    if sample.dtype.kind in "Mm":
        return True
    if column.is_numeric or not len(sample):
        return False
    return bool(np.isfinite(_from_text(sample, _Dates([sample]))).mean() > 0.5)


def read_times(column: Column) -> Times:
    if column.is_numeric:
        values = column.numbers()
        unit = _unit(column.name, values)
        return Times(values * _scale(unit), unit)
    dates = _Dates(column.pieces)

    def convert(piece: pd.Series) -> Numbers:
        if piece.dtype.kind == "m":
            return piece.dt.total_seconds().to_numpy()
        if piece.dtype.kind == "M":
            return _from_datetimes(piece, dates)
        seconds = _from_text(piece, dates)
        if np.isnan(seconds).any():
            for row, cell in piece[np.isnan(seconds)].dropna().items():
                if str(cell).strip():
                    raise column.fault(row, f"{str(cell)[:40]!r} is not a time.")
        return seconds

    return Times(column.joined(convert), None, dates.zone)


def _scale(unit: str | None) -> float:
    return 86_400 if unit == _SERIAL else _UNITS[unit or "seconds"]


def _unit(name: str, values: Numbers) -> str:
    """From the name, else from the size of a date since 1970, else from the step."""
    for unit, spellings in _UNIT_WORDS.items():
        if set(words(name)) & set(spellings):
            return unit
    known = values[np.isfinite(values)][:10_000]
    steps = np.abs(np.diff(known))
    if not (steps > 0).any():
        return "seconds"
    step = np.median(steps[steps > 0])
    if 25_569 < known[0] < 73_051 and step < 5e-5:
        return _SERIAL
    for unit, scale in _UNITS.items():
        # Nanoseconds since boot can be as large as a date in a coarser unit, but step faster.
        if YEAR_2000 < known[0] * scale < YEAR_2100 and step * scale < 3600.5:
            return unit
    return next((unit for unit, scale in _UNITS.items() if step * scale < 2), "nanoseconds")


class _Dates:
    """Midnight of each date in a column, with one order of day and month for all of them."""

    def __init__(self, pieces: list[pd.Series]) -> None:
        self.zone: float | None = None
        spread = [cell for piece in pieces for cell in piece.iloc[:: 1 + len(piece) // 50].tolist()]
        texts = [*map(str, spread), *map(str, pieces[-1].tail(1))]
        found = (re.match(r"\s*(\d{1,2})[-/.](\d{1,2})[-/.]\d", text) for text in texts)
        first, second = np.array(
            [[*map(int, date.groups())] for date in found if date] or [[0, 0]]
        ).T
        # Where both orders give dates, a log's day changes more often than its month.
        month_first = second.max() > 12 or len({*second}) > len({*first})
        self._day_first = bool(first.max() > 12 or not month_first)

    def midnight(self, text: str) -> float:
        text = re.sub(r"(GMT|UTC)(?=[-+])|(?<=\d)[T_-](?=\s)|\[.*\]", "", text)
        year_first = bool(re.match(r"\s*\d{4}", text))
        try:
            with warnings.catch_warnings(action="ignore"):  # a zone such as CET is passed over
                moment = parser.parse(
                    text,
                    default=_EPOCH,
                    dayfirst=self._day_first and not year_first,
                    yearfirst=year_first,
                )
        except (ValueError, OverflowError):
            return np.nan
        offset = moment.utcoffset() if re.search(r"00:00:00\s*([-+Z]|UTC|GMT)", text) else None
        if offset is None:
            return moment.replace(tzinfo=UTC).timestamp()
        if self.zone is None:
            self.zone = offset.total_seconds()
        return moment.timestamp()


def _from_datetimes(cells: pd.Series, dates: _Dates) -> Numbers:
    if cells.dt.tz is not None:
        if len(known := cells.dropna()):
            dates.zone = known.iloc[0].utcoffset().total_seconds()
        cells = cells.dt.tz_convert(None)
    return (cells - _EPOCH).dt.total_seconds().to_numpy()


def _from_text(cells: pd.Series, dates: _Dates) -> Numbers:
    text = pa.array(cells.astype("string").fillna(""), pa.large_string())
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ][\d:.]+", text[0].as_py()):
        try:  # the usual spelling, ten times faster
            return text.cast(pa.timestamp("ns")).to_numpy().astype(np.int64) / 1e9
        except pa.ArrowInvalid:
            pass
    encoded = pc.utf8_trim_whitespace(text).dictionary_encode()
    seconds = np.full(len(encoded.dictionary), np.nan)
    for spelling in _SPELLINGS:
        unread = np.flatnonzero(np.isnan(seconds))
        parts = pc.extract_regex(encoded.dictionary.take(unread), spelling)
        matched = parts.is_valid().to_numpy(zero_copy_only=False)
        if matched.any():
            seconds[unread[matched]] = _from_parts(parts.filter(matched), dates)
    return seconds[encoded.indices.to_numpy()]


def _from_parts(parts: pa.StructArray, dates: _Dates) -> Numbers:
    def text(name: str) -> pa.Array:
        return parts.field(name).cast(pa.string())

    def number(name: str, prefix: str = "0") -> Numbers:
        return pc.binary_join_element_wise(prefix, text(name), "").cast(pa.float64()).to_numpy()

    def given(name: str) -> np.ndarray:
        return pc.utf8_length(text(name)).to_numpy() > 0

    hours, minutes = number("h"), number("m")
    afternoon = pc.starts_with(text("half"), "p", ignore_case=True).to_numpy(zero_copy_only=False)
    hours = np.where(given("half"), hours % 12 + 12 * afternoon, hours)
    whole = 3600 * hours + 60 * minutes + number("s")
    # A spreadsheet shows 59:30.1 for minutes and seconds.
    whole = np.where(given("f") & ~given("s"), whole / 60, whole)
    days = pc.binary_join_element_wise(text("before"), text("after"), " 00:00:00 ")
    days = days.dictionary_encode()
    midnights = np.array([dates.midnight(day) for day in days.dictionary.to_pylist()])
    return midnights[days.indices.to_numpy()] + whole + number("f", "0.")
