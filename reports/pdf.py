"""A figure's panels as a PDF, on as many pages as they need."""

import io
import warnings
from collections.abc import Iterable
from functools import lru_cache

import matplotlib
import matplotlib.figure
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from augbench.reports import drawing as d
from augbench.reports.document import Figure

_PAGE_WIDTH, _PAGE_HEIGHT, _GAP = 700, 860, 14
_POINTS_PER_PIXEL = 0.66
_Placed = tuple[float, float, d.Drawing]


@lru_cache
def _font(bold: bool) -> FontProperties:
    weight = "bold" if bold else "normal"
    return FontProperties(family="DejaVu Sans", weight=weight, size=d.TEXT_SIZE * _POINTS_PER_PIXEL)


class _Page(Artist):
    """Hands marks straight to the renderer: an artist for each would take ten times as long."""

    def __init__(self, placed: list[_Placed]) -> None:
        super().__init__()
        self.placed = placed
        self.width = max(x + panel.width for x, _, panel in placed) * _POINTS_PER_PIXEL
        self.height = max(y + panel.height for _, y, panel in placed) * _POINTS_PER_PIXEL

    def draw(self, renderer: RendererBase) -> None:
        widths: dict[str, float] = {}
        for x, y, panel in self.placed:
            to_page = Affine2D().translate(x, y).scale(_POINTS_PER_PIXEL, -_POINTS_PER_PIXEL)
            to_page.translate(0, self.height)
            for mark in panel.marks:
                _draw(renderer, mark, to_page, widths)


def _draw(
    renderer: RendererBase, mark: d.Mark, to_page: Affine2D, widths: dict[str, float]
) -> None:
    pen = renderer.new_gc()
    pen.set_foreground(mark.colour)
    if isinstance(mark, d.Text):
        font = _font(mark.bold)
        x, y = to_page.transform((mark.x, mark.y + 0.35 * d.TEXT_SIZE))
        if mark.anchor != "start":
            if mark.text not in widths:
                widths[mark.text] = renderer.get_text_width_height_descent(mark.text, font, False)[
                    0
                ]
            x -= widths[mark.text] / (1 if mark.anchor == "end" else 2)
        if mark.text:
            renderer.draw_text(pen, x, y, mark.text, font, 0)
    elif isinstance(mark, d.Line):
        pen.set_linewidth(mark.width * _POINTS_PER_PIXEL)
        pen.set_dashes(0, [dash * _POINTS_PER_PIXEL for dash in mark.dashes] or None)
        renderer.draw_path(pen, Path(mark.points), to_page)
    elif isinstance(mark, d.Dot):
        pen.set_linewidth(_POINTS_PER_PIXEL)
        circle = Path.circle((mark.x, mark.y), mark.radius)
        renderer.draw_path(pen, circle, to_page, to_rgba(mark.fill))
    else:
        pen.set_linewidth(0)
        renderer.draw_path(pen, Path(mark.points), to_page, to_rgba(mark.colour))


def _rows(panels: Iterable[d.Drawing]) -> list[list[tuple[float, d.Drawing]]]:
    rows: list[list[tuple[float, d.Drawing]]] = []
    x = float("inf")
    for panel in panels:
        if x + panel.width > _PAGE_WIDTH:
            rows.append([])
            x = 0
        rows[-1].append((x, panel))
        x += panel.width + _GAP
    return rows


def _pages(figure: Figure) -> list[_Page]:
    keys = [
        d.Drawing(32 + d.text_width(label), 14, marks=[*swatch.marks, d.Text(32, 6, label)])
        for label, swatch in figure.legend.items()
    ]
    key_rows = _rows(keys)
    legend = [(x, 16.0 * n, key) for n, row in enumerate(key_rows) for x, key in row]
    pages: list[list[_Placed]] = []
    y = float("inf")
    for row in _rows(figure.panels):
        height = max(panel.height for _, panel in row)
        if y + height > _PAGE_HEIGHT:
            pages.append(list(legend))
            y = 16 * len(key_rows) + 8 * bool(keys)
        pages[-1] += [(x, y, panel) for x, panel in row]
        y += height + _GAP / 2
    return [_Page(page) for page in pages]


def pdf(figure: Figure) -> tuple[bytes, int]:
    """The file, and its number of pages."""
    pages, file = _pages(figure), io.BytesIO()
    # Publishers refuse the Type 3 fonts that are matplotlib's default.
    with matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        with PdfPages(file, metadata={"CreationDate": None}) as book:
            for page in pages:
                sheet = matplotlib.figure.Figure((page.width / 72, page.height / 72), frameon=False)
                sheet.add_artist(page)
                book.savefig(sheet, bbox_inches=None)
    return file.getvalue(), len(pages)
