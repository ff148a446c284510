"""What was understood of a dataset, and whether it is enough to test anything."""

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.dataset import Dataset, Indices
from augbench.datasets.errors import counted, listing
from augbench.datasets.partition import distinct_per, has_groups, units
from augbench.datasets.splits import Split

_THIN = 5  # fewer independent examples than this leave some folds without the class
_SHOWN = 30


def too_little_to_test(dataset: Dataset, split: Split | None) -> str | None:
    """Why no study on this split could mean anything, or None."""
    present = [dataset.classes[label] for label in np.unique(dataset.y)]
    if len(present) < 2:
        return f"{dataset.name} has one class, {present[0]!r}; a classifier needs two or more."
    noun = _unit_noun(dataset)
    if split is None or split.kind in ("cv", "grouped", "blocked"):
        spread = _independent(dataset)
        if (spread >= 2).sum() < 2:
            lone = _quoted(dataset, spread == 1)
            finer = ", or give another --group" if has_groups(dataset) else ""
            return (
                f"{dataset.name} has a single {noun} of {lone}, which cannot be both trained and"
                f" tested on. Record at least 2 of each class, better {_THIN}{finer}."
            )
    for fold in split.folds if split else ():
        if len(np.unique(dataset.y[fold.train])) < 2:
            return (
                f"{dataset.name}: fold {fold.fold + 1} would train on fewer than two classes."
                " Record more of each class, or give a shorter --window."
            )
    return None


def summarise(dataset: Dataset, split: Split | None) -> str:
    """The plain text that `bench inspect` prints."""
    cases, channels, steps = dataset.X.shape
    noun = "case" if dataset.windows is None else "window"
    shape = f"{counted(cases, noun)} of {counted(channels, 'channel')} × {steps:,} steps"
    lines = [f"{dataset.name}{' (simulated)' if dataset.simulated else ''}: {shape}", ""]
    lines.append(f"Channels: {listing(dataset.channels, _SHOWN)}")
    if dataset.rate_hz:
        seconds = steps / dataset.rate_hz
        lines.append(f"Rate: {dataset.rate_hz:.4g} Hz, so a {noun} lasts {seconds:.3g} s")
    if dataset.background is not None:
        lines.append(f"Background: {dataset.classes[dataset.background]}")
    if split is not None:
        lines.append(f"Split: {split.kind}; {split.description}")
    lines += ["", *_class_table(dataset, noun)]
    if has_groups(dataset):
        lines += ["", *_group_table(dataset)]
    if dataset.notes:
        lines += ["", *(f"- {note}" for note in dataset.notes)]
    if dataset.credit:
        lines += ["", f"Credit: {dataset.credit}"]

    if reason := too_little_to_test(dataset, split):
        lines += ["", f"Too little to test: {reason}"]
    elif cautions := _cautions(dataset, split):
        lines += ["", *(f"Caution: {caution}" for caution in cautions)]
    # Names come from users' files, and must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _unit_noun(dataset: Dataset) -> str:
    if has_groups(dataset):
        return dataset.group_kind
    return "case" if dataset.windows is None else "event"


def _independent(dataset: Dataset) -> Indices:
    """For each class, into how many parts a sound split can divide it."""
    return distinct_per(dataset.y, units(dataset))


def _quoted(dataset: Dataset, chosen: NDArray[np.bool_]) -> str:
    return listing(repr(dataset.classes[label]) for label in np.flatnonzero(chosen))


def _cautions(dataset: Dataset, split: Split | None) -> list[str]:
    cautions = []
    spread, noun = _independent(dataset), _unit_noun(dataset)
    if lone := _quoted(dataset, spread == 1):
        cautions.append(f"a single {noun} has {lone}, so it is never trained on when it is tested.")
    is_event = np.arange(len(spread)) != dataset.background
    if thin := _quoted(dataset, (spread > 1) & (spread < _THIN) & is_event):
        cautions.append(
            f"fewer than {counted(_THIN, noun)} have {thin}: only a large gain can show."
        )
    if split is not None and split.kind in ("shuffled", "labelled"):
        cautions.append("this protocol lets test rows into training, so its scores are too high.")
    return cautions


def _events(dataset: Dataset, rows: NDArray[np.bool_]) -> int:
    assert dataset.windows is not None
    return int((np.unique(dataset.windows.event[rows]) >= 0).sum())


def _class_table(dataset: Dataset, noun: str) -> list[str]:
    columns = ["class", f"{noun}s", "share"]
    columns += ["events"] if dataset.windows is not None else []
    columns += [f"{dataset.group_kind}s"] if has_groups(dataset) else []
    table = [columns]
    for label, name in enumerate(dataset.classes):
        rows = dataset.y == label
        line = [name, f"{rows.sum():,}", f"{rows.mean():.1%}"]
        if dataset.windows is not None:
            line.append("-" if label == dataset.background else f"{_events(dataset, rows):,}")
        if dataset.groups is not None and has_groups(dataset):
            line.append(f"{len(np.unique(dataset.groups[rows])):,}")
        table.append(line)
    return _aligned(table)


def _group_table(dataset: Dataset) -> list[str]:
    assert dataset.groups is not None
    ids = np.unique(dataset.groups)
    named = len(dataset.group_names) == len(ids)
    table = [[dataset.group_kind, *dataset.classes[:_SHOWN]]]
    for position, group in enumerate(ids[:_SHOWN]):
        line = [dataset.group_names[position] if named else str(position + 1)]
        for label in range(len(table[0]) - 1):
            rows = (dataset.groups == group) & (dataset.y == label)
            events = _events(dataset, rows) if dataset.windows is not None else 0
            line.append(f"{rows.sum():,}" + (f" ({events:,})" if events else ""))
        table.append(line)
    title = "Cases" if dataset.windows is None else "Windows (and events)"
    more = [f"  and {len(ids) - _SHOWN:,} more"] if len(ids) > _SHOWN else []
    return [f"{title} by {dataset.group_kind}:", *_aligned(table), *more]


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for first, *rest in table
    ]
