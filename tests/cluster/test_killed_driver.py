"""kill -9 on a run with its own Ray. KILLS=20 makes this the long check."""

import os
import random
import time

from .hosts import finish, wait_for
from .probing import diary, scores, stored, while_running, write_study

KILLS = int(os.environ.get("KILLS", "1"))


def test_a_killed_run_loses_nothing_and_leaves_nothing(network):
    host = network.add("laptop")
    write_study(host, repeats=KILLS, workers=2, options={"walk": {"steps": 20}})
    idle, files = host.processes(), host.run("ls -A /tmp /dev/shm")
    run = host.start("bench run study.yaml --out unbroken")
    began = time.monotonic()
    while_running(run, lambda: stored(host, "unbroken"), "a first result")
    starting = time.monotonic() - began
    finish(run)
    completions = len(diary(host, "ended"))
    (host.home / "diary").unlink()

    rng, finished, total = random.Random(0), {}, len(stored(host, "unbroken"))
    for kill, share in enumerate(sorted(rng.uniform(0, 0.8) for _ in range(KILLS))):
        run = host.start("echo $$ >pid && exec bench run study.yaml --out broken")
        if kill % 3 == 2:  # while it plans or starts Ray
            time.sleep(rng.uniform(0.1, 0.8) * starting)
        else:  # while trials run; or, the last of many, while it stops Ray and reports
            goal = total if kill == KILLS - 1 > 0 else max(share * total, len(finished) + 1)
            while_running(run, lambda goal=goal: len(stored(host, "broken")) >= goal, "progress")
            time.sleep(rng.uniform(0, 0.2))
        host.run("kill -9 $(cat pid)")
        run.communicate()
        assert run.returncode in (-9, 137)
        wait_for(lambda: host.processes() == idle, "Ray's processes to end", 30)
        assert host.run("ls -A /tmp /dev/shm") == files
        assert finished.items() <= stored(host, "broken").items()
        finished = stored(host, "broken")
        print(f"kill {kill + 1}: {len(finished)} of {total} trials stored")

    assert f"; {len(finished)} were already done" in host.run("bench run study.yaml --out broken")
    assert finished.items() <= stored(host, "broken").items()
    assert scores(host, "broken") == scores(host, "unbroken")
    wait_for(lambda: host.processes() == idle, "Ray's processes to end", 30)
    assert host.run("ls -A /tmp /dev/shm") == files
    lost = len(diary(host, "ended")) - completions
    print(f"{len(diary(host, 'resumed'))} fits resumed; {lost} results were killed on their way")
