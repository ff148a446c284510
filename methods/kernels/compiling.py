"""How the kernels that use `lanes` are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

# numba notices edits to a kernel's own file only, but kernels embed code and constants from these.
_EMBEDDED = (
    *("kernels/compiling", "kernels/lanes", "networks/tiles", "networks/products"),
    *("networks/adam", "networks/convolutional", "networks/recurrent"),
)
_DIGEST = hashlib.sha256(
    b"".join((Path(__file__).parents[1] / f"{name}.py").read_bytes() for name in _EMBEDDED)
).hexdigest()[:8]


def kernel(*signature: Any, allocates: bool = True) -> Callable[[Callable[..., Any]], Any]:
    """A kernel that allocates nothing is spared the counting of references to its views."""

    def compiled(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_DIGEST}"  # which names the cache's files
        # These settings let loops be vectorised, and still let NaN through.
        settings = {"error_model": "numpy", "fastmath": {"contract", "nsz"}, "_nrt": allocates}
        return njit(*signature, cache=True, **settings)(function)  # type: ignore[call-overload]

    return compiled
