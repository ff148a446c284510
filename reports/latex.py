"""A document as report.tex, with a file for each table and figure that a paper can take over."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from augbench.reports.document import (
    Block,
    Document,
    Entry,
    Facts,
    Figure,
    Paragraph,
    Section,
    Table,
    walk,
)

SIGNATURE = "% Written by augbench."
_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,booktabs,graphicx,float}
\usepackage[a4paper,margin=2.2cm]{geometry}
\usepackage[font=small,labelfont=bf,skip=6pt]{caption}
% Here tables and figures stay with their sections; in a paper they float as usual.
\floatplacement{table}{H}
\floatplacement{figure}{H}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\sloppy
\raggedbottom
\begin{document}"""
_SPELLINGS = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    # Braces keep a row's first letter from being read as an option, and dashes from fusing.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"},
    **{"`": r"\textasciigrave{}", "–": "--", "—": "---", "’": "'", "“": "``", "”": "''"},
    **{"…": r"\dots{}", "°": r"\textdegree{}", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}"},
    **{"ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}", "Æ": r"\AE{}"},
    **{
        letter: f"${command}$"
        for letter, command in zip(
            "−×±÷≤≥≈∞·→²▲▼αβσχµμ",
            [
                r"-",
                r"\times",
                r"\pm",
                r"\div",
                r"\le",
                r"\ge",
                r"\approx",
                r"\infty",
                r"\cdot",
                r"\to",
                r"{}^2",
                r"\bigtriangleup",
                r"\bigtriangledown",
                r"\alpha",
                r"\beta",
                r"\sigma",
                r"\chi",
                r"\mu",
                r"\mu",
            ],
            strict=True,
        )
    },
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0306\u0307\u0308\u030a\u030c\u0327", "`'^~u.\"rvc", strict=True)
)
_WRAP_AT = 30
_LINES_ON_A_PAGE = 46


def _spelled(match: re.Match[str]) -> str:
    letter = match.group()
    if letter in _SPELLINGS:
        return _SPELLINGS[letter]
    if letter == "-":
        return "-{}"
    if letter.isspace():
        return " "
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    # pdflatex has no glyph for it, and would stop.
    return f"{{[}}U+{ord(letter):04X}{{]}}"


def escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return re.sub(r"-(?=-)|[^-A-Za-z0-9 .,:;!?'()+=/@]", _spelled, text)


def _breakable(text: str) -> str:
    """Paths, hashes and chains of methods have no spaces to break a line at."""
    return r"\allowbreak{}".join(map(escaped, re.split(r"(?<=\S{6}[/+,_])(?=\S{4})", text)))


def _plain(entry: Entry) -> str:
    return entry.text + "".join(f" ({tag})" for tag in entry.tags)


def _lines(entry: Entry) -> int:
    return 1 + len(_plain(entry)) // (_WRAP_AT + 1) - (-len(entry.note) // (_WRAP_AT + 8))


def _cell(entry: Entry, numeric: bool) -> str:
    text, note = _breakable(_plain(entry)), _breakable(entry.note)
    if entry.tone in ("helps", "harms"):
        text = rf"\textbf{{{text}}}"
    if max(len(_plain(entry)), len(entry.note)) > _WRAP_AT:
        note = note and rf"\par\scriptsize {note}"
        return rf"\parbox[t]{{15em}}{{\raggedright {text}{note}\strut}}"
    return _stacked([text, rf"\scriptsize {note}"], numeric, "t") if note else text


def _stacked(lines: Sequence[str], numeric: bool, baseline: str) -> str:
    columns = "@{}r@{}" if numeric else "@{}l@{}"
    return rf"\begin{{tabular}}[{baseline}]{{{columns}}}" + r"\\".join(lines) + r"\end{tabular}"


def _heading(name: str, numeric: bool) -> str:
    spaces = [space.start() for space in re.finditer(" ", name)]
    if len(name) < 12 or not spaces:
        return escaped(name)
    cut = min(spaces, key=lambda space: abs(space - len(name) / 2))
    return _stacked([escaped(name[:cut]), escaped(name[cut + 1 :])], numeric, "b")


def _caption(block: Table | Figure, kind: str, part: int) -> str:
    title = escaped(block.title)
    if part:
        return rf"\caption{{{title} (continued).}}"
    return rf"\caption{{{title}. {escaped(block.caption)}}}\label{{{kind}:{block.name}}}"


def table_source(table: Table) -> str:
    """Floats of at most a page, which shrink to the line if they must."""
    parts: list[list[str]] = [[]]
    used = 0
    for row in table.entries:
        lines = max(map(_lines, row))
        if used and used + lines > _LINES_ON_A_PAGE:
            parts.append([])
            used = 0
        used += lines
        parts[-1].append(" & ".join(map(_cell, row, table.numeric)) + r" \\")
    source = [rf"{SIGNATURE} Needs \usepackage{{booktabs,graphicx}}."]
    for part, rows in enumerate(parts):
        source += [
            r"\begin{table}",
            _caption(table, "tab", part),
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('lr'[numeric] for numeric in table.numeric)}}}",
            r"\toprule",
            " & ".join(map(_heading, table.columns, table.numeric)) + r" \\",
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(source) + "\n"


def _body(blocks: Sequence[Block], pages: dict[str, int]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            if block.title:
                yield rf"\subsection*{{{escaped(block.title)}}}"
            yield _breakable(block.text)
        elif isinstance(block, Facts):
            lines = (rf"\textbf{{{escaped(a)}:}} {_breakable(b)}\par" for a, b in block.items)
            yield "\\smallskip{\\small\\parskip=1pt\n" + "\n".join(lines) + "}"
        elif isinstance(block, Section):
            level = "section" if block.folded is None else "subsection"
            yield rf"\{level}*{{{escaped(block.title)}}}"
            yield from _body(block.blocks, pages)
        elif isinstance(block, Table) and block.name:
            yield rf"\input{{tables/{block.name}.tex}}"
        elif isinstance(block, Figure) and block.name:
            for page in range(pages[block.name]):
                yield (
                    "\\begin{figure}\n\\centering\n"
                    "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
                    f"\\includegraphics[page={page + 1}]{{figures/{block.name}.pdf}}}}\n"
                    f"{_caption(block, 'fig', page)}\n\\end{{figure}}"
                )


def latex_files(document: Document) -> dict[str, bytes]:
    """By path. report.tex comes last, so that it never names a file that is not there yet."""
    from augbench.reports.pdf import pdf

    files, pages = {}, {}
    for block in walk(document.blocks):
        if isinstance(block, Table) and block.name:
            files[f"tables/{block.name}.tex"] = table_source(block).encode()
        elif isinstance(block, Figure) and block.name:
            files[f"figures/{block.name}.pdf"], pages[block.name] = pdf(block)
    source = [
        f"{SIGNATURE} Compile with pdflatex, in this folder.\n{_PREAMBLE}",
        r"\captionsetup{labelformat=empty}" * (not document.numbered),
        rf"{{\LARGE\bfseries {escaped(document.title)}\par}}",
        rf"{{\small {escaped(document.subtitle)}\par}}",
        _breakable(" ".join(document.lead)),
        *_body(document.blocks, pages),
        "\\end{document}\n",
    ]
    return files | {"report.tex": "\n\n".join(source).encode()}
