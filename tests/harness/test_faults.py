import os
import resource
import signal
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

STUDY = ["run", "--dataset", "waves.npz", "--classifiers", "1nn", "--ratios", "1", "--folds", "2"]
FAULTY = """
    from typing import ClassVar

    def faulty(label, act):
        class Faulty(Transform):
            name: ClassVar[str] = label
            def transform(self, X, real, rng):
                return act(X, real)
        Faulty.__qualname__ = label
        return Faulty

    def spoil(X, real):
        real.X[:] = 0
        return X

    raises = faulty("raises", lambda X, real: 1 / 0)
    exits = faulty("exits", lambda X, real: __import__("sys").exit(3))
    nan = faulty("nan", lambda X, real: X * np.nan)
    spoils = faulty("spoils", spoil)
    hangs = faulty("hangs", lambda X, real: __import__("ctypes").PyDLL(None).sleep(10**6))
    segfaults = faulty("segfaults", lambda X, real: __import__("ctypes").string_at(0))
    gorges = faulty("gorges", lambda X, real: [np.ones(2**27) for _ in range(8)])
"""
CAUSES = {
    "raises": "ZeroDivisionError",
    "exits": "SystemExit: 3",
    "nan": "nan returned NaN",
    "spoils": "it changed the real rows",
    "hangs": "it ran past its limit",
    "segfaults": "its worker died",
    "gorges": "out of memory",
}
WAITS = """
    class Waits(Augmenter):
        name = "waits"
        costly = True
        def learn(self, real, label, rng, checkpoints):
            here = pathlib.Path(__file__).parent
            resumed = checkpoints.latest()
            if not resumed and not (here / "go").exists():
                checkpoints.save({"step": np.array(1.0)})
                (here / "started").touch()
                time.sleep(10**6)
            (here / "resumed").write_text(str(resumed))
            return {}
        def generate(self, real, state, label, count, rng):
            return rng.normal(size=(count, *real.X.shape[1:]))
"""


def scores(out, method):
    return pd.read_csv(out / "scores.csv").query("method == @method").value.tolist()


def test_each_fault_is_recorded_with_its_cause_and_the_rest_go_on(
    bench, command, waves, plugin, tmp_path
):
    (tmp_path / "study.yaml").write_text("{retries: 1, quality: false}")
    methods = ["--methods", ",".join([*CAUSES, "time-stretch"]), "--plugin", plugin(FAULTY)]
    done = bench(*STUDY, "study.yaml", *methods, "--trial-seconds", 15, "--trial-gigabytes", 3)
    assert done.returncode == 1, done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    page = (tmp_path / "results/report.html").read_text()
    for method, cause in CAUSES.items():
        assert f"2 × {method} on waves: {cause}" in done.stdout
        assert cause in page
    assert "(2 tries)" in done.stdout
    assert "14 failed" in command("status", "results").stdout

    command(*STUDY, "--methods", "time-stretch", "--out", "clean")
    for method in ("none", "time-stretch"):
        assert scores(tmp_path / "results", method) == scores(tmp_path / "clean", method) != []
    assert "14 to run" in command(*STUDY, "study.yaml", *methods, "--dry-run").stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind_and_the_fit_resumes(
    bench, command, waves, plugin, wait_for, tmp_path, stop
):
    arguments = [*STUDY, "--methods", "waits", "--plugin", plugin(WAITS)]
    # A background job, as CI may be, starts with SIGINT ignored; a terminal's does not.
    process = bench(*arguments, wait=False, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL))
    wait_for(lambda: list(tmp_path.glob("results/store/checkpoints/*.npz")), process)
    wait_for(lambda: "running: waits" in command("status", "results").stdout, process)
    assert "another run is using" in command(*arguments).stderr
    assert command("report", "results").returncode == 0
    children = psutil.Process(process.pid).children(recursive=True)
    sockets = [word for child in children for word in child.cmdline() if "/sockets/" in word]
    scratch = Path(sockets[0].partition("=")[2].partition("/session_")[0])
    assert scratch.is_dir()

    os.killpg(process.pid, stop)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "the same command resumes" in errors
    assert "Traceback" not in errors
    wait_for(lambda: not any(map(alive, children)))
    assert not scratch.exists()
    assert "No run is active" in command("status", "results").stdout

    (tmp_path / "go").touch()
    if stop == signal.SIGINT:
        assert bench(*arguments).returncode == 0
        assert "step" in (tmp_path / "resumed").read_text()
        assert not list(tmp_path.glob("results/store/checkpoints/*.npz"))


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_after_a_full_disk_the_store_opens_and_the_run_resumes(command, waves, tmp_path):
    arguments = [*STUDY, "--methods", "jitter", "--repeats", "40"]
    command(*arguments, "--out", "whole")
    size = (tmp_path / "whole/store/store.sqlite").stat().st_size
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size * 3 // 4, before[1]))
    try:
        full = command(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (full.returncode, "store.sqlite" in full.stderr) == (2, True)
    resumed = command(*arguments)
    assert "; 0 were already done" not in resumed.stdout
    assert scores(tmp_path / "results", "jitter") == scores(tmp_path / "whole", "jitter")
