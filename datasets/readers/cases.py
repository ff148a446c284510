"""Cases that are already cut, with their labels, into a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.datasets import labels
from augbench.datasets.dataset import Dataset, Windows
from augbench.datasets.errors import DataError, counted
from augbench.datasets.limits import MAX_CLASSES
from augbench.datasets.series import Case, one_shape

# What a file may say about each case. With these, a file that `augment` wrote splits as its
# source did.
FACTS = ("synthetic", "groups", "official_test", "recording", "start", "event")


@dataclass(frozen=True, eq=False)
class RawCases:
    """Cases as a file holds them: any lengths, with holes, and labels in any spelling."""

    series: Sequence[Case] | NDArray[Any]
    labels: Sequence[object] | NDArray[Any]
    channels: tuple[str, ...] | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)  # by a name in FACTS, one per case


def to_dataset(raw: RawCases, name: str, origin: str, steps: int | None = None) -> Dataset:
    if not len(raw.series):
        raise DataError(f"{origin} holds no cases.")
    facts = {fact: np.asarray(values) for fact, values in raw.facts.items()}
    for what, values in {"labels": raw.labels, **facts}.items():
        if np.shape(values) != (len(raw.series),):
            raise DataError(
                f"{origin} has {len(raw.series):,} cases, so {what} must be a list of that length,"
                f" not of shape {np.shape(values)}."
            )

    # Synthetic rows are dropped here, so that nothing further on can score them.
    real = np.flatnonzero(~facts.pop("synthetic", np.zeros(len(raw.series))).astype(bool))
    encoding = labels.encode(raw.labels[index] for index in real)
    if len(encoding.names) > MAX_CLASSES:
        raise DataError(f"{origin} has {len(encoding.names):,} different labels: too many classes.")
    labelled = encoding.codes != labels.UNLABELLED
    keep = real[labelled]
    if not len(keep):
        raise DataError(f"{origin} holds no real case with a label.")
    X, notes = one_shape([raw.series[index] for index in keep], origin, steps)
    if len(real) < len(raw.series):
        synthetic = counted(len(raw.series) - len(real), "synthetic case")
        notes.append(f"Left out {synthetic}: only real cases are scored.")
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
        groups = labels.encode(facts["groups"].tolist()).codes
        if (groups == labels.UNLABELLED).any():
            raise DataError(f"{origin}: case {keep[groups.argmin()] + 1} has no group.")
        dataset = replace(dataset, groups=groups)
    if facts.keys() >= {"recording", "start", "event"}:
        start = facts["start"]
        windows = Windows(facts["recording"], start, start + X.shape[2], facts["event"])
        dataset = replace(dataset, windows=windows)
    return dataset
