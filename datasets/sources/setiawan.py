"""Motorcycle rides recorded by the road paper's first author."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from augbench.datasets.cache import cached
from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources.published import IMU_CHANNELS, published_files, read_columns
from augbench.datasets.windowing import Layout, Recording, WindowRule, cut, take

ROAD_CLASSES = ("flat", "pothole", "speed bump", "rough")
PAPER_WINDOWS = WindowRule(length=50, stride=10, background=0, rows_needed=20, fixed_grid=True)
RATE_HZ = 50.0

_RECORDED_CLASSES = (*ROAD_CLASSES, "body movement", "engine vibration")
_MILLISECONDS, _LABEL = 18, 20
_GAP_MILLISECONDS = 100


class Setiawan2022(Source):
    """Motorcycle rides over flat road, potholes, speed bumps and rough road."""

    name = "setiawan-2022"
    suites: ClassVar[tuple[str, ...]] = ("road",)
    folder: ClassVar[str] = "road/setiawan-2022"
    credit: ClassVar[str] = (
        'Setiawan, Kovacs, Serdült and Kryssanov, "Semantic Segmentation on Smartphone Motion'
        ' Sensor Data for Road Surface Monitoring", Procedia Computer Science 204, 2022.'
    )
    # The task's class for each recorded one that it keeps.
    task: ClassVar[dict[str, str]] = {name: name for name in ROAD_CLASSES}

    def load(self, locations: Locations) -> Dataset:
        files = published_files(locations, self.folder, "*.csv")
        # The other files are of people who were not riding.
        rides = [file for file in files if not file.name.lower().startswith("human")]
        if not rides:
            raise DataError(f"{files[0].parent} has no recording of a ride.")
        return cached(locations.cache, self.name, rides, lambda: self._parse(rides))

    def _parse(self, files: list[Path]) -> Dataset:
        classes = tuple(dict.fromkeys(self.task.get(name, name) for name in _RECORDED_CLASSES))
        to_class = np.array(
            [classes.index(self.task.get(name, name)) for name in _RECORDED_CLASSES]
        )
        routes = sorted({_route(file) for file in files})
        recordings = []
        for file in files:
            table = read_columns(file, [*range(6), _MILLISECONDS, _LABEL])
            known = np.isin(table[:, 7], range(len(_RECORDED_CLASSES)))
            if not known.all():
                where = f"{file}, row {known.argmin() + 1}, column {_LABEL + 1}"
                raise DataError(
                    f"{where}: {table[known.argmin(), 7]:g} is not a label from 0 to 5."
                )
            breaks = np.abs(np.diff(table[:, 6], prepend=table[0, 6])) > _GAP_MILLISECONDS
            labels = to_class[table[:, 7].astype(int)]
            recordings.append(Recording(table[:, :6], labels, routes.index(_route(file)), breaks))

        layout = Layout(self.name, classes, IMU_CHANNELS, RATE_HZ, "route")
        dataset = cut(recordings, PAPER_WINDOWS, layout)
        notes = [
            "Windows of 50 rows, 10 apart; the commonest class other than flat wins if it has 20"
            f" rows. None crosses a gap of over {_GAP_MILLISECONDS} ms.",
            f"{len(files)} recordings of {len(routes)} routes. Several phones recorded each ride,"
            " and rides M5-3 and M5-4 are one road.",
        ]
        kept = np.array([name in self.task.values() for name in classes])
        for label in np.flatnonzero(~kept):
            if count := int((dataset.y == label).sum()):
                notes.append(f"Left out {count} windows of {classes[label]}.")
        return replace(
            take(dataset, kept[dataset.y]),
            credit=self.credit,
            notes=tuple(notes),
            group_names=tuple(routes),
        )


class Setiawan2022Crowd(Setiawan2022):
    """The same rides as flat road, any anomaly, or the rider's body movement."""

    name = "setiawan-2022-crowd"
    suites = ()
    task: ClassVar[dict[str, str]] = {
        "flat": "flat",
        **dict.fromkeys(ROAD_CLASSES[1:], "anomaly"),
        "body movement": "body movement",
    }


class Setiawan2021(Setiawan2022):
    """Rides that setiawan-2022 also has, with their earlier labels."""

    name = "setiawan-2021"
    suites = ()
    folder = "road/setiawan-2021"
    credit = "Setiawan, Serdült and Kryssanov, Sensors, 2021."


def _route(file: Path) -> str:
    """A file's name starts with its ride: 12M0-2, or M5-3 and M5-4, which are one road."""
    ride = "-".join(file.stem.split()[0].split("-")[:2])
    return "M5" if ride in ("M5-3", "M5-4") else ride
