"""The generator's gradient through the discriminator's unrolled Adam steps."""

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from augbench.methods.networks.adam import Adam
from augbench.methods.networks.convolutional import Discriminator, Generator
from augbench.methods.networks.traced import Traced
from augbench.methods.networks.unrolling import TracedCritic, unroll

IMAGE, RATE, DONE = (5, 6), 0.01, 3
G, D = Generator(4, (3, 3, 2), IMAGE), Discriminator((2, 3, 3), IMAGE)
OBJECTIVES = ["minimax", "non-saturating"]


@pytest.fixture(scope="module")
def game():
    """In float64, with a discriminator that has already made some updates."""
    rng = np.random.default_rng(0)

    def drawn(*shape):
        return torch.tensor(rng.normal(size=shape))

    size = D.layout.size
    player = torch.stack([0.4 * drawn(size), 0.01 * drawn(size), 1e-5 * drawn(size).square()])
    return 0.4 * drawn(G.layout.size), player, drawn(5, *IMAGE), drawn(5, 4)


def own_loss(weights, real, fake):
    return F.softplus(-D(weights, real)).mean() + F.softplus(D(weights, fake)).mean()


def stepped(player, real, fake, steps):
    """The discriminator's weights after `steps` of torch's own Adam."""
    weights = player[0].clone().requires_grad_()
    optimiser = torch.optim.Adam([weights], RATE, (0.5, 0.999), eps=1e-14)
    moments = {"exp_avg": player[1].clone(), "exp_avg_sq": player[2].clone()}
    optimiser.state[weights] = moments | {"step": torch.tensor(float(DONE))}
    for _ in range(steps):
        optimiser.zero_grad()
        own_loss(weights, real, fake.detach()).backward()
        optimiser.step()
    return weights.detach()


def generator_loss(weights, real, fake, objective):
    if objective == "minimax":
        return -own_loss(weights, real, fake)
    return F.softplus(-D(weights, fake)).mean()


def unrolled(game, depth, objective):
    generator, player, real, noise = game
    making, critic = Traced(G), TracedCritic(D)
    critic.show(real, making.forward(generator, noise))
    result = unroll(critic, Adam(RATE, 0.5), player, torch.tensor(DONE + 1), depth, objective)
    return making.weights_gradient(result.fake_gradient), result.discriminator


def gradient_at_fixed_discriminator(game, weights, objective):
    generator, _, real, noise = game
    return torch.func.grad(lambda g: generator_loss(weights, real, G(g, noise), objective))(
        generator
    )


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("depth", [2, 5])
def test_generator_gradient_matches_finite_differences(game, depth, objective):
    generator, player, real, noise = game

    def loss(generator):
        fake = G(generator, noise)
        return generator_loss(stepped(player, real, fake, depth), real, fake, objective)

    directions = torch.tensor(np.random.default_rng(1).normal(size=(3, len(generator))))
    expected = [
        (loss(generator + 1e-7 * d) - loss(generator - 1e-7 * d)) / 2e-7 for d in directions
    ]
    found = directions @ unrolled(game, depth, objective)[0]
    np.testing.assert_allclose(found, expected, rtol=1e-5)

    # Looking ahead without differentiating through the steps would fail the comparison above.
    ahead = stepped(player, real, G(generator, noise), depth)
    detached = directions @ gradient_at_fixed_discriminator(game, ahead, objective)
    assert not np.allclose(detached, expected, rtol=1e-2)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_no_unrolling_is_a_plain_gan(game, objective):
    expected = gradient_at_fixed_discriminator(game, game[1][0], objective)
    torch.testing.assert_close(unrolled(game, 0, objective)[0], expected)


@pytest.mark.parametrize("depth", [0, 1, 4])
def test_discriminator_keeps_only_its_first_step(game, depth):
    generator, player, real, noise = game
    expected = stepped(player, real, G(generator, noise), 1)
    torch.testing.assert_close(unrolled(game, depth, "minimax")[1][0], expected)


def test_weights_with_no_gradient_and_no_history_give_no_nan(game):
    generator, player, real, noise = game
    fresh = torch.stack([player[0], 0 * player[1], 0 * player[2]])
    D.layout.views(fresh[0])[-2].zero_()  # the head, so that no gradient reaches the layers below
    assert unrolled((generator, fresh, real, noise), 3, "minimax")[0].isfinite().all()
