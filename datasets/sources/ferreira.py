"""Driving manoeuvres recorded by Ferreira et al."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from augbench.datasets.cache import cached
from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, Unavailable
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources.published import IMU_CHANNELS, published_files, read_columns
from augbench.datasets.windowing import Layout, Recording, WindowRule, cut

_TRIP_FILES = (
    "groundTruth.csv",
    "aceleracaoLinear_terra.csv",
    "giroscopio_terra.csv",
    "viagem.json",
)
_CALM = "evento_nao_agressivo"
_GAP_SECONDS = 0.1


class Ferreira2017(Source):
    """Aggressive and calm manoeuvres, from a phone in a car."""

    name = "ferreira-2017"
    suites = ("driving",)

    def load(self, locations: Locations) -> Dataset:
        tables = published_files(locations, f"driving/{self.name}", _TRIP_FILES[0])
        trips = [table.parent for table in tables]
        files = [trip / name for trip in trips for name in _TRIP_FILES]
        for file in files:
            if not file.is_file():
                raise Unavailable(f"{self.name} needs {file}; copy it from the publisher.")
        return cached(locations.cache, self.name, files, lambda: self._parse(trips))

    def _parse(self, trips: list[Path]) -> Dataset:
        events = [event for trip in trips for event in _events(trip)]
        dataset = cut(
            [replace(event, group=index) for index, event in enumerate(events)],
            WindowRule(length=50, stride=10),
            Layout(self.name, ("normal", "aggressive"), IMU_CHANNELS, 50.9, "event"),
        )
        return replace(
            dataset,
            credit='Ferreira Júnior et al., "Driver behavior profiling: An investigation with'
            ' different smartphone sensors and machine learning", PLOS ONE, 2017.',
            notes=(
                "Windows of 50 rows, 10 apart, inside the labelled events; the rest is unlabelled.",
                f"Grouped by event and not by trip, as there are only {len(trips)} trips and one"
                " has a single class. The scores hold for these trips, not for new drivers.",
            ),
        )


def _events(trip: Path) -> list[Recording]:
    table, accelerometer, gyroscope, description = (trip / name for name in _TRIP_FILES)
    try:
        origin = float(json.loads(description.read_bytes())["firstCollectionUptimeNanos"])
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(f"{description} has no firstCollectionUptimeNanos.") from error
    acc, gyro = (
        read_columns(file, range(1, 5), header=True) for file in (accelerometer, gyroscope)
    )
    # The two sensors are read a few milliseconds apart.
    turning = [np.interp(acc[:, 0], gyro[:, 0], axis) for axis in gyro[:, 1:].T]
    values = np.column_stack([acc[:, 1:], *turning])
    seconds = (acc[:, 0] - origin) / 1e9
    breaks = np.abs(np.diff(seconds, prepend=seconds[0])) > _GAP_SECONDS

    names = read_columns(table, [0], header=True, dtype=str)[:, 0]
    events = []
    for name, (start, end) in zip(names, read_columns(table, [1, 2], header=True), strict=True):
        rows = np.flatnonzero((seconds >= start) & (seconds <= end))
        if len(rows):
            labels = np.full(len(rows), int(name.strip() != _CALM))
            events.append(Recording(values[rows], labels, 0, breaks[rows]))
    if not events:
        raise DataError(f"{table} has no event within the trip's time.")
    return events
