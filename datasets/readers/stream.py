"""Tables with a row for each moment, into labelled windows."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from augbench.datasets import labels
from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, counted, listing, suggestion
from augbench.datasets.limits import MAX_CLASSES
from augbench.datasets.readers.grouping import group_parts
from augbench.datasets.readers.intervals import label_by_intervals
from augbench.datasets.readers.logs import Log, categories, oldest_first, read_logs
from augbench.datasets.readers.roles import Roles, assign_roles
from augbench.datasets.readers.table import Table
from augbench.datasets.readers.trips import at_one_rate, fill_holes, trips_of
from augbench.datasets.reading import Reading
from augbench.datasets.windowing import Layout, Recording, WindowRule, cut, label_runs, take

DEFAULT_WINDOW = 50
_USUAL_WINDOWS = 100_000  # past this, the default stride grows
_EVENT_SHARE = 0.4  # the road paper's 20 rows of 50
_BACKGROUNDS = frozenset(
    {"0", "none", "null", "normal", "background", "flat", "smooth", "ok", "false", "no", "idle"}
    | {"nothing", "other", "no event", "no_event", "noevent", "baseline", "rest"}
)


@dataclass(frozen=True, eq=False)
class Streams:
    """Tables, and where their labels come from if not from a column."""

    name: str
    tables: list[Table]  # emptied once read, since text takes more memory than numbers
    root: Path | None = None
    intervals: list[Table] | None = None  # for each table
    table_labels: list[str] | None = None  # for each table
    subjects: dict[str, str] | None = None  # by a table's origin, the subject's folder it is in
    held_out: list[bool] | None = None  # for each table, whether it is in a test folder


def window_and_stride(reading: Reading, rows: int) -> tuple[int, int]:
    window = reading.window or DEFAULT_WINDOW
    return window, reading.stride or min(window, max(1, window // 5, rows // _USUAL_WINDOWS))


def stream_roles(streams: Streams, reading: Reading) -> Roles:
    if streams.intervals or streams.table_labels:
        return assign_roles(streams.tables, replace(reading, label=None), needs_label=False)
    return assign_roles(streams.tables, reading, needs_label=True)


def read_streams(streams: Streams, roles: Roles, reading: Reading) -> Dataset:
    tables = streams.tables
    logs, id_names = read_logs(tables, roles)
    notes = _columns_read(logs, roles)
    if roles.label:
        coded = categories([table[roles.label] for table in tables], MAX_CLASSES)
        classes = coded.names
        notes += coded.notes
        for log, codes in zip(logs, coded.codes, strict=True):
            log.labels = codes
    elif streams.table_labels:
        encoding = labels.encode(streams.table_labels)
        classes = encoding.names
        for log, code in zip(logs, encoding.codes, strict=True):
            log.labels[:] = code
    tables.clear()
    logs = [oldest_first(log) for log in logs]
    if streams.intervals:
        labelled = label_by_intervals(logs, streams.intervals, reading.label, id_names)
        logs, classes = labelled.logs, labelled.classes
        notes += labelled.notes
    if not classes:
        raise DataError(f"{logs[0].origin}: no row has a label.")
    classes, background = _background(logs, classes, reading.background, notes)

    window, stride = window_and_stride(reading, sum(len(log.values) for log in logs))
    trips = [trip for log in logs for trip in trips_of(log)]
    trips, rate_hz = at_one_rate(trips, notes)
    notes += fill_holes(trips, len(logs), window)
    grouping = group_parts(
        [trip.part for trip in trips],
        roles,
        reading.group,
        id_names,
        streams.root,
        streams.subjects,
    )
    group_names = sorted(set(grouping.of_part), key=labels.natural_order)
    group_ids = {name: index for index, name in enumerate(group_names)}
    recordings = [
        replace(trip.recording, group=group_ids[name])
        for trip, name in zip(trips, grouping.of_part, strict=True)
    ]
    rule = _rule(recordings, classes, WindowRule(window, stride, background), notes)
    layout = Layout(streams.name, classes, logs[0].channels, rate_hz, grouping.kind)
    dataset = cut(recordings, rule, layout)
    dataset = take(dataset, np.ones(len(dataset.y), bool))
    if lost := [name for name in classes if name not in dataset.classes]:
        notes.append(f"No window has the class {listing(lost)}; a shorter --window may find it.")
    present = np.unique(np.asarray(dataset.groups))
    return replace(
        dataset,
        groups=dataset.groups if len(present) > 1 else None,
        group_names=tuple(group_names[group] for group in present) if len(present) > 1 else (),
        notes=(*notes, *grouping.notes),
    )


def _columns_read(logs: list[Log], roles: Roles) -> list[str]:
    rows = counted(sum(len(log.values) for log in logs), "row")
    note = f"Read {rows}" + (f" from {len(logs)} files" if len(logs) > 1 else "") + "."
    if roles.label:
        note += f" Label: column {roles.label}."
    if times := logs[0].times:
        note += f" Time: column {roles.time}" + (f", in {times.unit}." if times.unit else ".")
    else:
        note += " No time column was found, so gaps cannot be; --time names one."
    return [note, *roles.notes]


def _background(
    logs: list[Log], classes: tuple[str, ...], asked: str | None, notes: list[str]
) -> tuple[tuple[str, ...], int | None]:
    """The classes and their background. A new name for it labels the unlabelled rows."""
    blank, *counts = np.sum(
        [np.bincount(log.labels + 1, minlength=len(classes) + 1) for log in logs], axis=0
    )
    keys = [labels.key(name) for name in classes]
    if asked is None and blank and len(classes) == 1 and keys != ["background"]:
        asked = "background"  # only events were marked, and they are of one kind
    background = None
    if asked is None:
        commonest = int(np.argmax(counts))
        share = counts[commonest] / max(1, sum(counts))
        runs = np.concatenate([log.labels[label_runs(log.labels)[0]] for log in logs])
        # Every other run is the background's, where events of several kinds stand alone in it.
        surrounds = len(classes) > 2 and len(runs) > 8 and (runs == commonest).mean() > 0.45
        likely = surrounds or keys[commonest] in _BACKGROUNDS
        if len(classes) > 1 and share > (0.5 if likely else 0.75):
            background = commonest
    elif labels.key(asked) in keys:
        background = keys.index(labels.key(asked))
    elif blank:
        for log in logs:
            log.labels = log.labels + 1
        notes.append(f"{counted(int(blank), 'row')} with no label are the class {asked!r}.")
        return (asked, *classes), 0
    else:
        raise DataError(f"--background: no row is labelled {asked!r}. {suggestion(asked, classes)}")
    if blank:
        notes.append(
            f"Left out {counted(int(blank), 'row')} with no label. If nothing happens in them,"
            " --background with a new name makes them a class."
        )
    return classes, background


def _rule(
    recordings: list[Recording], classes: tuple[str, ...], rule: WindowRule, notes: list[str]
) -> WindowRule:
    placed = f"Windows of {rule.length} rows start every {counted(rule.stride, 'row')}"
    if rule.background is None:
        notes.append(f"{placed}, and take their commonest label.")
        return rule
    usual = int(np.ceil(_EVENT_SHARE * rule.length))
    notes.append(f"{placed}. An event needs {usual} of them to outweigh the background.")
    runs = [(each.labels, *label_runs(each.labels)) for each in recordings]
    run_class = np.concatenate([own[first] for own, first, _ in runs])
    run_length = np.concatenate([length for _, _, length in runs])
    needed = [usual] * len(classes)
    for label, name in enumerate(classes):
        lengths = run_length[run_class == label]
        # Otherwise most events of a brief kind would be called background.
        if label != rule.background and len(lengths) > 2 and np.median(lengths) < usual:
            needed[label] = int(np.ceil(np.median(lengths) / 2))
            notes.append(f"Events of {name} are brief, and need {counted(needed[label], 'row')}.")
    return replace(rule, rows_needed=tuple(needed))
