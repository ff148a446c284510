import numpy as np
import pytest
from sklearn.base import clone

from augbench.methods.augmenters.jitter import Jitter
from augbench.methods.augmenters.rotate import Rotate
from augbench.methods.augmenters.smote import Smote
from augbench.methods.classifiers.nearest_neighbour import NearestNeighbour
from augbench.methods.method import Transform
from augbench.methods.plugin import MethodError
from augbench.methods.probes import probe
from augbench.methods.ratio import rows_wanted
from augbench.methods.recipe import Noised, Recipe
from augbench.methods.sampler import Sampler

REAL = probe((20, 6))
X, WORDS = REAL.X.astype(float) + 1e-12, np.array(["flat", "bump"])[REAL.y]


class Displace(Transform):
    name = "displace"
    share: float

    def transform(self, X, real, rng):
        return X - 6 * (rng.random((len(X), 1, 1)) < self.share)


def test_balancing_keeps_the_real_rows_and_their_labels():
    sampler = Sampler(Recipe(Smote(), (Jitter(),), Noised()), random_state=0)
    rows, labels = sampler.fit_resample(X, WORDS)
    assert np.array_equal(rows[:26], X) and labels.tolist() == [*WORDS, *["bump"] * 14]
    assert (rows[sampler.synthetic_].mean(axis=(1, 2)) > 4).all()


def test_each_call_gives_new_rows_and_a_clone_repeats_the_sequence():
    sampler = Sampler(Recipe(Jitter()), ratio=0.5, random_state=0)
    first, second = (sampler.fit_resample(X, WORDS)[0] for _ in range(2))
    assert len(first) == 39 and not np.array_equal(first, second)
    twin = clone(sampler)
    assert all(np.array_equal(twin.fit_resample(X, WORDS)[0], rows) for rows in (first, second))


@pytest.mark.parametrize("classifier", [None, NearestNeighbour()])
def test_cleaning_redraws_what_the_classifier_rejects(classifier):
    sampler = Sampler(Recipe(Displace(share=0.5), clean=True), "balance", 0, classifier)
    rows, _ = sampler.fit_resample(X, WORDS)
    assert len(rows) == 40 and (rows[26:].mean(axis=(1, 2)) > 4).all()
    assert sampler.kept_ == {"bump": pytest.approx(0.5, abs=0.2)}


def test_cleaning_gives_up_when_every_row_is_rejected():
    sampler = Sampler(Recipe(Displace(share=1), clean=True), classifier=NearestNeighbour())
    assert len(sampler.fit_resample(X, WORDS)[0]) == 26 and sampler.kept_ == {"bump": 0}


def test_flat_rows_and_channel_names_are_understood():
    assert Sampler(Recipe(Jitter())).fit_resample(X[:, 0], REAL.y)[0].shape == (40, 32)
    rows, _ = Sampler(Recipe(Rotate())).fit_resample(X, REAL.y, channels=("x", "y", "z"))
    assert rows.shape == (40, 3, 32)


def test_a_ratio_is_spread_over_the_classes_in_proportion():
    counts = np.array([7, 0, 2, 1])
    assert rows_wanted(counts, 0.5).tolist() == [4, 0, 1, 0]
    assert rows_wanted(counts, "balance").tolist() == [0, 0, 5, 6]


@pytest.mark.parametrize(
    ("rows", "labels", "ratio", "message"),
    [
        (X * np.nan, WORDS, 1, "NaN"),
        (X[:, 0, 0], WORDS, 1, "must be shaped"),
        ([[1, 2], [3]], [0, 1], 1, "one length"),
        (X, WORDS[1:], 1, "each of 26 rows"),
        (X, [None, *WORDS[1:]], 1, "missing"),
        (X, [np.nan, *REAL.y[1:]], 1, "missing"),
        (X, WORDS, "balanced", "'balance'"),
        (X, WORDS, -1, "from 0 up"),
        (X, WORDS, 1e9, "lower it"),
    ],
)
def test_bad_input_is_named(rows, labels, ratio, message):
    with pytest.raises(MethodError, match=message):
        Sampler(Recipe(Jitter()), ratio).fit_resample(rows, labels)
