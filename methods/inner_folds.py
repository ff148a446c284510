"""Folds within the training rows, for choices that must not see the test rows."""

import numpy as np

from augbench.methods.cases import Cases, Labels


def inner_folds(real: Cases, folds: int, rng: np.random.Generator) -> Labels:
    """Each row's fold. Groups stay whole and classes are spread; few groups give fewer folds."""
    names, group = np.unique(real.groups, return_inverse=True)
    if len(names) == 1:
        return contiguous_blocks(len(real), folds)
    shares = np.zeros((len(names), real.n_classes))
    np.add.at(shares, (group, real.y), 1 / real.class_counts[real.y])
    shuffled = rng.permutation(len(names))
    held = np.zeros((folds, real.n_classes))
    fold_of = np.empty(len(names), np.int64)
    # Groups that hold much of a class go first, each to the fold that most lacks its classes.
    for next_group in shuffled[np.argsort(-shares.max(axis=1)[shuffled], kind="stable")]:
        fold_of[next_group] = fold = np.argmin(held @ (shares[next_group] + 1e-9))
        held[fold] += shares[next_group]
    return fold_of[group]


def contiguous_blocks(rows: int, blocks: int) -> Labels:
    """Stands in for groups where all rows share one, since neighbours are the most alike."""
    return np.arange(rows) * blocks // rows
