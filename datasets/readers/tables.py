"""Tables from files or memory, sent to the reader for their layout."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError
from augbench.datasets.readers import clips
from augbench.datasets.readers.cases import with_channels
from augbench.datasets.readers.delimited import read_delimited
from augbench.datasets.readers.stream import Streams, read_streams, stream_roles
from augbench.datasets.readers.table import Table, from_frame
from augbench.datasets.reading import Reading

PARQUET = (".parquet", ".pq")


def read_table(path: Path, rows: int | None = None) -> Table:
    """The whole file, or its first `rows` rows."""
    if path.suffix.lower() not in PARQUET:
        return read_delimited(path, rows)
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            content = file.read() if rows is None else next(file.iter_batches(rows))
    except (pa.ArrowException, StopIteration, OSError) as error:
        raise DataError(f"{path} is not a whole Parquet file with rows in it.") from error
    frame: pd.DataFrame = content.to_pandas()
    return from_frame(frame, str(path), path)


def count_rows(path: Path) -> int:
    """Exact for Parquet, and for text an estimate from the length of its first lines."""
    if path.suffix.lower() in PARQUET:
        import pyarrow.parquet as pq

        return int(pq.read_metadata(path).num_rows)
    with path.open("rb") as file:
        head = file.read(2**18)
    return len(head.splitlines()) * path.stat().st_size // max(1, len(head))


def read_tables(streams: Streams, reading: Reading) -> Dataset:
    first = streams.tables[0]
    if written := [table for table in streams.tables if clips.is_augmented(table)]:
        reading.refuse_all_but(("channels", "label"), "a file of cases")
        return with_channels(clips.read_augmented(written[0], streams.name), reading.channels)
    roles = stream_roles(streams, reading)
    if reading.window is None and streams.table_labels:
        return clips.read_clips(streams, roles, reading)
    if (
        reading.window is None
        and len(streams.tables) == 1
        and clips.has_a_case_per_row(first, roles)
    ):
        return clips.read_rows(first, roles, streams.name)
    del first  # the stream reader frees the tables before it cuts windows
    return read_streams(streams, roles, reading)
