"""Which cases must stay together, and how such units are dealt into folds."""

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.dataset import Dataset, Indices, Windows

_BLOCKS = 20
# A block spans at least this many window lengths, so that purging its edges leaves most of it.
_BLOCK_LENGTHS = 10


def has_groups(dataset: Dataset) -> bool:
    return dataset.groups is not None and bool((dataset.groups != dataset.groups[0]).any())


def units(dataset: Dataset, folds: int = 5, phase: float = 0.0) -> Indices:
    """Ids from 0: the groups, or else blocks of a stream, or else each case alone."""
    if dataset.groups is not None and has_groups(dataset):
        return np.unique(dataset.groups, return_inverse=True)[1]
    if dataset.windows is not None:
        return _blocks(dataset.windows, dataset.y, folds, phase)
    return np.arange(len(dataset.y))


def distinct_per(owner: Indices, member: Indices) -> Indices:
    """For each owner, how many different members it has: the units of a class, say."""
    owners = int(owner.max()) + 1
    return np.bincount(np.unique(member * owners + owner) % owners, minlength=owners)


def deal(unit: Indices, y: Indices, folds: int, rng: np.random.Generator) -> Indices:
    """A fold for each case, with units kept whole and every class spread as evenly as it can be."""
    unit = np.unique(unit, return_inverse=True)[1]
    if unit.max() + 1 == len(y):
        fold = np.empty(len(y), np.int64)
        fold[np.lexsort((rng.random(len(y)), y))] = np.arange(len(y)) % folds
        return fold

    shares = np.zeros((unit.max() + 1, y.max() + 1))
    np.add.at(shares, (unit, y), 1 / np.bincount(y)[y])
    to_come = (shares > 0).sum(axis=0)
    load = np.zeros((folds, shares.shape[1]))
    fold_of_unit = np.empty(len(shares), np.int64)
    # Heavy units go first, as light ones can even things out. The noise makes repeats differ.
    for each in np.argsort(-shares.max(axis=1) * rng.lognormal(0, 0.3, len(shares))):
        share = shares[each]
        to_come -= share > 0
        # A class that ends up in a single fold is missing from that fold's training rows.
        stranded = (load > 0) & ((load > 0).sum(axis=0) == 1) & (share > 0) & (to_come == 0)
        cost = load @ share + 1e-9 * load.sum(axis=1) + 1e6 * stranded.sum(axis=1)
        fold_of_unit[each] = cost.argmin()
        load[fold_of_unit[each]] += share
    # Numbered by first unit, so that a partition that recurs in another repeat is seen to.
    first_unit = np.unique(fold_of_unit, return_index=True)[1]
    return first_unit.argsort().argsort()[fold_of_unit[unit]]


def purge(dataset: Dataset, rows: Indices, held_out: Indices) -> Indices:
    """`rows` without the windows that overlap a held-out one or share its event.

    Between blocks of one stream a further window's length is kept clear, since neighbouring
    rows are alike even where windows do not overlap.
    """
    windows = dataset.windows
    if windows is None or not len(held_out):
        return rows
    gap = 0 if has_groups(dataset) else int((windows.stop - windows.start).max())
    start, stop = _on_one_axis(windows, gap)
    held_out = held_out[np.argsort(start[held_out])]
    reach = np.maximum.accumulate(stop[held_out])
    started = np.searchsorted(start[held_out], stop[rows] + gap)
    near = (started > 0) & (reach[started - 1] + gap > start[rows])
    if not has_groups(dataset):
        near |= (windows.event[rows] >= 0) & np.isin(windows.event[rows], windows.event[held_out])
    return rows[~near]


def _on_one_axis(windows: Windows, gap: int) -> tuple[Indices, Indices]:
    """Starts and stops, with the recordings laid end to end, over `gap` apart."""
    offset = windows.recording * (windows.stop.max() - windows.start.min() + gap + 1)
    return windows.start + offset, windows.stop + offset


def _blocks(windows: Windows, y: Indices, folds: int, phase: float) -> Indices:
    """Contiguous blocks of about equal size, cut between events. `phase` shifts the cuts."""
    start, stop = _on_one_axis(windows, 0)
    order = np.argsort(start, kind="stable")
    event, cases = windows.event[order], len(order)
    allowed = _between_events(event)
    if not len(allowed):
        return np.zeros(cases, np.int64)

    length = (stop - start).max()
    lengths = 1 + np.minimum(np.diff(start[order]), length).sum() / length
    count = max(folds, min(max(_BLOCKS, 2 * folds), int(lengths / _BLOCK_LENGTHS)))
    wanted = [(np.arange(1, count) + phase) * cases / count]
    # A rare class's events go to different blocks, or they would all be tested at once.
    for label in np.unique(y[windows.event >= 0]):
        own = np.flatnonzero((y[order] == label) & (event >= 0))
        changes = np.flatnonzero(np.diff(event[own]))
        blocks = np.searchsorted(_nearest(allowed, wanted[0]), own, side="right")
        if len(np.unique(blocks)) < min(folds, len(changes) + 1):
            changes = changes[:: max(1, len(changes) // folds)]
            wanted.append((own[changes] + own[changes + 1] + 1) / 2)
    block = np.empty(cases, np.int64)
    cuts = _nearest(allowed, np.concatenate(wanted))
    block[order] = np.searchsorted(cuts, np.arange(cases), side="right")
    return block


def _between_events(event: Indices) -> Indices:
    """The positions before which a cut would divide no event."""
    position = np.arange(len(event))
    ids = np.unique(event, return_inverse=True)[1]
    last = np.zeros(ids.max() + 1, np.int64)
    np.maximum.at(last, ids, position)
    reach = np.maximum.accumulate(np.where(event < 0, position, last[ids]))
    return np.flatnonzero(reach[:-1] == position[:-1]) + 1


def _nearest(allowed: Indices, wanted: NDArray[np.float64]) -> Indices:
    return np.unique(allowed[np.searchsorted((allowed[1:] + allowed[:-1]) / 2, wanted)])
