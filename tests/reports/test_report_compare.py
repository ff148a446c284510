import invented
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from augbench.reports import compare
from augbench.reports.results import ReportError
from augbench.reports.statistics.ranks import Friedman, SignedRanks
from augbench.reports.write import write_analysis, write_reports

WIDE = pd.DataFrame(
    {
        "dataset": ["rides"] * 5 + ["trips"] * 5,
        "fold": [*range(5)] * 2,
        "none": [0.70, 0.72, 0.69, 0.71, 0.73, 0.60, 0.62, 0.58, 0.61, 0.64],
        "jitter": [0.80, 0.83, 0.78, 0.82, 0.83, 0.61, 0.60, 0.59, 0.62, 0.62],
    }
)
LONG = WIDE.melt(["dataset", "fold"], var_name="method")[["dataset", "method", "fold", "value"]]
TEXT = LONG.to_csv(index=False)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Compares text, bytes, a path or a frame, without drawing the report."""
    monkeypatch.setattr(compare, "write_analysis", lambda analysis, out: None)

    def compared(source, baseline="none", **options):
        if isinstance(source, str | bytes):
            content, source = source, tmp_path / "given.csv"
            source.write_bytes(content.encode() if isinstance(content, str) else content)
        return compare.compare_scores(source, baseline, tmp_path / "out", **options)

    return compared


def test_k_folds_get_the_corrected_test(run):
    gains = (WIDE.jitter - WIDE.none)[:5]
    for fraction, ratio in ((None, 1 / 4), (0.5, 1)):
        t = gains.mean() / np.sqrt(gains.var() * (1 / 5 + ratio))
        row = run(TEXT, test_fraction=fraction).comparisons.iloc[0]
        assert (row.p, row.verdict) == (pytest.approx(2 * stats.t.sf(t, 4)), "helps")


SAME = {
    "frame": LONG,
    "wide frame with an index": WIDE.set_index(["dataset", "fold"]),
    "wide": WIDE.to_csv(index=False),
    "wide with row numbers": WIDE.to_csv(),
    "a column for each fold": LONG.pivot(index=["dataset", "method"], columns="fold")["value"]
    .add_prefix("Fold ")
    .to_csv(),
    "semicolons and decimal commas": LONG.to_csv(index=False, sep=";", decimal=","),
    "tabs in UTF-16": LONG.to_csv(index=False, sep="\t").encode("utf-16"),
    "BOM and CRLF": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "title, empty rows and footer": f"My scores,,,\n\n{TEXT},,,\n\nExported today\n",
    "other headers": TEXT.replace("dataset,method,fold,value", "Data Set,Model,Fold #,Score"),
    "case and spaces": TEXT.replace("rides,jitter,3", " Rides , JITTER ,3.0"),
    "a row of units": TEXT.replace("value\n", "value\n,,(no.),(share)\n"),
    "odd first spelling": TEXT.replace("rides,jitter,0", "\x1b[32mrides\x1b[0m,Jitter.,0"),
    "two files joined": TEXT.replace("rides,jitter,0", "dataset,method,fold,value\nrides,jitter,0"),
    "percent signs": LONG.assign(value=[f"{v:.0%}" for v in LONG.value]).to_csv(index=False),
    "with spreads": LONG.assign(value=[f"{v} ± 0.1" for v in LONG.value]).to_csv(index=False),
    "a row of means": WIDE.to_csv(index=False) + "Average,,0.66,0.71\n",
    "a column of notes": WIDE.assign(notes="ok").to_csv(index=False),
    "seeds on the same folds": pd.concat([LONG.assign(seed=1), LONG.assign(seed=2)]),
}


@pytest.mark.parametrize("source", SAME.values(), ids=SAME)
def test_files_as_people_save_them_give_the_clean_result(run, source):
    pd.testing.assert_frame_equal(run(source).comparisons, run(TEXT).comparisons)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("", {}, "is empty"),
        ("dataset,method,fold,value\n", {}, "no scores"),
        ("words\n", {}, "one column"),
        (b"PK\x03\x04\x00\x00\xff\x81\x00", {}, "not a text table"),
        (TEXT, {"baseline": "nome"}, "did you mean 'none'"),
        (TEXT, {"test_fraction": 20}, "between 0 and 1"),
        (TEXT.replace("0.72", "0.7z"), {}, "line 3, column 'value': '0.7z' is not a number"),
        (TEXT.replace("0.72", "inf"), {}, "line 3.*not a number"),
        (TEXT.replace("0.72", "0,72"), {}, "line 3: column 5 has a value but no header"),
        (TEXT.replace("0.72", '"1,234"'), {}, "thousands or a decimal"),
        (TEXT.replace("rides,none,1", "rides,none,0"), {}, "lines 2 and 3: two scores"),
        (TEXT.replace("rides,none,1", ",none,1"), {}, "line 3: 'dataset' is empty"),
        (TEXT.replace("trips", "ALL"), {}, "'ALL'"),
        (LONG[LONG.method == "none"], {}, "no method besides"),
        (LONG.rename(columns={"value": "auc"}).assign(f1=0.5), {}, "choose one with --metric"),
        (LONG.assign(metric="auc"), {"metric": "f1"}, "no metric 'f1'"),
        ("dataset,none,none\na,1,2\n", {}, "two columns named"),
        (pd.DataFrame(np.ones((2, 201))).add_prefix("m"), {"baseline": "m0"}, "limit is 200"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(run, source, options, message):
    with pytest.raises(ReportError, match=message) as raised:
        run(source, **options)
    assert "\n" not in str(raised.value)


def test_lower_is_better_flips_the_verdict_and_not_the_baseline(run):
    assert run(TEXT, lower_is_better=True).comparisons.verdict[0] == "harms"
    errors = LONG.assign(error_rate=1 - LONG.value).drop(columns="value")
    analysis = run(errors)
    assert analysis.comparisons.gain[0] == pytest.approx(0.102)
    assert analysis.winner("rides")[0] == "jitter"
    assert analysis.ranking.friedman.mean_ranks.tolist() == [1.5, 1.5]


def test_a_missing_score_stops_its_own_test(run):
    verdicts = run(TEXT.replace("0.78", "n/a")).comparisons.verdict
    assert verdicts[:2].tolist() == ["not testable, because it lacks 1 of 5 scores", "unclear"]


def test_a_hundred_folds_are_not_taken_for_one_cross_validation(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"fold": range(100), "none": rng.random(100), "x": rng.random(100)})
    assert "--test-fraction" in run(table).comparisons.verdict[0]
    assert run(table, test_fraction=0.1).comparisons.verdict[0] == "unclear"


def test_a_studys_own_scores_give_its_own_comparisons(tmp_path):
    results = invented.simple({"none": 1, "=1+1": 2, "duplicate": 1}, ("0.5", "1"), repeats=2)
    first = write_reports(results, tmp_path)
    again = compare.compare_scores(tmp_path / "scores.csv", "none", tmp_path / "again")
    pd.testing.assert_frame_equal(again.comparisons, first.comparisons)
    assert (tmp_path / "again" / "figures" / "forest.pdf").read_bytes().startswith(b"%PDF")
    before = (tmp_path / "scores.csv").read_bytes()
    with pytest.raises(ReportError, match="would overwrite"):
        compare.compare_scores(tmp_path / "scores.csv", "none", tmp_path / "again" / "..")
    assert (tmp_path / "scores.csv").read_bytes() == before


@pytest.fixture
def published(shared):
    folder = shared / "published" / "statistics"
    figures = pd.read_csv(folder / "published_statistics.csv", dtype=str).fillna("")
    return folder, figures.set_index("table")


def test_benavolis_54_corrected_p_values(run, published):
    folder, _ = published
    table = run(folder / "benavoli2017_cv_accuracy.csv", "nbc", test_fraction=0.1).comparisons
    ours = table[(table.method == "aode") & (table.dataset != "ALL")]
    theirs = pd.read_csv(folder / "benavoli2017_nbc_vs_aode_pvalues.csv").sort_values("dataset_id")
    assert len(ours) == 54
    assert ours.p.to_numpy() == pytest.approx(theirs.p_two_sided.to_numpy(), abs=0.00051)


def figure(statistic, subject, ranking):
    friedman: Friedman = ranking.friedman
    at = {method: index for index, method in enumerate(ranking.methods)}
    match statistic:
        case "mean_rank":
            return friedman.mean_ranks[at[subject]]
        case "z_vs_C4.5" | "p_vs_C4.5":
            return friedman.z_test(at[subject], at["C4.5"])[statistic[0] == "p"]
        case "rank_z_p_unadjusted":
            return friedman.z_test(*(at[method] for method in subject.split(" vs ")))[1]
        case "nemenyi_cd_0.05" | "nemenyi_cd_0.10":
            return friedman.nemenyi(float(statistic[-4:]))
    return {
        "friedman_chi2": friedman.chi2,
        "friedman_p": friedman.p,
        "iman_davenport_F": friedman.iman_davenport,
        "iman_davenport_p": friedman.iman_davenport_p,
    }.get(statistic)


@pytest.mark.parametrize(
    ("table", "file", "lower", "count"),
    [
        ("demsar2006", "demsar2006_table6_ranks.csv", True, 14),
        ("garcia_herrera2008", "garcia_herrera2008_accuracy.csv", False, 14),
    ],
)
def test_the_published_friedman_figures(run, published, table, file, lower, count):
    folder, figures = published
    ranking = run(folder / file, "C4.5", lower_is_better=lower).ranking
    checked = 0
    for statistic, subject, printed in figures.loc[table].to_numpy():
        if (ours := figure(statistic, subject, ranking)) is not None:
            # Demšar works on from ranks that he has rounded.
            margin = {"abs": 0.006} if table == "demsar2006" else {"rel": 1e-3}
            assert ours == pytest.approx(float(printed), **margin), (statistic, subject)
            checked += 1
    assert checked == count


def test_demsars_signed_ranks(run, published):
    analysis = run(published[0] / "demsar2006_table6_auc.csv", "C4.5")
    test: SignedRanks = next(c.estimate for c in analysis.across if c.arm.method == "C4.5+m")
    assert (test.r_plus, test.r_minus) == (93, 12)
    assert analysis.ranking.friedman.chi2 == pytest.approx(9.857, abs=0.001)


def test_the_published_cliques_and_their_report(run, published, tmp_path):
    folder, figures = published
    analysis = run(folder / "cd_diagram_example.csv", "clf1")
    expected = {frozenset(names.split()) for names in figures.loc["cd_diagram_example"].subject}
    assert set(map(frozenset, analysis.ranking.cliques)) == expected
    write_analysis(analysis, tmp_path)
    assert "Critical-difference diagram" in (tmp_path / "report.html").read_text()
