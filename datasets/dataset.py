"""The one shape that all data takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Windows:
    """Where each case was cut from a stream, so that splits can keep overlapping cases apart."""

    recording: Indices
    start: Indices  # first row in the recording
    stop: Indices  # one past the last row
    event: Indices  # the labelled run that gave the window its class; -1 for background
    stride_seconds: float | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled series of one length, with no missing values."""

    name: str
    X: NDArray[np.float32]  # (cases, channels, steps)
    y: Indices  # positions in `classes`
    classes: tuple[str, ...]
    channels: tuple[str, ...]
    groups: Indices | None = None  # cases of one group never straddle a split
    group_kind: str = "group"  # what a group is: "route", "driver", "event", "file"
    windows: Windows | None = None
    official_test: NDArray[np.bool_] | None = None  # the publisher's own test cases
    background: int | None = None  # the class that means "nothing happens"
    rate_hz: float | None = None
    credit: str = ""
    simulated: bool = False
    notes: tuple[str, ...] = ()  # what was left out, filled in or assumed, and why
    group_names: tuple[str, ...] = ()  # one for each id in `groups`, in order, where known
