"""Seconds that each feature takes, at one and ten times the usual size.

python tests/benchmarks/features.py
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from readers import write_stream

from augbench.datasets.catalog import load_dataset
from augbench.datasets.reading import Reading
from augbench.datasets.source import Locations
from augbench.datasets.writers import write_augmented
from augbench.harness import sampler
from augbench.methods.cases import Cases
from augbench.methods.classifiers.cnn import Cnn
from augbench.methods.classifiers.minirocket import MiniRocket
from augbench.methods.quality import assess
from augbench.reports.compare import compare_scores

CASES, STREAM_ROWS, CLIPS, DATASETS = 1000, 100_000, 100, 12
SLOW_SECONDS = 4
BENCH = Path(sys.executable).with_name("bench")


def bench(line):
    shutil.rmtree("results", ignore_errors=True)
    subprocess.run([BENCH, *line.split()], check=True, capture_output=True)


def read(path, **reading):
    return load_dataset(path, Locations.from_environment(None), {}, Reading(**reading))


def write_inputs(scale):
    rng = np.random.default_rng(scale)
    y = (np.arange(CASES * scale) % 5 == 0).astype(int)
    X = (rng.normal(size=(len(y), 6, 50)).cumsum(axis=2) + y[:, None, None]).astype(np.float32)
    np.savez("cases.npz", X=X, y=y)
    write_augmented(Path("cases.ts"), read("cases.npz"), X, y, np.zeros(len(y), bool))
    write_augmented(Path("cases.csv"), read("cases.npz"), X, y, np.zeros(len(y), bool))
    flat = X.reshape(len(y), -1)
    np.savetxt("cases_TRAIN.tsv", np.column_stack([y, flat]), "%.5g", "\t")
    header = "".join(f"@attribute a{n} numeric\n" for n in range(flat.shape[1]))
    header += "@attribute class {0,1}\n@data"
    np.savetxt("cases.arff", np.column_stack([flat, y]), "%.5g", ",", header=header, comments="")
    write_stream(Path("stream.csv"), STREAM_ROWS * scale)
    stream = pd.read_csv("stream.csv", parse_dates=["time"])
    stream.to_parquet("stream.parquet")
    Path("intervals").mkdir()
    stream.drop(columns="event").to_csv("intervals/ride.csv", index=False)
    times = stream.time.to_numpy()
    events = {"start": times[::1000], "end": times[39::1000], "label": "pothole"}
    pd.DataFrame(events).to_csv("intervals/labels.csv", index=False)
    for clip in range(CLIPS * scale):
        Path(f"clips/class{y[clip]}").mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame(X[clip, :, clip % 9 :].T, columns=list("abcuvw"))
        frame.to_csv(f"clips/class{y[clip]}/{clip}.csv", index=False)
    axes = [[f"d{n}" for n in range(DATASETS * scale)], ["none", *"abcdefg"], range(10)]
    index = pd.MultiIndex.from_product(axes, names=["dataset", "method", "fold"])
    pd.Series(rng.uniform(0.7, 0.9, len(index)), index, name="value").to_csv("theirs.csv")
    return X, y


def features(X, y):
    """Each one's name, its command, and its Python call."""
    for file in ("cases.npz", "cases.ts", "cases.arff", "cases_TRAIN.tsv", "cases.csv", "clips"):
        yield f"Read `{file}`", f"inspect {file}", partial(read, file)
    for file in ("stream.csv", "stream.parquet", "intervals"):
        yield f"Read `{file}`", f"inspect {file} --window 50", partial(read, file, window=50)
    for method, suffix in (("smote", "csv"), ("vae", "npz"), ("diffusion", "npz")):
        line = f"augment cases.npz --method {method} --out more.{suffix}"
        yield f"Augment with `{method}`", line, partial(sampler(method).fit_resample, X, y)
    line = "compare theirs.csv --baseline none --out compared"
    yield "Compare", line, partial(compare_scores, "theirs.csv", "none", Path("compared"))
    real, held_out = Cases.real(X[::2], y[::2]), Cases.real(X[1::2], y[1::2])
    study = "run --dataset cases.npz --folds 2 --ratios 1 --methods"
    rocket, cnn = (kind(**kind.profiles["quick"]) for kind in (MiniRocket, Cnn))
    fakes = real.imitation(real.X[:400] + 0.1, real.y[:400])
    yield (
        "Quality measures",
        f"{study} jitter",
        lambda: assess(real, fakes, held_out, rocket.learner(real, 0), 0),
    )
    yield "`cnn`", f"{study} none --classifiers cnn", lambda: cnn.learner(real, 0).baseline(X)


def seconds(call):
    """The median of three laps, or the only lap of something slow."""
    laps = [timeit.timeit(call, number=1)]
    if laps[0] < SLOW_SECONDS:
        laps += timeit.repeat(call, number=1, repeat=2)
    return statistics.median(laps)


if __name__ == "__main__":
    table = {}
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            for name, line, call in features(*write_inputs(scale)):
                table.setdefault(name, []).extend(map(seconds, (partial(bench, line), call)))
                print(name, table[name], file=sys.stderr)
            os.chdir(Path.home())
    print(
        "| Feature | Command, 1× | Python, 1× | Command, 10× | Python, 10× |\n" + "|---" * 5 + "|"
    )
    for name, times in table.items():
        print(f"| {name} | {' | '.join(f'{value:.2f}' for value in times)} |")
