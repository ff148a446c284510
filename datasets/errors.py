"""What can go wrong with data, in words that a user can act on."""

import difflib
from collections.abc import Iterable


class DataError(ValueError):
    """The data, or the way it was asked for, is wrong. The message is one line."""


class Unavailable(DataError):
    """The files are not here and cannot be fetched. The message says how to get them."""


def nearest(wrong: str, known: Iterable[str]) -> str | None:
    """The known name that was probably meant, whatever the letter case of either."""
    by_key = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(wrong.casefold(), by_key, n=1)
    return by_key[close[0]] if close else None


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence to end a message with: the nearest known name, or else the first few."""
    names = list(dict.fromkeys(known))
    meant = nearest(wrong, names)
    return f"Did you mean {meant!r}?" if meant else f"Choose from {listing(names)}."


def listing(names: Iterable[str], limit: int = 12) -> str:
    """Names on one line, cut short if there are many."""
    shown = [" ".join(name.split()) for name in names]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more


def counted(count: int, noun: str) -> str:
    plural = "" if count == 1 or noun == "series" else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{plural}"
