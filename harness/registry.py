"""Finds plugins: the built-in ones, those of entry points, files, and objects from Python."""

import hashlib
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from augbench.datasets.catalog import builtin_sources
from augbench.datasets.source import Source
from augbench.harness.errors import StudyError, cause
from augbench.harness.modules import ModuleSource, install, module_sources
from augbench.methods import augmenters, classifiers
from augbench.methods.classifier import Classifier
from augbench.methods.method import Method
from augbench.methods.plugin import Plugin

ENTRY_POINTS = "augbench.plugins"
# These have a meaning in a method's notation.
RESERVED_NAMES = ("clean", "noised")
RESERVED_CHARACTERS = ",:+@#"


class Registry:
    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.methods: dict[str, type[Method]] = {}
        self.classifiers: dict[str, type[Classifier]] = {}
        self.sources: dict[str, Source] = dict(builtin_sources())
        # Objects that a Python caller has configured, by the name that the report gives them.
        self.ready: dict[str, Plugin] = {}
        self.broken: dict[str, str] = {}
        self.from_files: list[type[Any]] = []
        self._modules: dict[str, dict[str, ModuleSource]] = {}
        for package in (augmenters, classifiers):
            for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
                self._add(found.name, importlib.import_module, found.name)
        for point in entry_points(group=ENTRY_POINTS):
            self._add(point.name, point.load)
        for file in map(Path, files):
            if not file.is_file():
                raise StudyError(f"there is no plugin file {file}")
            self.from_files += self._add(file.name, self._import_file, file.resolve())

    def adopt(self, item: Any) -> str:
        """The name for a Python caller's method or classifier, which may be a name already."""
        if isinstance(item, str):
            return item
        if inspect.isclass(item) and issubclass(item, Plugin):
            self._register(item)
            return item.name
        if not isinstance(item, Plugin):
            from augbench.methods.classifiers.estimator import wrap

            name, item = type(item).__name__, wrap(item)
        else:
            name = item.name
        label, count = name, 1
        while label in self.ready or (label == "none" and type(item) is not self.methods["none"]):
            count += 1
            label = f"{name}-{count}"
        self.ready[label] = item
        return label

    def modules_of(self, kind: type) -> dict[str, ModuleSource]:
        """The source that a class runs, as it was when this registry first saw it."""
        name = kind.__module__
        if name not in self._modules:
            file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
            readable = file.suffix == ".py" and file.is_file()
            self._modules[name] = module_sources(name, file.absolute()) if readable else {}
        return self._modules[name]

    def _import_file(self, file: Path) -> ModuleType:
        name = f"augbench_plugin_{hashlib.sha256(file.read_bytes()).hexdigest()[:16]}"
        self._modules[name] = module_sources(name, file)
        install(self._modules[name])
        return importlib.import_module(name)

    def _add(self, origin: str, load: Callable[..., Any], *arguments: Any) -> list[type[Any]]:
        try:
            loaded = load(*arguments)
            kinds = _defined_in(loaded) if inspect.ismodule(loaded) else [loaded]
            if not kinds and not origin.startswith("augbench."):
                raise StudyError("it defines no method, classifier or dataset with a `name`")
            for kind in kinds:
                self._register(kind)
        except (Exception, SystemExit) as error:
            self.broken[origin] = str(error) if isinstance(error, StudyError) else cause(error)
            return []
        return kinds

    def _register(self, kind: Any) -> None:
        name = kind.name
        if name in RESERVED_NAMES or any(character in name for character in RESERVED_CHARACTERS):
            raise StudyError(f"{name!r} cannot be a name: it is part of the notation for methods")
        if issubclass(kind, Source):
            holder = type(self.sources.setdefault(name, kind()))
        else:
            table: Any = self.methods if issubclass(kind, Method) else self.classifiers
            holder = table.setdefault(name, kind)
        if holder is not kind:
            raise StudyError(f"the name {name!r} is taken; give the plugin another")


def _defined_in(module: ModuleType) -> list[type[Any]]:
    return [
        kind
        for kind in vars(module).values()
        if inspect.isclass(kind)
        and issubclass(kind, Method | Classifier | Source)
        and kind.__module__ == module.__name__
        and "name" in vars(kind)
    ]


def describe(kind: type) -> str:
    return (inspect.cleandoc(kind.__doc__ or "").splitlines() or [""])[0]
