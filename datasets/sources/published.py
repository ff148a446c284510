"""Finding and reading the files of a published dataset."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.download import download
from augbench.datasets.errors import DataError, Unavailable
from augbench.datasets.source import Locations

IMU_CHANNELS = ("acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z")


def supplied_files(locations: Locations, folder: str, pattern: str) -> list[Path]:
    """The files that match, at any depth, in the user's copy of the dataset."""
    for root in locations.supplied(folder):
        if files := sorted(file for file in root.rglob(pattern) if not file.name.startswith(".")):
            return files
    return []


def published_files(locations: Locations, folder: str, pattern: str) -> list[Path]:
    """The user's copy, or else the cache's, completed from the publisher."""
    if files := supplied_files(locations, folder, pattern):
        return files
    listing = registry()[folder]
    root = locations.cache / folder
    for name, sha256 in listing["sha256"].items():
        try:
            if not (root / name).is_file():
                download(listing["files"] + quote(name), root / name, sha256, locations)
        except Unavailable as error:
            raise Unavailable(
                f"{root.name} is not here, and {error}. Copy {listing['page']} into DIR/{folder}"
                " and pass --data-dir DIR."
            ) from error
    return sorted(root / name for name in listing["sha256"] if Path(name).match(pattern))


def registry() -> dict[str, Any]:
    """For each dataset that can be downloaded, its address and its files' checksums."""
    return json.loads(Path(__file__).with_name("registry.json").read_text(encoding="utf-8"))


def read_columns(
    path: Path,
    columns: Sequence[int],
    delimiter: str | None = ",",
    header: bool = False,
    dtype: type = float,
) -> NDArray[Any]:
    """Columns, counted from 0, of a file that is exactly as its publisher wrote it."""
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):
            return np.loadtxt(
                path,
                dtype,
                delimiter=delimiter,
                usecols=columns,
                skiprows=int(header),
                ndmin=2,
                encoding="utf-8-sig",
            )
    except (ValueError, UserWarning) as error:
        raise DataError(f"{path} is not in the publisher's format: {error}") from error
