"""Parsed copies of the named datasets, so that planning a study does not wait for text."""

import contextlib
import hashlib
import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from augbench.datasets.atomic import replacing
from augbench.datasets.dataset import Dataset, Windows


def cached(cache: Path, name: str, files: Sequence[Path], parse: Callable[[], Dataset]) -> Dataset:
    """What `parse` gives, reused until one of the files or this package's code changes."""
    entry = cache / "parsed" / f"{name}.npz"
    key = _key(files)
    # The cache only saves time: one that is damaged or cannot be written is not an error.
    damage = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with contextlib.suppress(*damage), entry.open("rb") as file, np.load(file) as stored:
        if stored["key"] == key:
            return _restored(dict(stored))
    dataset = parse()
    with contextlib.suppress(OSError), replacing(entry) as draft:
        np.savez(draft, key=key, **_flattened(dataset))
    return dataset


def _key(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for code in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(code.read_bytes())
    for file in files:
        status = file.stat()
        digest.update(repr((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    return digest.hexdigest()


def _flattened(dataset: Dataset) -> dict[str, Any]:
    parts = {field.name: getattr(dataset, field.name) for field in fields(dataset)}
    if windows := parts.pop("windows"):
        parts |= {
            f"windows.{field.name}": getattr(windows, field.name) for field in fields(windows)
        }
    arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
    plain = {name: part for name, part in parts.items() if name not in arrays}
    return arrays | {"plain": json.dumps(plain)}


def _restored(parts: dict[str, Any]) -> Dataset:
    del parts["key"]
    for name, part in json.loads(str(parts.pop("plain"))).items():
        parts[name] = tuple(part) if isinstance(part, list) else part
    if "windows.start" in parts:
        own = {field.name: parts.pop(f"windows.{field.name}") for field in fields(Windows)}
        parts["windows"] = Windows(**own)
    return Dataset(**parts)
