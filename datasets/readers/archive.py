"""The layouts of the UCR and UEA archives: .ts, .arff, and a label then values on each line.

sktime has parsers for these, but importing it takes longer than a whole dry run may.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError
from augbench.datasets.readers.cases import FACTS, RawCases, to_dataset
from augbench.datasets.readers.text import read_text

# Best first, where a folder holds the same data in several layouts.
SUFFIXES = (".ts", ".tsv", ".txt", ".arff", ".csv", "")
# A .ts file has no place for groups or a synthetic flag, so `augment` puts them in a comment.
FACTS_COMMENT = "# augbench "

_MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "null", "none", "-"})
_TIMED_VALUE = re.compile(r"\([^()]*,([^(),]*)\)")
_Lines = list[tuple[int, str]]


def find_pair(folder: Path, name: str | None = None) -> tuple[Path, Path] | None:
    """The folder's NAME_TRAIN and NAME_TEST files, in any letter case."""
    files = {path.name.casefold(): path for path in folder.iterdir() if path.is_file()}
    for suffix in SUFFIXES:
        ending = f"_train{suffix}"
        stems = [
            file.removesuffix(ending)
            for file in sorted(files, key=len)
            if file.endswith(ending) and not file.startswith(".")
        ]
        stems = [stem for stem in stems if f"{stem}_test{suffix}" in files]
        wanted = (name or folder.name).casefold()
        if wanted in stems or (name is None and len(stems) == 1):
            stem = wanted if wanted in stems else stems[0]
            return files[stem + ending], files[f"{stem}_test{suffix}"]
    return None


def read_archive(files: Sequence[Path], name: str, steps: int | None = None) -> Dataset:
    """One file, or a training file and its official test file."""
    parts = [_parse(file) for file in files]
    raw = parts[0]
    if len(parts) == 2:
        test = parts[1]
        both = {"synthetic": [flag for part in parts for flag in _synthetic(part)]}
        both["official_test"] = [False] * len(raw.series) + [True] * len(test.series)
        series, labels = [*raw.series, *test.series], [*raw.labels, *test.labels]
        raw = RawCases(series, labels, raw.channels, both)
    return to_dataset(raw, name, " + ".join(map(str, files)), steps)


def _synthetic(raw: RawCases) -> list[Any]:
    return list(raw.facts.get("synthetic", [False] * len(raw.series)))


def _parse(path: Path) -> RawCases:
    numbered = enumerate(read_text(path).splitlines(), 1)
    lines = [
        (number, line.rstrip(" ").lstrip()) for number, line in numbered if line.strip(" \t,;")
    ]
    content = [(number, line) for number, line in lines if line and line[0] not in "#%"]
    if path.suffix.lower() not in (".ts", ".arff"):
        raw = _gather(_plain_cases(content, path))
    else:
        marks = [
            index for index, (_, line) in enumerate(content) if line.lower().strip() == "@data"
        ]
        if not marks:
            raise DataError(f"{path} has no @data line.")
        header = [line.lower().split() for _, line in content[: marks[0]]]
        body = content[marks[0] + 1 :]
        if path.suffix.lower() == ".ts":
            raw = _with_facts(_gather(_ts_cases(header, body, path)), lines, path)
        else:
            raw = _gather(_arff_cases(header, body, path))
    if not raw.series:
        raise DataError(f"{path} holds no cases.")
    return raw


def _gather(cases: Iterator[tuple[str, list[NDArray[np.float64]]]]) -> RawCases:
    pairs = list(cases)
    return RawCases([series for _, series in pairs], [label for label, _ in pairs])


def _plain_cases(lines: _Lines, path: Path) -> Iterator[tuple[str, list[NDArray[np.float64]]]]:
    last = lines[-1][1] if lines else ""
    separator = next((mark for mark in "\t;|," if mark in last.strip()), None)
    width = len(last.split(separator))
    first_width = None
    for number, line in lines:
        label, *cells = line.replace('"', "").split(separator) or [""]
        # Titles and column names above the first case have no numbers, or far too few cells.
        if first_width is None and (
            2 * sum(bool(cell.strip()) for cell in cells) < min(width - 1, 4)
            or not any(re.fullmatch(r"\s*[-+−\d.,eE]+\s*", cell) for cell in cells)
            or label.strip().casefold() in ("label", "class", "target", "y")
        ):
            continue
        first_width = first_width or len(cells)
        if len(cells) != first_width:
            raise DataError(
                f"{path}, line {number}: {len(cells)} values, where the first case has"
                f" {first_width}. Pad shorter series with NaN."
            )
        yield label, [_numbers(cells, path, number, first_column=2)]


def _ts_cases(
    header: list[list[str]], lines: _Lines, path: Path
) -> Iterator[tuple[str, list[NDArray[np.float64]]]]:
    tags = {words[0]: words[1:] for words in header}
    if tags.get("@classlabel", [])[:1] != ["true"]:
        raise DataError(f"{path} has no class labels: its header needs '@classLabel true'.")
    for number, line in lines:
        *channels, label = re.split(r":(?![^()]*\))", line) if "(" in line else line.split(":")
        if not channels:
            raise DataError(f"{path}, line {number}: no ':label' ends it. Is the file cut short?")
        cells = [
            _TIMED_VALUE.findall(text) if "(" in text else text.split(",") for text in channels
        ]
        yield label, [_numbers(values, path, number) for values in cells]


def _with_facts(raw: RawCases, lines: _Lines, path: Path) -> RawCases:
    for number, line in lines:
        if line.startswith(FACTS_COMMENT + "{"):
            try:
                noted = json.loads(line.removeprefix(FACTS_COMMENT))
                channels = tuple(noted["channels"])
            except (ValueError, KeyError, TypeError) as error:
                raise DataError(
                    f"{path}, line {number}: the augbench comment is damaged."
                ) from error
            facts = {fact: noted[fact] for fact in FACTS if fact in noted}
            labels = [unquote(str(label)) for label in raw.labels]
            return replace(raw, labels=labels, channels=channels, facts=facts)
    return raw


def _arff_cases(
    header: list[list[str]], lines: _Lines, path: Path
) -> Iterator[tuple[str, list[NDArray[np.float64]]]]:
    attributes = [words for words in header if words[0] == "@attribute"]
    if not attributes or attributes[-1][-1] in ("numeric", "real"):
        raise DataError(f"{path}: the last @attribute must be the class, as in {{a,b}}.")
    for number, line in lines:
        values, _, label = line.rpartition(",")
        # A relational attribute is one quoted string, with a written "\n" between channels.
        cells = [channel.split(",") for channel in values.strip("'\" ").split("\\n")]
        if len(cells) == 1 and len(cells[0]) < len(attributes) - 2 + (values[:1] not in "'\""):
            raise DataError(f"{path}, line {number}: fewer values than attributes.")
        yield label.strip("'\" \t"), [_numbers(channel, path, number) for channel in cells]


def _numbers(cells: list[str], path: Path, line: int, first_column: int = 1) -> NDArray[np.float64]:
    try:
        return np.array(cells, np.float64)
    except ValueError:
        pass
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        text = cell.strip().replace(",", ".").replace("−", "-")
        try:
            values[index] = np.nan if text.casefold() in _MISSING else float(text)
        except ValueError:
            where = f"{path}, line {line}, column {index + first_column}"
            raise DataError(f"{where}: {cell[:40]!r} is not a number.") from None
    return values
