import ipaddress
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import psutil
import pytest

from augbench.harness.gathering import gather
from augbench.harness.store import Store

STUDY = ["--dataset", "waves.npz", "--profile", "smoke", "--folds", "3"]
CHEAP = [*STUDY, "--classifiers", "1nn", "--ratios", "1"]
SHIFT = """
    class Shift(Transform):
        name = "shift"
        def transform(self, X, real, rng):
            return X + {step}
"""


def stored(out):
    with closing(sqlite3.connect(out / "store/store.sqlite")) as database:
        query = "SELECT key, kind, method, seconds FROM trials JOIN results USING (key)"
        return set(database.execute(query))


def test_a_study_runs_resumes_and_extends_and_equals_a_run_in_one_process(
    bench, command, waves, tmp_path
):
    out = tmp_path / "results"
    first = bench("run", *STUDY, "--ratios", "1")
    assert first.returncode == 0, first.stdout + first.stderr
    assert "ray" not in (first.stdout + first.stderr).lower()
    for name in ("report.html", "report.tex", "comparisons.csv", "resolved-study.yaml"):
        assert (out / name).stat().st_size
    assert list((out / "tables").glob("*.tex"))
    scores = pd.read_csv(out / "scores.csv")
    assert ",".join(scores) == "dataset,method,ratio,classifier,repeat,fold,metric,value"
    assert {"none", "rcgan", "unrolled-gan"} <= set(scores.method)
    before = stored(out)

    watched = (
        "from augbench.harness.cli import main\ntry: main()\nfinally: print('ray' in sys.modules)"
    )
    again = [sys.executable, "-c", f"import sys; {watched}", "run", *STUDY, "--ratios", "1"]
    printed = subprocess.run(again, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Ran 0 trials" in printed
    assert printed.endswith("False\n")

    assert bench("run", *STUDY, "--ratios", "1,balance", "--workers", "1").returncode == 0
    assert before < stored(out)
    assert {kind for _, kind, _, _ in stored(out) - before} == {"cell"}

    assert command("run", out / "resolved-study.yaml", "--out", "direct").returncode == 0
    assert (tmp_path / "direct/scores.csv").read_bytes() == (out / "scores.csv").read_bytes()


def test_every_socket_of_a_local_run_is_loopback(bench, waves):
    process = bench("run", *CHEAP, "--methods", "jitter", wait=False)
    addresses, commands = set(), set()
    while process.poll() is None:
        time.sleep(0.1)
        with suppress(psutil.Error):
            driver = psutil.Process(process.pid)
            for member in (driver, *driver.children(recursive=True)):
                commands.add(" ".join(member.cmdline()))
                ends = (end for s in member.net_connections() for end in (s.laddr, s.raddr))
                addresses |= {ipaddress.ip_address(end.ip) for end in ends if end}
    assert process.returncode == 0, process.communicate()
    assert addresses
    assert [a for a in addresses if not (getattr(a, "ipv4_mapped", None) or a).is_loopback] == []
    assert not any("dashboard/dashboard.py" in command for command in commands)


def test_a_plugin_appears_in_the_report_and_an_edit_reruns_it_alone(command, waves, plugin):
    def run(step):
        file = plugin(SHIFT.format(step=step))
        assert command("run", *CHEAP, "--methods", "jitter,shift", "--plugin", file).returncode == 0
        return stored(waves.parent / "results")

    before = run(1)
    assert "shift" in (waves.parent / "results/report.html").read_text()
    assert {method for _, _, method, _ in run(2) - before} == {"shift"}


def test_a_broken_plugin_is_named_and_stops_no_other(command, waves, plugin):
    files = [
        "--plugin",
        plugin("import absent", "bad.py"),
        "--plugin",
        plugin(SHIFT.format(step=1)),
    ]
    done = command("run", *CHEAP, "--methods", "shift", *files)
    assert done.returncode == 1
    assert "bad.py did not load: ModuleNotFoundError" in done.stdout
    assert "shift" in set(pd.read_csv("results/scores.csv").method)


def test_a_dry_run_counts_the_trials_and_writes_nothing(command, waves):
    done = command("run", *CHEAP, "--methods", "jitter,unrolled-gan", "--dry-run")
    fits, cells, checks = 3 * 2, 3 * 3, 3 + 1
    assert f"{fits + cells + checks} trials, of which {fits + cells + checks} to run" in done.stdout
    assert list(waves.parent.iterdir()) == [waves]


def test_a_suite_member_that_cannot_be_had_is_named_with_how_to_get_it(command):
    done = command("run", "--suite", "road", "--profile", "smoke", "--dry-run")
    assert done.returncode == 0
    assert "Skipped setiawan-2022" in done.stdout
    assert "--data-dir" in done.stdout
    assert "Skipped rcgan" not in done.stdout  # the simulator takes its place


def test_scores_equal_a_nearest_neighbour_fitted_by_hand(command, waves):
    from sklearn.metrics import f1_score
    from sklearn.neighbors import KNeighborsClassifier

    command("run", *CHEAP, "--methods", "none")
    with Store.reading(waves.parent / "results") as store:
        folds = gather(store).datasets[0].folds
    X, y = np.load(waves)["X"].reshape(60, -1), np.load(waves)["y"]
    expected = []
    for fold in folds:
        model = KNeighborsClassifier(1).fit(np.delete(X, fold.test, 0), np.delete(y, fold.test))
        expected.append(f1_score(y[fold.test], model.predict(X[fold.test]), average="macro"))
    found = pd.read_csv("results/scores.csv").query("metric == 'macro_f1'").sort_values("fold")
    assert found.value.tolist() == pytest.approx(expected, abs=1e-6)


def test_a_learning_curve_scores_each_share_on_the_same_test_rows(command, waves):
    command("run", *CHEAP, "--methods", "jitter", "--learning-curve", "0.5")
    with Store.reading(waves.parent / "results") as store:
        results = gather(store)
    assert {cell.synthetic_rows for cell in results.cells} == {0, 40}
    assert {cell.synthetic_rows for cell in results.by_share[0.5]} == {0, 20}
    assert {len(cell.scores) for cell in results.by_share[0.5]} == {20}


def test_a_deleted_report_is_written_again(command, waves):
    command("run", *CHEAP, "--methods", "none")
    (waves.parent / "results/report.html").unlink()
    assert "Ran 0 trials" in command("run", *CHEAP, "--methods", "none").stdout
    assert (waves.parent / "results/report.html").exists()


def test_a_class_that_cleaning_drops_whole_is_flagged(command, waves, plugin):
    file = plugin("""
        class Calm(Augmenter):
            name = "calm"
            def generate(self, real, state, label, count, rng):
                return rng.choice(real.X[real.y == 0], count)
    """)
    assert command("run", *CHEAP, "--methods", "calm+clean", "--plugin", file).returncode == 0
    with Store.reading(waves.parent / "results") as store:
        flags = {quality.label: quality.flags for quality in gather(store).quality}
    assert flags[1] == ("wrong-class",)
