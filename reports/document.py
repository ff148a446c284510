"""What a report says, apart from how HTML or LaTeX shows it. All strings are plain text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from augbench.reports.drawing import Drawing
from augbench.reports.phrasing import ABSENT

_NUMBER = re.compile(r"([▲▼?] )?[<>+−-]?\.?\d")


class Entry(NamedTuple):
    text: str
    note: str = ""  # a smaller line below
    tags: Sequence[str] = ()
    tone: str = ""  # a verdict, which the page sets off
    shade: str = ""
    link: str = ""
    picture: Drawing | None = None  # on the page, it stands beside the text
    order: float | None = None  # where the text does not sort as it should


@dataclass(frozen=True, eq=False)
class Table:
    """One with a `name` also goes to the paper, as tables/<name>.tex."""

    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Entry | str]]
    name: str = ""
    cards: bool = False  # on a phone, each row becomes a card
    folded: bool = False

    @cached_property
    def entries(self) -> list[list[Entry]]:
        return [[Entry(e) if isinstance(e, str) else e for e in row] for row in self.rows]

    @cached_property
    def numeric(self) -> list[bool]:
        return [
            index > 0
            and all(r[index].text == ABSENT or _NUMBER.match(r[index].text) for r in self.entries)
            for index in range(len(self.columns))
        ]

    def without_empty_columns(self) -> "Table":
        columns = range(len(self.columns))
        kept = [i for i in columns if any(row[i].text not in (ABSENT, "") for row in self.entries)]
        rows = [[row[i] for i in kept] for row in self.entries]
        names = [self.columns[i] for i in kept]
        return replace(self, columns=names, rows=rows)


@dataclass(frozen=True, eq=False)
class Figure:
    """One with a `name` also goes to the paper, as figures/<name>.pdf."""

    title: str
    caption: str
    panels: Sequence[Drawing]
    legend: dict[str, Drawing] = field(default_factory=dict)
    name: str = ""
    on_page: bool = True


@dataclass(frozen=True)
class Paragraph:
    text: str
    title: str = ""
    quoted: bool = False  # made to be copied


@dataclass(frozen=True)
class Facts:
    """Labelled lines; as `warning`, set off so that nobody reads past them."""

    items: Sequence[tuple[str, str]]
    warning: bool = False


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    anchor: str
    blocks: Sequence["Block"]
    folded: str | None = None  # what shows beside the title while it is closed
    starts_open: bool = False


Block = Table | Figure | Paragraph | Facts | Section


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    subtitle: str
    lead: Sequence[str]
    blocks: Sequence[Block]
    links: dict[str, str] = field(default_factory=dict)  # label to relative path
    numbered: bool = True  # off where titles carry another paper's numbers


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)


def slugs(titles: Sequence[str]) -> list[str]:
    """Names that are safe in a path, a link and a LaTeX label, and differ from one another."""
    taken: dict[str, None] = {}
    for title in titles:
        slug = stem = "-".join(re.findall("[a-z0-9]+", title.lower()))[:60] or "untitled"
        copy = 1
        while slug in taken:
            copy += 1
            slug = f"{stem}-{copy}"
        taken[slug] = None
    return list(taken)
