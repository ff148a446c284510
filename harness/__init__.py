"""augbench's Python API, loaded on first use so that the command line starts quickly."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from augbench.harness.api import Run, Study, run, sampler

__all__ = ["Run", "Study", "run", "sampler"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from augbench.harness import api

    return getattr(api, name)
