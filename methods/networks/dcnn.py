"""The road paper's base classifier (§4.4). The paper gives no widths or pooling; these are ours."""

import math
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from augbench.methods.cases import Cases, Labels, Scores, Signals
from augbench.methods.classifier import Scorer
from augbench.methods.networks.device import pick_device
from augbench.methods.networks.folding import fold, folded_shape
from augbench.methods.plugin import MethodError

if TYPE_CHECKING:
    from augbench.methods.classifiers.cnn import Cnn

WARM_UP = 0.1
VALUES_SCORED_AT_ONCE = 2**16


def trained_scorer(options: "Cnn", real: Cases, train: Cases, rng: np.random.Generator) -> Scorer:
    device = pick_device()
    network = build(real.X.shape[1:], real.n_classes, options.width, rng)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def images(X: Signals) -> Tensor:
        return torch.from_numpy(fold(real.standardised(X))[:, None]).to(device)

    inputs, labels = images(train.X), torch.tensor(train.y, device=device)
    size = min(options.batch_size, len(real))
    draws = weighted_passes(train.weights, options.updates * size, rng).reshape(-1, size)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for update, rows in enumerate(torch.from_numpy(draws).to(device)):
        optimiser.param_groups[0]["lr"] = options.learning_rate * _pace(update, options.updates)
        optimiser.zero_grad()
        F.cross_entropy(network(inputs[rows]), labels[rows]).backward()
        optimiser.step()
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise MethodError("cnn diverged; lower its learning_rate")

    @torch.no_grad()
    def score(X: Signals) -> Scores:
        parts = images(X).split(max(1, VALUES_SCORED_AT_ONCE // real.X[0].size))
        return torch.cat([network(part).softmax(dim=1) for part in parts]).cpu().numpy()

    return score


def build(shape: tuple[int, ...], classes: int, width: int, rng: np.random.Generator) -> nn.Module:
    """The weights come from `rng`, so that they are the same on every device."""
    rows, columns = (math.ceil(side / 4) for side in folded_shape(*shape))
    with torch.device("meta"):
        network = nn.Sequential(
            nn.Conv2d(1, width, 3, padding=1), nn.ReLU(),
            nn.Conv2d(width, width, 3, padding=1), nn.MaxPool2d(2, ceil_mode=True), nn.ReLU(),
            nn.Conv2d(width, 2 * width, 3, padding=1), nn.ReLU(),
            nn.Conv2d(2 * width, 2 * width, 3, padding=1), nn.MaxPool2d(2, ceil_mode=True),
            nn.ReLU(), nn.Flatten(), nn.Linear(2 * width * rows * columns, classes),
        )  # fmt: skip
    drawn = {
        name: rng.normal(0, math.sqrt(2 / p[0].numel()), p.shape) * name.endswith("weight")
        for name, p in network.named_parameters()
    }
    network.load_state_dict({k: torch.tensor(v).float() for k, v in drawn.items()}, assign=True)
    return network


def weighted_passes(weights: NDArray[np.float64], count: int, rng: np.random.Generator) -> Labels:
    """Rows in proportion to their weights. With equal weights, each pass is a plain shuffle."""
    size = len(weights)
    edges = np.cumsum(weights)[:-1] * (size / weights.sum())
    passes = [
        rng.permutation(np.searchsorted(edges, np.arange(size) + rng.random(), side="right"))
        for _ in range(math.ceil(count / size))
    ]
    return np.concatenate(passes)[:count]


def _pace(update: int, updates: int) -> float:
    """Up, then down to zero. Starting at the paper's full rate kills most rectifiers."""
    done = (update + 0.5) / updates
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
