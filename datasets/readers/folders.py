"""Which files are recordings, which hold labels, and which are neither."""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, listing
from augbench.datasets.limits import refuse_if_input_too_large, refuse_if_too_large
from augbench.datasets.readers.clips import is_augmented
from augbench.datasets.readers.delimited import NoRows
from augbench.datasets.readers.intervals import looks_like_intervals
from augbench.datasets.readers.roles import has_labels_in_words, named_labels
from augbench.datasets.readers.stream import Streams, stream_roles, window_and_stride
from augbench.datasets.readers.table import Table, name_key
from augbench.datasets.readers.tables import count_rows, read_table, read_tables
from augbench.datasets.reading import Reading
from augbench.datasets.windowing import SMALLER_WINDOWS

_NOT_DATA = re.compile(r"readme|licen[sc]e|notes?|source|changelog|requirements", re.IGNORECASE)
_PORTIONS = frozenset({"train", "training", "test", "testing", "val", "valid", "validation"})
_LARGE_BYTES = 30_000_000
_PREVIEW_ROWS = 20_000


def read_files(path: Path, name: str, suffixes: tuple[str, ...], reading: Reading) -> Dataset:
    passed_over: dict[str, list[str]] = defaultdict(list)
    files = _candidates(path, suffixes, passed_over) if path.is_dir() else [path]
    size = sum(file.stat().st_size for file in files)
    refuse_if_input_too_large(str(path), size)
    if size > _LARGE_BYTES and (reading.window or reading.stride):
        _refuse_early(
            _streams(path, name, files, reading, defaultdict(list), _PREVIEW_ROWS), reading
        )
    dataset = read_tables(_streams(path, name, files, reading, passed_over), reading)
    notes = [f"Files left out ({why}): {listing(names, 6)}." for why, names in passed_over.items()]
    return replace(dataset, notes=(*dataset.notes, *notes))


def _candidates(
    folder: Path, suffixes: tuple[str, ...], passed_over: dict[str, list[str]]
) -> list[Path]:
    files = []
    for file in sorted(folder.rglob("*")):
        inner = file.relative_to(folder)
        if file.is_file() and not any(part.startswith((".", "__", "~$")) for part in inner.parts):
            if file.suffix.lower() in suffixes and not _NOT_DATA.fullmatch(file.stem):
                files.append(file)
            else:
                passed_over["not a table"].append(str(inner))
    if not files:
        others = passed_over.get("not a table")
        hint = f" It has {listing(others, 4)}; name one of them." if others else ""
        raise DataError(f"{folder} holds no CSV, text or Parquet file.{hint}")
    return files


def _without_copies(tables: list[Table], passed_over: dict[str, list[str]]) -> list[Table]:
    """A copy of a recording would be trained on and then tested on."""
    paths = [Path(table.origin) for table in tables]
    sizes = Counter(path.stat().st_size for path in paths)
    kept: dict[object, Table] = {}
    for path, table in sorted(zip(paths, tables, strict=True), key=lambda pair: len(pair[0].name)):
        identity: object = path
        if sizes[path.stat().st_size] > 1:
            with path.open("rb") as file:
                identity = hashlib.file_digest(file, "sha256").digest()
        if kept.setdefault(identity, table) is not table:
            passed_over["a copy of another"].append(path.name)
    originals = set(kept.values())
    return [table for table in tables if table in originals]


def _streams(
    path: Path,
    name: str,
    files: list[Path],
    reading: Reading,
    passed_over: dict[str, list[str]],
    rows: int | None = None,
) -> Streams:
    given = Path(reading.intervals).expanduser() if reading.intervals else None
    tables, interval_tables = [], {}
    for file in files:
        try:
            table = read_table(file, rows)
        except NoRows:
            if not path.is_dir():
                raise
            passed_over["no rows of numbers"].append(file.name)
            continue
        is_given = given and (file.samefile(given) if given.exists() else file.name == given.name)
        if path.is_dir() and (is_given or looks_like_intervals(table)):
            interval_tables[file] = table
        elif path.is_dir() and is_augmented(table):
            passed_over["written by augment"].append(file.name)
        else:
            tables.append(table)
    if not tables:
        raise DataError(f"{path} holds no recording.")
    tables = _without_copies(_alike(tables, passed_over), passed_over)

    root = path if path.is_dir() else None
    main = max(tables, key=len)
    has_label = bool(named_labels(main)) or (
        reading.label is not None
        and (reading.label.isdecimal() or main.get(reading.label) is not None)
    )
    if given or (interval_tables and not has_label):
        return Streams(name, tables, root, intervals=_intervals_for(tables, given, interval_tables))
    if interval_tables:
        passed_over["intervals; see --intervals"] += [file.name for file in interval_tables]
    if root and not has_label and reading.label is None and not has_labels_in_words(main):
        return _by_folder(Streams(name, tables, root), root)
    return Streams(name, tables, root)


