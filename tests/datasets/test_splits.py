from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError
from augbench.datasets.splits import (
    hold_out_validation,
    inner_groups,
    limit_labels,
    make_split,
    subsample_training,
)
from augbench.datasets.summary import summarise, too_little_to_test
from augbench.datasets.windowing import Layout, Recording, WindowRule, cut

seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32)


def cases(y, groups=None, **more):
    y = np.asarray(y)
    classes = tuple("abcdefg"[: y.max() + 1])
    groups = None if groups is None else np.asarray(groups)
    return Dataset("d", np.zeros((len(y), 1, 4), np.float32), y, classes, ("x",), groups, **more)


def stream(labels, length=20, stride=4, background=0):
    """Each reading is its own row number, so that shared readings can be seen in X."""
    recording = Recording(np.arange(len(labels))[:, None], np.asarray(labels), 0)
    rule = WindowRule(length, stride, background, max(1, length // 4))
    return replace(cut([recording], rule, Layout("s", ("a", "b", "c"), ("x",), 1, "")), groups=None)


def random_stream(seed):
    rng = np.random.default_rng(seed)
    runs = [
        run
        for _ in range(14)
        for run in ([0] * rng.integers(20, 200), [rng.integers(1, 3)] * rng.integers(5, 60))
    ]
    return stream(np.concatenate(runs), int(rng.integers(4, 30)), int(rng.integers(1, 9)))


def assert_tested_once(split, count):
    for repeat in {fold.repeat for fold in split.folds}:
        tested = np.concatenate([fold.test for fold in split.folds if fold.repeat == repeat])
        assert sorted(tested) == list(range(count))
    assert all(len(fold.test) and len(fold.train) for fold in split.folds)


@seeded
@given(seeds, st.integers(2, 10))
def test_blocks_share_no_reading_or_event_and_keep_a_gap(seed, folds):
    dataset = random_stream(seed)
    split = make_split(dataset, "auto", folds, 2, seed)
    assert split.kind == "blocked"
    assert_tested_once(split, len(dataset.y))
    for fold in split.folds:
        train, test = np.unique(dataset.X[fold.train]), np.unique(dataset.X[fold.test])
        assert np.abs(train[:, None] - test).min() > dataset.X.shape[2]
        events = dataset.windows.event
        assert set(events[fold.train]) & set(events[fold.test]) <= {-1}


@seeded
@given(seeds, st.integers(2, 25), st.integers(2, 8))
def test_groups_stay_whole_and_no_fold_is_empty(seed, n_groups, folds):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(n_groups), rng.integers(1, 40, n_groups))
    dataset = cases(rng.choice(3, len(groups), p=[0.8, 0.15, 0.05]), groups)
    split = make_split(dataset, "cv", folds, 2, seed)
    assert (split.kind, len(split.folds)) == ("grouped", 2 * min(folds, n_groups))
    assert_tested_once(split, len(groups))
    assert all(not set(groups[fold.train]) & set(groups[fold.test]) for fold in split.folds)


@seeded
@given(seeds)
def test_a_class_in_two_groups_is_always_trained_on(seed):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(12), rng.integers(5, 200, 12))
    y = rng.integers(0, 2, len(groups))
    y[np.searchsorted(groups, rng.choice(12, 2, replace=False))] = 2
    assert all(2 in y[fold.train] for fold in make_split(cases(y, groups), seed=seed).folds)


def test_two_rare_events_close_together_go_to_different_folds():
    labels = np.zeros(20_000, int)
    labels[5100:5120] = labels[5300:5320] = 1
    dataset = stream(labels)
    assert all(1 in dataset.y[fold.train] for fold in make_split(dataset).folds)


def test_grouped_folds_are_as_even_as_scikit_learns():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), rng.integers(5, 50, 60))
    y = (rng.random(len(groups)) < rng.beta(1, 5, 60)[groups]).astype(int)
    ours = [y[fold.test].sum() for fold in make_split(cases(y, groups)).folds]
    theirs = [y[test].sum() for _, test in StratifiedGroupKFold(5).split(y, y, groups)]
    assert np.ptp(ours) <= np.ptp(theirs) + 0.02 * y.sum()


def test_plain_folds_are_stratified_seeded_and_extendable():
    dataset = cases([0] * 52 + [1] * 13 + [2] * 2)
    split = make_split(dataset, repeats=2)
    counts = np.array([np.bincount(dataset.y[fold.test], minlength=3) for fold in split.folds])
    assert split.kind == "cv" and np.ptp(counts, axis=0).max() == 1

    def tests(**options):
        return [fold.test.tolist() for fold in make_split(dataset, **options).folds]

    assert tests(repeats=3)[:10] == tests(repeats=2)
    assert tests(repeats=2)[:5] != tests(repeats=2)[5:]
    assert tests(seed=1) != tests(seed=2)


