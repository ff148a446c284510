"""Labels from a separate table of intervals."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.errors import DataError, counted, listing
from augbench.datasets.labels import UNLABELLED, key
from augbench.datasets.limits import MAX_CLASSES
from augbench.datasets.readers import names
from augbench.datasets.readers.clock import is_clock, read_times
from augbench.datasets.readers.logs import Codes, Log, categories
from augbench.datasets.readers.roles import named_labels, resolve
from augbench.datasets.readers.table import Column, Numbers, Table, name_key, words
from augbench.datasets.readers.timeline import timeline

_CLASH = -2


@dataclass(frozen=True, eq=False)
class _Intervals:
    origin: str
    label: Column
    start: Column
    end: Column  # or the duration
    is_duration: bool
    owner: Column | None  # the file or trip that each interval belongs to


@dataclass(frozen=True, eq=False)
class Labelled:
    logs: list[Log]
    classes: tuple[str, ...]
    notes: list[str]


def looks_like_intervals(table: Table) -> bool:
    ends = _named(table, names.ENDS) or _named(table, frozenset({"duration"}))
    return len(table.columns) <= 8 and bool(_named(table, names.STARTS) and ends)


def label_by_intervals(
    logs: list[Log], tables: list[Table], label: str | None, id_names: Mapping[str, tuple[str, ...]]
) -> Labelled:
    """`tables` has each log's table of intervals; several logs may share one."""
    served = defaultdict(list)
    for log, table in zip(logs, tables, strict=True):
        served[table].append(log)
    parsed = [_parse(table, label) for table in served]
    classes = categories([intervals.label for intervals in parsed], MAX_CLASSES)
    labelled, notes = [], list(classes.notes)
    for intervals, codes, own in zip(parsed, classes.codes, served.values(), strict=True):
        if intervals.owner is None and len(own) > 1 and intervals.start.is_numeric:
            own = _told_apart(own, intervals, notes)
        used = np.zeros(len(codes), bool)
        for log in own:
            for rows, chosen in _shares(log, intervals, id_names):
                used[chosen] |= _apply(log, rows, intervals, chosen, codes, notes)
            if clashes := int((log.labels == _CLASH).sum()):
                notes.append(f"{counted(clashes, 'row')} lie in intervals of two classes.")
                log.labels[log.labels == _CLASH] = UNLABELLED
        if not used.any():
            raise DataError(
                f"{intervals.origin}: no interval lies within {own[0].origin}. Give times as its"
                " time column does, or as seconds from its first row."
            )
        if not used.all():
            rows_left = listing(
                str(intervals.start.row_number(i)) for i in np.flatnonzero(~used)[:13]
            )
            notes.append(f"{intervals.origin}: no data for the intervals in rows {rows_left}.")
        labelled += own
    if len({log.channels for log in labelled}) > 1:
        raise DataError(f"{labelled[0].origin}: the trips' folders hold different sensor files.")
    return Labelled(labelled, classes.names, list(dict.fromkeys(notes)))


def _named(table: Table, vocabulary: frozenset[str]) -> Column | None:
    return next((c for c in table.columns if vocabulary & set(words(c.name))), None)


def _parse(table: Table, asked: str | None) -> _Intervals:
    start, end = _named(table, names.STARTS), _named(table, names.ENDS)
    duration = None if end else _named(table, frozenset({"duration"}))
    end = end or duration
    if start is None or end is None:
        times = [column for column in table.columns if column.is_numeric or is_clock(column)]
        if len(times) != 2:
            raise DataError(f"{table.origin}: name its columns start, end and label.")
        start, end = times
    rest = [column for column in table.columns if column not in (start, end)]
    owner = next(
        (column for column in rest if names.trip_noun(column.name) not in (None, "id")), None
    )
    rest = [column for column in rest if column is not owner and len(column.sample)]
    if asked:
        rest = [table[resolve(table, asked, "--label")]]
    elif len(rest) > 1:
        rest = named_labels(table) or rest
    if len(rest) != 1:
        raise DataError(f"{table.origin}: which column is the label? Say with --label.")
    return _Intervals(table.origin, rest[0], start, end, duration is not None, owner)


def _told_apart(logs: list[Log], intervals: _Intervals, notes: list[str]) -> list[Log]:
    """Files under one table of intervals follow each other, or are sensors of one trip."""
    if all(log.times for log in logs):
        spans = [
            (np.nanmin(log.times.seconds), np.nanmax(log.times.seconds))
            for log in logs
            if log.times
        ]
        first, last = np.array(sorted(spans)).T
        if (first[1:] >= last[:-1]).all() and intervals.start.numbers().min() >= first[0] - 60:
            return logs
        # Clocks that start at zero agree whether or not the files are of one trip.
        if first.min() > 60 and last.min() - first.max() > 0.9 * (last.max() - first.min()):
            notes.append("Files of one trip are joined by time, each with its own channels.")
            return [_joined(logs)]
    raise DataError(
        f"{intervals.origin} serves {len(logs)} files; add a column 'file' that says which one each"
        " interval belongs to."
    )


