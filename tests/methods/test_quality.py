import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from augbench.methods.cases import Cases
from augbench.methods.classifiers.nearest_neighbour import NearestNeighbour
from augbench.methods.probes import probe
from augbench.methods.quality import assess

STUDY = runpy.run_path(str(Path(__file__).parents[1] / "studies" / "quality_flags.py"))


def assessed(real, rows, held_out):
    learner = NearestNeighbour().learner(real, 0)
    return assess(real, real.imitation(rows.X, rows.y), held_out, learner, 0)


@pytest.mark.parametrize(("simulator", "classes"), [("simulate_road", 4), ("simulate_driving", 2)])
def test_planted_generators_are_flagged_for_the_right_reason(simulator, classes):
    assert STUDY["flag_counts"](STUDY[simulator], 1) == {
        "copier": {"copies": classes},
        "collapsed": {"collapsed": classes},
        "noise": {"unrealistic": classes},
        "swapper": {"wrong-class": classes},
        "fresh": {"no flag": classes},
    }


def test_repeats_of_a_few_modes_are_a_collapse():
    modes = probe((4, 4), seed=1)
    found = assessed(probe((60, 60)), modes.take(np.arange(200) % 8), probe(seed=2))
    assert [a.flags for a in found.values()] == [("collapsed",)] * 2


def test_fresh_rows_measure_as_real_ones_do():
    draws = [[probe((60, 60), seed=3 * run + i) for i in range(3)] for run in range(15)]
    found = [a.measures for draw in draws for a in assessed(*draw).values()]
    means = {name: np.mean([measures[name] for measures in found]) for name in found[0]}
    ideal = {"mmd": 0, "spectral_distance": 0, "real_or_synthetic_auroc": 0.5}
    ones = ["coverage", "spread_ratio", "nearest_ratio", "tstr_recall", "trtr_recall", "accepted"]
    assert means == pytest.approx(ideal | dict.fromkeys(ones, 1), abs=0.05)


def test_distance_measures_equal_their_definitions():
    real, rows, held = (probe((30,), channels=1, seed=seed) for seed in range(3))
    rows.X[:] = 0.5 * rows.X + 1
    a, b, c = (cases.X[:, 0].astype(float) for cases in (real, rows, held))
    kernels = [
        np.exp(-0.5 * (d / np.median(pdist(a))) ** 2).mean()
        for d in (pdist(a), pdist(b), cdist(a, b))
    ]
    expected = {
        "mmd": np.sqrt(kernels[0] + kernels[1] - 2 * kernels[2]),
        "spread_ratio": pdist(b).mean() / pdist(a).mean(),
        "nearest_ratio": np.median(cdist(b, a).min(axis=1)) / np.median(cdist(c, a).min(axis=1)),
        "coverage": (cdist(a, b).min(axis=1) <= np.sort(cdist(a, a))[:, 5]).mean(),
    }
    measures = assessed(real, rows, held)[0].measures
    assert {name: measures[name] for name in expected} == pytest.approx(expected, rel=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("steps", [1, 8])
@pytest.mark.parametrize("held", [(0, 0, 0, 0), (3, 0, 1, 0)])
def test_measures_that_cannot_be_taken_are_absent(held, steps):
    real, rows = probe((9, 1, 2, 0), steps=steps), probe((0, 20, 1, 0), steps=steps, seed=1)
    found = assessed(real, rows, probe(held, steps=steps, seed=2))
    assert set(found) == {1, 2} and set(found[1].measures) == {"accepted", "spectral_distance"}
    assert all(np.isfinite(list(a.measures.values())).all() for a in found.values())


@pytest.mark.filterwarnings("error")
def test_constant_rows_can_be_assessed():
    flat = Cases.real(np.ones((20, 2, 8)), np.arange(20) % 2)
    assert assessed(flat, flat, flat)[0].measures["spectral_distance"] == 0
    assert assessed(flat, flat.take(np.arange(0)), flat) == {}
