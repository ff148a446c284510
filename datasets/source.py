"""The contract for a named dataset, built in or a user's plugin."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from platformdirs import user_cache_path

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError


@dataclass(frozen=True)
class Locations:
    """Where files come from: the user's folder, else the cache, else the publisher."""

    data_dir: Path | None
    cache: Path
    offline: bool
    # Servers that have failed to answer, so that a suite waits for each only once.
    unreachable: set[str] = field(default_factory=set, compare=False, repr=False)

    @classmethod
    def from_environment(cls, data_dir: Path | None = None) -> Self:
        if data_dir is not None:
            data_dir = Path(data_dir).expanduser()
            if not data_dir.is_dir():
                raise DataError(f"--data-dir {data_dir} is not a folder.")
            data_dir = data_dir.resolve()
        cache = Path(os.environ.get("AUGBENCH_CACHE") or user_cache_path("augbench"))
        offline = os.environ.get("AUGBENCH_OFFLINE", "").lower() not in ("", "0", "false", "no")
        return cls(data_dir, cache.expanduser().resolve(), offline)

    def supplied(self, *folders: str) -> list[Path]:
        """Those of these folders that the user's data folder has, is, or holds one level up."""
        if self.data_dir is None:
            return []
        candidates = []
        for folder in map(Path, folders):
            candidates += [self.data_dir / folder, self.data_dir / folder.name]
            if self.data_dir.name == folder.name:
                candidates.append(self.data_dir)
        return [folder for folder in candidates if folder.is_dir()]


class Source(ABC):
    """A dataset with a name. The first line of a subclass's docstring describes it."""

    name: ClassVar[str]
    suites: ClassVar[tuple[str, ...]] = ()

    @property
    def description(self) -> str:
        return (type(self).__doc__ or "").strip().partition("\n")[0]

    @abstractmethod
    def load(self, locations: Locations) -> Dataset:
        """The data. Raise `Unavailable`, saying how to get the files, if they cannot be had."""
