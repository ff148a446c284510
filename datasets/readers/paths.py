"""A user's file or folder, sent to the reader for its format."""

import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError
from augbench.datasets.limits import refuse_if_input_too_large
from augbench.datasets.readers.archive import find_pair, read_archive
from augbench.datasets.readers.cases import FACTS, RawCases, as_series, to_dataset, with_channels
from augbench.datasets.reading import Reading

TABLES = (".csv", ".tsv", ".txt", ".dat", ".log", ".tab", ".parquet", ".pq")
_CONVERT = (".xlsx", ".xls", ".ods", ".json", ".jsonl", ".mat", ".h5", ".npy", ".pkl", ".pdf")
_UNPACK = (".zip", ".gz", ".tar", ".7z", ".bz2", ".xz")


def read_path(path: Path, reading: Reading) -> Dataset:
    """Nothing under `path` is ever changed."""
    suffix = "" if path.is_dir() else path.suffix.lower()
    name = path.resolve().name if path.is_dir() else path.stem
    if suffix in _CONVERT or suffix in _UNPACK:
        remedy = "Unpack it first" if suffix in _UNPACK else "Save it as CSV, Parquet or .npz"
        raise DataError(f"{path}: {suffix} files cannot be read. {remedy}.")
    if not path.is_dir() and not path.is_file():
        raise DataError(f"{path} is neither a file nor a folder.")
    archive = _archive_files(path, reading)
    if suffix != ".npz" and not archive:
        from augbench.datasets.readers.folders import read_files

        return read_files(path, name, TABLES, reading)

    reading.refuse_all_but(("channels",), f"{path}, whose cases are already cut")
    refuse_if_input_too_large(str(path), sum(file.stat().st_size for file in archive))
    dataset = read_archive(archive, name) if archive else _read_npz(path)
    return with_channels(replace(dataset, name=name), reading.channels)


def _archive_files(path: Path, reading: Reading) -> tuple[Path, ...]:
    if path.suffix.lower() in (".ts", ".arff") and path.is_file():
        return (path,)
    if replace(reading, channels=None) != Reading():
        # Options for streams say that rides_train.csv is a stream. Archives have no other layout.
        pair = find_pair(path) if path.is_dir() else None
        return pair if pair and pair[0].suffix.lower() in (".ts", ".arff") else ()
    files = (find_pair(path) or ()) if path.is_dir() else (path,)
    named = [re.search("_(TRAIN|TEST)$", file.stem, re.IGNORECASE) for file in files]
    # The archive writes the ending in capitals, or at least uses no .csv.
    as_archive = all(
        match and (match[1].isupper() or file.suffix.lower() != ".csv")
        for file, match in zip(files, named, strict=True)
    )
    return files if as_archive else ()


def _read_npz(path: Path) -> Dataset:
    try:
        with zipfile.ZipFile(path) as archive:
            refuse_if_input_too_large(str(path), sum(part.file_size for part in archive.infolist()))
        with np.load(path, allow_pickle=False) as stored:
            wanted = {"x", "y", "channels", *FACTS}
            arrays = {key.lower(): stored[key] for key in stored if key.lower() in wanted}
            found = ", ".join(stored) or "nothing"
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DataError(f"{path} is not a whole .npz file.") from error
    except (ValueError, MemoryError) as error:
        raise DataError(
            f"{path} is damaged or holds Python objects, which could run code. Save plain arrays,"
            " such as y.astype(str)."
        ) from error
    if "x" not in arrays or "y" not in arrays:
        raise DataError(f"{path} needs X (cases, channels, steps) and y, but has {found}.")
    channels = tuple(map(str, arrays["channels"].ravel())) if "channels" in arrays else None
    facts = {fact: arrays[fact] for fact in FACTS if fact in arrays}
    raw = RawCases(as_series(arrays["x"], str(path)), arrays["y"], channels, facts)
    return to_dataset(raw, path.stem, str(path))
