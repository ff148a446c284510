"""How many synthetic rows a ratio asks of each class."""

import numpy as np

from augbench.methods.cases import Labels

BALANCE = "balance"


def rows_wanted(class_counts: Labels, ratio: float | str) -> Labels:
    """A number is synthetic ÷ real rows, in proportion; `balance` fills up to the largest class."""
    if ratio == BALANCE:
        return np.where(class_counts > 0, class_counts.max() - class_counts, 0)
    exact = class_counts * float(ratio)
    wanted = np.floor(exact).astype(np.int64)
    # Largest remainders first, so that the total is the ratio's own.
    short = int(np.floor(exact.sum() + 0.5)) - int(wanted.sum())
    wanted[np.argsort(wanted - exact, kind="stable")[:short]] += 1
    return wanted
