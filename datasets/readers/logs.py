"""A table's rows as numbers: the sensor values, their times and their trips."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from augbench.datasets import labels
from augbench.datasets.errors import DataError
from augbench.datasets.readers.clock import YEAR_2000, YEAR_2100, Times, is_clock, read_times
from augbench.datasets.readers.names import is_time
from augbench.datasets.readers.roles import Roles
from augbench.datasets.readers.table import Column, Numbers, Table
from augbench.datasets.readers.timeline import runs_backwards

Codes = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Categories:
    """Columns of several tables in one coding. An empty cell is UNLABELLED."""

    names: tuple[str, ...]
    codes: list[Codes]
    notes: tuple[str, ...] = ()


@dataclass(eq=False)
class Log:
    origin: str
    path: Path | None
    values: NDArray[np.float32]  # (rows, channels)
    channels: tuple[str, ...]
    times: Times | None
    labels: Codes
    restarts: list[int]
    ids: dict[str, Codes] = field(default_factory=dict)  # by column: the trip, driver or group
    recorded: tuple[float, float] | None = None  # when, by the calendar, if the table says


def categories(columns: list[Column], limit: int | None = None) -> Categories:
    own = [column.categories() for column in columns]
    for column, (_, spellings) in zip(columns, own, strict=True):
        if limit and len(spellings) > limit:
            raise DataError(
                f"{column.origin}, column {column.name}: {len(spellings):,} different values are"
                " too many for classes. Is it the right --label?"
            )
    encoding = labels.encode(
        (spelling for _, spellings in own for spelling in spellings),
        np.concatenate([np.bincount(rows) for rows, _ in own]),
    )
    ends = np.cumsum([len(spellings) for _, spellings in own])
    codings = np.split(encoding.codes.astype(np.int32), ends[:-1])
    codes = [coding[rows] for coding, (rows, _) in zip(codings, own, strict=True)]
    return Categories(encoding.names, codes, encoding.notes)


def channel_values(table: Table, channels: tuple[str, ...]) -> NDArray[np.float32]:
    values = np.empty((len(table), len(channels)), np.float32)
    for index, name in enumerate(channels):
        numbers = table[name].numbers()
        if (huge := np.abs(numbers) > np.finfo(np.float32).max).any():
            raise table[name].fault(table[name].row_number(int(huge.argmax())), "too large.")
        values[:, index] = numbers
    return values


def read_logs(tables: list[Table], roles: Roles) -> tuple[list[Log], dict[str, tuple[str, ...]]]:
    """A log for each table, as yet unlabelled, and the names behind each id column's codes."""
    id_columns = [name for name in (roles.group, *roles.trips) if name]
    ids = {name: categories([table[name] for table in tables]) for name in id_columns}
    logs = []
    for index, table in enumerate(tables):
        times = read_times(table[roles.time]) if roles.time else None
        log = Log(
            origin=table.origin,
            path=table.path,
            values=channel_values(table, roles.channels),
            channels=roles.channels,
            times=times,
            labels=np.full(len(table), labels.UNLABELLED, np.int32),
            restarts=table.restarts,
            recorded=_recorded(table, times) if len(tables) > 1 else None,
        )
        for name, coded in ids.items():
            codes = coded.codes[index]
            if name == roles.group and codes[0] == labels.UNLABELLED:
                raise table[name].fault(table[name].row_number(0), "the group is empty.")
            # People often write an id on its first row only.
            log.ids[name] = codes[np.maximum.accumulate(np.arange(len(codes)) * (codes >= 0))]
        logs.append(log)
    return logs, {name: coded.names for name, coded in ids.items()}


def oldest_first(log: Log) -> Log:
    if log.times is None or not runs_backwards(log.times.seconds):
        return log
    return replace(
        log,
        values=log.values[::-1],
        times=replace(log.times, seconds=log.times.seconds[::-1]),
        labels=log.labels[::-1],
        restarts=[len(log.values) - row for row in log.restarts],
        ids={name: codes[::-1] for name, codes in log.ids.items()},
    )


def _recorded(table: Table, times: Times | None) -> tuple[float, float] | None:
    for seconds in _clocks(table, times):
        dated = seconds[(seconds > YEAR_2000) & (seconds < YEAR_2100)]
        if len(dated) and dated.max() > dated.min():
            return float(dated.min()), float(dated.max())
    return None


def _clocks(table: Table, times: Times | None) -> Iterator[Numbers]:
    """The log's own times, and then the two ends of any other clock in the table."""
    if times:
        yield times.seconds
    for column in table.columns:
        if is_time(column.name) or (not column.is_numeric and is_clock(column)):
            with suppress(DataError):
                yield read_times(column.ends(20)).seconds
