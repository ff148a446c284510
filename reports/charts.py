"""The kinds of chart that reports use, each as a small panel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from augbench.reports import drawing as d
from augbench.reports.phrasing import number, percent

PANEL_WIDTH = 340
ROW = 18
_TITLE = 24
_MOST_POINTS = 120
_SHAPES: tuple[d.Symbol, ...] = ("circle", "square", "up", "diamond", "down")


class Style(NamedTuple):
    colour: str
    shape: d.Symbol | None = None
    dashes: tuple[float, ...] = ()
    width: float = 1.4

    def swatch(self) -> d.Drawing:
        swatch = d.Drawing(26, 12)
        swatch.add(d.Line(((0, 6), (26, 6)), self.colour, self.width, self.dashes))
        if self.shape:
            swatch.add(d.symbol(13, 6, self.shape, self.colour))
        return swatch


def nth_style(index: int, symbols: bool = True) -> Style:
    """Series differ in more than colour, for print and for colour-blind readers."""
    colour = d.PALETTE[index % len(d.PALETTE)]
    patterns = ((), (5, 2), (1.5, 2), (6, 2, 1.5, 2))
    if symbols:
        return Style(colour, _SHAPES[index % 5], patterns[index // len(d.PALETTE) % 4])
    return Style(colour, None, patterns[index % 4])


class Scale:
    """Takes a range that holds the values, with a little room, to a range of pixels."""

    def __init__(self, values: ArrayLike, start: float, end: float, room: float = 0.06) -> None:
        known = np.asarray(values, dtype=float)
        known = known[np.isfinite(known)]
        low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        room = room * (high - low) if high - low > 1e-9 * abs(high) else 0.01 * max(1, abs(high))
        self.low, self.high, self.start, self.end = low - room, high + room, start, end

    def __call__(self, value: float) -> float:
        share = min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))
        return self.start + share * (self.end - self.start)

    def place(self, values: ArrayLike) -> list[float]:
        """Many at once; what is not finite stays so."""
        shares = (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)
        return (self.start + shares * (self.end - self.start)).tolist()

    def ticks(self, most: int = 5) -> dict[float, str]:
        rough = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * m for m in (1, 2, 5, 10) if power * m >= rough)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return {n * step: f"{n * step:z.6g}".replace("-", "−") for n in steps}


def _panel(title: str, height: float, width: float = PANEL_WIDTH) -> d.Drawing:
    panel = d.Drawing(width, height, title)
    panel.add(d.Text(0, 9, d.shortened(title, width / 1.15), bold=True))
    return panel


class Interval(NamedTuple):
    label: str
    centre: float | None
    inner: tuple[float, float] | None
    outer: tuple[float, float] | None
    style: Style


def forest(title: str, rows: Sequence[Interval], margin: float) -> d.Drawing:
    bottom = _TITLE + ROW * len(rows)
    panel = _panel(title, bottom + 24)
    left = min(150, max(d.text_width(row.label) for row in rows)) + 8
    # Outer intervals can be many times wider, so they may run off the edge.
    shown = [-margin, margin, *(v for row in rows for v in row.inner or (row.centre or 0,))]
    x = Scale(shown, left, PANEL_WIDTH - 14, room=0.14)
    panel.add(d.box(x(-margin), _TITLE - 3, x(margin), bottom, d.FAINT))
    for value, text in x.ticks().items():
        colour = d.MUTED if value == 0 else d.FAINT
        panel.add(d.Line(((x(value), _TITLE - 3), (x(value), bottom)), colour))
        panel.add(d.Text(x(value), bottom + 10, text, "middle", d.MUTED))
    for index, row in enumerate(rows):
        y = _TITLE + ROW * (index + 0.5)
        panel.add(d.Text(left - 8, y, d.shortened(row.label, left - 7), "end"))
        for bounds, width in ((row.outer, 0.7), (row.inner, 2.6)):
            if bounds:
                panel.add(d.Line(((x(bounds[0]), y), (x(bounds[1]), y)), row.style.colour, width))
        if row.centre is not None and row.style.shape:
            panel.add(d.symbol(x(row.centre), y, row.style.shape, row.style.colour, 4.4))
    return panel


def gauge(row: Interval, reach: float) -> d.Drawing:
    """One interval about zero, small enough for a table's cell."""
    picture = d.Drawing(110, 24)
    x = Scale([-reach, reach], 5, 105, room=0)
    picture.add(d.Line(((x(0), 0), (x(0), 24)), d.RULE))
    if row.inner:
        picture.add(d.Line(((x(row.inner[0]), 12), (x(row.inner[1]), 12)), row.style.colour, 2))
    if row.centre is not None and row.style.shape:
        picture.add(d.symbol(x(row.centre), 12, row.style.shape, row.style.colour, 4.2))
    return picture


