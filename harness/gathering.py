"""Store → the `Results` that a report is made from."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from augbench.harness.store import Record, Store
from augbench.harness.trial import UNSUITABLE
from augbench.reports.results import (
    Cell,
    DatasetFacts,
    Fit,
    FoldFacts,
    MethodFacts,
    Provenance,
    Quality,
    Results,
    Skip,
)


def gather(store: Store) -> Results:
    manifest = store.manifest()
    datasets = {facts["name"]: _dataset(dict(facts), store) for facts in manifest["datasets"]}
    records = store.records()
    # A method that is unsuited to one fold is left out of them all, not scored on the rest.
    unsuitable = {
        _scope(record): record.facts[UNSUITABLE]
        for record in records
        if UNSUITABLE in record.facts and record.trial.kind == "cell"
    }
    cells: dict[float, list[Cell]] = defaultdict(list)
    fits: list[Fit] = []
    quality: list[Quality] = []
    for record in records:
        trial = record.trial
        if trial.kind == "cell" and _scope(record) not in unsuitable:
            cells[trial.place.share].append(_cell(record, datasets[trial.place.dataset]))
        elif trial.kind == "fit" and record.arrays and trial.place.share == 1:
            fits.append(_fit(record, store))
        elif trial.kind == "quality" and record.arrays:
            quality += _quality(record, store)
    skips = [Skip(**skip) for skip in manifest["skips"]]
    skips += [
        Skip(dataset, method, f"with {classifier}: {reason}")
        for (dataset, method, classifier, _), reason in unsuitable.items()
    ]
    skips += [
        Skip(r.trial.place.dataset, r.trial.method, f"its quality check failed: {r.error}")
        for r in records
        if r.trial.kind == "quality" and r.error
    ]
    return Results(
        datasets=tuple(datasets.values()),
        methods=tuple(MethodFacts(**facts) for facts in manifest["methods"]),
        cells=tuple(cells.pop(1.0, ())),
        provenance=Provenance(**manifest["provenance"]),
        metric=manifest["study"]["metric"],
        primary_classifier=manifest["study"]["classifiers"][0],
        fits=tuple(fits),
        quality=tuple(quality),
        skips=tuple(dict.fromkeys(skips)),
        by_share={share: tuple(found) for share, found in cells.items()},
    )


def _scope(record: Record) -> tuple[str, str, str, float]:
    trial = record.trial
    return trial.place.dataset, trial.method, trial.classifier, trial.place.share


def _dataset(facts: dict[str, Any], store: Store) -> DatasetFacts:
    arrays = store.arrays.read(facts.pop("arrays"))
    tests = np.split(arrays["tests"], np.cumsum(arrays["folds"][:-1, 3]))
    folds = [
        FoldFacts(repeat, fold, n_train, test)
        for (repeat, fold, n_train, _), test in zip(arrays["folds"].tolist(), tests, strict=True)
    ]
    facts.update((name, tuple(facts[name])) for name in ("classes", "channels", "notes"))
    return DatasetFacts(
        y=arrays["y"],
        folds=tuple(folds),
        groups=arrays.get("groups"),
        events=arrays.get("events"),
        **facts,
    )


def _cell(record: Record, dataset: DatasetFacts) -> Cell:
    trial, scores = record.trial, None
    if record.scores is not None:
        scores = np.frombuffer(record.scores, "<f4").reshape(-1, len(dataset.classes))
    return Cell(
        dataset.name,
        trial.method,
        trial.ratio,
        trial.classifier,
        trial.place.repeat,
        trial.place.fold,
        scores,
        status="done" if scores is not None else "failed" if record.error else "pending",
        error=record.error or "",
        seconds=record.seconds or 0.0,
        synthetic_rows=record.facts.get("synthetic_rows", 0),
        kept={int(label): share for label, share in record.facts.get("kept", {}).items()},
    )


def _fit(record: Record, store: Store) -> Fit:
    trial, place = record.trial, record.trial.place
    state = store.arrays.read(record.arrays or "", ("curve/", "chosen_iteration"))
    chosen = state.pop("chosen_iteration", None)
    return Fit(
        place.dataset,
        trial.method,
        place.repeat,
        place.fold,
        label=trial.part,
        seconds=record.seconds or 0.0,
        curves={name.removeprefix("curve/"): curve for name, curve in state.items()},
        chosen_iteration=None if chosen is None else int(chosen.item()),
    )


def _quality(record: Record, store: Store) -> Iterator[Quality]:
    place, examples = record.trial.place, store.arrays.read(record.arrays or "")
    for label, found in record.facts["classes"].items():
        synthetic = examples[f"synthetic/{label}"]
        yield Quality(
            place.dataset,
            record.trial.method,
            place.repeat,
            place.fold,
            int(label),
            found["measures"],
            tuple(found["flags"]),
            examples[f"real/{label}"],
            synthetic if len(synthetic) else None,
        )
