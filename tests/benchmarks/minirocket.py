"""MiniRocket and ridge on 2,500 × 6 × 50, against sktime with RidgeClassifierCV.

Both sides have 9,996 features, choose their penalty by leave-one-out, predict 500 rows, and run on
one core after a warm-up call.
"""

import statistics
import time

import numba
import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sktime.transformations.rocket import MiniRocketMultivariate
from threadpoolctl import threadpool_limits

from augbench.datasets.sources.road_sim import simulate_road
from augbench.methods.cases import Cases
from augbench.methods.classifiers.minirocket import MiniRocket


def with_sktime(X, y, test):
    rocket = MiniRocketMultivariate(random_state=0)
    model = make_pipeline(StandardScaler(), RidgeClassifierCV(alphas=np.logspace(-3, 3, 10)))
    return model.fit(rocket.fit_transform(X), y).predict(rocket.transform(test))


def with_augbench(X, y, test):
    return MiniRocket().learner(Cases.real(X, y), 0).baseline(test).argmax(axis=1)


def measured(classify, X, y):
    """Median seconds, and accuracy."""
    classify(X[:50], np.arange(50) % 2, X[:5])
    laps = []
    for _ in range(3):
        start = time.process_time()
        predicted = classify(X[:2500], y[:2500], X[2500:])
        laps.append(time.process_time() - start)
    return statistics.median(laps), (predicted == y[2500:]).mean()


def rows():
    road = simulate_road()
    order = np.random.default_rng(0).permutation(len(road.y))[:3000]
    numba.set_num_threads(1)
    with threadpool_limits(1):
        baseline, theirs = measured(with_sktime, road.X[order], road.y[order])
        seconds, ours = measured(with_augbench, road.X[order], road.y[order])
    if ours < theirs - 0.02:
        raise SystemExit(f"accuracy is {ours:.3f} against {theirs:.3f}, so the times don't compare")
    return [("MiniRocket and ridge, 2,500 × 6 × 50", baseline, seconds)]


if __name__ == "__main__":
    for job, baseline, ours in rows():
        print(f"{job}: {baseline:.3g} s against {ours:.3g} s, {baseline / ours:.1f}×")
