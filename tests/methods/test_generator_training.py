"""The training loop that all neural augmenters share, and what is particular to each."""

import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from augbench.methods.augmenters.diffusion import Diffusion
from augbench.methods.augmenters.rcgan import RCGAN
from augbench.methods.augmenters.unrolled_gan import UnrolledGAN
from augbench.methods.augmenters.vae import VAE
from augbench.methods.cases import Cases
from augbench.methods.method import Checkpoints, Job
from augbench.methods.networks import tuning
from augbench.methods.networks.averaging import follow
from augbench.methods.networks.discrepancy import Discrepancy
from augbench.methods.networks.model import Shape
from augbench.methods.networks.training import Replay
from augbench.methods.networks.whitening import Whitening
from augbench.methods.plugin import Unsuitable

CPU = torch.device("cpu")
EVERY = pytest.mark.parametrize("kind", [RCGAN, UnrolledGAN, VAE, Diffusion])


def small(kind, **options):
    shallow = {"unrolling_steps": 2} if kind is UnrolledGAN else {}
    return kind(**kind.profiles["smoke"] | shallow | options)


def levels(seed=0, counts=(30, 10)):
    """Rows whose two channels move together. Class 1 is higher; the units are far from [-1, 1]."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(counts)), counts)
    level = 4 * y + rng.normal(size=len(y))
    X = level[:, None, None] + rng.normal(0, 0.3, (len(y), 2, 12))
    return Cases.real(X * [[50], [0.01]] + [[1000], [0]], y)


def job(augmenter, seed=0, checkpoints=None, real=None):
    label = 1 if augmenter.per_class else None
    rng = np.random.default_rng(seed)
    return Job(real or levels(seed), label, rng, checkpoints or Checkpoints())


def assert_same(state, other):
    assert state.keys() == other.keys()
    for name in state:
        np.testing.assert_array_equal(state[name], other[name], err_msg=name, strict=True)


class Recorder(Checkpoints):
    def __init__(self, progress=None):
        self.progress, self.saved = progress, []

    def latest(self):
        return self.progress

    def due(self):
        return True

    def save(self, progress):
        self.saved.append(progress)


@pytest.mark.parametrize(
    "augmenter",
    [
        *(small(kind, iterations=30) for kind in (RCGAN, UnrolledGAN, VAE, Diffusion)),
        small(UnrolledGAN, iterations=30, autotune=True),
    ],
    ids=lambda augmenter: augmenter.name,
)
def test_a_resumed_fit_ends_exactly_as_an_unbroken_one(augmenter, tmp_path):
    recorder = Recorder()
    unbroken = augmenter.learn(*job(augmenter, checkpoints=recorder))
    assert_same(augmenter.learn(*job(augmenter)), unbroken)
    for done in (7, 20, 30):
        np.savez(tmp_path / "progress.npz", **recorder.saved[done - 1])
        resumed = Recorder(dict(np.load(tmp_path / "progress.npz")))
        assert_same(augmenter.learn(*job(augmenter, checkpoints=resumed)), unbroken)
        assert len(resumed.saved) == 30 - done


@EVERY
def test_state_has_curves_snapshots_and_the_chosen_checkpoint(kind):
    augmenter = small(kind, iterations=45)
    state = augmenter.learn(*job(augmenter))
    stops = state["curve/iteration"]
    curves = [value for name, value in state.items() if name.startswith("curve/")]
    assert stops[-1] == 45 and len(curves) >= 3
    assert all(curve.shape == stops.shape and np.isfinite(curve).all() for curve in curves)
    assert state["chosen_iteration"] in stops
    labels = state["snapshot_labels"]
    assert state["snapshots"].shape == (len(state["snapshot_iterations"]), len(labels), 2, 12)
    assert set(labels) == ({1} if kind.per_class else {0, 1})
    assert 900 < state["snapshots"][:, :, 0].mean() < 1400


def test_rcgan_keeps_the_averaged_weights_with_the_lowest_mmd(monkeypatch):
    distances = iter([0.5, 0.2, np.nan, 0.3])
    monkeypatch.setattr(Discrepancy, "__call__", lambda *_: next(distances))
    augmenter, recorder = small(RCGAN, iterations=40), Recorder()
    state = augmenter.learn(*job(augmenter, checkpoints=recorder))
    assert state["chosen_iteration"] == 20
    # In closed form, update n of the first 20 has a share in proportion to (n + 10)! / (n - 1)!.
    history = [progress["variables/generator"][0] for progress in recorder.saved[:20]]
    kept = np.average(history, 0, [math.comb(n + 10, 11) for n in range(1, 21)])
    np.testing.assert_allclose(state["sampler/weights"], kept, atol=1e-6)
    assert np.abs(history[-1] - kept).max() > 1e-4


def test_the_average_of_a_long_fit_covers_a_thousand_updates():
    average = torch.zeros(1)
    follow(average, torch.ones(1), torch.tensor(300_000))
    assert average.item() == pytest.approx(0.001)


def test_unrolled_gan_prefers_a_flat_and_steady_loss_to_a_low_mmd():
    model = small(UnrolledGAN).model(Shape(1, 8, 1), compiled=False)

    def rank(mean, spread, mmd):
        means, spreads = [1, 1, 1, 1, 1, mean], [0.1] * 5 + [spread]
        curves = {"generator_loss": means, "generator_loss_spread": spreads, "mmd": [mmd]}
        return model.rank({name: np.array(curve) for name, curve in curves.items()})

    assert rank(1, 0.1, 0.2) < rank(1.05, 0.1, 0.3) < min(rank(2, 0.1, 0.1), rank(1, 0.5, 0.1))


def test_mmd_puts_fresh_rows_before_smoothed_shifted_or_collapsed_ones():
    real, fresh = np.random.default_rng(0).standard_normal((2, 100, 2, 40), np.float32)
    y = np.zeros(100, np.int64)
    mmd = Discrepancy(real, y)
    smoothed = (fresh + np.roll(fresh, 1, 2)) / np.float32(np.sqrt(2))
    assert mmd(real, y) == pytest.approx(0, abs=1e-4)
    assert 3 * mmd(fresh, y) < min(mmd(rows, y) for rows in (smoothed, fresh + 1, fresh[y]))


def test_rcgan_step_is_a_round_of_sgd_for_d_then_a_round_of_adam_for_g():
    options, rng = small(RCGAN, batch_size=3, discriminator_rate=0.5), np.random.default_rng(0)
    model, rows = (
        options.model(Shape(2, 12, 2), compiled=True),
        rng.standard_normal((3, 2, 12), "f"),
    )
    variables = {k: torch.tensor(v) for k, v in model.start(rows, np.zeros(3, int), rng)[1].items()}
    labels, noise = torch.eye(2)[[0, 1, 1]], torch.tensor(model.noise(3, rng))
    g = variables["generator"][0].clone().requires_grad_()
    d, reach = variables["discriminator"].clone().requires_grad_(), variables["reach"]

    def run(network, weights, x):
        return network(weights, torch.cat([x, labels.expand(12, 3, 2)], 2))

    def loss(x, target):
        logits = run(model.discriminator, d, x)
        return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, target))

    second, first = (reach * (run(model.generator, g, z) / reach).tanh() for z in noise.chunk(2, 1))
    d_loss = loss(torch.tensor(rows).permute(2, 0, 1), 0.9) + loss(first, 0)
    d = d - 0.5 * torch.autograd.grad(d_loss, d)[0]
    g_loss = loss(second, 1)
    losses = model.step(variables, torch.tensor(rows), labels, noise, torch.tensor(1))
    torch.testing.assert_close(losses, torch.stack([g_loss, d_loss]))
    torch.testing.assert_close(variables["discriminator"], d)
    # After one update, Adam's running mean is half of the gradient.
    torch.testing.assert_close(2 * variables["generator"][1], torch.autograd.grad(g_loss, g)[0])


@pytest.mark.parametrize(
    "augmenter",
    [
        small(RCGAN, iterations=1500, batch_size=16, generator_rate=0.003, discriminator_rate=0.5),
        small(
            UnrolledGAN, iterations=500, batch_size=16, generator_rate=2e-3, discriminator_rate=2e-3
        ),
        small(VAE, iterations=100),
        small(Diffusion, iterations=100),
    ],
    ids=lambda augmenter: augmenter.name,
)
def test_it_learns_the_class_and_that_channels_move_together(augmenter):
    real = levels(counts=(120, 60))
    state = augmenter.learn(*job(augmenter, real=real))
    rows = augmenter.generate(real, state, 1, 200, np.random.default_rng(1))
    found, wanted = rows.mean(2), real.X[real.y == 1].mean(2)
    assert (np.abs(found.mean(0) - wanted.mean(0)) < wanted.std(0)).all()
    assert (found.std(0) > 0.4 * wanted.std(0)).all()
    assert np.corrcoef(found.T)[0, 1] > 0.7


@pytest.mark.parametrize("kind", [VAE, Diffusion])
def test_the_network_learns_what_whitening_cannot(kind):
    """Half of the rows are ten times as loud as the others, which no Gaussian gives."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2, 16)) * np.tile([0.1, 1], 100)[:, None, None]
    real = Cases.real(X, np.zeros(200))

    def quiet_share(iterations):
        augmenter = small(kind, iterations=iterations, batch_size=32, width=16, rate=0.01)
        if kind is Diffusion:
            augmenter = augmenter.model_copy(update={"sampling_steps": 20})
        state = augmenter.learn(real, None, rng, Checkpoints())
        return (augmenter.generate(real, state, 0, 200, rng).std((1, 2)) < 0.3).mean()

    assert quiet_share(1) == 0
    assert 0.25 < quiet_share(300) < 0.75


