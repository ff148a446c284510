"""Which column is the label, the time, the group or a channel."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from augbench.datasets.errors import DataError, listing, suggestion
from augbench.datasets.readers import names
from augbench.datasets.readers.clock import is_clock, read_times
from augbench.datasets.readers.table import Column, Numbers, Table, name_key, words
from augbench.datasets.reading import Reading

GROUPS_BY_PATH = ("file", "folder", "prefix", "none")
_FEW_VALUES = 20
_SAMPLE = 5000
_CREEP = 5e-4  # degrees: about 50 m, more than a vehicle covers between two rows


@dataclass(frozen=True)
class Roles:
    label: str | None
    time: str | None
    group: str | None  # the column that the user named
    trips: tuple[str, ...]  # columns that tell trips apart, widest first
    channels: tuple[str, ...]
    notes: tuple[str, ...]


def assign_roles(tables: Sequence[Table], reading: Reading, needs_label: bool) -> Roles:
    """Choices hold for all the tables. Names and numbers are those of the longest."""
    main = max(tables, key=len)
    label = resolve(main, reading.label, "--label") if reading.label else None
    time = (
        resolve(main, str(reading.time), "--time") if reading.time not in (None, "none") else None
    )
    group = None
    if reading.group and (main.get(reading.group) or reading.group not in GROUPS_BY_PATH):
        group = resolve(main, reading.group, "--group")
    chosen = [resolve(main, name, "--channels") for name in reading.channels or ()]
    given = Counter(name for name in (label, time, group, *chosen) if name is not None)
    for name in (name for name, count in given.items() if count > 1):
        raise DataError(f"Column {name} is named twice in --label, --time, --group and --channels.")

    free = [column for column in main.columns if column.name not in given]
    if needs_label and label is None:
        label = _find_label(main, free)
    free = [column for column in free if column.name != label]
    shared = [column for column in free if all(table.get(column.name) for table in tables)]
    time = time if reading.time else _find_time(shared)
    trips = _find_trips([column for column in shared if column.name != time])

    left_out = defaultdict(list)
    for name in _all_names(tables, main):
        if name not in (label, time, group, *chosen):
            reason = "not in --channels" if reading.channels else _why_left_out(name, tables)
            left_out[reason].append(name)
    chosen += left_out.pop(None, [])
    reasons = "; ".join(f"{listing(columns)} ({why})" for why, columns in left_out.items())
    if not chosen:
        raise DataError(
            f"{main.origin} has no column that looks like a sensor's: {reasons or 'none is left'}."
            " Name them with --channels."
        )
    notes = (f"Columns left out: {reasons}.",) if reasons else ()
    return Roles(label, time, group, trips, tuple(chosen), notes)


def resolve(table: Table, asked: str, option: str) -> str:
    """The column's own name, from a name in any case or a number from 1."""
    asked = str(asked).strip()
    if asked.isdecimal() and 1 <= int(asked) <= len(table.columns):
        return table.columns[int(asked) - 1].name
    if column := table.get(asked):
        return column.name
    if table.has_header and not asked.isdecimal():
        hint = suggestion(asked, [column.name for column in table.columns])
    else:
        hint = f"Give a number from 1 to {len(table.columns)}."
    raise DataError(f"{option}: {table.origin} has no column {asked!r}. {hint}")


def named_labels(table: Table) -> list[Column]:
    """The columns that their names mark as labels. Without an x, a y is one too."""
    found = [column for column in table.columns if names.is_label(column.name)]
    if not found and not table.get("x") and (y := table.get("y")) and _has_few_values(y):
        found = [y]
    return found


def has_labels_in_words(table: Table) -> bool:
    return any(not column.is_numeric and _could_be_label(column) for column in table.columns)


def _could_be_label(column: Column) -> bool:
    return (
        not names.why_no_channel(column.name) and _has_few_values(column) and not is_clock(column)
    )


def _find_label(table: Table, free: list[Column]) -> str:
    found = [column for column in named_labels(table) if column in free]
    plain = [column for column in found if words(column.name) == ("label",)]
    possible = [column for column in free if not found and _could_be_label(column)]
    in_words = [column for column in possible if not column.is_numeric]
    for candidates in (plain, found, in_words):
        if len(candidates) == 1:
            return candidates[0].name
    choices = listing(column.name for column in found or possible)
    raise DataError(
        f"{table.origin}: which column is the label? Say with --label"
        f"{f' (it could be {choices})' if choices else ''}, or give --intervals."
    )


