"""One run of the driving paper's Table II, against 180,000 epochs of the yardstick's `grid`.

Needs AUGBENCH_TEST_DATA, the folder that holds yardstick.py. Both sides run on one core.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from augbench.methods.cases import Cases
from augbench.methods.classifiers.feature_mlp import FeatureMlp

EPOCHS_OF_A_RUN = 180_000


def trips(count, rng):
    y = np.arange(count) % 2
    vigour = rng.lognormal(0.3 * y, 0.3)[:, None, None]
    return Cases.real(vigour * rng.normal(size=(count, 5, 60)).cumsum(axis=2), y)


def one_run(classifier, seed):
    """The autoencoder, the baseline, and eight combinations at three ratios, each scored."""
    rng = np.random.default_rng(seed)
    real, unlabelled = trips(60, rng), trips(178, rng)
    fakes = [real.imitation(t.X, t.y) for t in (trips(count, rng) for count in (30, 60, 90))]
    test = real.followed_by(unlabelled).X
    start = time.process_time()
    learner = classifier.learner(real, seed, unlabelled.X)
    learner.fit(real, real)(test)
    for fake in fakes:
        for train, validation in list(product([real, fake, real.followed_by(fake)], repeat=2))[1:]:
            learner.fit(train, validation)(test)
    return time.process_time() - start


def rows():
    yardstick = Path(os.environ["AUGBENCH_TEST_DATA"]) / "yardstick.py"
    printed = subprocess.check_output([sys.executable, yardstick, "grid"])
    one_run(FeatureMlp(**FeatureMlp.profiles["smoke"]), 0)
    with threadpool_limits(1):
        ours = statistics.median(one_run(FeatureMlp(), seed) for seed in range(3))
    return [("One run of Table II", json.loads(printed)["grid"] * EPOCHS_OF_A_RUN, ours)]


if __name__ == "__main__":
    for job, baseline, ours in rows():
        print(f"{job}: {baseline:.3g} s against {ours:.3g} s, {baseline / ours:.1f}×")
