"""Cases that are already cut, with their labels, into a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.datasets import labels
from augbench.datasets.dataset import Dataset, Windows
from augbench.datasets.errors import DataError, counted, suggestion
from augbench.datasets.limits import MAX_CLASSES
from augbench.datasets.series import Case, one_shape

# What a file may say about each case. With these, a file that `augment` wrote splits as its
# source did.
FACTS = ("synthetic", "groups", "official_test", "recording", "start", "event")


@dataclass(frozen=True, eq=False)
class RawCases:
    """Cases as a file holds them: any lengths, with holes, and labels in any spelling."""

    series: Sequence[Case] | NDArray[Any]
    labels: Sequence[Any] | NDArray[Any]
    channels: tuple[str, ...] | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)  # by a name in FACTS, one per case


def to_dataset(raw: RawCases, name: str, origin: str, steps: int | None = None) -> Dataset:
    if not len(raw.series):
        raise DataError(f"{origin} holds no cases.")
    if np.ndim(raw.labels) == 2 and np.shape(raw.labels)[1] == 1:
        raw = replace(raw, labels=np.ravel(np.asarray(raw.labels)))
    facts = {fact: np.asarray(values) for fact, values in raw.facts.items()}
    for what, values in {"labels": raw.labels, **facts}.items():
        if np.shape(values) != (len(raw.series),):
            raise DataError(
                f"{origin} has {len(raw.series):,} cases, so {what} must be a list of that length,"
                f" not of shape {np.shape(values)}."
            )

    # Synthetic rows are dropped here, so that nothing further on can score them.
    real = np.flatnonzero(~facts.pop("synthetic", np.zeros(len(raw.series))).astype(bool))
    encoding = labels.encode(raw.labels[index] for index in real.tolist())
    if len(encoding.names) > min(MAX_CLASSES, max(50, 0.75 * len(real))):
        raise DataError(
            f"{origin} has {len(encoding.names):,} different labels, too many for classes. If its"
            " rows are moments of a stream, name the label's column with --label."
        )
    labelled = encoding.codes != labels.UNLABELLED
    keep = real[labelled]
    if not len(keep):
        raise DataError(f"{origin} holds no real case with a label.")
    X, notes = one_shape([raw.series[index] for index in keep], origin, steps)
    if len(real) < len(raw.series):
        synthetic = counted(len(raw.series) - len(real), "synthetic case")
        notes.append(f"Left out {synthetic}: only real cases are scored.")
    if X.shape[1] > 4 * X.shape[2] and X.shape[2] <= 12:
        notes.append("There are more channels than steps. Is X really (cases, channels, steps)?")
    if len(keep) < len(real):
        notes.append(f"Left out {counted(len(real) - len(keep), 'case')} with no label.")

    facts = {fact: values[keep] for fact, values in facts.items()}
    dataset = Dataset(
        name=name,
        X=X,
        y=encoding.codes[labelled],
        classes=encoding.names,
        channels=raw.channels or tuple(f"channel_{index + 1}" for index in range(X.shape[1])),
        official_test=facts["official_test"].astype(bool) if "official_test" in facts else None,
        notes=(*encoding.notes, *notes),
    )
    if "groups" in facts:
        named = labels.encode(facts["groups"].tolist())
        groups = named.codes
        if (groups == labels.UNLABELLED).any():
            raise DataError(f"{origin}: case {keep[groups.argmin()] + 1} has no group.")
        dataset = replace(dataset, groups=groups, group_names=named.names)
    if facts.keys() >= {"recording", "start", "event"}:
        start = facts["start"]
        windows = Windows(facts["recording"], start, start + X.shape[2], facts["event"])
        eventless = np.unique(dataset.y[windows.event < 0])
        background = int(eventless[0]) if len(eventless) == 1 else None
        dataset = replace(dataset, windows=windows, background=background)
    return dataset


def as_series(data: Any, origin: str) -> Sequence[Case] | NDArray[Any]:
    """Cases of (channels, steps), from an array or from a list of cases of any lengths."""
    try:
        if isinstance(data, list | tuple) or getattr(data, "dtype", None) == np.dtype(object):
            cases = [case if np.ndim(next(iter(case), 0)) else [case] for case in data]
            series = [[np.asarray(values, np.float64) for values in case] for case in cases]
            if all(values.ndim == 1 for case in series for values in case):
                return series
        array = np.asarray(data)
        if array.dtype.kind == "c" or (array.ndim not in (2, 3) and array.dtype.kind != "O"):
            raise ValueError(f"it is {array.dtype} of shape {array.shape}")
        array = array if array.dtype.kind == "f" else array.astype(np.float64)
        return array.reshape(len(array), *([1] if array.ndim == 2 else []), *array.shape[1:])
    except (ValueError, TypeError, IndexError) as error:
        raise DataError(
            f"{origin}: X must be numbers as (cases, channels, steps): {error}."
        ) from error


def with_channels(dataset: Dataset, asked: tuple[str, ...] | None) -> Dataset:
    """Only these channels, by name or by number from 1."""
    if asked is None:
        return dataset
    known = {labels.key(name): index for index, name in enumerate(dataset.channels)}
    known |= {str(index + 1): index for index in range(len(dataset.channels))}
    for name in asked:
        if labels.key(name) not in known:
            hint = suggestion(str(name), dataset.channels)
            raise DataError(f"--channels: {dataset.name} has no channel {name!r}. {hint}")
    chosen = [known[labels.key(name)] for name in asked]
    return replace(
        dataset, X=dataset.X[:, chosen], channels=tuple(dataset.channels[i] for i in chosen)
    )
