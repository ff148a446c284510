"""The promises that every `Dataset` keeps, whoever built it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.dataset import Dataset, Windows
from augbench.datasets.errors import DataError, listing


def validated(dataset: object, origin: str) -> Dataset:
    """The dataset with its arrays in their declared types, or an error that names the fault."""
    if not isinstance(dataset, Dataset):
        raise DataError(f"{origin}: load() must return a Dataset, not {type(dataset).__name__}.")
    try:
        return _normalised(dataset)
    except (TypeError, ValueError) as error:
        raise DataError(f"{origin}: {error}") from error


def _normalised(dataset: Dataset) -> Dataset:
    with np.errstate(over="ignore"):
        X = np.ascontiguousarray(dataset.X, np.float32)
    if X.ndim != 3 or 0 in X.shape or X.shape[2] < 2:
        raise ValueError(f"X must be (cases, channels, steps) with 2 or more steps, not {X.shape}.")
    if not np.isfinite([X.min(), X.max()]).all():
        case = int(np.flatnonzero(~np.isfinite(X).all(axis=(1, 2)))[0])
        raise ValueError(f"case {case + 1} has a value that is missing or too large for float32.")
    classes, channels = tuple(map(str, dataset.classes)), tuple(map(str, dataset.channels))
    if len(channels) != X.shape[1]:
        raise ValueError(f"X has {X.shape[1]} channels, but {len(channels)} are named.")
    if len(set(classes)) < len(classes):
        raise ValueError(f"two classes have the same name: {listing(classes)}.")
    y = _per_case(dataset.y, "y", len(X))
    if y.dtype.kind not in "iub" or y.min() < 0 or y.max() >= len(classes):
        raise ValueError(f"y must hold positions in `classes`, from 0 to {len(classes) - 1}.")
    if dataset.background is not None and dataset.background not in range(len(classes)):
        raise ValueError("`background` must be a position in `classes`.")

    groups, windows, official = dataset.groups, dataset.windows, dataset.official_test
    if groups is not None:
        # Negative groups mark synthetic rows further on, so ids are renumbered from 0.
        groups = np.unique(_per_case(groups, "groups", len(X)), return_inverse=True)[1]
    if windows is not None:
        recording, start, stop, event = (
            _per_case(getattr(windows, part), f"windows.{part}", len(X)).astype(np.int64)
            for part in ("recording", "start", "stop", "event")
        )
        windows = Windows(recording, start, stop, event, windows.stride_seconds)
    if official is not None:
        official = _per_case(official, "official_test", len(X))
        if official.dtype != bool or official.all() or not official.any():
            raise ValueError("`official_test` must be true for some cases and false for others.")
    return replace(
        dataset,
        X=X,
        y=y.astype(np.int64),
        classes=classes,
        channels=channels,
        groups=groups,
        windows=windows,
        official_test=official,
    )


def _per_case(values: Any, name: str, cases: int) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape != (cases,):
        raise ValueError(
            f"{name} must have one value for each of {cases} cases, not {array.shape}."
        )
    return array
