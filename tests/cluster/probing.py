"""Small studies of the probe plugins, and what the hosts and the store say of them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import yaml

from .hosts import finish, wait_for


def write_study(host, **settings):
    """The study, its data and its plugin, on this host alone."""
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3 == 0
    np.savez(host.home / "rows.npz", X=rng.normal(size=(90, 2, 16)) + 0.3 * y[:, None, None], y=y)
    shutil.copytree(Path(__file__).with_name("plugin"), host.home / "plugin", dirs_exist_ok=True)
    study = {
        "datasets": ["rows.npz"],
        "plugins": ["plugin/probes.py"],
        "methods": ["walk"],
        "classifiers": ["centroid"],
        "ratios": [1],
        "folds": 3,
        "repeats": 1,
        "quality": False,
        "checkpoint_seconds": 0.05,
    }
    (host.home / "study.yaml").write_text(yaml.safe_dump(study | settings))


def diary(host, *events):
    file = host.home / "diary"
    entries = map(json.loads, file.read_text().split("\n")[:-1] if file.exists() else [])
    return [entry for entry in entries if entry["event"] in events]


def scores(host, out):
    return (host.home / out / "scores.csv").read_bytes()


def stored(host, out):
    """Each finished trial's duration, which a second run of it would replace."""
    file = host.home / out / "store" / "store.sqlite"
    if not file.exists():
        return {}
    with closing(sqlite3.connect(file, timeout=60)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return dict(database.execute("SELECT key, seconds FROM results")) if version else {}


def while_running(run, condition, what):
    def look():
        assert run.poll() is None, run.stdout.read()
        return condition()

    return wait_for(look, what)


def lose_a_worker_mid_fit(head, workers, method, command):
    """Runs the command, and checks that the lost fit alone starts again, from its checkpoint."""
    for worker in workers:
        (worker.home / "diary").unlink(missing_ok=True)
        (worker.home / f"hold-{method}").touch()
    run = head.start(command)
    lost = while_running(run, lambda: [w for w in workers if diary(w, "held")], "a checkpoint")[0]
    lost.kill()
    (survivor,) = (worker for worker in workers if worker is not lost)
    (survivor.home / f"hold-{method}").unlink()
    finish(run)

    def jobs(event, *hosts):
        return sorted(entry["job"] for host in hosts for entry in diary(host, event))

    assert jobs("resumed", survivor) == jobs("held", lost)
    for event in ("began", "ended"):
        assert len(set(jobs(event, *workers))) == len(jobs(event, *workers)) > 0
