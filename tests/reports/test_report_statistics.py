import itertools

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from augbench.reports.statistics.multiplicity import holm, holm_levels
from augbench.reports.statistics.paired import Estimate, NotTestable, corrected_t_test, plain_t_test
from augbench.reports.statistics.ranks import Friedman, SignedRanks, cliques, datasets_needed
from augbench.reports.statistics.selection import corrected_over_folds

DIFFERENCES = np.array([0.03, 0.01, 0.04, -0.01, 0.02, 0.05])


def test_the_plain_test_is_scipys():
    ours, theirs = plain_t_test(DIFFERENCES), stats.ttest_1samp(DIFFERENCES, 0)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.interval() == pytest.approx(tuple(theirs.confidence_interval()))


def test_the_corrected_test_and_its_posterior_follow_the_formula():
    error = np.sqrt(DIFFERENCES.var(ddof=1) * (1 / 6 + 0.2))
    posterior = stats.t(5, DIFFERENCES.mean(), error)
    ours = corrected_t_test(DIFFERENCES, 0.2)
    assert ours.p == pytest.approx(2 * posterior.cdf(0))
    better, equivalent, worse = ours.chances(0.01)
    assert (better, worse) == pytest.approx((posterior.sf(0.01), posterior.cdf(-0.01)))
    assert better + equivalent + worse == pytest.approx(1)


@pytest.mark.parametrize("differences", [[], [0.1], [0.3 - 0.2, 0.2 - 0.1, 0.8 - 0.7]])
def test_one_fold_or_a_constant_gain_is_not_testable(differences):
    with pytest.raises(NotTestable):
        corrected_t_test(differences, 0.25)


def test_no_difference_at_all_has_p_one():
    assert corrected_t_test([0.1 + 0.2 - 0.3, 0, 0], 0.25).p == 1


@pytest.mark.parametrize("df", [1, 2, 4, 24, 500])
@pytest.mark.parametrize("alpha", [0.05, 0.0005])
def test_the_detectable_gain_is_found_at_least_four_times_in_five(df, alpha):
    rng = np.random.default_rng(df)
    gain = Estimate(0, 1, df).detectable(alpha)
    t = (gain + rng.normal(size=20_000)) / np.sqrt(rng.chisquare(df, 20_000) / df)
    assert 0.79 < np.mean(t > stats.t.isf(alpha / 2, df)) <= (0.9 if df > 20 else 1)


@pytest.mark.parametrize("seed", range(20))
def test_holm_is_statsmodels_and_its_levels_agree_with_it(seed):
    p = np.random.default_rng(seed).random(8) ** 5
    rejected, adjusted, *_ = multipletests(p, method="holm")
    assert holm(p) == pytest.approx(adjusted)
    assert ((p < holm_levels(p)) == rejected).all()


@pytest.mark.parametrize("count", [6, 14, 40, 200])
def test_signed_ranks_equal_scipys(count):
    differences = np.random.default_rng(count).normal(0.2, 1, count)
    theirs = stats.wilcoxon(differences, correction=True)
    ours = SignedRanks(differences)
    assert ours.p == pytest.approx(theirs.pvalue, rel=1e-3)
    assert min(ours.r_plus, ours.r_minus) == theirs.statistic


def test_signed_ranks_are_exact_under_ties_that_round_off_hides():
    differences = [0.3 - 0.2, 0.1 - 0.2, 0.8 - 0.7, 0.2, 0.2, 0, 0.5, -0.3]
    signed = np.array([3, -3, 3, 5.5, 5.5, 8, -7])
    sums = np.array(list(itertools.product([-1, 1], repeat=7))) @ np.abs(signed)
    assert SignedRanks(differences).p == pytest.approx(np.mean(np.abs(sums) >= signed.sum()))
    assert SignedRanks(np.zeros(9)).p == 1


def test_the_signed_rank_interval_holds_the_shifts_that_the_test_accepts():
    differences = np.random.default_rng(1).normal(0.5, 1, 12)
    low, high = SignedRanks(differences).interval()
    shifts = (low - 1e-6, low + 1e-6, high - 1e-6, high + 1e-6)
    accepted = [stats.wilcoxon(differences - shift).pvalue > 0.05 for shift in shifts]
    assert accepted == [False, True, True, False]


@pytest.mark.parametrize("methods", [1, 3, 10])
def test_the_fewest_datasets_that_can_reach_the_level(methods):
    needed = datasets_needed(methods)
    enough, short = (SignedRanks(np.arange(1, n + 1)).p * methods for n in (needed, needed - 1))
    assert enough < 0.05 <= short


def test_friedman_is_scipys_where_there_are_no_ties():
    scores = np.random.default_rng(0).random((12, 4))
    ours = Friedman.of(scores)
    assert (ours.chi2, ours.p) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    assert Friedman.of(np.tile([3.0, 1, 2], (5, 1))).mean_ranks.tolist() == [1, 3, 2]


@pytest.mark.parametrize("methods", [2, 5, 200])
def test_the_critical_difference_follows_the_studentized_range(methods):
    friedman = Friedman(np.arange(methods) + 1.0, 10)
    expected = stats.studentized_range.ppf(0.95, methods, np.inf) / np.sqrt(2)
    assert friedman.nemenyi() / friedman.rank_error == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_no_clique_spans_two_methods_that_differ(seed):
    rng = np.random.default_rng(seed)
    ranks, differ = rng.random(7), np.triu(rng.random((7, 7)) < 0.3, 1)
    found = cliques(ranks, differ | differ.T)
    assert found
    for clique in found:
        under = np.flatnonzero((ranks >= ranks[clique].min()) & (ranks <= ranks[clique].max()))
        assert not differ[np.ix_(under, under)].any()


def test_a_clear_winner_keeps_its_gain():
    gains = np.random.default_rng(0).normal(0, 0.01, (6, 5))
    gains[2] += 0.2
    corrected = corrected_over_folds(gains, np.zeros(5, dtype=int), 0.25)
    assert corrected == pytest.approx(gains[2].mean(), abs=0.002)
