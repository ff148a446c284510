"""The CSV layout of cases, in which users' text must stay text."""

import re

CASE_COLUMNS = ("case", "step", "label", "synthetic")
_FORMULA = re.compile(r"'*[-+=@\t\r]")


def guarded(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would run it as a formula."""
    is_number = re.fullmatch(r"-\d+(\.\d+)?", text)
    return f"'{text}" if _FORMULA.match(text) and not is_number else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
