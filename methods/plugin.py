"""What methods and classifiers have in common: a name and validated options."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict


class MethodError(ValueError):
    """A method was given, or gave back, something wrong. The message is one line."""


class Unsuitable(MethodError):
    """The plugin cannot work on this data. A study skips it there and shows the reason."""


class Plugin(BaseModel):
    """Annotated fields are the options; the docstring's first line is shown by `bench list`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]
    # Options that a profile overrides. The field defaults are the `paper` profile.
    profiles: ClassVar[dict[str, dict[str, Any]]] = {}
    # Takes a share of a GPU where there is one.
    neural: ClassVar[bool] = False
