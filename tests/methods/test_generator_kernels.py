"""Each compiled kernel against plain torch in float64: outputs and gradients."""

import numpy as np
import pytest
import torch

from augbench.methods.networks import products
from augbench.methods.networks.adam import Adam, new_player
from augbench.methods.networks.adam_cpu import CompiledAdam
from augbench.methods.networks.convolutional import Discriminator, Generator
from augbench.methods.networks.convolutional_cpu import CompiledGenerator
from augbench.methods.networks.critic_cpu import CompiledCritic
from augbench.methods.networks.recurrent import Recurrent, TracedRecurrent
from augbench.methods.networks.recurrent_cpu import CompiledRecurrent
from augbench.methods.networks.traced import Traced
from augbench.methods.networks.unrolling import TracedCritic, unroll

# Relative errors. Wide layers round their factors to bfloat16 on CPUs that have it; that also
# flips the few leaky ReLUs that sit at zero, which shows in gradients.
EXACT, ROUNDED, ROUNDED_AND_FLIPPED = 1e-4, 1e-2, 0.1


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def drawn(rng, *shape):
    return torch.tensor(rng.standard_normal(shape, np.float32))


def weights_of(network, rng):
    """With no bias or peephole left at zero."""
    return torch.tensor(network.layout.initial(rng)) + 0.05 * drawn(rng, network.layout.size)


def assert_near(found, expected, tolerance):
    assert found.shape == expected.shape
    assert np.linalg.norm(
        np.subtract(np.asarray(found), np.asarray(expected))
    ) <= tolerance * np.linalg.norm(expected)


def assert_parts_near(network, found, expected, tolerance):
    for ours, theirs in zip(*map(network.layout.views, (found, expected)), strict=True):
        assert_near(ours, theirs, tolerance)


@pytest.mark.parametrize("mixed", [False, True])
def test_products_of_any_shape_and_strides(rng, mixed):
    for _ in range(150):
        rows, depth, columns = rng.choice([1, 2, 3, 8, 9, 16, 31, 32, 50, 100, 130], 3)
        a = rng.standard_normal((3, rows, depth), np.float32)
        b = rng.standard_normal((2, depth, columns), np.float32)
        a, b = (m.mT.copy().mT if rng.random() < 0.5 else m for m in (a, b))
        surround = rng.standard_normal((2, rows + 1, columns + 1), np.float32)
        before, out = surround.copy(), surround[:, :-1, :-1]
        start = [products.ZERO, out, before[:1, :1, :-1]][rng.integers(3)]
        expected = np.stack([a[0] @ b[1] + a[2] @ b[0], a[1] @ b[1]]) + (start if start.size else 0)
        links = products.links_of([(0, 0, 1), (1, 1, 1), (0, 2, 0)])
        (products.mixed_product if mixed else products.product)(out, start, a, b, links)
        assert_near(out, expected, ROUNDED if mixed else EXACT)
        out[...] = before[:, :-1, :-1]
        assert np.array_equal(surround, before)


