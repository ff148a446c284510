"""Streams cut into labelled windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from augbench.datasets.dataset import Dataset, Indices, Windows
from augbench.datasets.errors import DataError, counted
from augbench.datasets.labels import UNLABELLED
from augbench.datasets.limits import refuse_if_too_large

SMALLER_WINDOWS = "Give a longer --stride, a shorter --window, or fewer --channels or files."


@dataclass(frozen=True, eq=False)
class Recording:
    """Rows in the order of time, with a class or UNLABELLED for each."""

    values: NDArray[Any]  # (rows, channels); a row with NaN is in no window
    labels: NDArray[Any]
    group: int
    breaks: NDArray[np.bool_] | None = None  # true where a row does not follow on from the last


@dataclass(frozen=True)
class WindowRule:
    """How windows are placed and labelled.

    With a background class this is the road paper's eq. 2: the commonest other class wins if it
    has `rows_needed` rows. With none, the commonest class wins.
    """

    length: int
    stride: int
    background: int | None = None
    rows_needed: int | tuple[int, ...] = 1  # for all classes, or for each
    # Keep one grid from the first row, as the road paper does, rather than restart after a gap.
    fixed_grid: bool = False


@dataclass(frozen=True, eq=False)
class Layout:
    """What a dataset of windows needs besides the windows."""

    name: str
    classes: tuple[str, ...]
    channels: tuple[str, ...]
    rate_hz: float | None
    group_kind: str


def cut(recordings: Sequence[Recording], rule: WindowRule, layout: Layout) -> Dataset:
    """Every window that lies within an unbroken, labelled stretch."""
    starts = [_starts(recording, rule) for recording in recordings]
    counts = [len(its_starts) for its_starts in starts]
    if not sum(counts):
        longest = max(int(np.diff(stretches(each), axis=0).max(initial=0)) for each in recordings)
        raise DataError(
            f"{layout.name}: no window of {rule.length} rows fits, as the longest labelled stretch"
            f" without a gap has {counted(longest, 'row')}. Give a shorter --window."
        )
    shape = (sum(counts), len(layout.channels), rule.length)
    refuse_if_too_large(*shape, SMALLER_WINDOWS)

    X = np.empty(shape, np.float32)
    labels, events, filled, events_seen = [], [], 0, 0
    for recording, its_starts in zip(recordings, starts, strict=True):
        if not len(its_starts):
            continue
        views = sliding_window_view(recording.values, rule.length, axis=0)
        # In pieces, so that no second copy of all the windows is ever held.
        for piece in np.array_split(its_starts, 1 + len(its_starts) * X[0].size // 2**22):
            X[filled : filled + len(piece)] = views[piece]
            filled += len(piece)
        label, event = _label(recording, its_starts, rule, len(layout.classes))
        labels.append(label)
        events.append(np.where(event < 0, -1, event + events_seen))
        events_seen += int(event.max()) + 1

    start = np.concatenate(starts)
    return Dataset(
        name=layout.name,
        X=X,
        y=np.concatenate(labels),
        classes=layout.classes,
        channels=layout.channels,
        groups=np.repeat([recording.group for recording in recordings], counts),
        group_kind=layout.group_kind,
        windows=Windows(
            recording=np.repeat(np.arange(len(recordings)), counts),
            start=start,
            stop=start + rule.length,
            event=np.concatenate(events),
            stride_seconds=rule.stride / layout.rate_hz if layout.rate_hz else None,
        ),
        background=rule.background,
        rate_hz=layout.rate_hz,
    )


def stretches(recording: Recording) -> tuple[Indices, Indices]:
    """The first row, and one past the last, of each unbroken run of usable rows."""
    usable = (recording.labels != UNLABELLED) & np.isfinite(recording.values).all(axis=1)
    joined = usable[1:] & usable[:-1]
    if recording.breaks is not None:
        joined &= ~recording.breaks[1:]
    first = np.flatnonzero(usable & np.r_[True, ~joined])
    return first, np.flatnonzero(usable & np.r_[~joined, True]) + 1


def label_runs(labels: NDArray[Any]) -> tuple[Indices, Indices]:
    """The first row and the length of each run of one label."""
    first = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])
    return first, np.diff(np.r_[first, len(labels)])


def take(dataset: Dataset, keep: NDArray[np.bool_]) -> Dataset:
    """These cases only, without the classes that have none left."""
    present, y = np.unique(dataset.y[keep], return_inverse=True)
    windows = dataset.windows
    if windows is not None:
        parts = (windows.recording, windows.start, windows.stop, windows.event)
        recording, start, stop, event = (part[keep] for part in parts)
        windows = Windows(recording, start, stop, event, windows.stride_seconds)
    position = {int(old): new for new, old in enumerate(present)}
    return replace(
        dataset,
        X=dataset.X if keep.all() else dataset.X[keep],
        y=y,
        classes=tuple(dataset.classes[label] for label in present),
        groups=None if dataset.groups is None else dataset.groups[keep],
        windows=windows,
        official_test=None if dataset.official_test is None else dataset.official_test[keep],
        background=None if dataset.background is None else position.get(dataset.background),
    )


def _starts(recording: Recording, rule: WindowRule) -> Indices:
    first, stop = stretches(recording)
    if rule.fixed_grid:
        first = -(-first // rule.stride) * rule.stride
    counts = np.maximum((stop - first - rule.length) // rule.stride + 1, 0)
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(first, counts) + within * rule.stride


def _label(
    recording: Recording, starts: Indices, rule: WindowRule, n_classes: int
) -> tuple[Indices, Indices]:
    """Each window's class, and the run of that class that holds its middle row of the class."""
    needed = np.broadcast_to(rule.rows_needed, n_classes)
    label = np.full(len(starts), rule.background or 0)
    most = np.zeros(len(starts), np.int64)
    middle_row = np.full(len(starts), -1)
    by_class = np.argsort(recording.labels, kind="stable")
    bounds = np.searchsorted(recording.labels[by_class], np.arange(n_classes + 1))
    for candidate in np.flatnonzero(np.diff(bounds)):
        if candidate == rule.background:
            continue
        rows = by_class[bounds[candidate] : bounds[candidate + 1]]
        before = np.searchsorted(rows, starts)
        count = np.searchsorted(rows, starts + rule.length) - before
        wins = (count > most) & (count >= needed[candidate])
        label[wins], most[wins] = candidate, count[wins]
        middle_row[wins] = rows[before[wins] + count[wins] // 2]
    run = np.searchsorted(label_runs(recording.labels)[0], middle_row, side="right") - 1
    return label, run
