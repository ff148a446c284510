"""Describes a caller's estimator, code included, so that a result's key can depend on it."""

import hashlib
import inspect
from functools import partial
from typing import Any

import numpy as np


def import_path(item: Any) -> str:
    return f"{item.__module__}.{item.__qualname__}"


def described(value: Any) -> Any:
    """Plain data that changes when the value does, and holds no memory address."""
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return float(value) if np.isfinite(value) else str(value)
    if isinstance(value, np.ndarray | np.generic):
        return described(value.tolist())
    if isinstance(value, list | tuple):
        return [described(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(described, value), key=str)
    if isinstance(value, dict):
        return {str(key): described(value[key]) for key in sorted(value, key=str)}
    if inspect.iscode(value):
        return [value.co_code.hex(), described(value.co_consts), list(value.co_names)]
    if inspect.isfunction(value):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = {n: value.__globals__.get(n) for n in value.__code__.co_names}
        data = [v for v in (*cells, *used.values()) if not (callable(v) or inspect.ismodule(v))]
        facts = [value.__code__, value.__defaults__, [v for v in data if _is_plain(v)]]
        return f"{import_path(value)}#{_digest(facts)}"
    if isinstance(value, type):
        methods = [item for item in vars(value).values() if inspect.isfunction(item)]
        return f"{import_path(value)}#{_digest([method.__code__ for method in methods])}"
    if hasattr(value, "get_params"):
        return {"class": described(type(value)), **described(value.get_params(deep=False))}
    if isinstance(value, partial):
        return described([value.func, value.args, value.keywords])
    import joblib

    return f"{import_path(type(value))}#{joblib.hash(value)}"


def _is_plain(value: Any) -> bool:
    return isinstance(value, int | float | str | tuple | list | np.ndarray | np.generic)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(described(value)).encode()).hexdigest()[:16]