def _has_few_values(column: Column) -> bool:
    if column.is_numeric and (column.part(_SAMPLE).numbers(strict=False) % 1 > 0).any():
        return False
    return column.sample.nunique() <= _FEW_VALUES and len(column.categories()[1]) > 1


def _find_time(columns: list[Column]) -> str | None:
    """Of the columns that tell the time, the one that ticks most often."""
    ticking, unreadable = {}, []
    for column in columns:
        head, named = column.part(_SAMPLE), names.is_time(column.name)
        if not head.is_numeric and not is_clock(head):
            unreadable += [head] if named and head.sample.nunique() > _FEW_VALUES else []
        elif not head.is_numeric or (named and len(column.name) > 1):
            seconds = read_times(head).seconds
            if (steps := np.diff(seconds[np.isfinite(seconds)])).any():
                ticking[column.name] = (round((steps != 0).mean(), 1), True)
        elif named or not (names.why_no_channel(column.name) or names.is_sensor(column.name)):
            values = head.numbers(strict=False)
            steps = np.diff(values[np.isfinite(values)])
            if _rises_evenly(steps) and (named or (steps != 1).mean() > 0.01):  # no row number
                ticking[column.name] = (round((steps != 0).mean(), 1), named)
    if unreadable and not ticking:
        cells = unreadable[0].sample
        problem = f"{str(cells.iloc[0])[:40]!r} is not a time. To do without, give --time none."
        raise unreadable[0].fault(cells.index[0], problem)
    return max(ticking, key=ticking.__getitem__, default=None)


def _rises_evenly(steps: Numbers) -> bool:
    rises = steps[steps > 0]
    if len(rises) <= max(20 * (steps < 0).sum(), len(steps) / 100):
        return False
    low, usual, high = np.percentile(rises, [25, 50, 75])
    return bool(high - low <= usual and usual >= _CREEP / 2)


def _find_trips(columns: list[Column]) -> tuple[str, ...]:
    found = []
    for column in columns:
        head = column.pieces[0].head(_SAMPLE)
        # An id that is new on most rows numbers the rows, not the trips.
        if (noun := names.trip_noun(column.name)) and head.nunique() <= max(1, len(head) / 5):
            found.append((names.TRIPS.index(noun), column.name))
    return tuple(name for _, name in sorted(found))


def _all_names(tables: Sequence[Table], main: Table) -> list[str]:
    by_key: dict[str, str] = {}
    for table in (main, *tables):
        for column in table.columns:
            by_key.setdefault(name_key(column.name), column.name)
    return list(by_key.values())


def _why_left_out(name: str, tables: Sequence[Table]) -> str | None:
    if reason := names.why_no_channel(name):
        return reason
    columns = [column for table in tables if (column := table.get(name))]
    if len(columns) < len(tables):
        return "not in every file"
    if not (filled := [column for column in columns if column.is_numeric or len(column.sample)]):
        return "empty"
    if 2 * sum(column.is_numeric for column in filled) <= len(filled):
        return "time" if is_clock(filled[0]) else "text"

    return _why_by_values(columns, names.is_sensor(name))


def _why_by_values(columns: list[Column], is_sensor: bool) -> str | None:
    """A column with no telling name may still be a clock, a position or a label."""
    rows = known = whole = up = down = creeping = 0
    levels: set[float] = set()
    for column in columns:
        values = column.numbers(strict=False)
        rows += len(values)
        values = values[np.isfinite(values)]
        known += len(values)
        steps = np.diff(values)
        up, down = up + int((steps > 0).sum()), down + int((steps < 0).sum())
        if not is_sensor:
            whole += int((values == np.rint(values)).sum())
            degrees = (np.abs(values[1:]) > 0.5) & (np.abs(values[1:]) <= 180)
            creeping += int((degrees & (steps != 0) & (np.abs(steps) < _CREEP)).sum())
        if len(levels) <= _FEW_VALUES:
            levels.update(np.unique(values[:: 1 + len(values) // _SAMPLE])[: _FEW_VALUES + 1])

    changes = up + down
    if 2 * known < rows:
        return "mostly empty"
    if not changes and len(levels) <= 1:
        return "constant"
    if is_sensor and changes:
        return None
    if whole == known and len(levels) <= _FEW_VALUES and 4 * changes < known:
        return "a few whole numbers, like a label or an id"
    if 20 * changes < known:
        return "seldom changes, like a position or an id"
    if 20 * min(up, down) < changes:
        return "runs one way, like a time or a distance"
    return "creeps, like a position" if creeping > 0.95 * changes else None
