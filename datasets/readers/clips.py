"""Tables that hold whole cases: a file for each, a row for each, or as `augment` writes them."""

from dataclasses import replace

import numpy as np

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError
from augbench.datasets.readers.cases import FACTS, RawCases, to_dataset
from augbench.datasets.readers.grouping import Part, group_parts
from augbench.datasets.readers.logs import channel_values, oldest_first, read_logs
from augbench.datasets.readers.roles import Roles
from augbench.datasets.readers.stream import Streams
from augbench.datasets.readers.table import Table
from augbench.datasets.readers.timeline import timeline
from augbench.datasets.reading import Reading
from augbench.datasets.spreadsheet import CASE_COLUMNS, unguarded
from augbench.datasets.windowing import label_runs

_WIDE = 12  # a row with fewer values than this is hardly a series


def read_clips(streams: Streams, roles: Roles, reading: Reading) -> Dataset:
    """Each file is one case, of the class that its folder names."""
    assert streams.table_labels is not None
    reading.refuse_all_but(("channels", "group", "time"), "whole clips, without --window")
    logs, id_names = read_logs(streams.tables, roles)
    logs = [oldest_first(log) for log in logs]
    for log in logs:
        if (empty := np.isnan(log.values).all(axis=0)).any():
            raise DataError(f"{log.origin}: column {roles.channels[empty.argmax()]} is empty.")
    parts = [Part(log, 0) for log in logs]
    grouping = group_parts(parts, roles, reading.group, id_names, streams.root, streams.subjects)
    grouped = 1 < len(set(grouping.of_part)) < len(logs)
    facts: dict[str, object] = {"groups": grouping.of_part} if grouped else {}
    if streams.held_out:
        facts["official_test"] = streams.held_out
    raw = RawCases([log.values.T for log in logs], streams.table_labels, roles.channels, facts)
    dataset = to_dataset(raw, streams.name, str(streams.root))
    rates = [timeline(log.times.seconds).rate_hz for log in logs if log.times]
    return replace(
        dataset,
        group_kind=grouping.kind,
        rate_hz=float(np.median(known)) if (known := [rate for rate in rates if rate]) else None,
        notes=(
            "Each file is a case, and its folder the class.",
            *roles.notes,
            *grouping.notes,
            *dataset.notes,
        ),
    )


def has_a_case_per_row(table: Table, roles: Roles) -> bool:
    """Many values, no time, and a label that changes too often to be a stream's."""
    if roles.time or not roles.label or len(roles.channels) < _WIDE:
        return False
    return 4 * len(label_runs(table[roles.label].categories()[0])[0]) > len(table)


def read_rows(table: Table, roles: Roles, name: str) -> Dataset:
    assert roles.label is not None
    group = roles.group or next(iter(roles.trips), None)
    facts = {"groups": _cells(table, group)} if group else {}
    series = channel_values(table, roles.channels)[:, None]
    dataset = to_dataset(
        RawCases(series, _cells(table, roles.label), None, facts), name, table.origin
    )
    note = f"Each row is a case, with its label in column {roles.label}."
    return replace(dataset, notes=(note, *roles.notes, *dataset.notes))


def is_augmented(table: Table) -> bool:
    return all(map(table.get, CASE_COLUMNS))


def read_augmented(table: Table, name: str) -> Dataset:
    """A row for each step of each case."""
    facts = [fact for fact in FACTS if table.get(fact)]
    reserved = [table[name] for name in (*CASE_COLUMNS, *facts)]
    channels = tuple(
        column.name for column in table.columns if column not in reserved and column.is_numeric
    )
    case = table["case"].numbers()
    order = np.lexsort((table["step"].numbers(), case))
    starts = label_runs(case[order])[0]
    raw = RawCases(
        series=[rows.T for rows in np.split(channel_values(table, channels)[order], starts[1:])],
        labels=[
            label if label is None else unguarded(str(label))
            for label in _cells(table, "label")[order[starts]]
        ],
        channels=tuple(map(unguarded, channels)),
        facts={fact: table[fact].numbers()[order[starts]] for fact in facts},
    )
    return to_dataset(raw, name, table.origin)


def _cells(table: Table, column: str) -> np.ndarray:
    codes, spellings = table[column].categories()
    return np.array(spellings, object)[codes]
