"""The UAH-DriveSet: the one public set with the driving paper's five channels."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from augbench.datasets.cache import cached
from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, Unavailable, counted
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources import trips
from augbench.datasets.sources.published import read_columns, supplied_files
from augbench.datasets.windowing import Layout, Recording, WindowRule, cut

_TRIP = re.compile(r"-D(?P<driver>\d+)-(?P<style>NORMAL|AGGRESSIVE|DROWSY)\d*-", re.IGNORECASE)
# Seconds, then the unfiltered Z and Y accelerations, pitch, yaw and roll.
_COLUMNS = (0, 4, 3, 9, 10, 8)
_STANDARD_GRAVITY = 9.80665
_GAP_SECONDS = 1.0


class UahDriveset(Source):
    """Minutes of normal and aggressive driving by six drivers. You supply the files."""

    name = "uah-driveset"
    suites = ("driving",)

    def load(self, locations: Locations) -> Dataset:
        name = "RAW_ACCELEROMETERS.txt"
        files = supplied_files(locations, f"driving/{self.name}", name) or supplied_files(
            locations, "UAH-DRIVESET-v1", name
        )
        if not files:
            raise Unavailable(
                f"{self.name} may not be passed on. Ask the University of Alcalá for it, unzip it"
                f" into DIR/driving/{self.name} and pass --data-dir DIR."
            )
        return cached(locations.cache, self.name, files, lambda: self._parse(files))

    def _parse(self, files: list[Path]) -> Dataset:
        recordings, drowsy = [], 0
        for file in files:
            if (trip := _TRIP.search(file.parent.name)) is None:
                raise DataError(f"{file.parent} is not named DATE-KM-DRIVER-BEHAVIOUR-ROAD.")
            if trip["style"].lower() == "drowsy":
                drowsy += 1
            else:
                label = trips.CLASSES.index(trip["style"].lower())
                recordings += _stretches(file, label, int(trip["driver"]))
        if not recordings:
            raise DataError(f"{self.name} has no normal or aggressive trip.")

        layout = Layout(self.name, trips.CLASSES, trips.CHANNELS, 1.0, "driver")
        dataset = cut(recordings, WindowRule(trips.MINUTE, trips.MINUTE), layout)
        # The compass heading would tell the road, and so the trip.
        dataset.X[:, trips.YAW] -= dataset.X[:, trips.YAW, :1].copy()
        return replace(
            dataset,
            credit="Romera, Bergasa and Arroyo, UAH-DriveSet, ITSC 2016.",
            notes=(
                "Down to 1 Hz, with a moving average of ten samples. Every whole minute is a case,"
                " as first minutes alone would be too few. Yaw starts each minute at zero.",
                f"Left out {counted(drowsy, 'drowsy trip')}.",
            ),
        )


def _stretches(file: Path, label: int, driver: int) -> list[Recording]:
    table = read_columns(file, _COLUMNS, delimiter=None)
    jumps = np.flatnonzero(np.abs(np.diff(table[:, 0])) > _GAP_SECONDS) + 1
    recordings = []
    for stretch in np.split(table, jumps):
        values = stretch[:, 1:]
        values[:, :2] *= _STANDARD_GRAVITY
        values[:, trips.YAW] = np.unwrap(values[:, trips.YAW])
        smooth = trips.preprocess(np.maximum.accumulate(stretch[:, 0]), values)
        recordings.append(Recording(smooth, np.full(len(smooth), label), driver))
    return recordings
