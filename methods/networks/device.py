"""Where networks train."""

import os

import torch

from augbench.methods.plugin import MethodError


def pick_device() -> torch.device:
    """CUDA if a GPU is visible, else the CPU. The variable AUGBENCH_DEVICE overrides this."""
    name = os.environ.get("AUGBENCH_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    if name not in ("cpu", "cuda"):
        raise MethodError(f"AUGBENCH_DEVICE is {name!r}; set it to cpu or cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise MethodError("AUGBENCH_DEVICE is cuda, but torch sees no GPU")
    return torch.device(name)
