from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge as PlainRidge

from augbench.methods.augmenters.duplicate import Duplicate
from augbench.methods.cases import Cases
from augbench.methods.classifiers.minirocket import MiniRocket, RocketFeatures
from augbench.methods.kernels.ridge import Ridge, left_out_residuals
from augbench.methods.kernels.rocket import HEAVY_TAPS, Rocket, output_quantiles, spread_dilations
from augbench.methods.recipe import Recipe


def hard_cases(count, seed=0):
    rng = np.random.default_rng(seed)
    y = (np.arange(count) % 4 == 0).astype(int)
    return Cases.real(rng.normal(size=(count, 2, 30)) * (1 + 0.2 * y[:, None, None]), y)


@pytest.fixture(scope="module")
def sktime():
    """sktime's own code, run as plain Python, since compiling it takes many seconds."""
    import numba

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numba.config, "DISABLE_JIT", True)
        from sktime.transformations.rocket import _minirocket_multi_numba as reference
    return reference


@pytest.mark.parametrize("shape", [(66, 3, 20), (3, 1, 150), (3, 12, 9)])
def test_transform_equals_sktimes(sktime, shape):
    X = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    rocket = Rocket.fitted(X, 420, np.random.default_rng(1))
    # Other rows than those that gave the biases, which may tie with them.
    X = np.random.default_rng(2).normal(size=shape).astype(np.float32)
    reads = rocket.reads.reshape(-1, shape[1])
    parts = reads.sum(axis=1), np.nonzero(reads)[1], rocket.dilations, rocket.biases_per_kernel
    parameters = (*(part.astype(np.int32) for part in parts), rocket.biases)
    expected = sktime._transform_multi(X, parameters)
    assert np.isclose(rocket.transform(X), expected, atol=1e-6).mean() > 0.9995


@pytest.mark.parametrize("steps", [9, 50, 500, 1639])
@pytest.mark.parametrize("per_kernel", [1, 24, 119])
def test_dilations_equal_sktimes(sktime, steps, per_kernel):
    expected = sktime._fit_dilations(steps, 84 * per_kernel, 32)
    assert np.array_equal(spread_dilations(steps, per_kernel), expected)


def test_biases_are_quantiles_of_a_plain_convolution():
    rng = np.random.default_rng(0)
    examples, levels = rng.normal(size=(84, 3, 40)).astype(np.float32), rng.random((84, 2))
    biases = output_quantiles(examples, np.tile([True, False, True], (84, 1)), 2, levels.ravel())
    for kernel, heavy in enumerate(HEAVY_TAPS):
        weights = np.zeros(17)
        weights[::2], weights[2 * heavy] = -1, 2
        output = np.correlate(examples[kernel, [0, 2]].sum(axis=0), weights, "same")
        expected = np.quantile(output, levels[kernel])
        assert biases[2 * kernel : 2 * kernel + 2] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("width", [10, 100])
@pytest.mark.parametrize("weighting", ["equal", "unequal", "some zero"])
def test_ridge_equals_scikit_learns(width, weighting):
    rng = np.random.default_rng(0)
    features = rng.normal(0.3, 1, (50, width)).astype(np.float32)
    targets = np.eye(3)[rng.integers(3, size=50)]
    weights = np.ones(50) if weighting == "equal" else rng.uniform(0.2, 3, 50)
    weights[::4] *= weighting != "some zero"
    ridge = Ridge(features[:30], targets[:30], np.arange(30))
    coefficients, intercepts = ridge.solve(weights, features[30:], targets[30:])
    plain = PlainRidge(ridge.penalty).fit(features, targets, 30 * weights / weights.sum())
    assert coefficients == pytest.approx(plain.coef_.T, abs=1e-4)
    assert intercepts == pytest.approx(plain.intercept_, abs=1e-4)


def test_left_out_residuals_equal_refitting_without_each_group():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30, 40)).astype(np.float32)
    targets, groups = np.eye(2)[rng.integers(2, size=30)], rng.integers(14, size=30)
    residuals = left_out_residuals(np.tril(features @ features.T), targets, groups, 4.0)
    for group in set(groups):
        out = groups == group
        predicted = PlainRidge(4.0).fit(features[~out], targets[~out]).predict(features[out])
        assert residuals[out] == pytest.approx(targets[out] - predicted, abs=1e-4)


def test_near_copies_within_a_group_do_not_weaken_the_penalty():
    rng = np.random.default_rng(0)
    group = np.arange(240) // 4
    features = rng.normal(size=(60, 80))[group] + rng.normal(0, 0.01, (240, 80))
    arrays = features.astype(np.float32), np.eye(2)[rng.integers(2, size=60)][group]
    assert Ridge(*arrays, group).penalty == 80 > 100 * Ridge(*arrays, np.arange(240)).penalty