@pytest.mark.parametrize("peepholes", [False, True])
@pytest.mark.parametrize(
    ("steps", "rows", "hidden", "tolerance"),
    [(1, 2, 1, EXACT), (9, 6, 21, EXACT), (60, 2, 100, 2 * ROUNDED), (20, 16, 32, ROUNDED)],
)
def test_recurrent_network(rng, steps, rows, hidden, tolerance, peepholes):
    network = Recurrent(7, hidden, 3, peepholes)
    weights = torch.tensor(network.initial(rng)) + 0.05 * drawn(rng, network.layout.size)
    inputs, slope = drawn(rng, steps, rows, 7), drawn(rng, steps, rows, 3)
    fast, plain = CompiledRecurrent(network), TracedRecurrent(network)
    outputs = plain.forward(weights.double(), inputs.double())
    assert_near(fast.forward(weights, inputs), outputs, tolerance)
    assert_near(fast.inputs_gradient(slope), plain.inputs_gradient(slope.double()), tolerance)
    for part in (slope, slope[:, : rows // 2].contiguous()):
        expected = plain.weights_gradient(part.double())
        assert_parts_near(network, fast.weights_gradient(part), expected, tolerance)


def test_saturated_gates_stay_accurate_and_nan_is_not_hidden(rng):
    network = Recurrent(2, 5, 2, peepholes=False)
    weights, inputs = torch.tensor(network.initial(rng)), 30 * drawn(rng, 6, 8, 2)
    fast = CompiledRecurrent(network)
    assert_near(fast.forward(weights, inputs), network(weights, inputs), EXACT)
    inputs[0, 0, 0] = torch.nan
    assert fast.forward(weights, inputs)[:, 0].isnan().all()


def test_plain_recurrent_network_is_an_lstm(rng):
    network, lstm = Recurrent(4, 6, 2, peepholes=False), torch.nn.LSTM(4, 6).requires_grad_(False)
    weights, inputs = weights_of(network, rng), drawn(rng, 10, 3, 4)
    drives, _, head, head_bias = network.layout.views(weights)
    entry, loop, bias = (part.mT.flatten(0, 1) for part in network.sources(drives[[0, 1, 3, 2]]))
    lstm.weight_ih_l0[:], lstm.weight_hh_l0[:] = entry, loop
    lstm.bias_ih_l0[:], lstm.bias_hh_l0[:] = bias[:, 0], 0
    assert_near(network(weights, inputs), lstm(inputs)[0] @ head + head_bias, EXACT)


CONVOLUTIONS = pytest.mark.parametrize(
    ("image", "rows", "widths", "of_outputs", "of_gradients"),
    [
        ((12, 25), 4, (8, 16, 5), EXACT, EXACT),
        ((1, 1), 1, (1, 2, 3), EXACT, EXACT),
        ((7, 2), 3, (20, 9, 17), EXACT, EXACT),
        ((12, 25), 32, (32, 64, 32), ROUNDED, ROUNDED_AND_FLIPPED),
    ],
)


@CONVOLUTIONS
def test_convolutional_generator(rng, image, rows, widths, of_outputs, of_gradients):
    network = Generator(10, widths, image)
    weights, noise, slope = weights_of(network, rng), drawn(rng, rows, 10), drawn(rng, rows, *image)
    fast, plain = CompiledGenerator(network), Traced(network)
    outputs = plain.forward(weights.double(), noise.double())
    assert_near(fast.forward(weights, noise), outputs, of_outputs)
    expected = plain.weights_gradient(slope.double())
    assert_parts_near(network, fast.weights_gradient(slope), expected, of_gradients)


@CONVOLUTIONS
def test_critic_and_its_curvature(rng, image, rows, widths, of_outputs, of_gradients):
    network = Discriminator(widths, image)
    weights, direction = weights_of(network, rng), weights_of(network, rng)
    real, fake = drawn(rng, rows, *image) + 1, drawn(rng, rows, *image)
    fast, plain = CompiledCritic(network), TracedCritic(network)
    fast.show(real, fake)
    plain.show(real.double(), fake.double())
    ours, theirs = fast.own_loss(weights), plain.own_loss(weights.double())
    assert_near(ours[0], theirs[0], of_outputs)
    assert_parts_near(network, ours[1], theirs[1], of_gradients)
    assert_parts_near(network, ours[2](direction), theirs[2](direction.double()), of_gradients)
    assert_near(fast.fake_gradient(), plain.fake_gradient(), of_gradients)


@pytest.mark.parametrize("objective", ["minimax", "non-saturating"])
@pytest.mark.parametrize("depth", [0, 1, 10])
def test_whole_unrolling(rng, depth, objective):
    network = Discriminator((4, 8, 6), (6, 9))
    real, fake = drawn(rng, 4, 6, 9), drawn(rng, 4, 6, 9)
    player = torch.tensor(new_player(weights_of(network, rng).numpy()))
    player[1], player[2] = 0.01 * drawn(rng, network.layout.size), 1e-5
    fast, plain = CompiledCritic(network), TracedCritic(network)
    plain.show(real.double(), fake.double())
    expected = unroll(plain, Adam(0.003, 0.5), player.double(), torch.tensor(5), depth, objective)
    for batch in ((fake, real), (real, fake)):  # the first must leave nothing in the buffers
        fast.show(*batch)
        found = unroll(fast, CompiledAdam(0.003, 0.5), player, torch.tensor(5), depth, objective)
    for ours, theirs in zip(found, expected, strict=True):
        assert_near(ours, theirs, EXACT)


@pytest.mark.parametrize("kind", [Adam, CompiledAdam])
def test_adam_is_torchs_adam(rng, kind):
    weights = torch.zeros(50, requires_grad=True)
    player, optimiser = torch.zeros(3, 50), torch.optim.Adam([weights], 0.01, (0.5, 0.999))
    for count in range(1, 20):
        weights.grad = drawn(rng, 50)
        optimiser.step()
        kind(0.01, 0.5).update(player, weights.grad, torch.tensor(count))
    assert_near(player[0], weights.detach(), EXACT)
