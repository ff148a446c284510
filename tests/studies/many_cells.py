"""Cost per cell and the driver's memory, for 5,000 and 50,000 trivial cells.

python tests/studies/many_cells.py
"""

import runpy
import tempfile
import threading
import time
from pathlib import Path

import psutil

from augbench.harness.running import Runner

trivial_plan = runpy.run_path(Path(__file__).parents[1] / "benchmarks/harness_cost.py")[
    "trivial_plan"
]


def measure(runner, cells):
    plan, driver, megabytes = trivial_plan(cells), psutil.Process(), []
    finished = threading.Event()

    def watch():
        while not finished.wait(0.1):
            megabytes.append(driver.memory_info().rss / 2**20)

    threading.Thread(target=watch, daemon=True).start()
    with tempfile.TemporaryDirectory() as out:
        started, used = time.perf_counter(), time.process_time()
        done = runner.run(plan, Path(out), "many cells")
        wall, cpu = time.perf_counter() - started, time.process_time() - used
    finished.set()
    assert (done.trained, done.failures) == (cells, {})
    marks = [
        round(megabytes[int(share * (len(megabytes) - 1))]) for share in (0.25, 0.5, 0.75, 0.95)
    ]
    return (
        f"{cells:,} cells: {1000 * wall / cells:.2f} ms each, {1000 * cpu / cells:.2f} ms of the "
        f"driver's CPU; its MB at 25, 50, 75 and 95% of the run: {marks}"
    )


if __name__ == "__main__":
    with Runner("local") as runner:
        measure(runner, 50)  # starts Ray
        for cells in (5_000, 50_000):
            print(measure(runner, cells))
