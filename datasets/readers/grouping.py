"""Which recordings belong together, so that no split parts them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from augbench.datasets.errors import listing
from augbench.datasets.readers import names
from augbench.datasets.readers.logs import Log
from augbench.datasets.readers.roles import Roles


@dataclass(frozen=True, eq=False)
class Grouping:
    kind: str
    of_part: list[str]  # the name of each part's group
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Part:
    """Rows of one log that have the same ids."""

    log: Log
    row: int  # any one of them


def group_parts(
    parts: Sequence[Part],
    roles: Roles,
    asked: str | None,
    id_names: Mapping[str, tuple[str, ...]],
    root: Path | None,
    subjects: Mapping[str, str] | None,
) -> Grouping:
    """As the user asks. Otherwise by file, or within a single file by its widest id column."""

    def by_column(column: str) -> Grouping:
        known = (*id_names[column], "(empty)")
        kind = names.trip_noun(column) or "group"
        return Grouping(kind, [known[part.log.ids[column][part.row]] for part in parts])

    if roles.group:
        return by_column(roles.group)
    paths = [part.log.path or Path(part.log.origin) for part in parts]
    files = [path.relative_to(root) if root else Path(path.name) for path in paths]
    if asked == "none":
        return Grouping("group", [""] * len(parts))
    if asked == "folder":
        return Grouping("folder", [str(file.parent) for file in files])
    if asked == "prefix":
        return Grouping("group", [re.split(r"[\s_]", file.stem)[0].casefold() for file in files])
    logs = list({id(part.log): part.log for part in parts}.values())
    if len(logs) == 1 and not asked:
        for column in roles.trips:
            if len(set((grouping := by_column(column)).of_part)) > 1:
                note = f"Grouped by column {column}; --group chooses another."
                return Grouping(grouping.kind, grouping.of_part, (note,))
    own = [str(file) for file in files]
    if asked == "file" or len(logs) == 1:
        return Grouping("file", own)

    file_of = {id(part.log): name for part, name in zip(parts, own, strict=True)}
    ties = {
        "were recorded at the same time": [
            (file_of[id(one)], file_of[id(other)]) for one, other in _simultaneous(logs)
        ]
    }
    for column in roles.trips:
        if names.trip_noun(column) in names.PEOPLE:
            ties[f"share a {names.trip_noun(column)}"] = _sharing(own, by_column(column).of_part)
    if subjects:
        ties["share a subject's folder"] = _sharing(own, [subjects[p.log.origin] for p in parts])
    return _merged(own, ties)


def _merged(files: list[str], ties: Mapping[str, list[tuple[str, str]]]) -> Grouping:
    group = {file: frozenset([file]) for file in files}
    notes = []
    for reason, pairs in ties.items():
        joined = dict(group)
        for one, other in pairs:
            if other not in joined[one]:
                both = joined[one] | joined[other]
                joined |= dict.fromkeys(both, both)
        if len(set(joined.values())) == 1:
            notes.append(f"All the files {reason}, so a verdict holds only for data like theirs.")
        elif joined != group:
            tied = sorted(Path(file).name for file in joined if joined[file] != group[file])
            notes.append(f"Files that {reason} are one group: {listing(tied, 6)}.")
            group = joined
    sizes = {file: len(members) for file, members in group.items()}
    titles = [
        min(group[file]) + (f" +{sizes[file] - 1}" if sizes[file] > 1 else "") for file in files
    ]
    return Grouping("group" if max(sizes.values()) > 1 else "file", titles, tuple(notes))


def _sharing(files: list[str], values: Sequence[Hashable]) -> list[tuple[str, str]]:
    holders = defaultdict(list)
    for file, value in zip(files, values, strict=True):
        holders[value].append(file)
    return [(own[0], file) for own in holders.values() for file in own]


def _simultaneous(logs: list[Log]) -> list[tuple[Log, Log]]:
    """Pairs that overlap for half of the shorter: two phones on one ride see the same events."""
    dated = [log for log in logs if log.recorded]
    first, last = np.array([log.recorded for log in dated]).reshape(-1, 2).T
    if len(set(first)) == 1:
        return []  # a clock that starts from the same date in every file tells nothing
    pairs = []
    for index, log in enumerate(dated):
        overlap = np.minimum(last[:index], last[index]) - np.maximum(first[:index], first[index])
        shorter = np.minimum((last - first)[:index], last[index] - first[index])
        pairs += [(log, dated[other]) for other in np.flatnonzero(2 * overlap > shorter)]
    return pairs