class Series(NamedTuple):
    x: ArrayLike
    y: ArrayLike  # a NaN breaks the line
    style: Style


@dataclass(frozen=True)
class Axes:
    x_label: str = ""
    y_label: str = ""
    x_ticks: dict[float, str] | None = None
    zero: bool = False
    marked_x: float | None = None
    height: float = 190


def _thinned(series: Series) -> Series:
    x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
    if len(x) > _MOST_POINTS:
        known = np.isfinite(y)
        stretch = (np.arange(len(x)) * _MOST_POINTS // len(x))[known]
        counts = np.bincount(stretch)
        x, y = (np.bincount(stretch, v[known])[counts > 0] / counts[counts > 0] for v in (x, y))
    return Series(x, y, series.style)


def _trace(panel: d.Drawing, series: Series, x: Scale, y: Scale) -> None:
    style = series.style
    across, up = x.place(series.x), y.place(series.y)
    for known, run in groupby(zip(across, up, strict=True), lambda p: math.isfinite(p[0] + p[1])):
        points = list(run) if known else []
        if len(points) > 1:
            panel.add(d.Line(points, style.colour, style.width, style.dashes))
        if style.shape or len(points) == 1:
            panel.add(*(d.symbol(*p, style.shape or "circle", style.colour, 3.2) for p in points))


def lines(title: str, series: Sequence[Series], axes: Axes) -> d.Drawing:
    """Long series are drawn as the means of short stretches."""
    series = [_thinned(one) for one in series]
    panel = _panel(title, axes.height)
    top, bottom = _TITLE + 14 * bool(axes.y_label), axes.height - 24 - 14 * bool(axes.x_label)
    right = PANEL_WIDTH - 18
    y = Scale(np.concatenate([[0] * axes.zero, *(one.y for one in series)]), bottom, top)
    left = max(38, 8 + max(map(d.text_width, y.ticks().values())))
    x = Scale(np.concatenate([list(axes.x_ticks or ()), *(one.x for one in series)]), left, right)
    for value, text in y.ticks().items():
        colour = d.MUTED if axes.zero and value == 0 else d.FAINT
        panel.add(d.Line(((left, y(value)), (right, y(value))), colour))
        panel.add(d.Text(left - 5, y(value), text, "end", d.MUTED))
    panel.add(d.Line(((left, bottom), (right, bottom)), d.RULE))
    for value, text in (axes.x_ticks or x.ticks()).items():
        panel.add(d.Text(x(value), bottom + 10, text, "middle", d.MUTED))
    if axes.x_label:
        panel.add(d.Text((left + right) / 2, bottom + 25, axes.x_label, "middle", d.MUTED))
    if axes.y_label:
        panel.add(d.Text(0, _TITLE, axes.y_label, colour=d.MUTED))
    if axes.marked_x is not None:
        panel.add(d.Line(((x(axes.marked_x), top), (x(axes.marked_x), bottom)), d.MUTED, 1, (2, 2)))
    for one in series:
        _trace(panel, one, x, y)
    return panel


def side_by_side(title: str, real: NDArray, synthetic: NDArray) -> d.Drawing:
    """(rows, steps) of each kind, on one scale."""
    panel = _panel(title, 118)
    y = Scale(np.concatenate([real.ravel(), synthetic.ravel()]), 94, _TITLE - 2)
    half = PANEL_WIDTH / 2
    for left, name, rows, colour in (
        (0.0, "real", real, d.INK),
        (half, "synthetic", synthetic, d.BLUE),
    ):
        steps = np.arange(0, rows.shape[1], math.ceil(rows.shape[1] / 75))
        x = Scale(steps, left + 1, left + half - 10, room=0)
        panel.add(d.Line(((x.start, 96), (x.end, 96)), d.RULE))
        panel.add(d.Text((x.start + x.end) / 2, 106, name, "middle", d.MUTED))
        for row, strength in reversed(list(zip(rows, (1, 0.55, 0.3), strict=False))):
            _trace(panel, Series(steps, row[steps], Style(d.tint(colour, strength), width=1)), x, y)
    return panel


class Tile(NamedTuple):
    text: str
    colour: str


def tiles(
    title: str, rows: Sequence[str], columns: Sequence[str], grid: Sequence[Sequence[Tile]]
) -> d.Drawing:
    """Column names too wide for their tiles are set on as many steps as they need."""
    rows = [d.shortened(row, 190) for row in rows]
    left = max(map(d.text_width, rows)) + 10
    needed = 8 + max(d.text_width(tile.text) for row in grid for tile in row)
    width = max(needed, min(70, (PANEL_WIDTH - 10 - left) / len(columns)))
    columns = [d.shortened(column, 3 * width - 6) for column in columns]
    steps = math.ceil((max(map(d.text_width, columns)) + 4) / width)
    top = _TITLE * bool(title) + 14 * steps + 4
    overhang = max(0, d.text_width(columns[-1]) - width) / 2
    right = left + width * len(columns) + overhang + 2
    panel = _panel(title, top + 22 * len(rows) + 6, max(PANEL_WIDTH, right))
    for index, name in enumerate(columns):
        x, y = left + width * (index + 0.5), top - 10 - 14 * (index % steps)
        panel.add(d.Text(x, y, name, "middle", d.MUTED))
    for index, (name, row) in enumerate(zip(rows, grid, strict=True)):
        y = top + 22 * index
        panel.add(d.Text(left - 8, y + 11, name, "end"))
        for column, tile in enumerate(row):
            x = left + width * column
            panel.add(d.box(x, y, x + width - 1, y + 21, tile.colour))
            if tile.text:
                panel.add(d.Text(x + width / 2, y + 11, tile.text, "middle"))
    return panel


def confusion(title: str, classes: Sequence[str], counts: NDArray, shares: bool) -> d.Drawing:
    """Shaded by each cell's share of its row; shows that share, or the figure itself."""
    of_row = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    grid = [
        [
            Tile(percent(share) if shares else f"{count:.6g}", d.tint(d.BLUE, 0.04 + 0.5 * share))
            for count, share in zip(*row, strict=True)
        ]
        for row in zip(counts.tolist(), of_row.tolist(), strict=True)
    ]
    return tiles(title, classes, classes, grid)


def critical_difference(ranks: dict[str, float], cliques: Sequence[Sequence[str]]) -> d.Drawing:
    """One row for each method, best first; a bar at the side joins each clique."""
    order = sorted(ranks, key=lambda method: ranks[method])
    bottom = _TITLE + ROW * len(order)
    left = min(170, max(map(d.text_width, order))) + 10
    right = left + 190
    panel = d.Drawing(right + 50 + 8 * len(cliques), bottom + 24, "Mean ranks and cliques")
    x = Scale([1, len(order)], left, right, room=0.02)
    panel.add(d.Text((left + right) / 2, 9, "mean rank (1 is best)", "middle", d.MUTED))
    for rank in range(1, len(order) + 1, math.ceil(len(order) / 10)):
        panel.add(d.Line(((x(rank), _TITLE), (x(rank), bottom)), d.FAINT))
        panel.add(d.Text(x(rank), bottom + 10, str(rank), "middle", d.MUTED))
    y = {method: _TITLE + ROW * (index + 0.5) for index, method in enumerate(order)}
    for method in order:
        panel.add(
            d.Text(left - 10, y[method], d.shortened(method, 170), "end"),
            d.Line(((left, y[method]), (x(ranks[method]), y[method])), d.RULE),
            d.symbol(x(ranks[method]), y[method], "circle", d.BLUE),
            d.Text(right + 38, y[method], number(ranks[method], 2), "end", d.MUTED),
        )
    for index, clique in enumerate(cliques):
        at, ends = right + 48 + 8 * index, [y[method] for method in clique]
        panel.add(d.Line(((at, min(ends) - 5), (at, max(ends) + 5)), d.INK, 3))
    return panel
