"""Reading a long stream: time and memory at two sizes, and time against a pandas script.

python tests/benchmarks/readers.py            the comparison, on 1 million rows
python tests/benchmarks/readers.py --scale    also `bench inspect` on 1 and 10 million rows
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from augbench.datasets.catalog import load_dataset
from augbench.datasets.reading import Reading
from augbench.datasets.source import Locations

CHANNELS = ["acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z"]
WINDOW, STRIDE = 50, 10
PIECE = 250_000


def write_stream(path: Path, count: int) -> None:
    """A 50 Hz log with clock times, six channels, a position and a rare event."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for first in range(0, count, PIECE):
            row = np.arange(first, min(count, first + PIECE))
            columns = {"time": np.datetime64("2024-03-14", "ms") + 20 * row}
            columns |= {name: rng.normal(size=len(row)).round(4) for name in CHANNELS}
            columns["latitude"] = (52 + row * 1e-7).round(7)
            columns["event"] = pa.array(["flat", "pothole"]).take((row % 1000 < 40).astype(int))
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=first == 0))


def script(path: Path) -> int:
    """What a user would write for this one file: no checks, but no window across a gap."""
    frame = pd.read_csv(path, parse_dates=["time"])
    trip = (frame["time"].diff().dt.total_seconds() > 0.1).cumsum()
    windows, labels = [], []
    for _, part in frame.groupby(trip):
        values, event = part[CHANNELS].to_numpy(np.float32), (part["event"] != "flat").to_numpy()
        for start in range(0, len(part) - WINDOW + 1, STRIDE):
            windows.append(values[start : start + WINDOW].T)
            labels.append(event[start : start + WINDOW].sum() >= 20)
    return len(np.stack(windows))


def ours(path: Path) -> int:
    reading = Reading(window=WINDOW, stride=STRIDE)
    return len(load_dataset(str(path), Locations.from_environment(None), {}, reading).y)


def rows() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "stream.csv"
        write_stream(path, 1_000_000)
        seconds: dict[object, list[float]] = {script: [], ours: []}
        counts = set()
        for read in (script, ours) * 3:
            began = time.perf_counter()
            counts.add(read(path))
            seconds[read].append(time.perf_counter() - began)
    assert len(counts) == 1, "both sides must cut the same windows"
    medians = [statistics.median(seconds[read]) for read in (script, ours)]
    return [("A 1-million-row CSV into windows", medians[0], medians[1])]


def inspect(path: Path, *options: str) -> str:
    began = time.perf_counter()
    command = [sys.executable, "-m", "augbench.harness", "inspect", str(path), *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    return (
        f"exit {os.waitstatus_to_exitcode(status)}, {time.perf_counter() - began:.1f} s,"
        f" {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024**2:.2f} GB"
    )


def scale() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "stream.csv"
        for count in (1_000_000, 10_000_000):
            write_stream(path, count)
            print(f"{count:,} rows: {inspect(path, '--window', '50', '--stride', '10')}")
        print(f"Windows past the limit: {inspect(path, '--window', '500', '--stride', '1')}")


if __name__ == "__main__":
    if "--scale" in sys.argv:
        scale()  # first, since a child's peak memory starts from its parent's
    for job, baseline, own in rows():
        print(f"{job}: pandas script {baseline:.2f} s, augbench {own:.2f} s")
