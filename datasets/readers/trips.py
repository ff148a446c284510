"""Logs cut into trips, at one rate and with short holes filled."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from augbench.datasets import labels
from augbench.datasets.errors import DataError, counted, listing
from augbench.datasets.readers.grouping import Part
from augbench.datasets.readers.logs import Log
from augbench.datasets.readers.timeline import timeline
from augbench.datasets.windowing import Recording, label_runs

_RATE_ROWS = 50  # fewer rows than this do not tell a rate


@dataclass(frozen=True, eq=False)
class Trip:
    part: Part
    recording: Recording
    rate_hz: float | None


def trips_of(log: Log) -> Iterator[Trip]:
    """The log's rows by id, and then cut where the clock or the header starts again."""
    rows = len(log.values)
    restart = np.zeros(rows + 1, bool)
    restart[log.restarts] = True
    by_id: list[NDArray[np.int64] | slice] = [slice(0, rows)]
    if varying := [codes for codes in log.ids.values() if (codes != codes[0]).any()]:
        order = np.lexsort(varying)
        changes = np.any([np.diff(codes[order]) for codes in varying], axis=0)
        by_id = [*sorted(np.split(order, np.flatnonzero(changes) + 1), key=np.min)]
    for own in by_id:
        values, classes, starts = log.values[own], log.labels[own], restart[own].copy()
        gaps, rate_hz = np.zeros(len(values), bool), None
        if log.times is not None:
            line = timeline(log.times.seconds[own])
            gaps, rate_hz = line.gaps, line.rate_hz
            starts |= line.restarts
        if not isinstance(own, slice):
            # Loggers interleave devices row by row; a longer absence means a trip came between.
            starts[1:] |= np.diff(own) > (1 if log.times is None else 2 * len(by_id))
        part = Part(log, 0 if isinstance(own, slice) else int(own[0]))
        edges = np.flatnonzero(starts[1:]) + 1
        for piece in zip(*(np.split(each, edges) for each in (values, classes, gaps)), strict=True):
            yield Trip(part, Recording(piece[0], piece[1], 0, piece[2]), rate_hz)


def at_one_rate(trips: list[Trip], notes: list[str]) -> tuple[list[Trip], float | None]:
    """The usual rate, with trips far from it resampled so that a window always lasts as long."""
    timed = sorted((trip.rate_hz, len(trip.recording.labels)) for trip in trips if trip.rate_hz)
    if not timed:
        return trips, None
    rates, rows = np.array(timed).T
    usual = float(rates[np.searchsorted(np.cumsum(rows), rows.sum() / 2)])
    result, changed = [], set()
    for trip in trips:
        ratio, old = (trip.rate_hz or usual) / usual, trip.recording
        if 2 / 3 < ratio < 3 / 2 or len(old.labels) < _RATE_ROWS or old.breaks is None:
            result.append(trip)
            continue
        origin = trip.part.log.origin
        if ratio < 1 / 20:
            raise DataError(
                f"{origin} is at {trip.rate_hz:.3g} Hz, and the rest at {usual:.3g} Hz."
            )
        changed.add(f"{Path(origin).name} ({trip.rate_hz:.3g} Hz)")
        at = np.arange(0, len(old.labels) - 1, ratio)
        before, after = np.floor(at).astype(int), np.ceil(at).astype(int)
        share = (at - before)[:, None].astype(np.float32)
        values = (1 - share) * old.values[before] + share * old.values[after]
        stretch = np.cumsum(old.breaks)
        classes = np.where(stretch[before] == stretch[after], old.labels[before], labels.UNLABELLED)
        breaks = np.diff(stretch[before], prepend=stretch[0]) > 0
        result.append(replace(trip, recording=Recording(values, classes, 0, breaks)))
    if changed:
        notes.append(f"Resampled to {usual:.3g} Hz: {listing(sorted(changed), 6)}.")
    return result, usual


def fill_holes(trips: list[Trip], files: int, window: int) -> list[str]:
    """Fill short runs of missing cells in place, and say what no window will cross."""
    tally: Counter[str] = Counter()
    longest = max(1, window // 10)
    for trip in trips:
        values, breaks = trip.recording.values, trip.recording.breaks
        assert breaks is not None
        tally["gaps"] += int(breaks[1:].sum())
        for channel in np.flatnonzero(np.isnan(values).any(axis=0)):
            series = values[:, channel]
            first, length = label_runs(np.isnan(series))
            stretch, stop = np.cumsum(breaks), first + length
            inside = (first > 0) & (stop < len(series))
            bridged = stretch[first - 1] == stretch[np.minimum(stop, len(series) - 1)]
            short = np.isnan(series[first]) & (length <= longest) & inside & bridged
            holes, known = (
                np.flatnonzero(np.repeat(short, length)),
                np.flatnonzero(~np.isnan(series)),
            )
            if len(holes):
                series[holes] = np.interp(holes, known, series[known])
            tally["filled"] += len(holes)
        tally["unfilled"] += int(np.isnan(values).any(axis=1).sum())
    notes = []
    if len(trips) > files:
        notes.append(f"Found {len(trips):,} trips, by their ids or times. No window joins two.")
    if tally["gaps"]:
        notes.append(f"Found {counted(tally['gaps'], 'gap')} in time. No window crosses one.")
    if tally["filled"]:
        notes.append(f"Filled {counted(tally['filled'], 'missing cell')} by linear interpolation.")
    if tally["unfilled"]:
        notes.append(f"Left out {counted(tally['unfilled'], 'row')} with cells missing.")
    return notes
