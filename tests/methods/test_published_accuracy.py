import csv

import numpy as np
import pytest

from augbench.methods.cases import Cases
from augbench.methods.classifiers.minirocket import MiniRocket
from augbench.methods.classifiers.nearest_neighbour import NearestNeighbour


@pytest.mark.parametrize("name", ["SonyAIBORobotSurface1", "CinCECGTorso", "FordA"])
def test_official_splits_give_the_published_accuracy(shared, name):
    with (shared / "published/default_split_accuracy.csv").open() as file:
        published = next(row for row in csv.DictReader(file) if row["dataset"] == name)
    folder = shared / "data/ucr" / name
    train, test = (np.loadtxt(next(folder.glob(f"*_{part}.*"))) for part in ("TRAIN", "TEST"))
    classes, y = np.unique(train[:, 0], return_inverse=True)

    def accuracy(classifier):
        scorer = classifier.learner(Cases.real(train[:, None, 1:], y), 0).baseline
        predicted = scorer(test[:, None, 1:].astype(np.float32)).argmax(axis=1)
        return (classes[predicted] == test[:, 0]).mean()

    assert round(accuracy(NearestNeighbour()), 4) == float(published["nn_euclidean"])
    assert accuracy(MiniRocket()) == pytest.approx(float(published["minirocket"]), abs=0.03)
