"""Keys and seeds: hashes of all that decides a result."""

import hashlib
import inspect
import json
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from augbench.harness.modules import BUILT_IN, module_sources
from augbench.harness.registry import Registry
from augbench.harness.trial import Toolbox
from augbench.methods import recipe
from augbench.methods.plugin import Plugin
from augbench.methods.recipe import Recipe


def digest(*parts: Any) -> str:
    """Parts are JSON values, with arrays, bytes and other objects allowed inside them."""
    return hashlib.sha256(json.dumps(parts, default=_content).encode()).hexdigest()[:32]


def seed_from(*axes: Any) -> int:
    return int(digest(*axes)[:8], 16)


class KeyParts:
    """The parts of keys that no dataset changes."""

    def __init__(self, toolbox: Toolbox, registry: Registry) -> None:
        def mark(plugin: Plugin | None) -> str | None:
            return None if plugin is None else fingerprint(plugin, registry)

        methods = Path(recipe.__file__).parent
        running = (
            Path(__file__).with_name("execution.py"),
            methods / "ratio.py",
            methods / "recipe.py",
        )
        self.shared = digest(toolbox.seed, [file.read_bytes() for file in running])
        measures = module_sources(f"{BUILT_IN}.quality", methods / "quality.py").values()
        self.quality = digest(sorted(source.text for source in measures))
        self.classifiers = {name: mark(item) for name, item in toolbox.classifiers.items()}
        self.fits: dict[str, str] = {}
        self.recipes: dict[str, str] = {}
        self.arms: dict[str, str] = {}
        for name, arm in toolbox.arms.items():
            work = arm.work
            noised = work.noised if isinstance(work, Recipe) else None
            self.fits[name] = digest(mark(arm.method), mark(noised), arm.reseed)
            after = [*map(mark, work.transforms), work.clean] if isinstance(work, Recipe) else []
            self.recipes[name] = digest(self.fits[name], after)
            self.arms[name] = digest(self.recipes[name], vars(arm.placement))


def fingerprint(plugin: Plugin, registry: Registry) -> str:
    """Changes with the plugin's options, its source, and the source of what it imports."""
    kinds = [kind for kind in type(plugin).__mro__ if issubclass(kind, Plugin)]
    texts = {source.text for kind in kinds for source in registry.modules_of(kind).values()}
    # A script's or notebook's class also depends on the values of the globals that it uses.
    live = [_functions(kind) for kind in kinds if not _importable(kind)]
    return digest(plugin.name, plugin.model_dump(), sorted(texts), live)


def _importable(kind: type) -> bool:
    return kind.__module__ != "__main__" and "<locals>" not in kind.__qualname__


def _functions(kind: type) -> list[bytes]:
    members = (getattr(member, "__func__", member) for member in vars(kind).values())
    return [cloudpickle.dumps(member) for member in members if inspect.isfunction(member)]


def _content(value: Any) -> Any:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return [value.dtype.str, value.shape, _content(np.ascontiguousarray(value).ravel().data)]
    if isinstance(value, np.generic):
        return value.item()
    data = value if isinstance(value, bytes | memoryview) else cloudpickle.dumps(value)
    return hashlib.sha256(data).hexdigest()
