"""Training and test rows that share no group, event or reading."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from augbench.datasets.dataset import Dataset, Indices
from augbench.datasets.errors import DataError, counted, suggestion
from augbench.datasets.partition import deal, distinct_per, has_groups, purge, units

Kind = Literal["cv", "grouped", "blocked", "official", "resample", "shuffled", "labelled"]

REQUESTS = ("auto", "official", "resample", "cv", "shuffled", "labelled")
DEFAULT_FOLDS = 5
DEFAULT_REPEATS = 5  # of the kinds that have one fold
PAPER_LABELLED_TRIPS = 60


@dataclass(frozen=True, eq=False)
class Fold:
    """Sorted positions in the dataset."""

    repeat: int
    fold: int
    train: Indices
    test: Indices
    validation: Indices | None = None
    unlabelled: Indices | None = None


@dataclass(frozen=True, eq=False)
class Split:
    kind: Kind
    description: str
    folds: tuple[Fold, ...]


def make_split(
    dataset: Dataset,
    kind: str = "auto",
    folds: int | None = None,
    repeats: int | None = None,
    seed: int = 0,
) -> Split:
    """Only `shuffled` and `labelled`, the papers' own protocols, can leak.

    More repeats leave the earlier ones as they were, so a study can be extended.
    """
    if kind not in REQUESTS:
        raise DataError(f"There is no split {kind!r}. {suggestion(kind, REQUESTS)}")
    if folds is not None and folds < 2:
        raise DataError(f"--folds must be at least 2, not {folds}.")
    if repeats is not None and repeats < 1:
        raise DataError(f"--repeats must be at least 1, not {repeats}.")
    if kind == "auto":
        # A publisher may have split by subject without saying so, and pooling would undo that.
        kind = "official" if dataset.official_test is not None and not has_groups(dataset) else "cv"
    if kind in ("cv", "shuffled"):
        return _cross_validation(dataset, kind == "shuffled", folds, repeats or 1, seed)
    one_fold = {"official": _official, "resample": _resample, "labelled": _labelled}[kind]
    return one_fold(dataset, repeats or DEFAULT_REPEATS, seed)


def inner_groups(dataset: Dataset) -> Indices:
    """An id for each case. Any split inside a training fold must keep equal ids together."""
    return units(dataset)


def hold_out_validation(dataset: Dataset, fold: Fold, share: float, seed: int) -> Fold:
    """Move about `share` of the training rows, as whole groups, to `validation`."""
    if not 0 < share < 1:
        raise DataError(f"The validation share must lie between 0 and 1, not {share}.")
    unit, y = inner_groups(dataset)[fold.train], dataset.y[fold.train]
    parts = min(len(np.unique(unit)), 20)
    if parts < 2:
        raise DataError(f"{dataset.name}: a training fold has too few groups to validate on one.")
    rng = _generator(seed, fold.repeat, fold.fold, 1)
    part = deal(unit, y, parts, rng)
    counts = np.zeros((parts, len(dataset.classes)))
    np.add.at(counts, (part, y), 1)
    totals = counts.sum(axis=0)
    shares = counts[:, totals > 0] / totals[totals > 0]

    # Take the part that brings each class nearest to `share`, while that helps and training
    # keeps every class.
    chosen: list[int] = []
    held, miss = np.zeros(shares.shape[1]), np.inf
    while True:
        misses = ((held + shares - share) ** 2).sum(axis=1) + 1e-12 * rng.random(parts)
        misses[chosen] = np.inf
        misses[(held + shares > 1 - 1e-9).any(axis=1)] = np.inf
        if misses.min() >= miss:
            break
        chosen.append(int(misses.argmin()))
        held, miss = held + shares[chosen[-1]], misses.min()
    validation = fold.train[np.isin(part, chosen)]
    train = purge(dataset, np.setdiff1d(fold.train, validation), validation)
    if not chosen or not len(train):
        raise DataError(f"{dataset.name}: too few groups to validate and still train every class.")
    unlabelled = fold.unlabelled
    if unlabelled is not None:
        unlabelled = purge(dataset, unlabelled, validation)
    return replace(fold, train=train, validation=validation, unlabelled=unlabelled)


def subsample_training(dataset: Dataset, fold: Fold, share: float, seed: int) -> Fold:
    """Keep `share` of each class's training rows. A smaller share is a subset of a larger one.

    Windows go event by event, as if less had been recorded: thinning windows that overlap
    would take away almost no information.
    """
    if not 0 < share <= 1:
        raise DataError(f"A share of the training rows must be above 0 and at most 1, not {share}.")
    rng = _generator(seed, fold.repeat, fold.fold, 2)
    together = np.arange(len(dataset.y))
    if dataset.windows is not None:
        event, unit = dataset.windows.event, inner_groups(dataset)
        together = np.where(event >= 0, unit.max() + 1 + event, unit)
    together = np.unique(together[fold.train], return_inverse=True)[1]
    order = fold.train[np.argsort(rng.permutation(together.max() + 1)[together], kind="stable")]
    quota = np.maximum(1, np.round(share * np.bincount(dataset.y[fold.train])))
    return replace(fold, train=_first_of_each_class(order, dataset.y, quota))


def limit_labels(dataset: Dataset, fold: Fold, count: int, seed: int) -> Fold:
    """Keep labels on `count` training rows, as balanced as can be; the rest are `unlabelled`."""
    sizes = np.bincount(dataset.y[fold.train])
    if count < np.count_nonzero(sizes):
        raise DataError(f"{count} labelled rows are fewer than {dataset.name}'s classes.")
    order = _generator(seed, fold.repeat, fold.fold, 3).permutation(fold.train)
    turn = _rank_in_class(dataset.y[order])
    train = np.sort(order[np.argsort(turn, kind="stable")[:count]])
    pool = fold.train if fold.unlabelled is None else np.union1d(fold.train, fold.unlabelled)
    return replace(fold, train=train, unlabelled=np.setdiff1d(pool, train))


def _cross_validation(
    dataset: Dataset, shuffled: bool, folds: int | None, repeats: int, seed: int
) -> Split:
    made = []
    count = folds or DEFAULT_FOLDS
    for repeat in range(repeats):
        rng = _generator(seed, repeat)
        unit = np.arange(len(dataset.y))
        if not shuffled:
            unit = units(dataset, count, rng.uniform(-0.4, 0.4) if repeat else 0)
        if unit.max() == 0:
            raise DataError(f"{dataset.name} is a single case or event, which cannot be split.")
        if repeat == 0:
            count = _fold_count(unit, dataset.y, folds)
        assigned = deal(unit, dataset.y, min(count, int(unit.max()) + 1), rng)
        for fold in range(assigned.max() + 1):
            train, test = np.flatnonzero(assigned != fold), np.flatnonzero(assigned == fold)
            made.append(
                Fold(repeat, fold, train if shuffled else purge(dataset, train, test), test)
            )

    kind: Kind
    if shuffled:
        kind, how = "shuffled", "of shuffled cases, ignoring groups and overlap (the road paper's)"
    elif has_groups(dataset):
        kind, how = "grouped", f"of {counted(int(unit.max()) + 1, dataset.group_kind)}, kept whole"
    elif dataset.windows is not None:
        kind, how = "blocked", "of contiguous blocks, with a window's length kept clear between"
    elif dataset.official_test is not None:
        kind, how = "cv", "of the pooled training and test cases, stratified by class"
    else:
        kind, how = "cv", "of independent cases, stratified by class"
    again = f", repeated {repeats} times" if repeats > 1 else ""
    return Split(kind, f"{count} folds {how}{again}", tuple(made))


def _fold_count(unit: Indices, y: Indices, asked: int | None) -> int:
    """Unless told otherwise, no more folds than can each be tested on two classes."""
    spread = np.sort(distinct_per(y, unit))
    mixed = (distinct_per(unit, y) > 1).sum()
    wanted = asked or int(np.clip(max(spread[-2:][0], mixed), 2, DEFAULT_FOLDS))
    return min(wanted, int(unit.max()) + 1)


def _official_rows(dataset: Dataset) -> tuple[Indices, Indices]:
    if dataset.official_test is None:
        raise DataError(f"{dataset.name} has no official split. Use --split auto or cv.")
    test = np.flatnonzero(dataset.official_test)
    return purge(dataset, np.flatnonzero(~dataset.official_test), test), test


def _official(dataset: Dataset, repeats: int, seed: int) -> Split:
    train, test = _official_rows(dataset)
    return Split(
        "official",
        f"the publisher's {len(train):,} training and {len(test):,} test cases,"
        f" with {counted(repeats, 'seed')}",
        tuple(Fold(repeat, 0, train, test) for repeat in range(repeats)),
    )


def _resample(dataset: Dataset, repeats: int, seed: int) -> Split:
    if has_groups(dataset) or dataset.windows is not None:
        raise DataError(f"Resampling would divide {dataset.name}'s recordings. Use --split auto.")
    train, test = _official_rows(dataset)
    quota = np.bincount(dataset.y[train], minlength=len(dataset.classes))
    made = []
    for repeat in range(repeats):
        order = _generator(seed, repeat).permutation(len(dataset.y))
        train = _first_of_each_class(order, dataset.y, quota)
        made.append(Fold(repeat, 0, train, np.setdiff1d(order, train)))
    sizes = f"{len(train):,} training and {len(test):,} test cases"
    return Split("resample", f"{counted(repeats, 'stratified resample')} of {sizes}", tuple(made))


def _labelled(dataset: Dataset, repeats: int, seed: int) -> Split:
    every = np.arange(len(dataset.y))
    if len(every) <= PAPER_LABELLED_TRIPS:
        raise DataError(
            f"The labelled split needs over {PAPER_LABELLED_TRIPS} cases;"
            f" {dataset.name} has {len(every)}."
        )
    whole = (Fold(repeat, 0, every, every) for repeat in range(repeats))
    made = (limit_labels(dataset, fold, PAPER_LABELLED_TRIPS, seed) for fold in whole)
    return Split(
        "labelled",
        f"{counted(repeats, 'draw')} of {PAPER_LABELLED_TRIPS} labelled cases that train and"
        f" validate, tested on all {len(every):,}, themselves included (the driving paper's)",
        tuple(replace(fold, validation=fold.train) for fold in made),
    )


def _generator(seed: int, *place: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, len(place), *place])


def _rank_in_class(y: Indices) -> Indices:
    """For each row, how many earlier rows have its class."""
    by_class = np.argsort(y, kind="stable")
    rank = np.empty(len(y), np.int64)
    rank[by_class] = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
    return rank


def _first_of_each_class(order: Indices, y: Indices, quota: Indices) -> Indices:
    return np.sort(order[_rank_in_class(y[order]) < quota[y[order]]])
