"""Sizes past which data is refused, before the memory is spent."""

from augbench.datasets.errors import DataError

# A study holds several copies of the cases: folds, synthetic rows and features.
MAX_CASE_BYTES = 2 * 1024**3
MAX_INPUT_BYTES = 4 * 1024**3
MAX_CLASSES = 1000


def refuse_if_too_large(
    cases: int, channels: int, steps: int, remedy: str, margin: float = 1
) -> None:
    size = 4 * cases * channels * steps
    if size > margin * MAX_CASE_BYTES:
        raise DataError(
            f"{cases:,} cases of {channels} × {steps:,} values would take {size / 1024**3:.1f} GB,"
            f" and the limit is {MAX_CASE_BYTES / 1024**3:g} GB. {remedy}"
        )


def refuse_if_input_too_large(origin: str, size: int) -> None:
    if size > MAX_INPUT_BYTES:
        raise DataError(
            f"{origin} holds {size / 1024**3:.1f} GB, and the limit is"
            f" {MAX_INPUT_BYTES / 1024**3:g} GB. Give fewer files, or fewer rows or columns."
        )
