"""The store's files: arrays named by their content, and the checkpoints of unfinished fits."""

import hashlib
import io
import os
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from augbench.harness.errors import StudyError
from augbench.methods.method import State


class ArrayFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, arrays: State) -> str:
        data = _packed(arrays)
        name = hashlib.sha256(data).hexdigest()[:32]
        write_whole(self.path(name), data)
        return name

    def replace(self, name: str, arrays: State) -> None:
        write_whole(self.path(name), _packed(arrays))

    def read(self, name: str, prefixes: tuple[str, ...] = ("",)) -> State:
        try:
            with np.load(self.path(name), allow_pickle=False) as file:
                return {key: file[key] for key in file.files if key.startswith(prefixes)}
        except (FileNotFoundError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise StudyError(
                f"{self.path(name)} is missing or damaged; delete it and run the study again"
            ) from error

    def names(self) -> set[str]:
        return {path.stem for path in self.folder.glob("*.npz")}

    def path(self, name: str) -> Path:
        # The name comes from the database, which may be someone else's.
        if not re.fullmatch(r"[0-9a-f]{32}", name):
            raise StudyError(f"the store is damaged: {name!r} is not the name of one of its files")
        return self.folder / f"{name}.npz"


def write_whole(path: Path, data: bytes) -> None:
    """After a crash or a full disk, `path` holds the old bytes or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(".partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _packed(arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()
