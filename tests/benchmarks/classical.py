"""Each classical method against the faster of tsaug and tsgm, where they have it.

The peers go in a folder of their own, without their dependencies:

    pip install --no-deps --target build/peers tsaug==0.2.1 tsgm==0.1.0 dtaidistance==2.5.1

AUGBENCH_PEERS names another folder. Every side makes one new row for each real row, on one core,
from float32 data in its own layout. Ours goes through `Recipe.sample`, as in a study.
tsgm's barycentres are plain Python, so one is timed, and multiplied by the number of rows.
"""

import importlib.util
import os
import statistics
import sys
import time
import types
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from augbench.methods.augmenters.jitter import Jitter
from augbench.methods.augmenters.magnitude_warp import MagnitudeWarp
from augbench.methods.augmenters.permute import Permute
from augbench.methods.augmenters.time_warp import TimeWarp
from augbench.methods.augmenters.wdba import WeightedDba
from augbench.methods.augmenters.window_slice import WindowSlice
from augbench.methods.augmenters.window_warp import WindowWarp
from augbench.methods.probes import probe
from augbench.methods.recipe import Recipe

SHAPES = ((1000, 6, 50), (200, 1, 500))


def peers():
    """Importing tsgm whole needs Keras, which its augmenters don't use, so only they are loaded."""
    folder = Path(os.environ.get("AUGBENCH_PEERS", Path(__file__).parents[2] / "build" / "peers"))
    if not (folder / "tsgm").is_dir():
        raise SystemExit(__doc__)
    sys.path.append(str(folder))
    sys.modules["tsgm.types"] = types.SimpleNamespace(Tensor=np.ndarray)
    spec = importlib.util.spec_from_file_location("peer", folder / "tsgm/models/augmentations.py")
    tsgm = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tsgm)
    return importlib.import_module("tsaug"), tsgm


def rivals(tsaug, tsgm, X):
    """By our method, the peers' calls with the same settings. `X` is (cases, steps, channels)."""
    cases, steps, _ = X.shape

    def generated(augmenter, **options):
        return partial(augmenter.generate, X, n_samples=cases, **options)

    def barycentre():
        """One pass over a row and six others, with no search for neighbours."""
        tsgm.DTWBarycentricAveraging().generate(X[:7].squeeze(), window=steps // 10 + 1)

    return {
        Jitter(): [
            partial(tsaug.AddNoise(scale=0.03).augment, X),
            generated(tsgm.GaussianNoise(), variance=0.03**2),
        ],
        MagnitudeWarp(): [
            partial(tsaug.Drift(0.2, 4, kind="multiplicative").augment, X),
            generated(tsgm.MagnitudeWarping()),
        ],
        TimeWarp(): [partial(tsaug.TimeWarp(n_speed_change=4).augment, X)],
        WindowSlice(): [partial(tsaug.Crop(round(0.9 * steps), resize=steps).augment, X)],
        WindowWarp(): [generated(tsgm.WindowWarping(), window_ratio=0.1, scales=(0.5, 2))],
        Permute(min_segments=4, max_segments=4): [generated(tsgm.SliceAndShuffle(), n_segments=4)],
        WeightedDba(): [barycentre],
    }


def seconds(call):
    laps = []
    for _ in range(4):
        start = time.process_time()
        call()
        laps.append(time.process_time() - start)
    return statistics.median(laps[1:])


def rows():
    found, modules = [], peers()
    for cases, channels, steps in SHAPES:
        real = probe((cases // 2, cases // 2), channels, steps)
        with threadpool_limits(1):
            for method, calls in rivals(*modules, real.X.transpose(0, 2, 1).copy()).items():
                ours = partial(Recipe(method).sample, real, {None: {}}, real.class_counts, 0)
                job = f"{method.name}, {cases:,} × {channels} × {steps}"
                repeats = cases if method.name == "wdba" else 1
                found.append((job, repeats * min(map(seconds, calls)), seconds(ours)))
    return found


if __name__ == "__main__":
    for job, baseline, ours in rows():
        print(f"{job}: {baseline:.3g} s against {ours:.3g} s, {baseline / ours:.1f}×")
