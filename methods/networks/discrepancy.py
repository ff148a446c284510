"""The maximum mean discrepancy (MMD) by which a fit compares its checkpoints."""

import torch
from torch import Tensor
from torch.nn import functional as F

from augbench.methods.cases import Labels, Signals

BANDS = 8
# Of a channel's variance. Differences in power below this are not worth telling apart.
POWER_FLOOR = 1e-4
# Kernel widths, as multiples of the real rows' median squared distance.
WIDTHS = (0.25, 1.0)


class Discrepancy:
    """Squared MMD from fixed real rows, averaged over classes.

    The bandwidths come from the real rows alone, so that values are comparable between checkpoints.
    One kernel sees the series and one its spectrum: to the first, all noisy series look alike.
    """

    def __init__(self, rows: Signals, y: Labels) -> None:
        self._classes = {
            int(label): [_Reference(view) for view in _views(rows[y == label])]
            for label in sorted(set(y))
        }

    def __call__(self, rows: Signals, y: Labels) -> float:
        values = [
            reference.distance(view)
            for label, references in self._classes.items()
            for reference, view in zip(references, _views(rows[y == label]), strict=True)
        ]
        return sum(values) / len(values)


class _Reference:
    def __init__(self, real: Tensor) -> None:
        self._real = real
        apart = torch.pdist(real).square()
        apart = apart[apart > 0]
        self._bandwidth = float(apart.median()) if len(apart) else float(real.shape[1])
        self._within = self._kernel(real, real).mean()

    def distance(self, fake: Tensor) -> float:
        across = self._kernel(self._real, fake).mean()
        return float(self._within + self._kernel(fake, fake).mean() - 2 * across)

    def _kernel(self, a: Tensor, b: Tensor) -> Tensor:
        apart = torch.cdist(a, b).square() / self._bandwidth
        return torch.stack([(-apart / width).exp() for width in WIDTHS])


def _views(rows: Signals) -> tuple[Tensor, Tensor]:
    series = torch.from_numpy(rows)
    level = series.mean(2, keepdim=True)
    power = torch.fft.rfft(series - level, norm="ortho").abs().square()
    bands = (F.adaptive_avg_pool1d(power, BANDS) + POWER_FLOOR).log()
    return series.flatten(1), torch.cat([level, bands / 2], 2).flatten(1)
