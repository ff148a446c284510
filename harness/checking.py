"""`bench check-plugin`: the contract checks, on all that one file defines."""

from collections.abc import Iterator
from pathlib import Path

from augbench.datasets.catalog import load_dataset
from augbench.datasets.source import Locations, Source
from augbench.datasets.splits import make_split
from augbench.harness.arms import Resolver
from augbench.harness.errors import cause
from augbench.harness.keys import digest
from augbench.harness.registry import Registry
from augbench.harness.study import Study
from augbench.methods.classifier import Classifier
from augbench.methods.contract import Finding, check_plugin


def check_file(file: Path, data_dir: Path | None) -> Iterator[tuple[str, Finding]]:
    registry = Registry([file])
    yield file.name, Finding("loads", registry.broken.get(file.name))
    resolver = Resolver(Study.of(profile="smoke"), registry)
    for kind in registry.from_files:
        if issubclass(kind, Source):
            findings = _check_source(kind.name, registry, Locations.from_environment(data_dir))
        elif issubclass(kind, Classifier):
            findings = check_plugin(resolver.classifier(kind.name))
        else:
            findings = check_plugin(resolver.arm(kind.name).method)
        yield from ((kind.name, finding) for finding in findings)


def _check_source(name: str, registry: Registry, locations: Locations) -> list[Finding]:
    check = "gives a dataset that can be split"
    try:
        first, second = (load_dataset(name, locations, registry.sources) for _ in range(2))
        make_split(first, "auto", None, None, 0)
    except Exception as error:
        return [Finding(check, cause(error))]
    same = digest(first.X, first.y, first.groups) == digest(second.X, second.y, second.groups)
    problem = None if same else "two loads differ, so no result could be reused; seed it"
    return [Finding(check, None), Finding("gives the same data each time", problem)]
