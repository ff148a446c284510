"""A running average of a network's weights, which draws better rows than the latest ones do."""

from torch import Tensor

# The average covers about the last 1 / PARTS of the updates so far, and at most LONGEST of them.
PARTS, LONGEST = 12, 1000


def follow(average: Tensor, weights: Tensor, count: Tensor) -> None:
    """Moves `average` toward the `weights` of update number `count`."""
    share = (PARTS / (count + (PARTS - 1))).clamp(min=1 / LONGEST)
    average.add_((weights - average) * share)
