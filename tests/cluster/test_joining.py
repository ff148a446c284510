"""A cluster started by hand, joined with --address. Workers join only in the last test."""

import re

import pytest

from .hosts import SUBNET
from .probing import lose_a_worker_mid_fit, scores, write_study

START = """RAY_USAGE_STATS_REPORT_URL=disabled ray start --disable-usage-stats \
    --resources='{"TPU":0}' --object-store-memory=100000000"""


def machine(network, name):
    host = network.add(name)
    # Where this file is missing, `ray start` asks cloud metadata addresses who it is.
    (host.home / "ray_bootstrap_config.yaml").write_text("{}")
    (host.home / ".ray").mkdir()
    (host.home / ".ray" / "auth_token").write_text("c0ffee" * 8)
    return host


@pytest.fixture(scope="module")
def head(network):
    host = machine(network, "head")
    host.run(f"{START} --head --num-cpus=0 --include-dashboard=false")
    write_study(host)
    return host


def refusal(host, address):
    output = host.run(f"timeout 60 bench run study.yaml --address {address}", 2)
    assert output.count("\n") == 1, output
    assert output.startswith(f"bench: cannot join the Ray cluster at {address}: ")
    return output


def test_a_cluster_with_no_cpu_and_no_way_to_get_one_is_refused(head):
    output = head.run("timeout 60 bench run study.yaml --address auto", 2)
    assert output.splitlines()[-1].startswith("bench: no node of this cluster offers a CPU")


@pytest.mark.parametrize(
    ("address", "reasons"),
    [(f"{SUBNET}.99:6379", "timed out|No route to host"), (f"{SUBNET}.10", "give HOST:PORT")],
)
def test_a_dead_or_partial_address_gives_one_line(head, address, reasons):
    assert re.search(reasons, refusal(head, address))


def test_a_port_that_is_not_the_clusters_names_the_right_one(head):
    server = head.start("timeout 60 python -u -m http.server 8000")
    assert server.stdout.readline().startswith("Serving")
    assert f"a node only of {head.ip}:6379" in refusal(head, f"{head.ip}:8000")


def test_the_wrong_token_is_named(head):
    command = f"timeout 60 bench run study.yaml --address {head.ip}:6379"
    rays_own_warning, ours = head.run(command, 2, RAY_AUTH_TOKEN="bad" * 16).splitlines()
    assert "InvalidAuthToken" in rays_own_warning
    assert "its token is needed" in ours


def test_a_machine_outside_the_cluster_is_sent_to_the_head(network, head):
    laptop = machine(network, "laptop")
    write_study(laptop)
    assert "run the command on the head" in refusal(laptop, f"{head.ip}:6379")


def test_a_plain_run_ignores_a_running_ray_and_its_variable(head):
    """Had it joined, it would have found no CPU."""
    head.run("bench run study.yaml --out alone", RAY_ADDRESS=f"{head.ip}:6379")
    assert b"walk" in scores(head, "alone")


def test_a_fit_moves_from_a_lost_node_with_its_checkpoint(network, head):
    workers = [machine(network, f"worker{number}") for number in (1, 2)]
    for worker in workers:
        worker.run(f"{START} --address={head.ip}:6379 --num-cpus=1")
    command = f"bench run study.yaml --address {head.ip}:6379 --out together"
    lose_a_worker_mid_fit(head, workers, "walk", command)
    head.run("test -f alone/scores.csv || bench run study.yaml --out alone")
    assert scores(head, "together") == scores(head, "alone")
