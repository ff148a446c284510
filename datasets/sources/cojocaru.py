"""Driving styles recorded by Cojocaru and Popescu."""

from dataclasses import replace

import numpy as np

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, Unavailable
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources.published import IMU_CHANNELS, read_columns, supplied_files
from augbench.datasets.windowing import Layout, Recording, WindowRule, cut, label_runs

_CLASSES = ("normal", "aggressive", "slow")
_RATE_HZ = 1.85
_MINUTE = round(60 * _RATE_HZ)
_GAP_SECONDS = 5


class Cojocaru2022(Source):
    """Minutes of normal, aggressive and slow driving, from a phone. You supply the files."""

    name = "cojocaru-2022"
    suites = ("driving",)

    def load(self, locations: Locations) -> Dataset:
        files = supplied_files(locations, f"driving/{self.name}", "*_motion_data.csv")
        if not files:
            raise Unavailable(
                f"{self.name} needs a Kaggle login. Unzip"
                " https://www.kaggle.com/datasets/outofskills/driving-behavior into"
                f" DIR/driving/{self.name} and pass --data-dir DIR."
            )
        runs: list[Recording] = []
        held_out = []
        for file in files:
            table = read_columns(file, [*range(6), 7], header=True)
            styles = np.char.lower(read_columns(file, [6], header=True, dtype=str)[:, 0])
            breaks = np.abs(np.diff(table[:, 6], prepend=table[0, 6])) > _GAP_SECONDS
            for first, length in zip(*label_runs(styles), strict=True):
                if styles[first] not in _CLASSES:
                    raise DataError(f"{file}, row {first + 2}, column Class: unknown class.")
                rows = slice(first, first + length)
                labels = np.full(length, _CLASSES.index(styles[first]))
                runs.append(Recording(table[rows, :6], labels, len(runs), breaks[rows]))
                held_out.append(file.name.startswith("test"))

        layout = Layout(self.name, _CLASSES, IMU_CHANNELS, _RATE_HZ, "run")
        dataset = cut(runs, WindowRule(_MINUTE, _MINUTE), layout)
        has_both = any(held_out) and not all(held_out)
        return replace(
            dataset,
            official_test=np.array(held_out)[dataset.groups] if has_both else None,
            credit='Cojocaru and Popescu, "Building a Driving Behaviour Dataset", RoCHI 2022.',
            notes=(
                f"One-minute windows that do not overlap, from {len(runs)} runs of one style each."
                " The files name no driver.",
            ),
        )
