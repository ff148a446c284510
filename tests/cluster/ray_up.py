"""The path of docs/cluster.md, for real: `pytest tests/cluster/ray_up.py`. The steps run in order.

The nodes have no network, so they borrow this environment's libraries and install only augbench.
"""

import json
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from .hosts import CHECKOUT, HOME, missing, wait_for
from .probing import diary, lose_a_worker_mid_fit, scores, write_study

FILE = "docs/own-machines.yaml"
SMOKE = "bench run --suite ucr,road,driving --profile smoke"
VENV = f"{HOME}/.augbench/venv"
SSHD = "/usr/sbin/sshd -f /dev/null -h ~/.ssh/host -o StrictModes=no -o PasswordAuthentication=no"


class Cluster:
    def __init__(self, network):
        self.laptop = network.add("laptop")
        self.laptop.run("mkdir .ssh && ssh-keygen -q -t ed25519 -N '' -f .ssh/augbench")
        self.head, *self.workers = (self._node(network, name) for name in ("head", "one", "two"))
        checkout = self.laptop.home / "checkout"
        shutil.copytree(CHECKOUT, checkout, ignore=shutil.ignore_patterns(".*", "build", "results"))
        config = yaml.safe_load((checkout / FILE).read_text())
        config["provider"] |= {"head_ip": self.head.ip, "worker_ips": [w.ip for w in self.workers]}
        config["auth"]["ssh_user"] = "root"
        (checkout / FILE).write_text(yaml.safe_dump(config))

    def ray(self, command, arguments="", status=0):
        return self.laptop.run(f"cd checkout && ray {command} {FILE} {arguments}", status)

    def up(self):
        self.ray("up", "--yes --disable-usage-stats")

    def _node(self, network, name):
        host = network.add(name)
        host.run("mkdir .ssh && ssh-keygen -q -t ed25519 -N '' -f .ssh/host")
        shutil.copy(self.laptop.home / ".ssh/augbench.pub", host.home / ".ssh/authorized_keys")
        path = f"{sys.base_prefix}/bin:/usr/bin:/bin"
        # One core each, as declared to Ray, since they all share this machine's.
        settings = {"PATH": path, "PIP_NO_INDEX": 1, "RAY_OVERRIDE_RESOURCES": '{"CPU":1}'}
        if name == "head":
            del settings["RAY_OVERRIDE_RESOURCES"]
        settings["PIP_NO_BUILD_ISOLATION"] = 0  # pip reads this one backwards
        _lend_libraries(host.home / ".augbench/venv")
        settings["RAY_worker_niceness"] = host.environment["RAY_worker_niceness"]
        with (host.disk / "etc/profile").open("a") as profile:
            profile.writelines(f"export {key}='{value}'\n" for key, value in settings.items())
        host.environment["PATH"] = f"{HOME}/.augbench/bin:{path}"
        return host


def _lend_libraries(venv):
    """A .pth file's folder has its own .pth files ignored, so the checkout stays out of reach."""
    libraries = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    libraries.mkdir(parents=True)
    lent = Path(yaml.__file__).parents[1]
    (libraries / "lent.pth").write_text(f"{lent}\n")
    (venv / "bin").mkdir()
    script = Path(sys.executable).with_name("ray").read_text().partition("\n")[2]
    (venv / "bin/ray").write_text(f"#!{VENV}/bin/python\n{script}")
    (venv / "bin/ray").chmod(0o755)


@pytest.fixture(scope="module")
def cluster(network):
    assert not missing("sshd", "ssh", "rsync", "tmux")
    return Cluster(network)


def batches_run(host):
    """Ray starts the log of a process that has hosted an actor with the actor's name."""
    logs = host.disk.glob("ray/session_2*/logs/worker-*.out")
    return any(":actor_name:Worker" in log.read_text() for log in logs)


def has_ray(host):
    return any("raylet" in line or "gcs_server" in line for line in host.processes())


def test_the_smoke_suite_runs_detached_on_both_workers_and_scores_as_on_one_machine(cluster):
    cluster.head.run(SSHD)
    cluster.up()
    cluster.ray("exec", f"--tmux '{SMOKE} --out smoke'")
    wait_for(lambda: "Waiting for 2 workers" in cluster.head.run("tmux capture-pane -p"), "the run")
    for worker in cluster.workers:
        worker.run(SSHD)
    assert " done, " in cluster.ray("exec", "'bench status smoke'")
    wait_for(
        lambda: not any("bin/bench run" in line for line in cluster.head.processes()),
        "the run to end",
        seconds=1800,
    )
    status = cluster.ray("exec", "'bench status smoke'")
    assert "0 failed, 0 waiting" in status, status
    cluster.ray("rsync-down", "smoke/ ../smoke/")
    assert (cluster.laptop.home / "smoke/report.html").is_file()
    assert [batches_run(host) for host in (cluster.head, *cluster.workers)] == [False, True, True]

    cluster.laptop.run(f"{SMOKE} --out alone")
    assert scores(cluster.laptop, "smoke") == scores(cluster.laptop, "alone")
    print(f"{len(scores(cluster.laptop, 'smoke').splitlines())} equal lines of scores")


def test_only_the_source_was_sent_and_the_token_is_needed(cluster):
    config = json.loads((cluster.head.home / "ray_bootstrap_config.yaml").read_text())
    assert config["auth_mode"] == "token"
    for host in (cluster.head, *cluster.workers):
        assert not (host.home / ".augbench/source/tests").exists()
    wrong = cluster.head.run(f"{SMOKE} --out refused", 2, RAY_AUTH_TOKEN="bad" * 16)
    assert "its token is needed" in wrong


def test_a_node_with_other_code_is_refused(cluster):
    worker = cluster.workers[0]
    (file,) = worker.home.glob(".augbench/venv/lib/*/site-packages/augbench/methods/noise.py")
    original = file.read_text()
    file.write_text(f"{original}# edited\n")
    refusal = cluster.head.run(f"{SMOKE} --out refused", 2)
    file.write_text(original)
    assert f"the node {worker.ip} does not have this version" in refusal


def test_down_stops_every_node_and_up_brings_them_back(cluster):
    cluster.ray("down", "--yes")
    hosts = (cluster.head, *cluster.workers)
    wait_for(lambda: not any(map(has_ray, hosts)), "Ray to stop on every node")
    cluster.up()
    wait_for(lambda: all(map(has_ray, hosts)), "Ray to start on every node", seconds=300)


def test_own_data_and_a_plugin_reach_the_workers_and_outlast_the_loss_of_one(cluster):
    laptop, head = cluster.laptop, cluster.head
    options = {"watched-rcgan": {"iterations": 600}}
    write_study(laptop, methods=["watched-rcgan"], options=options, profile="smoke")
    for name in ("study.yaml", "rows.npz", "plugin/"):
        cluster.ray("rsync-up", f"../{name} {name}")
    lose_a_worker_mid_fit(head, cluster.workers, "watched-rcgan", "bench run study.yaml --out own")
    assert not diary(head, "began", "ended")
    assert all(diary(w, "began") and not (w.home / "plugin").exists() for w in cluster.workers)
    laptop.run("bench run study.yaml --out own")
    assert scores(head, "own") == scores(laptop, "own")
