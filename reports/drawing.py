"""A picture as a list of marks, so that the page and the paper show the same one.

A study has hundreds of small panels, and a plotting library's axes cost too much time and too
many bytes for that. Lengths are CSS pixels, with y running down.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

INK, MUTED, RULE, FAINT, PAPER = "#1c2430", "#5b6675", "#c3cad4", "#edf0f4", "#ffffff"
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE = "#0072b2", "#d55e00"
PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
TEXT_SIZE = 11

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
Symbol = Literal["circle", "up", "down", "square", "diamond", "ring"]
_CORNERS: dict[str, tuple[Point, ...]] = {
    "up": ((0, -1.25), (1.2, 0.95), (-1.2, 0.95)),
    "down": ((0, 1.25), (1.2, -0.95), (-1.2, -0.95)),
    "square": ((-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)),
    "diamond": ((0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)),
}


class Line(NamedTuple):
    points: Sequence[Point]
    colour: str
    width: float = 1
    dashes: tuple[float, ...] = ()


class Area(NamedTuple):
    points: Sequence[Point]
    colour: str


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    fill: str


class Text(NamedTuple):
    x: float
    y: float  # of the middle of the letters
    text: str
    anchor: Anchor = "start"
    colour: str = INK
    bold: bool = False


Mark = Line | Area | Dot | Text


def box(left: float, top: float, right: float, bottom: float, colour: str) -> Area:
    return Area(((left, top), (right, top), (right, bottom), (left, bottom)), colour)


def symbol(x: float, y: float, shape: Symbol, colour: str, radius: float = 3.6) -> Mark:
    if shape in _CORNERS:
        return Area([(x + radius * dx, y + radius * dy) for dx, dy in _CORNERS[shape]], colour)
    return Dot(x, y, radius - 0.6, colour, PAPER if shape == "ring" else colour)


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour at 1."""
    mixed = (round(255 + (part - 255) * strength) for part in bytes.fromhex(colour[1:]))
    return "#" + bytes(mixed).hex()


def text_width(text: str) -> float:
    """Enough for the widest of the usual sans-serif fonts."""
    narrow = sum(letter in " .,:;()-ijlrtf" for letter in text)
    return TEXT_SIZE * (0.65 * len(text) - 0.3 * narrow)


def shortened(text: str, width: float) -> str:
    """Cut in the middle, since names that are alike mostly differ at their ends."""
    keep = min(len(text), 200)
    while text_width(text) > width and keep > 2:
        keep -= 1
        text = f"{text[: keep // 2]}…{text[len(text) - (keep - 1) // 2 :]}"
    return text


@dataclass
class Drawing:
    width: float
    height: float
    description: str = ""
    marks: list[Mark] = field(default_factory=list)

    def add(self, *marks: Mark) -> None:
        self.marks.extend(marks)

    def svg(self) -> str:
        role = f'role="img" aria-label="{escape(self.description)}"'
        return (
            f'<svg viewBox="0 0 {self.width:.0f} {self.height:.0f}" width="{self.width:.0f}" '
            f"{role if self.description else 'aria-hidden=true'}>"
            f"{''.join(map(_svg, self.marks))}</svg>"
        )


def _svg(mark: Mark) -> str:
    if isinstance(mark, Text):
        anchor = "" if mark.anchor == "start" else f' text-anchor="{mark.anchor}"'
        colour = "" if mark.colour == INK else f' fill="{mark.colour}"'
        weight = ' font-weight="600"' * mark.bold
        where = f'x="{mark.x:.0f}" y="{mark.y + 0.35 * TEXT_SIZE:.0f}"'
        return f"<text {where}{anchor}{colour}{weight}>{escape(mark.text)}</text>"
    if isinstance(mark, Dot):
        where = f'cx="{mark.x:.1f}" cy="{mark.y:.1f}" r="{mark.radius:.1f}"'
        return f'<circle {where} stroke="{mark.colour}" fill="{mark.fill}"/>'
    points = " ".join([f"{x:.4g},{y:.4g}" for x, y in mark.points])
    if isinstance(mark, Area):
        return f'<polygon points="{points}" fill="{mark.colour}"/>'
    width = "" if mark.width == 1 else f' stroke-width="{mark.width}"'
    dashes = f' stroke-dasharray="{" ".join(map(str, mark.dashes))}"' if mark.dashes else ""
    return f'<polyline points="{points}" stroke="{mark.colour}"{width}{dashes}/>'
