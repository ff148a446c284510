"""Bytes into text."""

from pathlib import Path

from charset_normalizer import from_bytes

from augbench.datasets.errors import DataError

# What editors and spreadsheets save. A longer list makes wrong guesses on mostly numeric files.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]


def decode(content: bytes, path: Path) -> tuple[str, str]:
    """The text and the name of its encoding."""
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise DataError(f"{path} is not text that can be read; save it as UTF-8.")
    return str(match).removeprefix("\ufeff"), match.encoding


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), path)[0]