@pytest.mark.parametrize("count", [60, 400])
def test_duplicating_every_training_row_changes_no_score(count):
    real, test = hard_cases(count), hard_cases(300, seed=1).X
    classifier = MiniRocket(features=168)
    learner = classifier.learner(real, 0)
    expected = learner.baseline(test)
    assert len(set(expected.argmax(axis=1))) == 2
    copies = Recipe(Duplicate()).sample(real, {None: {}}, real.class_counts, 0).cases
    assert np.array_equal(learner.fit(real.followed_by(copies))(test), expected)
    twice = Cases.real(np.tile(real.X, (2, 1, 1)), np.tile(real.y, 2))
    assert np.array_equal(classifier.learner(twice, 0).baseline(test), expected)


def test_a_channels_unit_and_offset_do_not_matter():
    real, test = hard_cases(80), hard_cases(50, seed=1).X
    gain, offset = np.float32([[1], [1000]]), np.float32([[9.8], [0]])
    converted = replace(real, X=real.X * gain + offset)
    expected = MiniRocket(features=168).learner(real, 0).baseline(test)
    scores = MiniRocket(features=168).learner(converted, 0).baseline(test * gain + offset)
    assert scores == pytest.approx(expected, abs=0.02)


def test_test_rows_changed_in_place_are_scored_afresh():
    scorer = MiniRocket(features=84).learner(hard_cases(40), 0).baseline
    test, other = hard_cases(9, seed=1).X, hard_cases(9, seed=2).X
    scorer(test)
    test[:] = other
    assert np.array_equal(scorer(test), scorer(other))


@pytest.mark.parametrize("distance", [1, 30])
@pytest.mark.parametrize("real_weight", [0, 1])
@pytest.mark.parametrize(("rows", "width"), [(3000, 100), (100, 400)])
def test_ridge_is_exact_on_collapsed_rows_far_from_the_real_ones(
    rows, width, real_weight, distance
):
    rng = np.random.default_rng(0)
    y = np.arange(2 * rows) % 2
    features = rng.normal(size=(2 * rows, 5)) @ rng.normal(0, 0.4, (5, width)) + y[:, None] - 0.5
    features[rows:] = distance * rng.normal(size=width) + rng.normal(0, 0.1, (2, width))[y[rows:]]
    features, targets = features.astype(np.float32), np.eye(2)[y]
    weights = np.repeat([real_weight, 1.0], rows)
    ridge = Ridge(features[:rows], targets[:rows], np.arange(rows))
    coefficients, intercepts = ridge.solve(weights, features[rows:], targets[rows:])
    plain = PlainRidge(ridge.penalty)
    plain.fit(features.astype(float), targets, rows * weights / weights.sum())
    used = features[weights > 0]
    assert used @ coefficients + intercepts == pytest.approx(plain.predict(used), abs=0.01)


@pytest.mark.parametrize(("rows", "width", "rare"), [(3000, 252, 2), (400, 2016, 80)])
def test_ridge_is_exact_on_near_copies_with_a_heavily_weighted_class(rows, width, rare):
    rng = np.random.default_rng(0)
    y = (np.arange(rows) < rare).astype(int)
    X = rng.normal(size=(4, 1, 40))[np.where(y, 3, np.arange(rows) % 3)]
    real = Cases.real(X + rng.normal(0, 1e-4, X.shape), y)
    features, targets = RocketFeatures(real, width, 0).of_real, np.eye(2)[y]
    ridge, weights = Ridge(features, targets, np.arange(rows)), rows / 2 / np.bincount(y)[y]
    coefficients, intercepts = ridge.solve(weights, features[:0], targets[:0])
    plain = PlainRidge(ridge.penalty).fit(features.astype(float), targets, weights)
    assert features @ coefficients + intercepts == pytest.approx(plain.predict(features), abs=1e-3)


def test_the_order_of_real_and_extra_rows_does_not_matter():
    real, extra, test = hard_cases(60), hard_cases(20, seed=2), hard_cases(30, seed=1).X
    learner = MiniRocket(features=168).learner(real, 0)
    first, last = (learner.fit(a.followed_by(b))(test) for a, b in ((real, extra), (extra, real)))
    assert np.array_equal(first, last)
    assert not np.allclose(first, learner.baseline(test), atol=0.01)


def test_the_transform_centres_and_scales_its_features():
    rng = np.random.default_rng(0)
    X, (centre, gain) = hard_cases(70).X, rng.random((2, 168), np.float32)
    rocket = Rocket.fitted(X, 168, rng)
    expected = (rocket.transform(X) - centre) * gain
    assert rocket.transform(X, centre, gain) == pytest.approx(expected, abs=1e-6)
