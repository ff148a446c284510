"""Datasets by name, path or array, and the suites that they form."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, suggestion
from augbench.datasets.reading import Reading
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources import ucr
from augbench.datasets.sources.cojocaru import Cojocaru2022
from augbench.datasets.sources.driving_sim import DrivingSim
from augbench.datasets.sources.ferreira import Ferreira2017
from augbench.datasets.sources.road_sim import RoadSim
from augbench.datasets.sources.setiawan import Setiawan2021, Setiawan2022, Setiawan2022Crowd
from augbench.datasets.sources.uah import UahDriveset
from augbench.datasets.validation import validated

SUITES = ("ucr", "road", "driving")
# Outside the paper profile, the first of these that can be had gets a suite's costly methods.
COSTLY_HOSTS: dict[str, tuple[str, ...]] = {
    "ucr": ("SonyAIBORobotSurface1", "ItalyPowerDemand"),
    "road": ("setiawan-2022", "road-sim"),
    "driving": ("ferreira-2017", "driving-sim"),
}
_SMOKE = frozenset({"GunPoint"}).union(*COSTLY_HOSTS.values())
_PAPER_ONLY = frozenset({"ACSF1", "PLAID", "ECG5000", "Lightning2", "CinCECGTorso", "FordA"})
_NO_OPTIONS = Reading()


def builtin_sources() -> dict[str, Source]:
    sources = [
        *map(ucr.archive_set, ucr.SUITE),
        Setiawan2022(),
        Setiawan2022Crowd(),
        Setiawan2021(),
        RoadSim(),
        Ferreira2017(),
        Cojocaru2022(),
        UahDriveset(),
        DrivingSim(),
    ]
    return {source.name: source for source in sources}


def suite_members(suite: str, profile: str, sources: Mapping[str, Source]) -> list[str]:
    """The names in a suite. A plugin joins, or founds, the suites that it names."""
    members = [name for name, source in sources.items() if suite in source.suites]
    if not members:
        known = [*SUITES, *(name for source in sources.values() for name in source.suites)]
        raise DataError(f"There is no suite {suite!r}. {suggestion(suite, known)}")
    left_out = {"smoke": builtin_sources().keys() - _SMOKE, "quick": _PAPER_ONLY, "paper": ()}
    if profile not in left_out:
        raise DataError(f"There is no profile {profile!r}. {suggestion(profile, left_out)}")
    return [name for name in members if name not in left_out[profile]]


def load_dataset(
    name_or_path: str,
    locations: Locations,
    sources: Mapping[str, Source],
    reading: Reading = _NO_OPTIONS,
) -> Dataset:
    """A known name, else a file or folder, else any archive name. `reading` is for paths."""
    path = Path(name_or_path).expanduser()
    try:
        if name_or_path not in sources and name_or_path and path.exists():
            from augbench.datasets.readers.paths import read_path

            return validated(read_path(path, reading), name_or_path)
        source = sources.get(name_or_path) or _archive_source(name_or_path, locations, sources)
        return replace(validated(source.load(locations), source.name), name=source.name)
    except OSError as error:
        raise DataError(f"{error.filename or name_or_path}: {error.strerror or error}.") from error


def dataset_from_memory(
    data: Any,
    y: Any = None,
    groups: Any = None,
    reading: Reading = _NO_OPTIONS,
    name: str = "data",
) -> Dataset:
    """Cases as an array or a list, or a stream as a DataFrame. The caller's data is not changed."""
    from augbench.datasets.readers.memory import read_memory

    return validated(read_memory(data, y, groups, reading, name), name)


def _archive_source(name: str, locations: Locations, sources: Mapping[str, Source]) -> Source:
    if not name.isidentifier() and (Path(name).suffix or Path(name).name != name):
        parent = Path(name).expanduser().parent
        siblings = [file.name for file in parent.iterdir()] if parent.is_dir() else []
        hint = f" {suggestion(Path(name).name, siblings)}" if siblings else ""
        raise DataError(f"There is no file or folder {name!r}.{hint}")
    if not (name and ucr.local_files(name, locations)) and name not in ucr.archive_names():
        hint = suggestion(name, [*sources, *ucr.archive_names()])
        raise DataError(f"There is no dataset, file or folder {name!r}. {hint}")
    return ucr.archive_set(name)
