"""What a user can say about how their files are to be read."""

from dataclasses import dataclass, fields

from augbench.datasets.errors import DataError


@dataclass(frozen=True)
class Reading:
    """Columns are names, or numbers from 1. Whatever is None is worked out from the data."""

    label: str | None = None
    channels: tuple[str, ...] | None = None
    group: str | None = None  # a column, or "file", "folder" or "prefix" for a part of the path
    time: str | None = None
    window: int | None = None  # rows
    stride: int | None = None  # rows
    intervals: str | None = None  # a table of labelled intervals
    background: str | None = None  # the class that means "nothing happens"

    def __post_init__(self) -> None:
        if self.window is not None and self.window < 2:
            raise DataError(f"--window is a number of rows, at least 2, not {self.window}.")
        if self.stride is not None and self.stride < 1:
            raise DataError(f"--stride is a number of rows, at least 1, not {self.stride}.")
        if self.channels is not None and not self.channels:
            raise DataError("--channels names no column.")

    def refuse_all_but(self, allowed: tuple[str, ...], what: str) -> None:
        """An option that would have no effect is an error, so that nobody thinks it had one."""
        for option in fields(self):
            if option.name not in allowed and getattr(self, option.name) is not None:
                raise DataError(f"--{option.name} does not apply to {what}; leave it out.")