def _joined(logs: list[Log]) -> Log:
    """The first log, with the others' channels interpolated at its times."""
    base = logs[0]
    assert base.times is not None
    columns, channels = [base.values], []
    for log in logs:
        channels += [f"{Path(log.origin).stem}_{channel}" for channel in log.channels]
        if log is not base and log.times is not None:
            order = np.argsort(log.times.seconds, kind="stable")[
                : np.isfinite(log.times.seconds).sum()
            ]
            seconds, at = log.times.seconds[order], base.times.seconds
            values = np.column_stack([np.interp(at, seconds, own) for own in log.values[order].T])
            values[np.r_[timeline(seconds).gaps, False][np.searchsorted(seconds, at)]] = np.nan
            columns.append(values)
    return replace(base, values=np.hstack(columns, dtype=np.float32), channels=tuple(channels))


def _shares(
    log: Log, intervals: _Intervals, id_names: Mapping[str, tuple[str, ...]]
) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """The log's rows, trip by trip, each with the intervals that are about them."""
    every_row, owner = np.arange(len(log.values)), intervals.owner
    if owner is None:
        return [(every_row, np.arange(sum(map(len, intervals.start.pieces))))]
    codes, spellings = owner.categories()
    owners = np.array([key(spelling).replace("\\", "/") for spelling in spellings])[codes]
    for column, ids in log.ids.items():
        if name_key(column) == name_key(owner.name):
            return [
                (np.flatnonzero(ids == code), np.flatnonzero(owners == key(id_names[column][code])))
                for code in np.unique(ids[ids >= 0])
            ]
    path = Path(log.origin)
    tails = [Path(*path.parts[-count:]) for count in range(1, len(path.parts) + 1)]
    known = [
        path.parent.name,
        *(key(form.as_posix()) for tail in tails for form in (tail, tail.with_suffix(""))),
    ]
    return [(every_row, np.flatnonzero(np.isin(owners, [key(name) for name in known])))]


def _apply(
    log: Log,
    rows: NDArray[np.int64],
    intervals: _Intervals,
    chosen: NDArray[np.int64],
    codes: Codes,
    notes: list[str],
) -> NDArray[np.bool_]:
    """Label the rows from start up to, but without, end. Gives the intervals that held any."""
    at = log.times.seconds[rows] if log.times else np.arange(len(rows), dtype=np.float64)
    order = np.argsort(at, kind="stable")
    ordered = at[order]
    # Times that are equal on paper can differ by round-off once they are in seconds.
    slack = 4 * np.spacing(np.nanmax(np.abs(at))) + 1e-9
    latest = np.nanmax(at) + 0.1 * (np.nanmax(at) - ordered[0])
    options, fitting = {}, {}
    for meaning, bounds in _meanings(log, intervals, float(ordered[0])).items():
        first, stop = options[meaning] = np.searchsorted(ordered, bounds[:, chosen] - slack)
        fitting[meaning] = (
            ((stop > first + 1) & (bounds[1, chosen] <= latest)).sum(),
            (stop > first).any(),
        )
    meaning = max(options, key=fitting.__getitem__)
    first, stop = options[meaning]
    if (stop > first).any():
        notes.append(f"Labels come from intervals, given as {meaning}.")
        if log.times and (np.diff(at) < -10).any():
            raise DataError(
                f"{log.origin}: its time starts again, so an interval could mean several trips."
                f" Give it and {intervals.origin} a column 'trip'."
            )
    for code, one, other in zip(codes[chosen], first, stop, strict=True):
        if code != UNLABELLED:
            inside = rows[order[one:other]]
            free = (log.labels[inside] == UNLABELLED) | (log.labels[inside] == code)
            log.labels[inside] = np.where(free, code, _CLASH)
    return stop > first


def _meanings(log: Log, intervals: _Intervals, first_second: float) -> dict[str, Numbers]:
    """What the starts and ends could mean on the log's axis, the likeliest first."""
    times, zone = log.times, None
    bounds = []
    for column in (intervals.start, intervals.end):
        own = None if column.is_numeric else read_times(column)
        zone = zone if own is None or own.zone is None else own.zone
        bounds.append(column.numbers() if own is None else own.seconds)
    start, end = bounds
    end = start + end if intervals.is_duration else end
    if (wrong := ~(end >= start)).any():
        row = intervals.end.row_number(int(wrong.argmax()))
        raise intervals.end.fault(
            row, "an interval needs a start, and an end that is not before it."
        )
    given = np.array([start, end])
    if times is None:
        if not intervals.start.is_numeric or (given % 1).any():
            raise DataError(f"{intervals.origin} gives times, but {log.origin} has no --time.")
        return {"row numbers from 0": given}
    elapsed = {"seconds from the first row": given + first_second}
    if intervals.start.is_numeric:
        own_unit = {f"the time column's {times.unit or 'seconds'}": given * times.scale}
        # Numbers that fit as seconds would, as milliseconds, all lie in the log's first instant.
        return elapsed | own_unit if times.scale < 1 else own_unit | elapsed
    # A time with no zone is in the other table's zone, and one with no date on the log's day.
    local = times.zone or 0
    if given.max() < 86_400:
        midnight = (first_second + local) // 86_400 * 86_400 - local
        if not (given % 60).any():  # as a video player shows them
            elapsed["minutes:seconds from the first row"] = given / 60 + first_second
        return {"times of day": given + midnight} | elapsed
    if (zone is None) != (times.zone is None) and times.unit is None:
        given = given + (zone or 0) - local
    return {"clock times": given}
