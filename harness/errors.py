"""What can be wrong with a study, in one line that says what to change."""

from collections.abc import Iterable

from pydantic import ValidationError

from augbench.datasets.errors import nearest


class StudyError(ValueError):
    """The study cannot be run as asked. The message is one line."""


def unknown(what: str, name: str, known: Iterable[str]) -> StudyError:
    names = sorted(known)
    meant = nearest(name, names)
    advice = f"did you mean {meant!r}?" if meant else f"choose from {', '.join(names)}"
    return StudyError(f"unknown {what} {name!r}; {advice if names else 'there are none'}")


def invalid(error: ValidationError, owner: str, options: Iterable[str]) -> StudyError:
    """The first of pydantic's complaints about `owner`'s options."""
    first = error.errors()[0]
    option = str(first["loc"][0]) if first["loc"] else ""
    if first["type"] == "extra_forbidden":
        return unknown(f"{owner} option", option, options)
    if first["type"] == "value_error":
        return StudyError(str(first["ctx"]["error"]))
    if first["type"] == "missing":
        return StudyError(f"{owner} option {option} needs a value")
    return StudyError(f"{owner} option {option} is {first['input']!r}: {first['msg'].lower()}")


def cause(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
