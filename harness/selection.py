"""Loads a study's datasets, and decides which of them get the costly methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from augbench.datasets.catalog import COSTLY_HOSTS, load_dataset, suite_members
from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, Unavailable
from augbench.datasets.reading import Reading
from augbench.datasets.source import Locations, Source
from augbench.harness.errors import StudyError, cause
from augbench.harness.registry import Registry
from augbench.harness.study import Study
from augbench.reports.results import Skip

# comparisons.csv gives this name to the test across datasets.
ACROSS_DATASETS = "ALL"


@dataclass(frozen=True)
class Selection:
    datasets: list[Dataset]
    costly: set[str]
    skips: list[Skip]


def select(study: Study, registry: Registry, given: Sequence[Dataset] = ()) -> Selection:
    locations = Locations.from_environment(study.data_dir)
    names = study.datasets
    if not (names or study.suites or given):
        names = tuple(kind.name for kind in registry.from_files if issubclass(kind, Source))
    if not (names or study.suites or given):
        raise StudyError("name some data: --suite ucr,road,driving, or --dataset NAME_OR_PATH")
    members = [suite_members(suite, study.profile, registry.sources) for suite in study.suites]
    named = [_load(name, locations, registry, study.reading) for name in names]
    loaded: dict[str, Dataset] = {}
    for dataset in (*given, *named):
        name, count = dataset.name, 1
        while name in loaded or name == ACROSS_DATASETS:
            count += 1
            name = f"{dataset.name}-{count}"
        loaded[name] = replace(dataset, name=name)
    costly, skips = set(loaded), []
    for name in dict.fromkeys(name for suite in members for name in suite if name not in loaded):
        try:
            loaded[name] = _load(name, locations, registry, Reading())
        except (Unavailable, StudyError) as reason:
            skips.append(Skip(name, None, str(reason)))
    for suite, names_in_suite in zip(study.suites, members, strict=True):
        here = [name for name in names_in_suite if name in loaded]
        preferred = [name for name in COSTLY_HOSTS.get(suite, ()) if name in here]
        costly.update(here if study.profile == "paper" else [*preferred, *here][:1])
    if not loaded:
        raise StudyError(f"no dataset could be had; {skips[0].reason}" if skips else "no dataset")
    return Selection(list(loaded.values()), costly, skips)


def _load(name: str, locations: Locations, registry: Registry, reading: Reading) -> Dataset:
    try:
        return load_dataset(name, locations, registry.sources, reading)
    except Exception as error:
        built_in = type(registry.sources.get(name, registry)).__module__.startswith("augbench.")
        if built_in or isinstance(error, DataError):
            raise
        raise StudyError(f"the dataset plugin {name} failed: {cause(error)}") from error
