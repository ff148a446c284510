"""The source of a plugin and of the modules it imports: for keys, and to send to workers."""

import ast
import importlib.abc
import importlib.util
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import augbench.methods

BUILT_IN = augbench.methods.__name__


@dataclass(frozen=True)
class ModuleSource:
    path: Path
    text: bytes


def module_sources(name: str, path: Path) -> dict[str, ModuleSource]:
    """A module, and all that it imports from its own package, its folder or augbench's methods."""
    folder = path.parents[name.count(".") + (path.name == "__init__.py")]
    # Beside an installed module lies every other library, which is no part of the plugin.
    installed = folder.name in ("site-packages", "dist-packages")
    found: dict[str, ModuleSource] = {}

    def locate(other: str) -> Path | None:
        top = other.partition(".")[0]
        if other.startswith(f"{BUILT_IN}."):
            stem = Path(augbench.methods.__path__[0], *other.split(".")[2:])
        elif top == "augbench" or top in sys.stdlib_module_names:
            return None
        elif top == name.partition(".")[0] or not (installed or name.startswith(BUILT_IN)):
            stem = folder.joinpath(*other.split("."))
        else:
            return None
        return next((p for p in (stem / "__init__.py", Path(f"{stem}.py")) if p.is_file()), None)

    def visit(module: str, file: Path | None) -> None:
        if file is None:
            return
        found[module] = source = ModuleSource(file, file.read_bytes())
        package = module if file.name == "__init__.py" else module.rpartition(".")[0]
        for other in (package, *_imports(source.text, package)):
            if other and other not in found:
                visit(other, locate(other))

    visit(name, path)
    return found


@lru_cache(maxsize=512)
def _imports(text: bytes, package: str) -> tuple[str, ...]:
    return tuple(name for node in ast.walk(ast.parse(text)) for name in _named(node, package))


def _named(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield base
        yield from (f"{base}.{alias.name}" for alias in node.names)


class _Importer(importlib.abc.SourceLoader):
    def __init__(self, sources: Mapping[str, ModuleSource]) -> None:
        self.sources = dict(sources)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self.sources:
            return importlib.util.spec_from_loader(name, self)
        # A package with no __init__.py has no source to send.
        if any(other.startswith(f"{name}.") for other in self.sources):
            return PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=True)
        return None

    def get_filename(self, name: str) -> str:
        return str(self.sources[name].path)

    def get_data(self, path: str) -> bytes:
        return next(source.text for source in self.sources.values() if str(source.path) == path)


def install(sources: Mapping[str, ModuleSource]) -> None:
    """Make `import` run these very bytes, so that the code that runs is the code that was keyed."""
    outside = {name: source for name, source in sources.items() if not name.startswith(BUILT_IN)}
    for name in outside:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, _Importer(outside))
