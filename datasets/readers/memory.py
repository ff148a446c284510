"""Arrays and DataFrames from Python."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError
from augbench.datasets.readers.cases import RawCases, as_series, to_dataset, with_channels
from augbench.datasets.readers.names import is_time
from augbench.datasets.readers.stream import Streams
from augbench.datasets.readers.table import from_frame
from augbench.datasets.readers.tables import read_table, read_tables
from augbench.datasets.reading import Reading


def read_memory(data: Any, y: Any, groups: Any, reading: Reading, name: str) -> Dataset:
    if isinstance(data, Dataset):
        return data
    frames = list(data) if isinstance(data, list | tuple) else [data]
    are_frames = bool(frames) and all(isinstance(frame, pd.DataFrame) for frame in frames)
    if y is None and not are_frames and reading.label is None and reading.intervals is None:
        raise DataError(f"{name} needs labels: give y, with one for each case.")
    if y is not None and reading.window is None and not _is_timed(data):
        reading.refuse_all_but(("channels",), "cases given with y and no window")
        return with_channels(_read_cases(data, y, groups, name), reading.channels)

    if not are_frames:
        if np.ndim(data) not in (1, 2):
            raise DataError(f"{name}: a stream is (rows, channels), not {np.shape(data)}.")
        frames = [pd.DataFrame(data)]
    for role, values in (("label", y), ("group", groups)):
        if values is not None:
            if len(frames) > 1 or np.shape(values) != (len(frames[0]),):
                raise DataError(f"{name}: a stream needs one frame, and a {role} for each row.")
            own = frames[0].rename(columns=lambda c: str(c + 1) if isinstance(c, int) else c)
            frames = [own.assign(**{f"given {role}": np.asarray(values)})]
    reading = replace(
        reading,
        label=reading.label if y is None else "given label",
        group=reading.group if groups is None else "given group",
    )
    origins = [name] if len(frames) == 1 else [f"{name}[{index}]" for index in range(len(frames))]
    tables = [from_frame(frame, origin) for frame, origin in zip(frames, origins, strict=True)]
    intervals = None
    if reading.intervals:
        if not Path(reading.intervals).is_file():
            raise DataError(f"There is no file of intervals {reading.intervals!r}.")
        intervals = [read_table(Path(reading.intervals))] * len(tables)
    return read_tables(Streams(name, tables, intervals=intervals), reading)


def _is_timed(data: Any) -> bool:
    """Whether this frame's rows are moments, and so cannot be cases."""
    return isinstance(data, pd.DataFrame) and (
        isinstance(data.index, pd.DatetimeIndex | pd.TimedeltaIndex)
        or any(str(name).isalpha() and is_time(str(name)) for name in data.columns)
    )


def _read_cases(data: Any, y: Any, groups: Any, name: str) -> Dataset:
    channels = None
    if isinstance(data, pd.DataFrame) and data.index.nlevels == 2:  # sktime's (case, time) index
        data = [frame for _, frame in data.groupby(level=0, sort=False)]
    elif isinstance(data, pd.DataFrame) and data.size and np.ndim(data.iloc[0, 0]):
        channels, data = tuple(map(str, data.columns)), [list(row) for row in data.to_numpy()]
    if isinstance(data, list | tuple) and data and isinstance(data[0], pd.DataFrame):
        columns = data[0].columns
        if any(set(frame.columns) != set(columns) for frame in data):
            raise DataError(f"{name}: the frames must all have the same columns.")
        channels, data = tuple(map(str, columns)), [frame[columns].to_numpy().T for frame in data]
    facts = {} if groups is None else {"groups": groups}
    return to_dataset(RawCases(as_series(data, name), np.asarray(y), channels, facts), name, name)
