"""What a Python program calls."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from augbench.datasets.catalog import dataset_from_memory
from augbench.datasets.dataset import Dataset
from augbench.datasets.validation import validated
from augbench.harness.arms import Resolver
from augbench.harness.errors import StudyError
from augbench.harness.plan import make_plan
from augbench.harness.registry import Registry
from augbench.harness.reporting import report
from augbench.harness.running import Run, Runner
from augbench.harness.study import Study, ratio_name
from augbench.methods.ratio import BALANCE

if TYPE_CHECKING:
    from augbench.methods.sampler import Sampler

__all__ = ["Run", "Study", "run", "sampler"]


def run(
    data: Any = None,
    y: Any = None,
    *,
    groups: Any = None,
    out: str | os.PathLike[str] = "results",
    address: str | None = None,
    **settings: Any,
) -> Run:
    """Run or resume a study, and write its reports into `out`.

    `data` is an array with its `y`, a DataFrame, a `Dataset`, a name or path, a list of names or
    paths, or a `Study`. `settings` are a study's; `methods` and `classifiers` may hold objects.
    """
    study = data if isinstance(data, Study) else Study()
    registry = Registry(study.changed(plugins=settings.get("plugins")).plugins)
    for option in ("methods", "classifiers"):
        items = settings.get(option)
        if items is not None and not isinstance(items, str):
            listed = items if isinstance(items, list | tuple) else [items]
            settings[option] = [registry.adopt(item) for item in listed]
    study = study.changed(**settings)
    names = data if isinstance(data, list | tuple) else [data]
    given = []
    if all(isinstance(name, str | Path) for name in names):
        study = study.changed(datasets=[*names, *study.datasets])
    elif isinstance(data, Dataset):
        given = [validated(data, data.name)]
    elif data is not None and not isinstance(data, Study):
        given = [dataset_from_memory(data, y, groups, study.reading)]
    if (y is not None or groups is not None) and (not given or isinstance(data, Dataset)):
        raise StudyError("`y` and `groups` go with an array or a DataFrame")
    with Runner(address) as runner:
        finished = runner.run(make_plan(study, registry, given), Path(out), "augbench.harness.run")
    report(finished.out)
    return finished


def sampler(
    method: Any,
    ratio: float | str = BALANCE,
    *,
    random_state: int | None = None,
    profile: str = "quick",
    **options: Any,
) -> "Sampler":
    """A method as an imbalanced-learn style sampler, whose `fit_resample` takes 3-D arrays."""
    from augbench.methods.sampler import Sampler

    registry = Registry()
    name = registry.adopt(method)
    owner = Resolver(Study.of(profile=profile), registry).arm(name).method.name
    resolver = Resolver(Study.of(profile=profile, options={owner: options}), registry)
    recipe = resolver.arm(name).recipe()
    amount = BALANCE if ratio_name(ratio) == BALANCE else float(ratio)
    return Sampler(recipe, amount, random_state, resolver.classifier("minirocket"))