def test_whitening_whitens_and_can_be_undone():
    real = levels(counts=(400, 400, 0, 1))
    rows = real.standardised(real.X)
    whitening = Whitening.of(rows - rows.mean(0), real.y, 4)
    white = whitening.whitened(rows - rows.mean(0), real.y)
    np.testing.assert_allclose(whitening.coloured(white, real.y), rows - rows.mean(0), atol=1e-4)
    before, after = (np.corrcoef(X[:400].reshape(400, -1).T) - np.eye(24) for X in (rows, white))
    assert np.abs(after).mean() < 0.1 < 0.8 < np.abs(before).mean()


@EVERY
def test_a_stacked_fit_does_not_depend_on_its_mates(kind):
    augmenter = small(kind, iterations=4)

    def last(*seeds):
        jobs = [job(augmenter, seed, real=levels(seed, (30, 1 + seed))) for seed in seeds]
        return augmenter.learn_on(CPU, jobs, compiled=False)[-1]

    stacked = last(0, 1, 9)
    assert_same(last(2, 3, 9), stacked)
    # Alone, or in a stack of another size, only the round-off differs.
    for other in (last(9), last(4, 9)):
        for name in stacked:
            np.testing.assert_allclose(other[name], stacked[name], 1e-3, 1e-4, err_msg=name)


