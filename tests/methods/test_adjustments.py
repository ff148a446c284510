import numpy as np
import pytest
import torch
from sklearn import metrics
from sklearn.utils.class_weight import compute_sample_weight

from augbench.methods import merits
from augbench.methods.augmenters.class_weight import ClassWeight
from augbench.methods.augmenters.threshold import Threshold, best_offsets
from augbench.methods.cases import Cases
from augbench.methods.classifier import Classifier, Learner
from augbench.methods.classifiers.cnn import Cnn
from augbench.methods.inner_folds import inner_folds
from augbench.methods.networks.dcnn import weighted_passes
from augbench.methods.probes import probe


class Timid(Learner):
    """Ranks rows perfectly but never calls class 1, and records what it fits and scores."""

    def __init__(self, real):
        super().__init__(Classifier(), real, 0)
        self.calls = []

    def fit(self, train, validation=None):
        self.train = train

        def score(X):
            self.calls.append((train, X))
            return np.column_stack([np.full(len(X), 20), X.mean(axis=(1, 2))])

        return score


def test_class_weights_equal_scikit_learns():
    learner = Timid(probe((12, 0, 3, 5)))
    ClassWeight().fit(learner)
    assert learner.train.weights == pytest.approx(compute_sample_weight("balanced", learner.real.y))


def test_threshold_recovers_a_class_from_left_out_groups_alone():
    rows, test = probe((40, 8)), probe(seed=1)
    learner = Timid(Cases.real(rows.X, rows.y, groups=np.arange(48) // 4))
    scorer = Threshold().fit(learner)
    assert len(learner.calls) == 3
    for train, X in learner.calls:
        scored = np.isin(rows.X[:, 0, 0], X[:, 0, 0])
        assert scored.sum() == len(X) and not set(learner.real.groups[scored]) & set(train.groups)
    assert np.array_equal(scorer(test.X).argmax(axis=1), test.y)


def test_threshold_leaves_perfect_scores_alone():
    y = np.arange(30) % 3
    scores = np.eye(3)[y] + np.random.default_rng(0).uniform(0, 0.3, (30, 3))
    assert not best_offsets(scores, y, "macro_f1").any()


def test_inner_folds_keep_groups_whole_and_spread_a_rare_class():
    y, groups = np.repeat([1] * 3 + [0] * 17, 5), np.arange(100) // 5
    folds = inner_folds(Cases.real(np.zeros((100, 1, 8)), y, groups), 3, np.random.default_rng(0))
    assert not np.ptp(folds.reshape(20, 5), axis=1).any()
    assert sorted(np.bincount(folds)) == [30, 35, 35] and set(folds[y == 1]) == {0, 1, 2}


def test_merits_equal_scikit_learns():
    rng = np.random.default_rng(0)
    y, predicted = rng.choice([0, 1, 3], 60), rng.integers(5, size=60)
    facts = {"labels": [0, 1, 3], "average": "macro"}
    assert merits.macro_f1(y, predicted) == pytest.approx(metrics.f1_score(y, predicted, **facts))
    recall = metrics.recall_score(y, predicted, **facts)
    assert merits.balanced_accuracy(y, predicted) == pytest.approx(recall)
    area = metrics.roc_auc_score(y == 1, predicted)
    assert merits.auroc(predicted[y == 1], predicted[y != 1]) == pytest.approx(area)


def test_the_cnn_makes_the_same_updates_with_and_without_extra_rows(monkeypatch):
    batches, plain = [], torch.nn.functional.cross_entropy
    monkeypatch.setattr(
        torch.nn.functional, "cross_entropy", lambda z, y: batches.append(len(y)) or plain(z, y)
    )
    real, extra = probe((8, 4)), probe((50, 50))
    learner = Cnn(width=2, updates=7).learner(real, 0)
    learner.fit(real)
    learner.fit(real.followed_by(real.imitation(extra.X, extra.y)))
    assert batches == [12] * 14


def test_the_cnn_draws_rows_in_proportion_to_their_weights():
    drawn = weighted_passes(np.array([1, 0, 3, 4.0]), 4000, np.random.default_rng(0))
    assert np.bincount(drawn) == pytest.approx([500, 0, 1500, 2000], rel=0.1)