def _alike(tables: list[Table], passed_over: dict[str, list[str]]) -> list[Table]:
    """The tables that share most of the longest one's columns."""
    main = max(tables, key=len)
    usual = {name_key(column.name) for column in main.columns}
    alike = []
    for table in tables:
        if table.has_header != main.has_header and len(table.columns) == len(main.columns):
            bare, headed = (main, table) if table.has_header else (table, main)
            raise DataError(f"{bare.origin} has no header, but {headed.origin} has. Add one.")
        if 2 * sum(name_key(column.name) in usual for column in table.columns) >= len(usual):
            alike.append(table)
        else:
            passed_over["other columns"].append(Path(table.origin).name)
    return alike


def _intervals_for(
    tables: list[Table], given: Path | None, found: dict[Path, Table]
) -> list[Table]:
    """The table that was given, or else the one nearest to each recording."""
    if (
        given
        and given.is_file()
        and given.name not in [file.name for file in found if not file.samefile(given)]
    ):
        return [read_table(given)] * len(tables)
    chosen = []
    for table in tables:
        recording = Path(table.origin)
        if given and (beside := recording.with_name(given.name)).is_file() and beside not in found:
            found[beside] = read_table(beside)
        near = [
            file
            for file in found
            if recording.is_relative_to(file.parent) and (not given or file.name == given.name)
        ]
        near = [file for file in near if len(file.parts) == max(len(each.parts) for each in near)]
        if len(near) > 1:  # ride1.csv has ride1_labels.csv
            near = [
                file for file in near if re.match(rf"{re.escape(recording.stem)}[-_. ]", file.name)
            ]
        if len(near) != 1:
            wanted = f"no file {given}" if given else "no single table of intervals"
            raise DataError(f"--intervals: there is {wanted} for {recording}.")
        chosen.append(found[near[0]])
    return chosen


def _by_folder(streams: Streams, root: Path) -> Streams:
    """Classes from the folders, if there are two or more. Another level names the subjects."""
    paths = [Path(table.origin).relative_to(root).parts[:-1] for table in streams.tables]
    folders = [[part for part in own if part.casefold() not in _PORTIONS] for own in paths]
    if not all(folders) or len({own[0] for own in folders}) < 2:
        return streams
    subjects = None
    if all(len(own) > 1 for own in folders):
        numbered = [all(re.search(r"\d", own[level]) for own in folders) for level in (0, 1)]
        if numbered == [True, False]:  # user01/walk/, not walk/user01/
            folders = [[own[1], own[0]] for own in folders]
        subjects = {t.origin: own[1] for t, own in zip(streams.tables, folders, strict=True)}
    held_out = [
        any(part.casefold().startswith("test") for part in set(path) - set(own))
        for path, own in zip(paths, folders, strict=True)
    ]
    return replace(
        streams,
        table_labels=[own[0] for own in folders],
        subjects=subjects,
        held_out=held_out if len(set(held_out)) > 1 else None,
    )


def _refuse_early(preview: Streams, reading: Reading) -> None:
    """Judge from the first rows whether the windows can fit, rather than after reading all."""
    if preview.intervals or is_augmented(preview.tables[0]):
        return
    try:
        roles = stream_roles(preview, reading)
    except DataError:
        return  # the first rows may be unlike the rest
    rows = 0.0
    for table in preview.tables:
        labelled = 1.0
        if roles.label and not reading.background:
            labelled = table[roles.label].pieces[0].notna().mean()
        rows += labelled * count_rows(Path(table.origin))
    window, stride = window_and_stride(reading, int(rows))
    # Gaps take some windows away, so only a clear excess is refused on an estimate.
    windows = int(rows - window * len(preview.tables)) // stride
    refuse_if_too_large(windows, len(roles.channels), window, SMALLER_WINDOWS, margin=1.2)
