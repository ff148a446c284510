"""Real and synthetic cases, saved so that our readers can tell them apart again."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.atomic import replacing
from augbench.datasets.dataset import Dataset, Indices
from augbench.datasets.errors import DataError
from augbench.datasets.readers.archive import FACTS_COMMENT
from augbench.datasets.readers.cases import FACTS
from augbench.datasets.spreadsheet import CASE_COLUMNS, guarded

Signals = NDArray[np.float32]
Facts = dict[str, NDArray[Any]]


def check_destination(path: Path) -> None:
    """Raise now what `write_augmented` would raise after the work is done."""
    if path.suffix.lower() not in _WRITERS:
        raise DataError(f"--out must end in .npz, .ts or .csv, not {path.name!r}.")
    if path.is_dir():
        raise DataError(f"--out {path} is a folder.")
    if not path.parent.is_dir():
        raise DataError(f"--out {path}: there is no folder {path.parent}.")


def write_augmented(
    path: Path, dataset: Dataset, X: Signals, y: Indices, synthetic: NDArray[np.bool_]
) -> None:
    """`y` holds positions in `dataset.classes`.

    If the real rows are the dataset's own, or its official training rows, in order, their groups
    and places in the stream are saved too, so that the file splits as its source does.
    """
    path = Path(path)
    check_destination(path)
    X, synthetic = np.asarray(X, np.float32), np.asarray(synthetic, bool)
    try:
        with replacing(path) as draft:
            _WRITERS[path.suffix.lower()](draft, dataset, X, y, _facts(dataset, y, synthetic))
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror or error}.") from error


def _facts(dataset: Dataset, y: Indices, synthetic: NDArray[np.bool_]) -> Facts:
    facts: Facts = {"synthetic": synthetic}
    rows = np.ones(len(dataset.y), bool)
    own: dict[str, Any] = {"groups": dataset.groups, "official_test": dataset.official_test}
    if dataset.official_test is not None and (~synthetic).sum() < len(rows):
        rows = ~own.pop("official_test")
    if not np.array_equal(y[~synthetic], dataset.y[rows]):
        return facts
    if windows := dataset.windows:
        own |= {"recording": windows.recording, "start": windows.start, "event": windows.event}
    for fact, values in own.items():
        if values is not None:
            facts[fact] = np.full(len(y), 0 if values.dtype == bool else -1, values.dtype)
            facts[fact][~synthetic] = values[rows]
    return facts


def _write_npz(path: Path, dataset: Dataset, X: Signals, y: Indices, facts: Facts) -> None:
    classes = np.array(dataset.classes)
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in dataset.classes):
        classes = classes.astype(np.int64)
    arrays: dict[str, Any] = {"X": X, "y": classes[y], "channels": dataset.channels, **facts}
    with path.open("wb") as file:
        np.savez(file, **arrays)


def _write_ts(path: Path, dataset: Dataset, X: Signals, y: Indices, facts: Facts) -> None:
    # The format has no quoting, so spaces, commas and colons in a label are percent-encoded.
    classes = [quote(name, safe="") for name in dataset.classes]
    noted = {fact: values.astype(int).tolist() for fact, values in facts.items()}
    header = [
        FACTS_COMMENT + json.dumps({"channels": dataset.channels, **noted}),
        f"@problemName {quote(dataset.name, safe='')}",
        "@timeStamps false",
        "@missing false",
        f"@univariate {str(X.shape[1] == 1).lower()}",
        *([f"@dimensions {X.shape[1]}"] if X.shape[1] > 1 else []),
        "@equalLength true",
        f"@seriesLength {X.shape[2]}",
        f"@classLabel true {' '.join(classes)}",
        "@data",
    ]
    # Nine digits give every float32 back exactly.
    line = ":".join([",".join(["%.9g"] * X.shape[2])] * X.shape[1]) + ":%s\n"
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{tag}\n" for tag in header)
        for case, label in zip(X, y, strict=True):
            file.write(line % (*case.ravel().tolist(), classes[label]))


def _write_csv(path: Path, dataset: Dataset, X: Signals, y: Indices, facts: Facts) -> None:
    import pyarrow as pa
    from pyarrow import csv

    cases, _, steps = X.shape
    classes = pa.array([guarded(name) for name in dataset.classes])
    taken = {*CASE_COLUMNS, *FACTS}
    channels = [f"{name} value" if name.casefold() in taken else name for name in dataset.channels]
    columns = [
        np.repeat(np.arange(cases), steps),
        np.tile(np.arange(steps), cases),
        classes.take(np.repeat(y, steps)),
        *(np.repeat(values.astype(np.int64), steps) for values in facts.values()),
        *(channel.ravel() for channel in X.transpose(1, 0, 2)),
    ]
    names = [*CASE_COLUMNS[:3], *facts, *map(guarded, channels)]
    csv.write_csv(pa.table(columns, names=names), path)


_WRITERS: dict[str, Callable[[Path, Dataset, Signals, Indices, Facts], None]] = {
    ".npz": _write_npz,
    ".ts": _write_ts,
    ".csv": _write_csv,
}
