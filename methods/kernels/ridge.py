"""Weighted ridge regression with a free intercept, by Gram matrix and Cholesky factor."""

from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.linalg import lapack

from augbench.methods.inner_folds import contiguous_blocks
from augbench.methods.merits import macro_f1

Array = NDArray[Any]

# Penalties per feature, for features of unit variance. MiniRocket's usual grid ends at 0.1.
PENALTIES = (0.001, 0.01, 0.1, 1.0)
# With fewer rows, the last penalty outweighs the data and drags every score to the class shares.
ROWS_FOR_LAST_PENALTY = 200
# The penalty is chosen on at most this many rows, since the choice costs their cube.
MOST_TUNING_ROWS = 2500
# Gram matrices are float32. Round-off moves an eigenvalue by up to a third of this, times the
# features' longer side and the root of their shorter one. The penalty must outweigh that.
ROUND_OFF = 6e-5
# It would not for rows far from the real ones, so above this mean square float64 is used.
FAR = 2
HALF_TRUSTED_ROWS = 20
CHUNK = 4096
ROWS_IN_CACHE = 32


class Ridge:
    """Holds the real rows, whose Gram matrix and penalty serve every fit.

    Features are float32 and standardised. Of a Gram matrix, only the lower triangle is kept.
    """

    def __init__(self, features: Array, targets: Array, groups: Array) -> None:
        self.features = features
        self.targets = targets
        self.groups = groups

    @cached_property
    def penalty(self) -> float:
        """Walks from the middle of the grid while the error on left-out groups falls.

        The error is squared error plus lost macro-F1. The first alone favours a penalty that never
        calls a rare class, which would handicap the baseline. The second is noisy, so it counts
        for less the fewer rows the rarest class has.
        """
        total, width = self.features.shape
        least = ROUND_OFF * max(total, width) * min(total, width) ** 0.5
        grid = [max(share * width, least) for share in PENALTIES]
        if total < 3:
            return grid[len(grid) // 2]
        rows = np.linspace(0, total - 1, min(total, MOST_TUNING_ROWS)).round().astype(np.int64)
        gram = self._row_gram if len(rows) == total else _row_gram(self.features[rows])
        targets, groups = self.targets[rows], self.groups[rows]
        if len(np.unique(groups)) == 1:
            groups = contiguous_blocks(len(rows), 5)
        sizes = targets.sum(axis=0)
        trust = 1 / (1 + HALF_TRUSTED_ROWS / sizes[sizes > 0].min())

        @cache
        def error(place: int) -> float:
            residuals = left_out_residuals(gram, targets, groups, grid[place])
            f1 = macro_f1(targets.argmax(axis=1), (targets - residuals).argmax(axis=1))
            return float(np.square(residuals).sum(axis=1).mean()) / 2 + trust * (1 - f1)

        best, allowed = len(PENALTIES) // 2, len(PENALTIES) - (total < ROWS_FOR_LAST_PENALTY)
        for direction in (1, -1):
            while 0 <= best + direction < allowed and error(best + direction) < error(best):
                best += direction
        return grid[best]

    def solve(
        self, weights: Array, extra_features: Array, extra_targets: Array
    ) -> tuple[Array, Array]:
        """Coefficients and intercepts. `weights` covers the real rows, then the extra ones.

        The weights are scaled to sum to the number of real rows, so that adding rows does not
        weaken the penalty.
        """
        real = len(self.features)
        weights = weights / weights.sum() * real
        targets = np.concatenate([self.targets, extra_targets])
        if np.vdot(extra_features, extra_features) > FAR * extra_features.size:
            extra_features = extra_features.astype(np.float64)
        ridge, used = self, weights > 0
        if not used.all():
            rows = np.concatenate([self.features[used[:real]], extra_features[used[real:]]])
            weights, targets, extra_features = weights[used], targets[used], rows[:0]
            ridge = Ridge(rows, targets, self.groups[:0])
            ridge.penalty = self.penalty
        few_rows = len(weights) <= self.features.shape[1]
        solver = ridge._solve_by_rows if few_rows else ridge._solve_by_features
        coefficients, intercepts = solver(weights, extra_features, targets)
        return coefficients.astype(np.float32), intercepts.astype(np.float32)

    @cached_property
    def _row_gram(self) -> Array:
        return _row_gram(self.features)

    @cached_property
    def _feature_gram(self) -> Array:
        gram = np.zeros((self.features.shape[1],) * 2, self.features.dtype, order="F")
        _add_feature_gram(gram, self.features, np.ones(len(self.features)))
        return gram

    def _solve_by_rows(self, weights: Array, extra: Array, targets: Array) -> tuple[Array, Array]:
        real = len(self.features)
        # In float32, near copies would get large duals that fail to cancel.
        gram = np.zeros((len(weights), len(weights)), order="F")
        gram[:real, :real] = self._row_gram
        if len(extra):
            gram[real:, :real] = (self.features @ extra.T).T
            gram[real:, real:] = _row_gram(extra)
        right = np.column_stack([targets, np.ones(len(targets))])
        solved = _penalised_solve(gram, self.penalty / weights, right)
        intercepts = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()
        duals = solved[:, :-1] - solved[:, -1:] * intercepts
        return self._combined(duals, extra), intercepts

    def _solve_by_features(
        self, weights: Array, extra: Array, targets: Array
    ) -> tuple[Array, Array]:
        real = len(self.features)
        # Most real rows have the least weight, which their shared Gram matrix covers.
        least = weights[:real].min()
        gram = self._feature_gram * extra.dtype.type(least)
        _add_feature_gram(gram, self.features, weights[:real] - least)
        _add_feature_gram(gram, extra, weights[real:])
        total = weights.sum()
        target_mean = weights @ targets / total
        sums = self._combined(
            weights[:, None] * np.column_stack([targets - target_mean, np.ones(len(targets))]),
            extra,
        )
        mean = sums[:, -1] / total
        syr = linalg.get_blas_funcs("syr", [gram])
        centred = syr(-total, mean, a=gram, lower=True, overwrite_a=True)
        coefficients = _penalised_solve(centred, self.penalty, sums[:, :-1])
        return coefficients, target_mean - mean @ coefficients

    def _combined(self, amounts: Array, extra: Array) -> Array:
        """For each column of `amounts`, that sum of the real and extra rows, in float64."""
        total = np.zeros((amounts.shape[1], self.features.shape[1]))
        parts = np.split(amounts, [len(self.features)])
        for part, rows in zip(parts, (self.features, extra), strict=True):
            for start in range(0, len(rows), ROWS_IN_CACHE):
                chunk = slice(start, start + ROWS_IN_CACHE)
                total += part[chunk].T @ rows[chunk].astype(np.float64)
        return total.T


def left_out_residuals(gram: Array, targets: Array, groups: Array, penalty: float) -> Array:
    """Each row's residual under the fit to all other groups, from one factorisation.

    With P the inverse of the penalised Gram matrix, the intercept projected out, a group's
    residuals are its block of P solved against its rows of P y.
    """
    penalised = gram.copy(order="F")
    penalised[np.diag_indices_from(gram)] += penalty
    factor = linalg.cholesky(penalised, lower=True, overwrite_a=True, check_finite=False)
    root = lapack.strtri(factor, lower=True, overwrite_c=True)[0].T
    right = np.column_stack([targets, np.ones(len(targets))]).astype(np.float32)
    solved = (root @ (root.T @ right)).astype(np.float64)
    level = solved[:, -1] / np.sqrt(solved[:, -1].sum())
    duals = solved[:, :-1] - np.outer(level, level @ targets)
    residuals = duals / (np.einsum("ij,ij->i", root, root) - level**2)[:, None]
    names, sizes = np.unique(groups, return_counts=True)
    for name in names[sizes > 1]:
        rows = np.flatnonzero(groups == name)
        part = root[rows, rows[0] :]
        block = part @ part.T - np.outer(level[rows], level[rows])
        residuals[rows] = np.linalg.solve(block, duals[rows])
    return residuals


def _penalised_solve(gram: Array, penalty: Array | float, right: Array) -> Array:
    gram[np.diag_indices_from(gram)] += penalty
    factor = linalg.cho_factor(gram, lower=True, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, right.astype(gram.dtype), check_finite=False).astype(np.float64)


def _row_gram(features: Array) -> Array:
    return linalg.get_blas_funcs("syrk", [features])(1, features.T, trans=True, lower=True)


def _add_feature_gram(gram: Array, features: Array, weights: Array) -> None:
    """Each chunk is summed apart, so that round-off hardly grows with the rows."""
    syrk = linalg.get_blas_funcs("syrk", [features])
    for start in range(0, len(features), CHUNK):
        chunk, own = features[start : start + CHUNK], weights[start : start + CHUNK]
        weight = own[0]
        if (own != weight).any():
            chunk, weight = chunk[own > 0] * np.sqrt(own[own > 0, None]).astype(chunk.dtype), 1
        if weight:
            gram += syrk(weight, chunk.T, lower=True)
