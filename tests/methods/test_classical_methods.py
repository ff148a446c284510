import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.spatial.distance import cdist

from augbench.methods.augmenters.adasyn import Adasyn
from augbench.methods.augmenters.downsample import Downsample
from augbench.methods.augmenters.duplicate import Duplicate
from augbench.methods.augmenters.guided_warp import GuidedWarp
from augbench.methods.augmenters.jitter import Jitter
from augbench.methods.augmenters.magnitude_warp import MagnitudeWarp
from augbench.methods.augmenters.mixup import Mixup
from augbench.methods.augmenters.noise import Noise
from augbench.methods.augmenters.permute import Permute
from augbench.methods.augmenters.rotate import Rotate, named_triples
from augbench.methods.augmenters.scale import Scale
from augbench.methods.augmenters.smote import Smote
from augbench.methods.augmenters.spawner import Spawner
from augbench.methods.augmenters.time_stretch import TimeStretch
from augbench.methods.augmenters.time_warp import TimeWarp
from augbench.methods.augmenters.wdba import WeightedDba
from augbench.methods.augmenters.window_slice import WindowSlice
from augbench.methods.augmenters.window_warp import WindowWarp
from augbench.methods.cases import Cases
from augbench.methods.kernels.dtw import align
from augbench.methods.noise import gaussian
from augbench.methods.plugin import Unsuitable
from augbench.methods.probes import probe
from augbench.methods.timing import read_at

CLOCKS = [TimeWarp(), WindowSlice(), WindowWarp(), TimeStretch(noise=0), Downsample(noise=0)]
MIXERS = [Smote(), Adasyn(), Mixup(), Spawner(sigma=0), WeightedDba(), GuidedWarp()]
OTHERS = [Jitter(), Noise(), Scale(), MagnitudeWarp(), Permute(), Duplicate()]
by_name = {"ids": lambda method: method.name}


def rows_from(method, real, count=200, label=0, seed=0):
    return method.generate(real, {}, label, count, np.random.default_rng(seed))


def one_class(X):
    return Cases.real(X, np.zeros(len(X)))


def clocks(method, steps=101):
    """Applied to a ramp, a change of timing shows the step that each value was read from."""
    return rows_from(method, one_class(np.arange(steps).reshape(1, 1, steps)))[:, 0]


def test_gaussian_noise_is_standard_normal_and_independent():
    noise = gaussian((200_001,), np.random.default_rng(0))
    assert stats.kstest(noise, "norm").pvalue > 0.01
    assert abs(np.corrcoef(noise[:100_000] ** 2, noise[100_001:] ** 2)[0, 1]) < 0.01


def test_jitter_follows_each_channels_half_range_and_ignores_a_glitch():
    X = np.random.default_rng(0).uniform(-1, 1, (100, 2, 50)) * [[1], [1000]]
    X[0, 0, 0] = 1e6
    real = one_class(X)
    noise = Jitter().transform(real.X, real, np.random.default_rng(0)) - real.X
    assert noise.std(axis=(0, 2)) == pytest.approx([0.03, 30], rel=0.05)


def test_noise_changes_values_by_at_most_its_ratio():
    rows = rows_from(Noise(ratio=0.2), one_class(np.full((1, 1, 50), 10)))
    assert (rows.min(), rows.max()) == pytest.approx((8, 12), abs=0.01)


def test_scale_draws_one_factor_for_each_case_and_channel():
    rows = rows_from(Scale(), one_class(np.ones((1, 2, 9))), 2000)
    assert not np.ptp(rows, axis=2).any()
    assert np.cov(rows[..., 0].T) == pytest.approx(0.01 * np.eye(2), abs=0.001)


def test_magnitude_warp_is_a_cubic_spline_through_six_heights():
    curves = rows_from(MagnitudeWarp(), one_class(np.ones((1, 1, 51))), 500)[:, 0]
    spline = CubicSpline(np.arange(0, 51, 10), curves[:, ::10], axis=1)
    assert curves == pytest.approx(spline(np.arange(51)), abs=1e-5)
    assert curves[:, ::10].std() == pytest.approx(0.2, rel=0.05)


