"""`bench augment`: one dataset's real rows, followed by a method's synthetic ones."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from augbench.datasets.dataset import Dataset
from augbench.datasets.reading import Reading
from augbench.datasets.splits import inner_groups
from augbench.datasets.writers import check_destination, write_augmented
from augbench.harness.arms import Resolver
from augbench.harness.errors import StudyError, unknown
from augbench.harness.gathering import gather
from augbench.harness.keys import seed_from
from augbench.harness.registry import Registry
from augbench.harness.selection import select
from augbench.harness.store import Store
from augbench.harness.study import Study, ratio_name
from augbench.harness.trial import Material
from augbench.methods.ratio import BALANCE, rows_wanted
from augbench.reports.results import NO_RATIO


@dataclass(frozen=True)
class Request:
    data: str
    out: Path
    method: str | None
    ratio: str | None
    source: Path | None  # the results folder whose settings to use
    settings: dict[str, Any]  # a study's; they win over the source's


def augment(request: Request) -> str:
    """Writes the file, and says what is in it."""
    check_destination(request.out)
    study = _inherited(request.source).changed(**request.settings)
    for source in filter(None, (request.data, study.intervals)):
        _refuse_overwriting(source, request.out)
    registry = Registry(study.plugins)
    (dataset,) = select(study.changed(datasets=[request.data]), registry).datasets
    method, ratio = request.method, request.ratio and ratio_name(request.ratio)
    if request.source:
        method, ratio, options = _chosen(request.source, dataset, method, ratio)
        study = study.changed(options=options).changed(options=request.settings.get("options"))
    if method is None:
        raise StudyError("give --method, or --from with the results folder of a study")
    resolver = Resolver(study, registry)
    recipe = resolver.arm(method).recipe()
    # A results folder may be someone else's, so an import path in it is never followed.
    judging = study.classifiers[0] if study.classifiers[0] in registry.classifiers else "minirocket"
    classifier = resolver.classifier(judging)
    resolver.refuse_unused_options()

    held_out = dataset.official_test
    rows = np.arange(len(dataset.y)) if held_out is None else np.flatnonzero(~held_out)
    real = Material(dataset, inner_groups(dataset), {}).cases(rows)
    wanted = rows_wanted(real.class_counts, ratio or BALANCE)
    if not wanted.any():
        raise StudyError(f"the ratio {ratio or BALANCE} adds no rows to this data; try --ratio 1")
    states = {p: recipe.fit(real, p, seed_from(study.seed, "fit", p)) for p in recipe.parts(wanted)}
    judge = classifier.learner(real, study.seed).baseline if recipe.clean else None
    sample = recipe.sample(real, states, wanted, seed_from(study.seed, "sample"), judge).cases
    both = real.followed_by(sample)
    write_augmented(request.out, dataset, both.X, both.y, both.synthetic)
    which = "real" if held_out is None else "real training"
    short = len(sample) < wanted.sum()
    dropped = f" Cleaning kept too few to reach {wanted.sum():,}." if short else ""
    return (
        f"Wrote {len(real):,} {which} rows and {len(sample):,} synthetic ones "
        f"({method}, ratio {ratio or BALANCE}) to {request.out}.{dropped}"
    )


def _refuse_overwriting(source: str, out: Path) -> None:
    data = Path(source).expanduser().resolve()
    if out.resolve() == data:
        raise StudyError(f"{out} is the input; give another --out")
    if data.is_dir() and out.resolve().is_relative_to(data):
        raise StudyError(f"{out} would be read as part of {source}; put it elsewhere")


def _inherited(source: Path | None) -> Study:
    """How that study read its data, and its profile and seed. Never its plugins."""
    if source is None:
        return Study()
    with Store.reading(source) as store:
        stored = store.manifest()["study"]
    names = ("profile", "seed", "classifiers", "data_dir", *(f.name for f in fields(Reading)))
    return Study.of(**{name: stored[name] for name in names})


def _chosen(
    source: Path, dataset: Dataset, method: str | None, ratio: str | None
) -> tuple[str, str, dict[str, dict[str, Any]]]:
    from augbench.reports.analysis import analyse

    with Store.reading(source) as store:
        results, options = gather(store), store.manifest()["options"]
    known = {facts.name: facts for facts in results.datasets}
    if dataset.name not in known and len(known) > 1:
        raise unknown(f"dataset of {source}:", dataset.name, known)
    facts = known.get(dataset.name, results.datasets[0])
    if method is None:
        analysis = analyse(results)
        winner, leader = analysis.winner(facts.name), analysis.leader(facts.name)
        if winner is None:
            anyway = f"; to use its best anyway, add --method {leader[0]}" if leader else ""
            raise StudyError(f"the study in {source} showed no method to help {facts.name}{anyway}")
        method, ratio = winner[0], ratio or (None if winner[1] == NO_RATIO else winner[1])
    if method not in options:
        raise unknown(f"method of {source}:", method, options)
    return method, ratio or facts.primary_ratio, options[method]
