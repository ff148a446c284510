"""Mode coverage on a ring of eight Gaussians (Metz et al. 2017, §3.1), with and without unrolling.

python tests/studies/generator_ring.py [K]...

The unrolling and Adam are the Unrolled GAN's own; only the networks are small and dense.
"""

import sys

import numpy as np
import torch

from augbench.methods.networks.adam import GAN_DECAY, Adam, new_player
from augbench.methods.networks.layout import Layout, dense
from augbench.methods.networks.traced import Traced
from augbench.methods.networks.training import repeatable
from augbench.methods.networks.unrolling import TracedCritic, unroll

SEEDS, ITERATIONS, BATCH, LATENT, WIDTH = 5, 3000, 64, 16, 32
GENERATOR_RATE, DISCRIMINATOR_RATE = 3e-3, 3e-3
ANGLES = np.arange(8) * np.pi / 4
MODES, SIGMA = 2 * np.stack([np.cos(ANGLES), np.sin(ANGLES)], 1), 0.05
# A mode is covered if this share of the points lies within three sigmas of it; 1/8 is ideal.
COVERED = 0.02


class Dense:
    def __init__(self, inputs, outputs):
        self.layout = Layout([*dense(inputs, WIDTH), *dense(WIDTH, WIDTH), *dense(WIDTH, outputs)])

    def __call__(self, weights, x):
        w1, b1, w2, b2, w3, b3 = self.layout.views(weights)
        return torch.addmm(b3, torch.addmm(b2, torch.addmm(b1, x, w1).tanh(), w2).tanh(), w3)


G, D = Dense(LATENT, 2), Dense(2, 1)


def step(generator, discriminator, real, noise, count, depth):
    making, critic = Traced(G), TracedCritic(D)
    critic.show(real, making.forward(generator[0], noise))
    adam = Adam(DISCRIMINATOR_RATE, GAN_DECAY)
    result = unroll(critic, adam, discriminator, count, depth, "minimax")
    gradient = making.weights_gradient(result.fake_gradient)
    return Adam(GENERATOR_RATE, GAN_DECAY).moved(generator, gradient, count), result.discriminator


def coverage(depth):
    """For each seed, the modes that the last generator covers, and its share of points on one."""
    rngs = [np.random.default_rng(seed) for seed in range(SEEDS)]

    def each(draw):
        return torch.tensor(np.stack([draw(rng) for rng in rngs]), dtype=torch.float32)

    players = [each(lambda rng, net=net: new_player(net.layout.initial(rng))) for net in (G, D)]
    for count in range(1, ITERATIONS + 1):
        real = each(lambda rng: rng.normal(MODES[rng.integers(8, size=BATCH)], SIGMA))
        noise = each(lambda rng: rng.normal(size=(BATCH, LATENT)))
        players = torch.vmap(step)(*players, real, noise, count=torch.tensor(count), depth=depth)
    points = torch.vmap(G)(players[0][:, 0], each(lambda rng: rng.normal(size=(2500, LATENT))))
    shares = (np.linalg.norm(points.numpy()[:, :, None] - MODES, axis=3) < 3 * SIGMA).mean(1)
    return (shares >= COVERED).sum(1), shares.sum(1)


if __name__ == "__main__":
    for depth in map(int, sys.argv[1:] or (0, 5)):
        with repeatable():
            modes, on_a_mode = coverage(depth)
        print(
            f"K = {depth}: modes {modes}, share of points on a mode {on_a_mode.round(2)}",
            flush=True,
        )
