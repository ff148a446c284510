"""One GAN iteration at the papers' sizes, on one core, against the plain-PyTorch yardstick.

    AUGBENCH_TEST_DATA=<folder with yardstick.py> python tests/benchmarks/generators.py [--cuda]

Our side is the default training loop's whole iteration, with its batch and noise draws. With
`--cuda`, both sides run on the GPU, and our seconds are per fit of a stack.
"""

import itertools
import os
import runpy
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import torch

from augbench.methods.augmenters.rcgan import RCGAN
from augbench.methods.augmenters.unrolled_gan import UnrolledGAN
from augbench.methods.method import Checkpoints
from augbench.methods.networks.fit import Fit
from augbench.methods.networks.model import Shape
from augbench.methods.networks.training import Stack, repeatable

LAPS = 7
# title, the yardstick's job, our augmenter, shape, fits in a GPU's stack
JOBS = [
    ("RCGAN iteration", "rcgan", RCGAN(), Shape(5, 60, 2), 200),
    ("Unrolled GAN iteration, K = 10", "unrolled", UnrolledGAN(), Shape(6, 50, 1), 30),
]


def our_step(augmenter, shape, fits, device):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, shape.channels, shape.steps), np.float32)
    y = np.arange(60) % shape.classes
    model = augmenter.model(shape, compiled=device.type == "cpu")
    members = [Fit(model, shape, X, y, 1, rng, Checkpoints()) for _ in range(fits)]
    stack, counts = Stack(model, members, augmenter.batch_size, device), itertools.count(1)
    return lambda: stack.step(next(counts))


def lap(step, count, device):
    # On one core, CPU time is the time taken, less what other processes cost.
    clock = time.process_time if device.type == "cpu" else time.perf_counter
    start = clock()
    for _ in range(count):
        step()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return (clock() - start) / count


def rows(device="cpu") -> list[tuple[str, float, float]]:
    yardstick = runpy.run_path(str(Path(os.environ["AUGBENCH_TEST_DATA"], "yardstick.py")))
    device, table = torch.device(device), []
    for title, job, augmenter, shape, stacked in JOBS:
        build, count = yardstick["JOBS"][job]
        fits = stacked if device.type == "cuda" else 1
        with device:
            theirs = build()
        with repeatable():
            steps = theirs, our_step(augmenter, shape, fits, device)
            # The sides take turns, so that a slow spell of the machine hits both.
            laps = [[lap(step, count, device) for step in steps] for _ in range(LAPS + 1)]
        baseline, ours = map(statistics.median, zip(*laps[1:], strict=True))
        table.append((title, baseline, ours / fits))
    return table


if __name__ == "__main__":
    for title, baseline, ours in rows("cuda" if "--cuda" in sys.argv else "cpu"):
        print(f"{title}: {1e3 * baseline:.2f} ms → {1e3 * ours:.2f} ms, {baseline / ours:.1f}×")
