from dataclasses import replace

import invented
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score
from statsmodels.stats.multitest import multipletests

from augbench.reports.analysis import analyse
from augbench.reports.results import Cell, FoldFacts, ReportError
from augbench.reports.scoreboard import Arm

SKILLS = {"none": 1, "duplicate": 1, "jitter": 3, "ruin": -1}
GROUPS = np.arange(200) // 50


def verdicts(results):
    table = analyse(results).comparisons
    return dict(zip(table.method[table.primary], table.verdict[table.primary], strict=True))


def changed(results, method, change, folds=None):
    """With these fields replaced in a method's cells."""

    def one(cell):
        chosen = cell.method == method and (folds is None or cell.fold in folds)
        return replace(cell, **change) if chosen else cell

    return replace(results, cells=tuple(map(one, results.cells)))


def many(count, skills, **facts):
    datasets = [invented.dataset(f"set-{number}", **facts) for number in range(count)]
    return datasets, [cell for one in datasets for cell in invented.cells(one, skills)]


@pytest.mark.parametrize(
    "facts",
    [
        {"repeats": 2},
        {"split": "official", "repeats": 5},
        {"split": "resample", "repeats": 5},
        {"split": "grouped", "groups": np.arange(600) // 30, "cases": 600},
        {"split": "blocked", "cases": 600},
    ],
    ids=lambda facts: facts.get("split", "cv"),
)
@pytest.mark.parametrize("metric", ["macro_f1", "auroc"])
def test_each_split_kind_finds_a_large_gain_and_a_large_loss(facts, metric):
    results = replace(invented.simple(SKILLS, **facts), metric=metric)
    found = verdicts(results)
    assert (found["jitter"], found["ruin"]) == ("helps", "harms")
    assert found["duplicate"] in ("unclear", "negligible")
    assert analyse(results).winner("rides") == ("jitter", "1")


def test_cross_validation_gives_the_textbook_figures():
    results = invented.simple(SKILLS | {"jitter": 1.4}, ("0.5", "1"), repeats=2)
    facts = results.datasets[0]
    tests = {(fold.repeat, fold.fold): fold.test for fold in facts.folds}

    def scores(method, ratio):
        own = [c for c in results.cells if (c.method, c.ratio) == (method, ratio)]
        pairs = [(facts.y[tests[c.repeat, c.fold]], c.scores.argmax(axis=1)) for c in own]
        return np.array([f1_score(*pair, average="macro") for pair in pairs])

    table = analyse(results).comparisons
    for row in table.itertuples():
        gains = scores(row.method, row.ratio) - scores("none", "0")
        error = np.sqrt(gains.var(ddof=1) * (1 / 10 + 1 / 4))
        assert row.p == pytest.approx(2 * stats.t.sf(abs(gains.mean()) / error, 9))
        assert (row.ci_low, row.ci_high) == pytest.approx(
            stats.t.interval(0.95, 9, gains.mean(), error)
        )
    primary = table.primary.to_numpy()
    assert (primary == (table.ratio == "1")).all()
    holm = multipletests(table.p[primary], method="holm")[1]
    assert table.p_holm[primary].to_numpy() == pytest.approx(holm)
    holm = multipletests(table.p, method="holm")[1]
    assert table.p_holm[~primary].to_numpy() == pytest.approx(holm[~primary])


def test_reruns_of_one_split_are_not_more_samples():
    once = invented.simple(SKILLS, split="grouped", groups=GROUPS, folds=4)
    facts = once.datasets[0]
    folds = tuple(replace(fold, repeat=r) for r in range(5) for fold in facts.folds)
    cells = tuple(replace(cell, repeat=r) for r in range(5) for cell in once.cells)
    again = replace(once, datasets=(replace(facts, folds=folds),), cells=cells)
    assert analyse(again).comparisons.p.tolist() == pytest.approx(analyse(once).comparisons.p)


def test_more_seeds_cannot_outweigh_a_small_official_test_set():
    """One arm gets one more of 30 cases right, with every seed."""
    facts = invented.dataset(cases=40, split="official", repeats=20)
    right = np.eye(2, dtype=np.float32)[facts.y[10:]]
    slip = np.vstack([right[:1, ::-1], right[1:]])
    cells = [
        Cell("rides", method, "0", "ridge", repeat, 0, scores)
        for method, scores in (("none", slip), ("threshold", right))
        for repeat in range(20)
    ]
    row = analyse(invented.study([facts], cells)).comparisons.iloc[0]
    assert (row.test, row.verdict) == ("bootstrap", "unclear")
    assert 0.2 < row.p < 0.5


@pytest.mark.parametrize("cases", [400, 40_000])
def test_with_equal_seeds_the_bootstrap_gives_the_textbook_error_of_a_mean(cases):
    facts = invented.dataset(cases=cases, split="official", repeats=5)
    first = [c for c in invented.cells(facts, {"none": 1, "threshold": 1.5}) if c.repeat == 0]
    cells = [replace(cell, repeat=repeat) for cell in first for repeat in range(5)]
    row = analyse(invented.study([facts], cells, metric="accuracy")).comparisons.iloc[0]
    before, after = (cell.scores.argmax(axis=1) == facts.y[cases // 4 :] for cell in first)
    reach = 1.96 * stats.sem(1.0 * after - before)
    assert row.ci_high - row.gain == pytest.approx(reach, rel=0.1)


def test_identical_predictions_are_negligible():
    results = invented.simple({"none": 1})
    twins = tuple(replace(cell, method="duplicate", ratio="1") for cell in results.cells)
    row = analyse(replace(results, cells=results.cells + twins)).comparisons.iloc[0]
    assert (row.gain, row.p, row.verdict) == (0, 1, "negligible")


def test_the_same_gain_in_every_fold_is_judged_by_the_cases():
    facts = invented.dataset(cases=100)
    folds = tuple(FoldFacts(0, n, 80, np.arange(20 * n, 20 * n + 20)) for n in range(5))
    right = np.eye(2, dtype=np.float32)[facts.y[:20]]

    def verdict(errors):
        wrong = np.vstack([right[:errors, ::-1], right[errors:]])
        arms = (("none", wrong), ("threshold", right))
        cells = [Cell("rides", m, "0", "ridge", 0, n, s) for m, s in arms for n in range(5)]
        return verdicts(invented.study([replace(facts, folds=folds)], cells))["threshold"]

    assert (verdict(1), verdict(10)) == ("unclear", "helps")
    assert verdict(20).startswith("not testable, because the gain is the same")


@pytest.mark.parametrize(
    ("facts", "because"),
    [
        ({"split": "official", "repeats": 4}, "needs 5 repeats"),
        ({"split": "shuffled"}, "leak"),
        ({"split": "labelled"}, "leak"),
        ({"folds": 1}, "one split"),
    ],
)
def test_designs_that_cannot_be_tested_say_why(facts, because):
    analysis = analyse(invented.simple(SKILLS, **facts))
    assert analysis.comparisons.verdict.str.match(f"not testable, because .*{because}").all()
    assert analysis.comparisons.gain.notna().all()
    assert (analysis.winner("rides"), analysis.leader("rides")) == (None, ("jitter", "1"))
    assert because in analysis.headline


@pytest.mark.parametrize(
    ("change", "because"),
    [
        ({"scores": None, "status": "failed", "error": "boom"}, "2 of 5 trials failed"),
        ({"scores": None, "status": "pending"}, "2 of 5 trials did not run yet"),
        ({"scores": np.full((40, 2), np.nan, np.float32)}, "2 of 5 trials failed"),
    ],
)
def test_missing_trials_stop_their_own_test_only(change, because):
    results = invented.simple(SKILLS)
    found = verdicts(changed(results, "jitter", change, folds=(1, 3)))
    assert (found["jitter"], found["ruin"]) == (f"not testable, because {because}", "harms")
    found = verdicts(changed(results, "none", change, folds=(1, 3)))
    assert set(found.values()) == {f"not testable, because for none, {because}"}


def test_a_fold_with_one_class_is_left_out_of_auroc_and_said_to_be():
    results = invented.simple(SKILLS)
    facts = results.datasets[0]
    y = facts.y.copy()
    y[facts.folds[0].test] = 0
    analysis = analyse(replace(results, datasets=(replace(facts, y=y),), metric="auroc"))
    assert analysis.details[["wins", "ties", "losses"]].sum(axis=1).tolist() == [4, 4, 4]
    assert analysis.scores.value.notna().all()
    assert (
        "1 of 5 test folds hold one class" in analysis.diagnostics.predictions["rides"].caveats()[1]
    )


def test_a_method_that_only_matches_a_free_control_is_not_recommended():
    skills = {"none": 0.5, "class-weight": 2.5}
    results = invented.simple(skills, cases=1000)
    twins = [replace(c, method="rcgan", ratio="1") for c in results.cells if c.method != "none"]
    facts = results.datasets[0]
    perfect = np.eye(2, dtype=np.float32)[facts.y[facts.folds[0].test]]
    twins[0] = replace(twins[0], scores=perfect)
    analysis = analyse(invented.study([facts], [*results.cells, *twins]))
    assert (analysis.winner("rides")[0], analysis.leader("rides")[0]) == ("class-weight", "rcgan")
    analysis = analyse(invented.simple(skills | {"class-weight": 1.5, "rcgan": 4}, cases=1000))
    assert analysis.winner("rides")[0] == "rcgan"
    assert "It beats the best free control, class-weight." in analysis.headline


def test_an_exploratory_gain_is_never_recommended():
    facts = invented.dataset(repeats=2)
    cells = invented.cells(facts, {"none": 1, "jitter": 1})
    cells += invented.cells(facts, {"jitter": 4}, ("2",))
    cells += invented.cells(facts, {"none": -1, "jitter": 5}, classifier="cnn")
    analysis = analyse(invented.study([facts], cells))
    assert analysis.comparisons.verdict.tolist()[1:] == ["helps", "helps"]
    assert (analysis.winner("rides"), analysis.leader("rides")) == (None, ("jitter", "2"))
    assert analysis.comparisons.gain.iloc[2] > 0.6


def test_a_summary_claims_only_what_survives_the_whole_study():
    analysis = analyse(invented.study(*many(12, {"none": 1, "jitter": 1.6})))
    table = analysis.comparisons.set_index("dataset")
    alone = table[(table.verdict == "helps") & (table.p_study >= 0.05)].index
    assert len(alone)
    for dataset in alone:
        assert analysis.winner(dataset) is None
        assert analysis.summary.set_index("Dataset").Verdict[dataset] == "unconfirmed"
    within = table.drop("ALL")
    doubled = 2 * multipletests(within.p, method="holm")[1]
    assert within.p_study.to_numpy() == pytest.approx(np.minimum(1, doubled))
    assert table.p["ALL"] == pytest.approx(stats.wilcoxon(within.gain).pvalue)
    assert "Across datasets, jitter" in analysis.headline
    assert f"On {len(alone)}" in analysis.headline


def test_no_alpha_is_spent_on_a_claim_that_so_few_datasets_cannot_reach():
    analysis = analyse(invented.study(*many(6, {"none": 1, "jitter": 3})))
    within = analysis.comparisons.iloc[:-1]
    assert within.p_study.to_numpy() == pytest.approx(multipletests(within.p, method="holm")[1])
    assert not analysis.across[0].claimed
    assert "takes at least 7 real ones; this has 6" in analysis.headline


@pytest.mark.parametrize("other", [{"simulated": True}, {"split": "shuffled"}])
def test_simulated_and_leaky_datasets_are_marked_and_never_pooled(other):
    datasets, cells = many(7, {"none": 1, "jitter": 2})
    datasets[:2] = [replace(facts, **other) for facts in datasets[:2]]
    analysis = analyse(invented.study(datasets, cells))
    assert analysis.comparisons.verdict.iloc[-1].endswith("takes 6 real datasets, not 5")
    assert analysis.ranking.friedman.datasets == 5
    assert analysis.summary.Dataset.str.contains("simulated|leaky").sum() == 2


def test_each_dataset_is_pooled_at_its_own_primary_ratio():
    datasets, _ = many(6, {})
    datasets[0] = replace(datasets[0], primary_ratio="balance")
    skills = {"none": 1, "jitter": 2}
    cells = [c for facts in datasets for c in invented.cells(facts, skills, (facts.primary_ratio,))]
    table = analyse(invented.study(datasets, cells)).comparisons
    pooled = table[table.dataset == "ALL"]
    assert pooled[["ratio", "verdict"]].to_numpy().tolist() == [["primary", "helps"]]


def test_a_generator_that_fails_its_check_is_marked_and_a_copier_is_not():
    results = invented.simple({"none": 1, "duplicate": 1, "rcgan": 3, "good-gan": 1})
    facts = results.datasets[0]
    quality = invented.quality(facts, "duplicate", ("copies",))
    for fold in range(5):
        quality += invented.quality(facts, "rcgan", ("collapsed",) * (fold < 3), fold)
        quality += invented.quality(facts, "good-gan", ("collapsed",) * (fold < 1), fold)
    analysis = analyse(replace(results, quality=tuple(quality)))
    assert analysis.details.method[analysis.details.under_trained].tolist() == ["rcgan"]
    assert "under-trained" in analysis.summary.Verdict[0]


def test_cost_counts_a_generators_fit_once_for_each_fold():
    results = invented.simple({"none": 1, "rcgan": 1})
    fits = [
        replace(f, label=n) for f in invented.fits(results.datasets[0], "rcgan") for n in (0, 1)
    ]
    diagnostics = analyse(replace(results, fits=tuple(fits))).diagnostics
    assert diagnostics.seconds("rides", Arm("rcgan", "1", "ridge")) == pytest.approx(60.3)


def test_events_are_found_once_and_a_run_of_false_windows_is_one_alarm():
    y = np.array([0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0])
    chosen = np.array([1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1])
    facts = invented.dataset(
        cases=12,
        y=y,
        events=np.array([-1, -1, -1, 0, 0, -1, -1, 1, 1, -1, -1, -1]),
        groups=np.array([0] * 11 + [1]),
        background=0,
        stride_seconds=450,
    )
    facts = replace(facts, folds=(FoldFacts(0, 0, 10, np.arange(12)[::-1]),))
    cell = Cell("rides", "none", "0", "ridge", 0, 0, np.eye(2, dtype=np.float32)[chosen[::-1]])
    diagnostics = analyse(invented.study([facts], [cell])).diagnostics
    found = diagnostics.events("rides", Arm("none", "0", "ridge"))
    assert (found.events, found.recall, found.false_alarms_per_hour) == (2, 0.5, 3)


def test_bad_requests_are_one_line_errors():
    results = invented.simple(SKILLS)
    with pytest.raises(ReportError, match="unknown metric"):
        analyse(replace(results, metric="f2"))
    with pytest.raises(ReportError, match="no dataset 'ride'"):
        analyse(results).winner("ride")
    with pytest.raises(ReportError, match="shape"):
        analyse(changed(results, "jitter", {"scores": np.zeros(40, np.float32)}))
