"""Plugins that tell where and how often they ran."""

import time

import diary
import numpy as np

from augbench.methods.augmenters.rcgan import RCGAN
from augbench.methods.classifier import Classifier
from augbench.methods.method import Augmenter


class Noting:
    def learn(self, real, label, rng, checkpoints):
        job = int(rng.integers(2**62))
        state = self.train(real, label, rng, diary.Watched(checkpoints, self.name, job))
        diary.note("ended", self.name, job)
        return state


class Walk(Noting, Augmenter):
    """A fit that sleeps, and whose result depends on every one of its steps."""

    name = "walk"
    costly = True
    per_class = True

    steps: int = 6

    def train(self, real, label, rng, checkpoints):
        strides = rng.normal(size=(self.steps, *real.X.shape[1:]))
        progress = checkpoints.latest() or {"done": np.array(0), "offset": 0 * strides[0]}
        for step in range(int(progress["done"]), self.steps):
            time.sleep(0.02)
            progress = {"done": np.array(step + 1), "offset": progress["offset"] + strides[step]}
            if checkpoints.due():
                checkpoints.save(progress)
        return progress

    def estimated_seconds(self, shape):
        return 0.02 * self.steps

    def generate(self, real, state, label, count, rng):
        return rng.choice(real.X[real.y == label], count) + state["offset"].astype(np.float32)


class NeuralWalk(Walk):
    name = "neural-walk"
    neural = True


class LongNeuralWalk(NeuralWalk):
    name = "long-neural-walk"

    steps: int = 12


class WatchedRcgan(Noting, RCGAN):
    name = "watched-rcgan"

    train = RCGAN.learn


class Centroid(Classifier):
    """The nearest class mean."""

    name = "centroid"

    def fit(self, train, rng):
        means = np.stack([train.X[train.y == label].mean(0) for label in range(train.n_classes)])
        diary.note("ended", self.name, float(train.X.sum(dtype=np.float64)))
        return lambda X: -((X[:, None] - means) ** 2).sum((2, 3))
