"""How often each planted generator, and each fresh simulator draw, raises each quality flag.

Usage: quality_flags.py [SEEDS]. One count is one class of one seed.
"""

import sys
from collections import Counter

import numpy as np

from augbench.datasets.sources.driving_sim import simulate_driving
from augbench.datasets.sources.road_sim import simulate_road
from augbench.methods.cases import Cases
from augbench.methods.classifiers.minirocket import MiniRocket
from augbench.methods.inner_folds import inner_folds
from augbench.methods.method import spread_picks
from augbench.methods.quality import assess

ROWS = 200


def planted(real, fresh, rng):
    """By generator, its rows of every class."""
    y = np.repeat(np.arange(real.n_classes), ROWS)
    shape = (len(y), *real.X.shape[1:])
    mean, deviation = real.X.mean(axis=(0, 2))[:, None], real.X.std(axis=(0, 2))[:, None]
    classes = range(real.n_classes)
    copies = real.X[np.concatenate([spread_picks(real, c, ROWS, rng) for c in classes])]
    modes = fresh.X[np.concatenate([spread_picks(fresh, c, 1, rng) for c in classes])]
    rows = {
        "copier": (copies + 0.01 * deviation * rng.normal(size=shape), y),
        "collapsed": (modes[y] + 0.01 * deviation * rng.normal(size=shape), y),
        "noise": (mean + deviation * rng.normal(size=shape), y),
        "swapper": (fresh.X, (fresh.y + 1) % real.n_classes),
        "fresh": (fresh.X, fresh.y),
    }
    return {name: real.imitation(X.astype(np.float32), y) for name, (X, y) in rows.items()}


def flag_counts(simulate, seeds):
    counts = {}
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        cases, fresh = (
            Cases.real(drawn.X, drawn.y, drawn.groups)
            for drawn in (simulate(2 * seed), simulate(2 * seed + 1))
        )
        held = inner_folds(cases, 5, rng) == 0
        real, held_out = cases.take(~held), cases.take(held)
        learner = MiniRocket(**MiniRocket.profiles["quick"]).learner(real, seed)
        for name, synthetic in planted(real, fresh, rng).items():
            assessments = assess(real, synthetic, held_out, learner, seed).values()
            counts.setdefault(name, Counter()).update(
                "+".join(assessment.flags) or "no flag" for assessment in assessments
            )
    return counts


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    for dataset, simulate in (("road-sim", simulate_road), ("driving-sim", simulate_driving)):
        for generator, counts in flag_counts(simulate, seeds).items():
            print(f"{dataset:12} {generator:10} {dict(counts.most_common())}")