def test_groups_of_one_class_each_give_folds_that_test_every_class():
    dataset = cases(np.repeat([0, 0, 1, 1, 2, 2], 9), np.repeat(range(6), 9))
    assert [set(dataset.y[fold.test]) for fold in make_split(dataset).folds] == [{0, 1, 2}] * 2


def test_official_and_resampled_splits_have_the_publishers_sizes():
    dataset = cases([0] * 5 + [1] + [0, 1] * 20, official_test=np.arange(46) >= 6)
    official, resampled = make_split(dataset), make_split(dataset, "resample")
    assert official.kind == "official"
    assert [fold.train.tolist() for fold in official.folds] == [list(range(6))] * 5
    assert all(np.bincount(dataset.y[fold.train]).tolist() == [5, 1] for fold in resampled.folds)
    assert len({tuple(fold.train) for fold in resampled.folds}) == 5
    assert_tested_once(make_split(dataset, "cv"), 46)


def test_the_papers_protocols_leak_and_say_so():
    dataset = random_stream(0)
    split = make_split(dataset, "shuffled")
    assert np.intersect1d(dataset.X[split.folds[0].train], dataset.X[split.folds[0].test]).size
    assert "too high" in summarise(dataset, split)
    trips = cases([0, 1] * 119)
    fold = make_split(trips, "labelled").folds[0]
    assert np.bincount(trips.y[fold.train]).tolist() == [30, 30]
    assert (len(fold.test), len(fold.unlabelled)) == (238, 178)
    assert fold.validation.tolist() == fold.train.tolist()


@seeded
@given(seeds)
def test_validation_shares_no_reading_with_training_or_test(seed):
    dataset = random_stream(seed)
    fold = make_split(dataset, seed=seed).folds[0]
    assume(len(np.unique(inner_groups(dataset)[fold.train])) > 7)
    held = hold_out_validation(dataset, fold, 0.25, seed)
    for other in (held.train, held.test):
        assert not np.intersect1d(dataset.X[held.validation], dataset.X[other]).size
    assert set(dataset.y[held.train]) == set(dataset.y[fold.train])


@pytest.mark.parametrize("groups", [None, np.arange(240) // 6])
def test_validation_takes_its_share_of_each_class(groups):
    dataset = cases([0, 0, 1] * 80, groups)
    held = hold_out_validation(dataset, make_split(dataset).folds[0], 0.25, 0)
    shares = np.bincount(dataset.y[held.validation]) / [128, 64]
    assert shares == pytest.approx([0.25, 0.25], abs=0.04)
    unit = inner_groups(dataset)
    assert not set(unit[held.train]) & set(unit[held.validation])


@seeded
@given(seeds)
def test_smaller_shares_are_subsets_with_every_class(seed):
    dataset = random_stream(seed)
    fold = make_split(dataset, seed=seed).folds[0]
    small, half, whole = (subsample_training(dataset, fold, s, seed).train for s in (0.01, 0.5, 1))
    assert set(small) <= set(half) <= set(whole) == set(fold.train)
    assert set(dataset.y[small]) == set(dataset.y[whole])
    assert np.abs(np.bincount(dataset.y[half]) - np.bincount(dataset.y[whole]) / 2).max() <= 0.5


def test_limited_labels_are_as_balanced_as_the_rows_allow():
    dataset = cases([0] * 100 + [1] * 10)
    fold = make_split(dataset).folds[0]
    limited = limit_labels(dataset, fold, 30, 0)
    assert np.bincount(dataset.y[limited.train]).tolist() == [22, 8]
    assert sorted([*limited.train, *limited.unlabelled]) == fold.train.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "oficial"}, "Did you mean 'official'"),
        ({"kind": "official"}, "no official split"),
        ({"folds": 1}, "at least 2"),
        ({"repeats": 0}, "at least 1"),
        ({"kind": "labelled"}, "over 60"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(DataError, match=message):
        make_split(cases([0, 1] * 10), **options)


def test_too_little_to_test():
    one_event = stream([0] * 900 + [1] * 30 + [0] * 900)
    assert "single event of 'b'" in too_little_to_test(one_event, make_split(one_event))
    a_file_each = cases([0] * 9 + [1] * 9, [0] * 9 + [1] * 9, group_kind="file")
    assert "single file" in summarise(a_file_each, make_split(a_file_each))
    assert "one class" in too_little_to_test(cases([0] * 9), None)
    enough = random_stream(0)
    assert too_little_to_test(enough, make_split(enough)) is None
