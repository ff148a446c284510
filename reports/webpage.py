"""A document as one HTML file that needs nothing else."""

from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from augbench.reports.document import Document, Entry, Table


def _cell(entry: Entry, numeric: bool, label: str) -> str:
    content = escape(entry.text)
    if entry.link:
        content = f'<a href="#{escape(entry.link)}">{content}</a>'
    if entry.tone:
        content = f'<span class="verdict {entry.tone.replace(" ", "-")}">{content}</span>'
    content += "".join(f' <span class="tag">{escape(tag)}</span>' for tag in entry.tags)
    if entry.note:
        content += f" <small>{escape(entry.note)}</small>"
    if entry.picture:
        content = f'<div class="pictured"><div>{content}</div>{entry.picture.svg()}</div>'
    attributes = " class=n" * numeric
    if label:
        attributes += f' data-label="{escape(label)}"'
    if entry.shade:
        attributes += f' style="background:{entry.shade}"'
    if entry.order is not None:
        attributes += f' data-order="{entry.order:.6g}"'
    return f"<td{attributes}>{content}</td>"


def _rows(table: Table) -> str:
    """Outside the template, since a large study has a few hundred thousand cells."""
    labels = table.columns if table.cards else [""] * len(table.columns)
    return "\n".join(
        f"<tr>{''.join(map(_cell, row, table.numeric, labels))}</tr>" for row in table.entries
    )


def webpage(document: Document) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html.j2").render(
        document=document, rows=_rows, kind=lambda block: type(block).__name__
    )
