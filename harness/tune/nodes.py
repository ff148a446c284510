"""Looks a joined cluster over before any trial goes out."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from augbench.harness.errors import StudyError
from augbench.harness.tune import machine

HEAD_RESOURCE = "node:__internal_head__"
SECONDS_TO_ANSWER = 30
# How long after the first listed worker has joined the others may take. One may be switched off.
SECONDS_FOR_LATECOMERS = 120

Node = dict[str, Any]


def survey() -> dict[str, float]:
    """The resources that the cluster may grow to, once it is ready for trials."""
    head = next(node for node in _alive() if HEAD_RESOURCE in node["Resources"])
    if head["NodeManagerAddress"] == "127.0.0.1":  # a private Ray, which no node can join
        return {}
    launch = _ask([head], machine.launch).get(head["NodeID"])
    if launch:
        _await_workers(launch.listed_workers)
    _refuse_other_code()
    most = launch.most if launch else {}
    growth = f", and may grow to {_resources(most)}" if any(most.values()) else ""
    _say(f"The cluster has {_resources(ray.cluster_resources())}{growth}.")
    return most


def _await_workers(listed: int) -> None:
    """Until they join, nothing tells whether they have GPUs."""
    if len(_alive()) <= listed:
        _say(f"Waiting for {listed} workers to join; `ray monitor` shows their set-up.")
    deadline = time.monotonic() + SECONDS_FOR_LATECOMERS
    while (joined := len(_alive()) - 1) < listed:
        if not joined:
            deadline = time.monotonic() + SECONDS_FOR_LATECOMERS
        elif time.monotonic() > deadline:
            _say(f"Starting with {joined} of {listed} workers.")
            return
        time.sleep(1)


def _refuse_other_code() -> None:
    """Keys hash this machine's source, so another version's results would be filed as its own."""
    nodes, ours = _alive(), machine.source_digest()
    digests = _ask(nodes, machine.source_digest)
    for node in nodes:
        if digests.get(node["NodeID"], ours) != ours:
            raise StudyError(
                f"the node {node['NodeManagerAddress']} does not have this version of augbench; "
                "install the same checkout on every node, as `ray up` does"
            )


def _ask(nodes: Sequence[Node], question: Callable[[], Any]) -> dict[str, Any]:
    """Each node's answer: None if it cannot run the question, and none at all if it is lost."""
    here = ray.get_runtime_context().get_node_id()
    task: Any = ray.remote(num_cpus=0, max_calls=1, max_retries=0)(question)
    answers, asked = {}, {}
    for name in (node["NodeID"] for node in nodes):
        if name == here:
            answers[name] = question()
        else:
            there = NodeAffinitySchedulingStrategy(name, soft=False)
            asked[task.options(scheduling_strategy=there).remote()] = name
    if asked:
        for reply in ray.wait(list(asked), num_returns=len(asked), timeout=SECONDS_TO_ANSWER)[0]:
            with suppress(ray.exceptions.RayError):
                try:
                    answers[asked[reply]] = ray.get(reply)
                except ray.exceptions.RayTaskError:
                    answers[asked[reply]] = None
    return answers


def _alive() -> list[Node]:
    return [node for node in ray.nodes() if node["Alive"]]


def _resources(amounts: dict[str, float]) -> str:
    return f"{amounts.get('CPU', 0):g} CPUs and {amounts.get('GPU', 0):g} GPUs"


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
