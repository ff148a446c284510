"""Each command, run offline, with its tables checked against the studies' own scores.csv."""

import html
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from augbench.harness.papers import driving, reproduction, road
from augbench.harness.papers.measured import Measured

PROTOCOLS = ("paper", "default")
CHAIN = "noised+unrolled-gan+clean"


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    @cache
    def run(paper):
        folder = tmp_path_factory.mktemp(paper)
        command = [sys.executable, "-m", "augbench.harness", "reproduce", paper, "--profile=smoke"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
        return done, folder / "results" / paper

    def out(paper):
        done, folder = run(paper)
        assert done.returncode == 0, done.stdout + done.stderr
        return folder

    return out


def text(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup)).strip().replace("−", "-")


def ours(out, *labels):
    """What follows the paper's figure, in the first row of the report that begins with `labels`."""
    for row in re.findall(r"<tr.*?</tr>", (out / "report.html").read_text(), re.DOTALL):
        entries = [text(entry) for entry in re.findall(r"<t[dh]\b.*?</t[dh]>", row, re.DOTALL)]
        if tuple(entries[: len(labels)]) == labels:
            return entries[len(labels) + 1 :]
    raise AssertionError(f"no row {labels}")


def scores(study, metric):
    table = pd.read_csv(study / "scores.csv", dtype={"ratio": str}).query("metric == @metric")
    return table.pivot(index=["repeat", "fold"], columns=["method", "ratio"], values="value")


def near(shown, value):
    return value < 0.001 if shown == "<0.001" else abs(float(shown) - value) < 0.00101


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize(
    ("study", "prefix", "name"),
    [("protocol", "rcgan", "combination"), ("placebo", "none#", "placebo")],
)
def test_the_best_of_24(reproduced, column, study, prefix, name):
    out = reproduced("driving")
    table = scores(out / "driving-sim" / f"{PROTOCOLS[column]}-{study}", "auroc")
    tries = table[[arm for arm in table if arm[0].startswith(prefix)]]
    best = tries.max(axis=1) - table["none", "0"]
    assert tries.shape == (3, 24)
    won = ours(out, f"Runs in which the best {name} beats the baseline")[column]
    assert won == f"{(best > 1e-9).mean():.0%} of 3"
    assert near(ours(out, f"Mean gain of the best {name}")[column], best.mean())


@pytest.mark.parametrize("column", [0, 1])
def test_tables_two_and_three(reproduced, column):
    out = reproduced("driving")
    table = scores(out / "driving-sim" / f"{PROTOCOLS[column]}-protocol", "auroc")
    for method in {method for method, _ in table} - {"none"}:
        labels = re.split("[@/]", method)
        for ratio, values in table[method].items():
            assert near(ours(out, *labels, ratio)[column], values.mean())
        won = table[method].sub(table["none", "0"], axis=0)[["0.5", "1", "1.5"]] > 1e-9
        three = out / "tables/table-iii-runs-that-beat-the-baseline-on-driving-sim-simulat.tex"
        [line] = [
            x for x in three.read_text().splitlines() if x.startswith(" & ".join(labels) + " ")
        ]
        assert re.findall(r"\d+", line.split(" & ")[4 + column]) == [
            f"{100 * w:.0f}" for w in won.mean()
        ]


def test_the_training_trips_are_told_from_the_rest(reproduced):
    out = reproduced("driving")
    study = Measured.read(out / "driving-sim/paper-protocol")
    areas = [
        roc_auc_score(np.delete(y, train), np.delete(given[:, 1], train))
        for (y, given), train in zip(study.outputs("none"), study.trains, strict=True)
    ]
    assert study.trains.shape == (3, 60)
    assert near(ours(out, "Baseline AUROC on the other trips")[0], np.mean(areas))


def test_the_mean_roc_curve_has_the_mean_area():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    runs = [(y, np.c_[np.zeros(400), y * skill + rng.normal(size=400)]) for skill in (0.5, 2)]
    x, hits = driving.mean_roc(runs)
    expected = np.mean([roc_auc_score(y, given[:, 1]) for y, given in runs])
    assert np.trapezoid(hits, x) == pytest.approx(expected, abs=0.005)


@pytest.fixture(scope="module")
def varied(reproduced, tmp_path_factory):
    """The road report from random scores, since barely trained networks all predict alike."""
    out = shutil.copytree(reproduced("road"), tmp_path_factory.mktemp("varied") / "road")
    rng = np.random.default_rng(0)
    for file in sorted(out.glob("*/*/store/store.sqlite")):
        with closing(sqlite3.connect(file)) as database, database:
            cells = "SELECT key, length(scores) / 4 FROM trials JOIN results USING (key)"
            for key, size in database.execute(f"{cells} WHERE kind = 'cell'").fetchall():
                random = rng.random(size, np.float32).tobytes()
                database.execute("UPDATE results SET scores = ? WHERE key = ?", (random, key))
    reproduction.report(out, force=True)
    return out


