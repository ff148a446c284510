"""Series with holes or of unequal length, brought to one shape."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.errors import DataError, counted
from augbench.datasets.limits import refuse_if_too_large

# One case: a series for each channel.
Case = Sequence[NDArray[Any]] | NDArray[Any]


def one_shape(
    cases: Sequence[Case] | NDArray[Any], origin: str, steps: int | None = None
) -> tuple[NDArray[np.float32], list[str]]:
    """Fill holes and stretch every series to `steps`, by default the median length.

    Each series is treated on its own, so no reading passes from one case to another.
    """
    channels = len(cases[0])
    if not channels:
        raise DataError(f"{origin} has no channels.")
    for number, case in enumerate(cases, 1):
        if len(case) != channels:
            raise DataError(f"{origin}: case {number} has {len(case)} channels, not {channels}.")
    series = _without_padding([values for case in cases for values in case])
    lengths = np.array([len(values) for values in series])
    steps = steps or int(np.median(lengths))
    refuse_if_too_large(len(cases), channels, steps, "Use fewer cases or channels, or --window.")

    X = np.empty((len(series), steps), np.float32)
    holes = 0
    with np.errstate(over="ignore"):  # validation names the case
        for index, values in enumerate(series):
            X[index] = values if len(values) == steps else np.nan
        for index in np.flatnonzero(~np.isfinite(X).all(axis=1)).tolist():
            values = series[index]
            known = np.flatnonzero(np.isfinite(values))
            if not len(known):
                before, channel = divmod(index, channels)
                raise DataError(f"{origin}: case {before + 1} is empty in channel {channel + 1}.")
            holes += len(values) - len(known)
            X[index] = np.interp(np.linspace(0, len(values) - 1, steps), known, values[known])

    notes = []
    if (lengths != steps).any():
        notes.append(
            f"Stretched series of {lengths.min()} to {lengths.max()} steps linearly to {steps}."
        )
    if holes:
        notes.append(f"Filled {counted(holes, 'missing value')} by linear interpolation.")
    return X.reshape(len(cases), channels, steps), notes


def _without_padding(series: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """Missing values at the end are padding if most series have them, and holes otherwise."""
    padded = sum(len(values) > 0 and math.isnan(values[-1]) for values in series)
    if 2 * padded < len(series):
        return series
    return [values[: np.flatnonzero(np.isfinite(values)).max(initial=-1) + 1] for values in series]
