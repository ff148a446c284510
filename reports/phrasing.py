"""Numbers and lists as a reader sees them."""

import math
from collections.abc import Iterable

ABSENT = "–"


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    if value is None or math.isnan(value):
        return ABSENT
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{value:{sign}z.{digits}f}".replace("-", "−")


def signed(value: float | None, digits: int = 3) -> str:
    return number(value, digits, "+" if value else "")


def interval(bounds: tuple[float, float] | None) -> str:
    return f"{signed(bounds[0])} to {signed(bounds[1])}" if bounds else ABSENT


def p_value(p: float | None) -> str:
    if p is not None and p < 0.001:
        return "<0.001"
    # Rounded down just under the level, so that a figure never seems to contradict its verdict.
    return number(0.049 if p is not None and 0.049 < p < 0.05 else p)


def percent(share: float | None) -> str:
    """Nearly none and nearly all are kept apart from none and all."""
    if share is None:
        return ABSENT
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ABSENT
    for unit, size in (("h", 3600), ("min", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.1f} {unit}"
    if seconds < 0.01:
        return "<0.01 s"
    return f"{seconds:.{2 if seconds < 1 else 1}f} s"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 4) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
