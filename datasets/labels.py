"""Labels as people type them, turned into classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import repeat

import numpy as np

from augbench.datasets.dataset import Indices
from augbench.datasets.errors import listing

UNLABELLED = -1
# "none" and "null" are absent: in a label column they are the usual names of the background.
_BLANKS = frozenset({"", "?", "-", "nan", "na", "n/a", "#n/a", "<na>", "unlabelled", "unlabeled"})
_NUMBER = re.compile(r"[+-]?\d{1,30}([.,]0*|\.\d{1,30})?([eE][+-]?\d{1,3})?")


@dataclass(frozen=True, eq=False)
class Encoding:
    names: tuple[str, ...]
    codes: Indices  # for each spelling, its position in `names` or UNLABELLED
    notes: tuple[str, ...]


def tidy(label: object) -> str:
    """The label without stray spaces, and a number in its shortest form: 2.0e+00 is 2."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    text = re.sub(r"\x1b\[[\d;]*m|[\0\ufeff\u200b]", "", text)  # unseen, and so never meant
    text = " ".join(unicodedata.normalize("NFC", text).replace("−", "-").split())
    if _NUMBER.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return str(int(number)) if number == int(number) else f"{number.normalize():f}"
    return text


def key(label: object) -> str:
    """Equal for labels that differ only in case, spacing or a final full stop."""
    return tidy(unicodedata.normalize("NFKC", tidy(label))).casefold().removesuffix(".")


def encode(spellings: Iterable[object], counts: Iterable[int] | None = None) -> Encoding:
    """Classes in natural order, each named by the commonest of its spellings."""
    texts = ["" if spelling is None else str(spelling) for spelling in map(_decoded, spellings)]
    uses: Counter[str] = Counter()
    for text, count in zip(texts, repeat(1) if counts is None else counts, strict=False):
        uses[text] += count
    keys = {text: key(text) for text, _ in uses.most_common()}
    forms: dict[str, dict[str, None]] = {}
    for text, its_key in keys.items():
        if its_key not in _BLANKS:
            forms.setdefault(its_key, {})[tidy(text)] = None
    order = sorted(forms, key=natural_order)
    position = {its_key: index for index, its_key in enumerate(order)}
    merged = [" = ".join(forms[its_key]) for its_key in order if len(forms[its_key]) > 1]
    return Encoding(
        names=tuple(next(iter(forms[its_key])) for its_key in order),
        codes=np.array([position.get(keys[text], UNLABELLED) for text in texts], np.int64),
        notes=(f"Labels that differ only in how they are typed are one: {listing(merged)}.",)
        if merged
        else (),
    )


def natural_order(text: str) -> tuple[int, float, str]:
    """Numbers by value, then words."""
    return (0, float(text.replace(",", ".")), text) if _NUMBER.fullmatch(text) else (1, 0.0, text)


def _decoded(spelling: object) -> object:
    return tidy(spelling) if isinstance(spelling, bytes) else spelling
