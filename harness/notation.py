"""How lists, options and methods are written on the command line.

A method is `[noised+]NAME[:OPTION=VALUE]...[+TRANSFORM]...[+clean][@TRAINING/VALIDATION][#SEED]`.
"""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from augbench.harness.errors import StudyError

# R is the real rows and F the synthetic ones, as in the driving paper's Table II.
ROWS = ("R", "F", "R+F")


@dataclass(frozen=True)
class Placement:
    """Which rows a classifier trains on, and which it validates on."""

    training: str = "R+F"
    validation: str = "R"

    @classmethod
    def parse(cls, text: str) -> "Placement":
        training, _, validation = text.upper().partition("/")
        if training not in ROWS or validation not in ROWS or training == validation == "R":
            raise StudyError(
                f"the placement {text!r} must be TRAINING/VALIDATION, each R (real), F (synthetic) "
                "or R+F, with an F in one of them: for example R/R+F"
            )
        return cls(training, validation)


@dataclass(frozen=True)
class Step:
    name: str
    options: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> "Step":
        name, *settings = _split_outside_brackets(text, ":")
        return cls(name.strip(), dict(_setting(item, f"{name}:OPTION=VALUE") for item in settings))


@dataclass(frozen=True)
class Chain:
    steps: tuple[Step, ...]
    placement: Placement | None
    reseed: int

    @classmethod
    def parse(cls, text: str) -> "Chain":
        parts = re.fullmatch(r"(.*?)(?:@([^@#]*))?(?:#(\d{1,9}))?", text, re.DOTALL)
        assert parts
        # A plus before a digit belongs to a number, such as 1e+3.
        steps = tuple(map(Step.parse, re.split(r"\+(?!\d)", parts[1])))
        placement = None if parts[2] is None else Placement.parse(parts[2])
        return cls(steps, placement, int(parts[3] or 0))


def split_list(text: str) -> list[str]:
    return [item.strip() for item in _split_outside_brackets(text, ",") if item.strip()]


def parse_settings(texts: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The values of `--set`, by the method or classifier that they belong to."""
    options: dict[str, dict[str, Any]] = {}
    for text in texts:
        target, value = _setting(text, "--set METHOD.OPTION=VALUE")
        owner, _, option = target.rpartition(".")
        if not owner:
            raise StudyError(f"cannot read {text!r}; write it as --set METHOD.OPTION=VALUE")
        options.setdefault(owner, {})[option] = value
    return options


def _setting(text: str, form: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals and value):
        raise StudyError(f"cannot read {text!r}; write it as {form}")
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError):
            return name, parse(value)
    return name, value


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    return re.split(rf"{separator}(?![^\[({{]*[\])}}])", text)
