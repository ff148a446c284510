from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augbench.datasets.errors import DataError
from augbench.datasets.windowing import Layout, Recording, WindowRule, cut

LAYOUT = Layout("s", ("a", "b", "c"), ("x", "y"), 50, "file")


def plain_windows(recording, rule):
    """The road paper's eq. 2, one window at a time."""
    start = 0
    while start + rule.length <= len(recording.labels):
        rows = slice(start, start + rule.length)
        if (recording.labels[rows] < 0).any() or recording.breaks[rows][1:].any():
            start += rule.stride if rule.fixed_grid else 1
            continue
        counts = Counter(recording.labels[rows].tolist())
        best = max((c for c in range(3) if c != rule.background), key=counts.__getitem__)
        yield start, best if counts[best] >= rule.rows_needed else rule.background
        start += rule.stride


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32), st.integers(2, 20), st.integers(1, 25), st.booleans())
def test_windows_match_a_plain_loop(seed, length, stride, has_background):
    rng = np.random.default_rng(seed)
    labels = np.r_[[0] * 20, np.repeat(rng.integers(-1, 3, 30), rng.integers(1, 30, 30))]
    breaks = (rng.random(len(labels)) < 0.01) & (np.arange(len(labels)) > 20)
    recording = Recording(rng.normal(size=(len(labels), 2)), labels, 0, breaks)
    background, needed = (0, max(1, length // 3)) if has_background else (None, 1)
    rule = WindowRule(length, stride, background, needed, fixed_grid=True)
    dataset = cut([recording], rule, LAYOUT)
    found = list(zip(dataset.windows.start, dataset.y, strict=True))
    assert found == list(plain_windows(recording, rule))
    for window, (start, _) in zip(dataset.X, found, strict=True):
        assert (window == recording.values[start : start + length].T.astype(np.float32)).all()


def test_windows_restart_after_a_gap_and_events_are_counted_apart():
    labels = np.repeat([0, 1, 0, 1], 10)
    recording = Recording(np.zeros((40, 2)), labels, 0, np.arange(40) == 13)
    dataset = cut([recording, recording], WindowRule(5, 5, 0, 2), LAYOUT)
    assert dataset.windows.start[:7].tolist() == [0, 5, 13, 18, 23, 28, 33]
    assert len(set(dataset.windows.event[dataset.y == 1])) == 4
    assert set(dataset.windows.event[dataset.y == 0]) == {-1}


def test_windows_that_cannot_fit_are_refused_with_the_remedy():
    recording = Recording(np.zeros((100_000, 2)), np.zeros(100_000, int), 0)
    with pytest.raises(DataError, match=r"limit is 2 GB. Give a longer --stride"):
        cut([recording], WindowRule(50_000, 1), LAYOUT)
    with pytest.raises(DataError, match=r"100,000 rows. Give a shorter --window"):
        cut([recording], WindowRule(100_001, 1), LAYOUT)
