"""Turns the names in a study into configured methods and classifiers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from augbench.harness.errors import StudyError, invalid, unknown
from augbench.harness.notation import Chain, Placement, Step
from augbench.harness.registry import Registry
from augbench.harness.study import Study
from augbench.methods.classifier import Classifier
from augbench.methods.method import Adjustment, Augmenter, Method, Transform
from augbench.methods.plugin import Plugin
from augbench.methods.recipe import Noised, Recipe

BASELINE = "none"
Kind = TypeVar("Kind", bound=Plugin)


@dataclass(frozen=True)
class Arm:
    """One method of a study, with all of its settings."""

    name: str
    work: Recipe | Adjustment
    placement: Placement = field(default_factory=Placement)
    reseed: int = 0

    @property
    def method(self) -> Method:
        return self.work.augmenter if isinstance(self.work, Recipe) else self.work

    @property
    def steps(self) -> list[Plugin]:
        if not isinstance(self.work, Recipe):
            return [self.work]
        before = [self.work.noised] if self.work.noised else []
        return [*before, self.work.augmenter, *self.work.transforms]

    @property
    def costly(self) -> bool:
        return isinstance(self.work, Recipe) and self.work.augmenter.costly

    def recipe(self) -> Recipe:
        if not isinstance(self.work, Recipe):
            raise StudyError(f"{self.name} adds no rows: it changes how the classifier is fitted")
        return self.work

    @property
    def options(self) -> dict[str, dict[str, Any]]:
        return {step.name: plain_options(step) for step in self.steps}


class Resolver:
    """An option's value is, in rising order: the default, the profile's, `--set`, inline."""

    def __init__(self, study: Study, registry: Registry) -> None:
        self.study = study
        self.registry = registry
        self._configured: set[str] = set()

    def arm(self, name: str) -> Arm:
        chain = Chain.parse(name)
        steps = list(chain.steps)
        clean = len(steps) > 1 and steps[-1] == Step("clean", {})
        if clean:
            steps.pop()
        noised = None
        if len(steps) > 1 and steps[0].name == Noised.name:
            noised = self._configure(Noised, steps.pop(0))
        first, *rest = map(self._method, steps)
        if isinstance(first, Adjustment):
            if len(chain.steps) > 1 or chain.placement:
                raise StudyError(f"{first.name} adds no rows, so {name!r} has none to work on")
            return Arm(name, first, reseed=chain.reseed)
        if not isinstance(first, Augmenter):
            raise StudyError(f"{first.name} must subclass Transform, Augmenter or Adjustment")
        transforms = tuple(step for step in rest if isinstance(step, Transform))
        if len(transforms) < len(rest):
            raise StudyError(
                f"in {name!r}, only methods that change each row by itself, such as jitter, "
                "can follow a +"
            )
        placement = chain.placement or Placement.parse(self.study.placement)
        return Arm(name, Recipe(first, transforms, noised, clean), placement, chain.reseed)

    def classifier(self, name: str) -> Classifier:
        step = Step.parse(name)
        if isinstance(ready := self.registry.ready.get(name), Classifier):
            return ready
        if step.name in self.registry.classifiers:
            return self._configure(self.registry.classifiers[step.name], step)
        if "." not in step.name:
            raise self._unknown("classifier", step.name, self.registry.classifiers)
        from augbench.methods.classifiers.estimator import Estimator

        return _build(Estimator, {"path": step.name, "options": self._asked(step)})

    def refuse_unused_options(self) -> None:
        for owner in self.study.options.keys() - self._configured:
            if owner in self.registry.methods or owner in self.registry.classifiers:
                raise StudyError(f"options are set for {owner}, which this study does not run")
            raise unknown("method or classifier", owner, self._configured)

    def _method(self, step: Step) -> Method:
        if isinstance(ready := self.registry.ready.get(step.name), Method):
            return ready
        if step.name in ("clean", Noised.name):
            raise StudyError(f"{step.name} wraps a method: write noised+jitter or jitter+clean")
        if step.name not in self.registry.methods:
            raise self._unknown("method", step.name, self.registry.methods)
        return self._configure(self.registry.methods[step.name], step)

    def _configure(self, kind: type[Kind], step: Step) -> Kind:
        asked = {name.replace("-", "_"): value for name, value in self._asked(step).items()}
        return _build(kind, {**kind.profiles.get(self.study.profile, {}), **asked})

    def _asked(self, step: Step) -> dict[str, Any]:
        self._configured.add(step.name)
        return {**self.study.options.get(step.name, {}), **step.options}

    def _unknown(self, what: str, name: str, known: Mapping[str, Any]) -> StudyError:
        broken = "".join(f" ({k} did not load: {v})" for k, v in self.registry.broken.items())
        return StudyError(f"{unknown(what, name, known)}{broken}")


def plain_options(plugin: Plugin) -> dict[str, Any]:
    return plugin.model_dump(mode="json", fallback=repr)


def _build(kind: type[Kind], options: dict[str, Any]) -> Kind:
    try:
        return kind(**options)
    except ValidationError as error:
        raise invalid(error, kind.name, kind.model_fields) from None
