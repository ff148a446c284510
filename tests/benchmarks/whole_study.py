"""A whole study, against a script on sktime, tsaug, imbalanced-learn and joblib.

Both sides are whole commands, with the same folds, synthetic row counts and MiniRocket features,
and all cores. Like us, the script transforms each fold's real rows once and chooses the ridge's
penalty once, on them. It stops at macro-F1, while our side starts Ray and writes the reports.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from augbench.harness.plan import make_plan
from augbench.harness.registry import Registry
from augbench.harness.study import Study
from augbench.methods.kernels.ridge import PENALTIES
from augbench.methods.ratio import rows_wanted

LAPS = 3
PEERS = os.environ.get("AUGBENCH_PEERS", str(Path(__file__).parents[2] / "build/peers"))
STUDY = Study.of(
    datasets=[
        *("SonyAIBORobotSurface1", "GunPoint", "ArrowHead", "ItalyPowerDemand", "OSULeaf"),
        *("Earthquakes", "setiawan-2022"),
    ],
    methods="duplicate,smote,jitter,time-warp,magnitude-warp,window-slice",
    split="cv",
    quality=False,
    data_dir=Path(os.environ.get("AUGBENCH_TEST_DATA", "."), "data").absolute(),
)


def peer_rows(method, X, y, wanted, rng):
    import tsaug
    from imblearn.over_sampling import SMOTE

    labels = np.repeat(np.arange(len(wanted)), wanted)
    if method == "smote":
        counts = np.bincount(y, minlength=len(wanted))
        sizes = {label: counts[label] + wanted[label] for label in np.flatnonzero(wanted)}
        flat, both = SMOTE(sampling_strategy=sizes).fit_resample(X.reshape(len(X), -1), y)
        return flat[len(X) :].reshape(-1, *X.shape[1:]), both[len(X) :]
    picks = [rng.choice(np.flatnonzero(y == c), n) for c, n in enumerate(wanted) if n]
    picked, steps = X[np.concatenate(picks)], X.shape[2]
    if method == "duplicate":
        return picked, labels
    augmenter = {
        "jitter": tsaug.AddNoise(scale=0.03),
        "time-warp": tsaug.TimeWarp(n_speed_change=4),
        "magnitude-warp": tsaug.Drift(max_drift=0.2, n_drift_points=4, kind="multiplicative"),
        "window-slice": tsaug.Crop(size=int(0.9 * steps), resize=steps),
    }[method]
    return augmenter.augment(picked.transpose(0, 2, 1)).transpose(0, 2, 1), labels


def peer_fold(X, y, fold, cells, features):
    sys.path.append(PEERS)
    from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV
    from sklearn.metrics import f1_score
    from sklearn.preprocessing import StandardScaler
    from sktime.transformations.rocket import MiniRocketMultivariate

    rocket = MiniRocketMultivariate(num_kernels=features, random_state=0).fit(X[fold.train])
    scaler = StandardScaler(copy=False)
    train = scaler.fit_transform(rocket.transform(X[fold.train]).to_numpy())
    test = scaler.transform(rocket.transform(X[fold.test]).to_numpy())
    penalty = RidgeClassifierCV(np.multiply(PENALTIES, features)).fit(train, y[fold.train]).alpha_
    rng, scores = np.random.default_rng(0), []
    for method, ratio in cells:
        rows, labels = train, y[fold.train]
        wanted = rows_wanted(np.bincount(labels), ratio)
        if wanted.any():
            new, new_labels = peer_rows(method, X[fold.train], labels, wanted, rng)
            new = np.ascontiguousarray(new, np.float32)
            made = scaler.transform(rocket.transform(new).to_numpy())
            rows, labels = np.concatenate([rows, made]), np.concatenate([labels, new_labels])
        guesses = RidgeClassifier(penalty).fit(rows, labels).predict(test)
        scores.append(f1_score(y[fold.test], guesses, average="macro"))
    return scores


def peer_study():
    plan = make_plan(STUDY, Registry())
    features = plan.toolbox.classifiers["minirocket"].features
    jobs = []
    for subject in sorted(plan.subjects.values(), key=lambda s: -s.material.dataset.X.size):
        data = subject.material.dataset
        for place, fold in subject.material.folds.items():
            cells = [(t.method, t.ratio) for t in plan.trials if t.place == place]
            jobs.append(delayed(peer_fold)(data.X, data.y, fold, cells, features))
    return np.concatenate(Parallel(n_jobs=-1)(jobs))


def script():
    return np.array(json.loads(subprocess.check_output([sys.executable, __file__])))


def ours():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(STUDY.to_yaml())
        command = [sys.executable, "-m", "augbench.harness", "run", "study.yaml"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return pd.read_csv(Path(folder, "results/scores.csv")).query("metric == 'macro_f1'").value


def rows():
    seconds, means = {script: [], ours: []}, {}
    for side in (script, ours) * LAPS:
        started = time.perf_counter()
        scores = side()
        seconds[side].append(time.perf_counter() - started)
        means[side] = f"{scores.mean():.3f} over {len(scores)} cells"
        print(f"{side.__name__}: {seconds[side][-1]:.1f} s", file=sys.stderr)
    title = f"A whole study (mean macro-F1: script {means[script]}, ours {means[ours]})"
    return [(title, *map(statistics.median, seconds.values()))]


if __name__ == "__main__":
    print(json.dumps(peer_study().tolist()))