def test_interpolation_matches_numpy():
    rng = np.random.default_rng(0)
    X, positions = rng.normal(size=(4, 2, 9)), rng.uniform(-2, 11, (4, 15))
    expected = [[np.interp(p, range(9), c) for c in r] for r, p in zip(X, positions, strict=True)]
    assert read_at(X, positions) == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("sigma", [0.2, 5])
def test_time_warp_runs_forwards_from_the_first_step_to_the_last(sigma):
    read = clocks(TimeWarp(sigma=sigma))
    assert (np.diff(read) > 0).all()
    assert read[:, [0, -1]] == pytest.approx(np.tile([0, 100], (200, 1)))


def test_window_slice_keeps_nine_tenths():
    assert np.diff(clocks(WindowSlice())) == pytest.approx(0.9, abs=1e-4)


def test_window_warp_plays_a_tenth_at_half_or_twice_the_speed():
    speeds = np.diff(clocks(WindowWarp(), 1001))
    relative = speeds / np.median(speeds, axis=1, keepdims=True)
    inside = np.isclose(relative, 0.5, atol=0.01) | np.isclose(relative, 2, atol=0.01)
    assert (speeds * inside).sum(axis=1) == pytest.approx(100, abs=4)
    assert speeds.sum(axis=1) == pytest.approx(1000, abs=0.01)
    assert 70 < (relative.max(axis=1) > 1.9).sum() < 130


def test_stretching_slows_and_downsampling_hastens_about_the_middle():
    for method, low, high in ((TimeStretch(noise=0), 0.8, 1), (Downsample(noise=0), 1, 1.25)):
        read = clocks(method)
        speeds = read[:, 51] - read[:, 50]
        assert read[:, 50] == pytest.approx(50)
        assert (speeds.min(), speeds.max()) == pytest.approx((low, high), abs=0.01)


def test_permute_reorders_up_to_five_whole_segments():
    read = clocks(Permute())
    assert (np.sort(read) == np.arange(101)).all()
    assert set((np.diff(read) != 1).sum(axis=1)) == {1, 2, 3, 4}
    with pytest.raises(ValidationError, match="must not exceed"):
        Permute(min_segments=6)


def test_rotate_turns_every_triple_by_one_small_proper_rotation():
    X = np.vstack([np.eye(3), np.ones((1, 3)), np.eye(3)])[None]
    names = ("AccX", "AccY", "AccZ", "speed", "gyro_x (rad/s)", "gyro_y (rad/s)", "gyro_z (rad/s)")
    rows = rows_from(Rotate(), Cases.real(X, [0], channels=names))
    turns = rows[:, :3]
    assert (rows[:, 4:] == turns).all() and (rows[:, 3] == 1).all()
    assert turns @ turns.transpose(0, 2, 1) == pytest.approx(
        np.tile(np.eye(3), (200, 1, 1)), abs=1e-5
    )
    cosines = (np.trace(turns, axis1=1, axis2=2) - 1) / 2
    assert 14 < np.degrees(np.arccos(cosines.min())) < 15.01


def test_rotate_needs_axis_triples():
    assert named_triples(("z_max", "x_max", "y_max", "index")) == [[1, 2, 0]]
    with pytest.raises(Unsuitable, match="triples=consecutive"):
        Rotate().check(Cases.real(np.ones((2, 3, 8)), [0, 1], channels=("roll", "pitch", "yaw")))
    with pytest.raises(Unsuitable, match="in threes"):
        Rotate(triples="consecutive").check(probe(channels=4))


def test_smote_stays_between_a_row_and_its_nearest_neighbours():
    places = np.array([0, 1, 10, 11, 30, 31.0])
    rows = rows_from(Smote(neighbours=1), one_class(places[:, None, None] * np.ones((1, 2, 4))))
    assert not np.ptp(rows, axis=(1, 2)).any()
    assert set(np.floor(rows[:, 0, 0])) == {0, 10, 30}


def test_adasyn_starts_from_rows_near_another_class():
    places = np.array([0, 1, 2, 3, 50, 51, 52, 53.0])
    real = Cases.real(places.reshape(8, 1, 1), [0, 0, 0, 0, 0, 0, 1, 1])
    assert (rows_from(Adasyn(neighbours=2), real) > 10).mean() > 0.9
    assert (rows_from(Smote(neighbours=2), real) > 10).mean() < 0.5