@pytest.mark.parametrize("column", [0, 1])
def test_the_plain_and_the_corrected_t_test(varied, column):
    table = scores(varied / "road-sim" / f"{PROTOCOLS[column]}-protocol", "macro_f1")
    test = stats.ttest_rel(table[CHAIN, "balance"], table["none", "0"])
    folds = len(table)
    corrected = test.statistic * np.sqrt((1 / folds) / (1 / folds + 1 / (folds - 1)))
    assert near(ours(varied, "p, plain paired t-test")[column], test.pvalue)
    assert near(
        ours(varied, "p, corrected paired t-test")[column], 2 * stats.t.sf(abs(corrected), test.df)
    )


def test_results_by_class(varied):
    for metric in ("precision", "recall"):
        table = scores(varied / "road-sim/default-protocol", f"{metric}:rough").mean()
        before, after = ours(varied, metric, "rough")[1].split(" → ")
        assert near(before, table["none", "0"]) and near(after, table[CHAIN, "balance"])


def test_quality_by_iteration():
    rng = np.random.default_rng(0)
    history = np.c_[rng.choice([10, 20], 300), rng.integers(1, 4, 300), rng.integers(0, 4, 300)]
    iterations, curves = road.quality_curves(history, 4)
    assert iterations.tolist() == [10, 20]
    for name, reference in (("precision", precision_score), ("recall", recall_score)):
        _, meant, given = history[history[:, 0] == 20].T
        expected = reference(meant, given, labels=[1, 2, 3], average=None)
        assert curves[name][1, 1:] == pytest.approx(expected)


def test_an_official_split_is_read_as_one_seed_and_as_five(reproduced):
    out = reproduced("ucr")
    baseline = scores(out / "ItalyPowerDemand/default-protocol", "macro_f1")["none", "0"]
    one, five = ours(out, "Mean macro-F1, real rows alone")
    assert len(baseline) == 5 and near(one, baseline[0, 0]) and near(five, baseline.mean())
    page = text((out / "report.html").read_text())
    assert "ItalyPowerDemand stands in for it" in page and "Skipped FordA" in page


@pytest.mark.parametrize("paper", ["driving", "road", "ucr"])
def test_only_the_default_protocol_gets_a_verdict(reproduced, paper):
    as_published, default = ours(reproduced(paper), "Verdict")
    assert as_published == "–"
    assert re.match("helps|harms|negligible|unclear", default)


@pytest.mark.parametrize(
    ("paper", "figures"),
    [("driving", [5, 6]), ("road", [12, 13, 14, 16, 17]), ("ucr", [])],
)
def test_every_figure_is_drawn_and_the_latex_compiles(reproduced, paper, figures, tmp_path):
    out = reproduced(paper)
    drawn = {int(file.name.split("-")[1]) for file in out.glob("figures/*.pdf")}
    assert sorted(drawn) == figures
    links = re.findall(r'href="([^"#]+\.html)"', (out / "report.html").read_text())
    assert links and all((out / link).is_file() for link in links)
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    command = ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", "report.tex"]
    done = subprocess.run(command, cwd=out, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]


def test_the_same_command_trains_nothing(reproduced, bench):
    out = reproduced("ucr")
    done = bench("reproduce", "ucr", "--profile", "smoke", "--out", out)
    assert done.returncode == 0 and "ran 0 trials" in done.stdout
    assert bench("reproduce", "road", "--profile", "smoke", "--out", out).returncode == 2


@pytest.mark.parametrize(
    ("paper", "row"),
    [("driving", "Mean gain of the best combination"), ("road", "Gain"), ("ucr", "Gain")],
)
def test_a_failed_trial_is_shown_and_never_averaged_away(reproduced, paper, row, tmp_path):
    out = shutil.copytree(reproduced(paper), tmp_path / "copy")
    doomed = "SELECT key FROM trials WHERE method LIKE '%gan%' AND repeat + fold = 0"
    for file in out.glob("*/*/store/store.sqlite"):
        with closing(sqlite3.connect(file)) as database, database:
            database.execute(f"DELETE FROM results WHERE key IN ({doomed})")
            database.execute(f"INSERT INTO failures SELECT DISTINCT key, 'Boom' FROM ({doomed})")
    reproduction.report(out)
    page = text((out / "report.html").read_text())
    assert ours(out, row) == ["–", "–"]
    assert "failed: Boom" in page and not re.search(r"\bnan\b", page, re.IGNORECASE)