def test_jobs_of_other_shapes_or_progress_can_be_learned_together():
    augmenter, recorder = small(RCGAN), Recorder()
    short = Cases.real(levels().X[:, :, :5], levels().y)
    alone = [
        augmenter.learn(*job(augmenter, checkpoints=recorder)),
        augmenter.learn(*job(augmenter, real=short)),
    ]
    jobs = [
        job(augmenter),
        job(augmenter, real=short),
        job(augmenter, 0, Recorder(recorder.saved[4])),
    ]
    for state, expected in zip(augmenter.learn_on(CPU, jobs, False), alone * 2, strict=False):
        np.testing.assert_allclose(state["sampler/weights"], expected["sampler/weights"], atol=1e-4)


def test_replay_undoes_the_recorded_steps_and_takes_new_inputs():
    total = torch.zeros(2)

    def record(step):
        step()
        return step

    replay = Replay(total.add_, [total], record)
    for value in ([1.0, 2.0], [10.0, 20.0]):
        replay(torch.tensor(value))
    assert total.tolist() == [11, 22]


def test_results_do_not_depend_on_the_callers_thread_count():
    augmenter, threads, states = (
        small(Diffusion, width=128, batch_size=64),
        torch.get_num_threads(),
        [],
    )
    for count in (1, 2):
        torch.set_num_threads(count)
        states.append(augmenter.learn(*job(augmenter)))
        assert torch.get_num_threads() == count
    torch.set_num_threads(threads)
    assert_same(*states)


@EVERY
def test_tiny_data_works_and_rows_past_the_limit_are_refused(kind):
    augmenter = small(kind, iterations=2)
    real = Cases.real(np.array([[[1.0]], [[3.0]]]), np.array([0, 1]))
    state = augmenter.learn(*job(augmenter, real=real))
    assert np.isfinite(augmenter.generate(real, state, 1, 3, np.random.default_rng(0))).all()
    augmenter.check(Cases.real(np.zeros((2, 12, 500)), np.array([0, 1])))
    with pytest.raises(Unsuitable, match="16,384 values, and these have 12 × 2,000"):
        augmenter.check(Cases.real(np.zeros((2, 12, 2000)), np.array([0, 1])))


def test_estimates_grow_with_the_work_and_need_no_torch():
    script = """
import sys
from augbench.methods.augmenters import diffusion, rcgan, unrolled_gan, vae
for kind in (diffusion.Diffusion, rcgan.RCGAN, unrolled_gan.UnrolledGAN, vae.VAE):
    quick, usual = kind(**kind.profiles["quick"]), (500, 6, 50)
    assert 0 < quick.estimated_seconds(usual) < kind().estimated_seconds(usual)
    assert quick.estimated_seconds(usual) < quick.estimated_seconds((500, 12, 500))
assert not {"torch", "numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ([(0.9, 1.1)], ((16, 8, 4), (2, 4, 8), 1, 1)),
        ([(3, 0.2), (0.9, 1.1)], ((32, 16, 8), (2, 4, 8), 1, 1)),
        ([(0.69, 1.39), (3, 0.2), (0.9, 1.1)], ((32, 16, 8), (4, 8, 16), 1, 1)),
        ([(3, 0.2)] * 6, ((64, 32, 16), (2, 4, 8), 16, 1)),
    ],
)
def test_tuning_strengthens_the_losing_side(losses, expected):
    pilots = [
        {"curve/generator_loss": np.array([0.7, g]), "curve/discriminator_loss": np.array([1.4, d])}
        for g, d in losses
    ]
    full = dict(zip(tuning.TUNED, ((64, 32, 16), (8, 16, 32), 1, 1), strict=True))
    assert tuple(tuning.tune(full, lambda settings: pilots.pop(0)).values()) == expected
    assert not pilots


def test_autotune_strengthens_a_discriminator_that_only_guesses():
    augmenter = small(UnrolledGAN, iterations=40, autotune=True, discriminator_rate=1e-7)
    state = augmenter.learn(*job(augmenter))
    assert state["tuned/discriminator_rate"] > 1e-7
    assert tuple(state["tuned/generator_widths"]) < augmenter.generator_widths
    assert augmenter.generate(levels(), state, 1, 3, np.random.default_rng(0)).shape == (3, 2, 12)
