"""The UCR and UEA archives, by name."""

import importlib.util
import shutil
from dataclasses import replace
from pathlib import Path

from augbench.datasets.atomic import replacing
from augbench.datasets.cache import cached
from augbench.datasets.dataset import Dataset
from augbench.datasets.download import download, unzip
from augbench.datasets.errors import DataError, Unavailable
from augbench.datasets.readers.archive import find_pair, read_archive
from augbench.datasets.source import Locations, Source

MIRRORS = (
    "https://timeseriesclassification.com/aeon-toolkit/{name}.zip",
    "https://github.com/sktime/sktime-datasets/raw/main/TSC/{name}.zip",
)
CREDIT = (
    'Dau et al., "The UCR Time Series Archive", 2019; Bagnall et al., "The UEA multivariate time'
    ' series classification archive", 2018.'
)
SUITE = {
    "SonyAIBORobotSurface1": "A robot's accelerometer on two floors, from the road paper.",
    "ItalyPowerDemand": "Daily power demand in two seasons. Ships with sktime.",
    "GunPoint": "Hand movements of two kinds. Ships with sktime.",
    "ArrowHead": "Outlines of three kinds of arrowhead. Ships with sktime.",
    "BasicMotions": "A smart watch in four activities. Ships with sktime.",
    "JapaneseVowels": "Nine speakers, in series of unequal length. Ships with sktime.",
    "OSULeaf": "Outlines of six kinds of leaf. Ships with sktime.",
    "ECG200": "Heartbeats of two kinds; imbalanced.",
    "DistalPhalanxOutlineAgeGroup": "Bone outlines in three age groups; imbalanced.",
    "DistalPhalanxTW": "Bone outlines in six stages; imbalanced.",
    "DiatomSizeReduction": "Outlines of four diatoms; one class has one training case.",
    "Earthquakes": "Hourly readings before quakes and quiet spells; imbalanced.",
    "ACSF1": "Power draw of ten kinds of appliance. Ships with sktime.",
    "PLAID": "Current of eleven kinds of appliance; imbalanced. Ships with sktime.",
    "ECG5000": "Heartbeats of five kinds; imbalanced.",
    "Lightning2": "Two kinds of lightning; imbalanced.",
    "CinCECGTorso": "ECG of four people, from the road paper.",
    "FordA": "Engine noise with and without a fault, from the road paper.",
}


class ArchiveSet(Source):
    """A set of the UCR or UEA archive."""

    suites = ("ucr",)

    def load(self, locations: Locations) -> Dataset:
        files = local_files(self.name, locations) or self._download(locations)
        dataset = cached(locations.cache, self.name, files, lambda: read_archive(files, self.name))
        return replace(dataset, credit=CREDIT)

    def _download(self, locations: Locations) -> tuple[Path, Path]:
        causes = []
        for mirror in MIRRORS:
            try:
                return self._download_from(mirror.format(name=self.name), locations)
            except DataError as error:
                causes.append(str(error).rstrip("."))
            except OSError:
                causes.append(f"the cache {locations.cache} cannot be written")
        raise Unavailable(
            f"{self.name} is not here, and {'; '.join(dict.fromkeys(causes))}. Unzip"
            f" {MIRRORS[0].format(name=self.name)} into DIR/ucr/{self.name}"
            " and pass --data-dir DIR."
        )

    def _download_from(self, url: str, locations: Locations) -> tuple[Path, Path]:
        folder = locations.cache / "ucr" / self.name
        with replacing(folder) as draft:
            archive = draft.with_name(f"{self.name}.zip")
            download(url, archive, None, locations)
            unzip(archive, (f"{self.name}_TRAIN", f"{self.name}_TEST"), draft)
            if (files := find_pair(draft, self.name)) is None:
                raise Unavailable(f"{archive.name} has no TRAIN and TEST files")
            read_archive(files, self.name)  # files that cannot be read must not be kept
            for spare in {*draft.iterdir()} - {*files}:
                spare.unlink()
            shutil.rmtree(folder, ignore_errors=True)  # the cache's own incomplete copy, if any
        return folder / files[0].name, folder / files[1].name


def archive_set(name: str) -> Source:
    description = SUITE.get(name, ArchiveSet.__doc__)
    return type(name, (ArchiveSet,), {"name": name, "__doc__": description})()


def archive_names() -> list[str]:
    from sktime.datasets import tsc_dataset_names

    return [*tsc_dataset_names.univariate, *tsc_dataset_names.multivariate]


def local_files(name: str, locations: Locations) -> tuple[Path, Path] | None:
    folders = locations.supplied(f"ucr/{name}", f"UCRArchive_2018/{name}")
    folders.append(locations.cache / "ucr" / name)
    sktime = importlib.util.find_spec("sktime")
    if sktime and sktime.origin:
        folders.append(Path(sktime.origin).parent / "datasets" / "data" / name)
    pairs = (find_pair(folder, name) for folder in folders if folder.is_dir())
    return next(filter(None, pairs), None)
