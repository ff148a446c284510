"""A small residual network over patches of a few steps, for the VAE and the diffusion model."""

import torch
from torch import Tensor
from torch.nn import functional as F

from augbench.methods.networks.layout import Part, dense

DILATIONS = (1, 2, 4)


def patch_network(inputs: int, context: int, patches: int, width: int, outputs: int) -> list[Part]:
    """The weights that `apply` takes. The last layer starts at zero."""
    block = [*dense(3 * width, width, 0.5), *dense(width + context, 2 * width, 0.5)]
    entry = [*dense(inputs, width), Part((patches, width), 0.1)]
    return [*entry, *block * len(DILATIONS), *dense(width, outputs, 0)]


def apply(weights: list[Tensor], x: Tensor, context: Tensor) -> Tensor:
    """(rows, patches, inputs) and (rows, context) → (rows, patches, outputs)."""
    entry, entry_bias, position, *blocks, head, head_bias = weights
    patches = x.shape[1]
    state = x @ entry + (entry_bias + position)
    for index, reach in enumerate(DILATIONS):
        kernel, bias, steering, steering_bias = blocks[4 * index : 4 * index + 4]
        active = F.silu(state)
        # The whole row steers each patch: a loud or a quiet row is so throughout.
        summary = torch.cat([active.mean(1), context], 1)
        gain, shift = (summary @ steering + steering_bias)[:, None].chunk(2, 2)
        padded = F.pad(active, (0, 0, reach, reach))
        taps = torch.cat([padded[:, :patches], active, padded[:, 2 * reach :]], 2)
        state = state + (taps @ kernel + bias) * (1 + gain.tanh()) + shift
    return state @ head + head_bias
