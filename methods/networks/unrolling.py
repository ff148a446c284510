"""The generator's gradient through K Adam steps of the discriminator (Metz et al. 2017)."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn import functional as F

from augbench.methods.networks.adam import Adam
from augbench.methods.networks.traced import Forward

Objective = Literal["minimax", "non-saturating"]
# A direction in D's weights → the Hessian of D's loss times that direction.
Curvature = Callable[[Tensor], Tensor]


class Critic(Protocol):
    """A discriminator facing one batch. It sums up the gradient at the fakes as it is asked."""

    def show(self, real: Tensor, fake: Tensor) -> None: ...

    def own_loss(self, weights: Tensor) -> tuple[Tensor, Tensor, Curvature]:
        """D's loss and its gradient. The curvature also adds to the gradient at the fakes."""
        ...

    def generator_loss(self, weights: Tensor, objective: Objective) -> tuple[Tensor, Tensor]:
        """-log D(fake), which is what the curves show, and the objective's gradient."""
        ...

    def fake_gradient(self) -> Tensor: ...


class Unrolled(NamedTuple):
    fake_gradient: Tensor
    discriminator: Tensor  # after the first step, which is the only one that D keeps
    losses: Tensor  # G's, then D's


def unroll(
    critic: Critic,
    adam: Adam,
    discriminator: Tensor,
    count: Tensor,
    depth: int,
    objective: Objective,
) -> Unrolled:
    """`discriminator` is D's live weights and moments; `count` numbers its next update."""
    players, losses, tape = [discriminator], [], []
    for ahead in range(max(depth, 1)):
        loss, gradient, curvature = critic.own_loss(players[-1][0])
        player, pull = adam.traced(players[-1], gradient, count + ahead)
        players.append(player)
        losses.append(loss)
        tape.append((pull, curvature))

    generator_loss, gradient = critic.generator_loss(players[depth][0], objective)
    slope = F.pad(gradient[None], (0, 0, 0, 2))  # the last moments affect nothing
    for pull, curvature in reversed(tape[:depth]):
        slope, direction = pull(slope)
        slope[0] += curvature(direction)
    return Unrolled(critic.fake_gradient(), players[1], torch.stack([generator_loss, losses[0]]))


class TracedCritic:
    """Any torch discriminator as a `Critic`, by automatic differentiation."""

    def __init__(self, network: Forward) -> None:
        self._network = network

    def show(self, real: Tensor, fake: Tensor) -> None:
        self._real, self._fake = real, fake
        self._fake_gradient = torch.zeros_like(fake)

    def own_loss(self, weights: Tensor) -> tuple[Tensor, Tensor, Curvature]:
        def loss_twice(weights: Tensor, fake: Tensor) -> tuple[Tensor, Tensor]:
            own = self._losses(weights, fake)[0]
            return own, own

        differentiated = torch.func.grad(loss_twice, has_aux=True)
        gradient, pull, *loss = torch.func.vjp(differentiated, weights, self._fake, has_aux=True)

        def curvature(direction: Tensor) -> Tensor:
            at_weights, at_fake = pull(direction)
            self._fake_gradient = self._fake_gradient + at_fake
            return at_weights

        return loss[0], gradient, curvature

    def generator_loss(self, weights: Tensor, objective: Objective) -> tuple[Tensor, Tensor]:
        def losses(weights: Tensor, fake: Tensor) -> tuple[Tensor, Tensor]:
            own, doubt = self._losses(weights, fake)
            return (-own if objective == "minimax" else doubt), doubt

        differentiated = torch.func.grad(losses, (0, 1), has_aux=True)
        (at_weights, at_fake), doubt = differentiated(weights, self._fake)
        self._fake_gradient = self._fake_gradient + at_fake
        return doubt, at_weights

    def fake_gradient(self) -> Tensor:
        return self._fake_gradient

    def _losses(self, weights: Tensor, fake: Tensor) -> tuple[Tensor, Tensor]:
        on_real, on_fake = self._network(weights, torch.cat([self._real, fake])).chunk(2)
        own = F.softplus(-on_real).mean() + F.softplus(on_fake).mean()
        return own, F.softplus(-on_fake).mean()