def plain_dtw(a, b, reach):
    costs = cdist(a.T, b.T, "sqeuclidean")
    total = np.full(np.add(costs.shape, 1), np.inf)
    total[0, 0] = 0
    for (i, j), cost in np.ndenumerate(costs):
        if abs(i - j) <= reach:
            total[i + 1, j + 1] = cost + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[-1, -1]


@pytest.mark.parametrize(("steps", "reach"), [(1, 1), (2, 1), (13, 1), (13, 4), (9, 30)])
def test_dtw_finds_the_cheapest_path_through_each_cut(steps, reach):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(10, 2, steps)).astype(np.float32)
    (firsts, seconds), cuts = rng.integers(10, size=(2, 70)), rng.integers(steps, size=70)
    paths = align(rows, firsts, seconds, reach, cuts)
    for a, b, cut, padded, start, cost in zip(
        rows[firsts], rows[seconds], cuts, *paths, strict=True
    ):
        path = padded[start:]
        best = sum(plain_dtw(a[:, s], b[:, s], reach) for s in (np.s_[:cut], np.s_[cut:]))
        walked = np.square(a[:, path[:, 0]] - b[:, path[:, 1]]).sum()
        assert (cost, walked) == pytest.approx((best, best), rel=1e-4)
        assert {tuple(move) for move in np.diff(path, axis=0)} <= {(0, 1), (1, 0), (1, 1)}


def shifted_peaks():
    return one_class(np.exp(-(((np.arange(100) - [[[46]], [[54]]]) / 3) ** 2)))


@pytest.mark.parametrize("method", [Spawner(sigma=0), WeightedDba()], **by_name)
def test_averaging_after_dtw_keeps_one_full_peak(method):
    assert np.median(rows_from(method, shifted_peaks()).max(axis=2)) > 0.9


def test_guided_warp_takes_the_timing_of_the_guide_and_the_values_of_the_row():
    real = shifted_peaks()
    real.X[1] *= 0.9
    rows = rows_from(GuidedWarp(keep=1), real)[:, 0]
    assert set(rows[rows.max(axis=1) > 0.901].argmax(axis=1)) == {54}


@pytest.mark.parametrize("method", [Spawner(), WeightedDba(), GuidedWarp()], **by_name)
def test_dtw_methods_refuse_data_past_their_limit(method):
    for shape in ((5000, 12, 2000), (4, 1, 6000)):
        huge = np.broadcast_to(np.float32(0), shape)
        with pytest.raises(Unsuitable, match="at most"):
            method.check(Cases(huge, *[np.zeros(shape[0], int)] * 3, n_classes=1))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(2, 9), st.integers(1, 4), st.integers(1, 40), st.integers(0, 99))
def test_rows_stay_within_their_own_class_and_follow_the_units(size, channels, steps, seed):
    real = probe((size, 3), channels, steps, seed)
    own = real.X[real.y == 0]
    # Powers of two, so that the change of units is exact.
    units = 8.0 ** np.arange(channels, dtype=np.float32)[:, None]
    converted = Cases.real(real.X * units, real.y)
    for method in CLOCKS + MIXERS + OTHERS:
        rows = rows_from(method, real, 7, seed=seed)
        assert rows.shape == (7, channels, steps) and rows.dtype == np.float32
        assert rows_from(method, converted, 7, seed=seed) / units == pytest.approx(rows, abs=1e-4)
        if method not in OTHERS:
            assert (rows.max(axis=(0, 2)) <= own.max(axis=(0, 2)) + 1e-4).all()
            assert (rows.min(axis=(0, 2)) >= own.min(axis=(0, 2)) - 1e-4).all()


def test_listing_plugins_imports_nothing_slow():
    program = """
import importlib, pkgutil, sys
from augbench.methods import augmenters, classifiers
for package in (augmenters, classifiers):
    for found in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
        importlib.import_module(found.name)
print(*{"torch", "numba", "sklearn", "scipy", "pandas", "sktime"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
