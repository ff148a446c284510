"""Remembers what was computed from an array, for as long as the caller keeps that array."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from augbench.methods.cases import Signals


class ArrayMemo:
    """Spares a fold's scorers from each transforming the same test rows."""

    def __init__(self, compute: Callable[[Signals], NDArray[Any]]) -> None:
        self._compute = compute
        self._known: list[tuple[weakref.ref[Signals], Signals, NDArray[Any]]] = []

    def __call__(self, X: Signals) -> NDArray[Any]:
        for source, content, result in self._known:
            # The content is compared too, since the caller may have changed it in place.
            if source() is X and np.array_equal(content, X):
                return result
        self._known = [e for e in self._known if e[0]() is not None and e[0]() is not X]
        result = self._compute(X)
        self._known.append((weakref.ref(X), X.copy(), result))
        return result
