from itertools import product

import numpy as np
import pytest
import torch
from scipy import stats
from torch.nn import functional as F

from augbench.methods.cases import Cases
from augbench.methods.classifiers.feature_mlp import FeatureMlp
from augbench.methods.kernels import mlp
from augbench.methods.probes import probe
from augbench.methods.summaries import summaries

SMALL = FeatureMlp(**FeatureMlp.profiles["smoke"])
PLAIN = {"tanh": torch.tanh, "rectifier": torch.relu, "maxout": lambda z: torch.max(*z.chunk(2, 1))}


def test_the_nine_statistics_equal_scipys():
    X = np.random.default_rng(0).gamma(2, size=(4, 2, 60)).astype(np.float32)
    for series, found in zip(X.reshape(8, 60), summaries(X).reshape(8, 9), strict=True):
        counts, edges = np.histogram(series, 10)
        expected = [
            series.mean(), np.median(series), edges[counts.argmax() :][:2].mean(), series.std(),
            stats.skew(series), stats.kurtosis(series, fisher=False),
            *np.percentile(series, [25, 75]), stats.iqr(series),
        ]  # fmt: skip
        assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("classify", [True, False])
@pytest.mark.parametrize("activation", PLAIN)
def test_the_compiled_loop_equals_plain_torch(activation, classify):
    rng = np.random.default_rng(0)
    pieces = 2 if activation == "maxout" else 1
    shapes = [(6 * pieces, 6), (4 * pieces, 7), (3, 5)]
    layers = [rng.normal(0, 0.5, shape).astype(np.float32) for shape in shapes]
    rows = rng.normal(size=(11, 5)), np.eye(3)[rng.integers(3, size=11)], rng.uniform(0.5, 2, 11)
    # One short batch an epoch, so that the order of the rows does not matter.
    [found] = mlp.trained(
        layers, activation, rows, classify=classify, rate=0.01, epochs=[20], batch_size=16, seed=0
    )

    inputs, targets, weights = map(torch.tensor, rows)
    plain = [torch.tensor(layer, dtype=torch.float64, requires_grad=True) for layer in layers]

    def forward(x):
        for layer in plain[:-1]:
            x = PLAIN[activation](F.linear(x, layer[:, :-1], layer[:, -1]))
        return F.linear(x, plain[-1][:, :-1], plain[-1][:, -1])

    optimiser = torch.optim.Adam(plain, 0.01)
    for _ in range(20):
        optimiser.zero_grad()
        out = forward(inputs)
        losses = F.cross_entropy(out, targets, reduction="none")
        (weights * (losses if classify else (out - targets).square().sum(1) / 2)).mean().backward()
        optimiser.step()
    for ours, theirs in zip(found, plain, strict=True):
        assert ours == pytest.approx(theirs.detach().numpy(), abs=1e-4)
    logits = mlp.outputs(found, activation, rows[0].astype(np.float32))
    assert logits == pytest.approx(forward(inputs).detach().numpy(), abs=1e-3)


def test_a_shared_epoch_prefix_equals_a_run_of_its_own():
    real, validation = probe((40, 30)), probe(seed=1)
    options = dict(SMALL) | {"rates": 0.1, "activations": "tanh"}
    # The task is easy, so every epoch count ties, and the fewest is chosen.
    shared, alone = (
        FeatureMlp(**options | {"epochs": epochs}).learner(real, 0).fit(real, validation)
        for epochs in ((30, 10), 10)
    )
    assert np.array_equal(shared(validation.X), alone(validation.X))


def test_table_two_trains_once_for_each_training_set(monkeypatch):
    runs, plain = [], mlp.trained
    monkeypatch.setattr(mlp, "trained", lambda *a, **k: runs.append(k) or plain(*a, **k))
    real = probe()
    learner = SMALL.learner(real, 0)
    for seed in (1, 2, 3):
        fake = real.imitation(probe(seed=seed).X, probe(seed=seed).y)
        for train, validation in product([real, fake, real.followed_by(fake)], repeat=2):
            learner.fit(train.take(np.arange(len(train))), validation)
    assert len(runs) == 1 + 7 * 9


def test_the_validation_rows_and_the_unlabelled_rows_change_the_fit():
    rng = np.random.default_rng(0)
    real, one, other = (Cases.real(rng.normal(size=(30, 2, 20)), [0, 1] * 15) for _ in range(3))
    learner = SMALL.learner(real, 0)
    scores = learner.fit(real, one)(real.X)
    assert not np.array_equal(scores, learner.fit(real, Cases.real(one.X, 1 - one.y))(real.X))
    assert not np.array_equal(scores, SMALL.learner(real, 0, other.X).fit(real, one)(real.X))
