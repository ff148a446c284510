"""How long a run waits for one's own machines, on a clock that only sleeping moves."""

from types import SimpleNamespace

import pytest


@pytest.mark.parametrize(
    ("arrivals", "start", "said"),
    [
        ((0, 0), 0, ""),
        ((900, 930), 930, "Waiting for 2 workers"),
        ((900, float("inf")), 1020, "Starting with 1 of 2 workers"),
    ],
)
def test_the_first_worker_is_awaited_and_the_rest_for_two_minutes(
    monkeypatch, capsys, arrivals, start, said
):
    from augbench.harness.tune import nodes

    slept = []
    clock = SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append)
    monkeypatch.setattr(nodes, "time", clock)
    monkeypatch.setattr(nodes, "_alive", lambda: [at for at in (0, *arrivals) if at <= sum(slept)])
    nodes._await_workers(2)
    assert sum(slept) == start
    errors = capsys.readouterr().err
    assert said in errors if said else not errors
