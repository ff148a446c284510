"""Study → the keyed trials that it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from augbench.datasets.dataset import Dataset
from augbench.harness.arms import BASELINE, Arm, Resolver
from augbench.harness.errors import StudyError
from augbench.harness.keys import KeyParts, digest
from augbench.harness.modules import ModuleSource
from augbench.harness.registry import Registry
from augbench.harness.selection import select
from augbench.harness.study import DEFAULT_METHODS, Study
from augbench.harness.subject import Subject, make_subject
from augbench.harness.trial import Place, Toolbox, Trial
from augbench.methods.cases import Cases, Labels
from augbench.methods.method import Augmenter, Method
from augbench.methods.plugin import Unsuitable
from augbench.methods.ratio import BALANCE, rows_wanted
from augbench.methods.recipe import Recipe
from augbench.reports.results import NO_RATIO, Skip

MOST_TRIALS = 2_000_000
QUALITY_SECONDS = 0.3


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    toolbox: Toolbox
    modules: dict[str, ModuleSource]  # what workers need to import the toolbox
    broken_plugins: dict[str, str]
    subjects: dict[str, Subject] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)


def make_plan(study: Study, registry: Registry, given: Sequence[Dataset] = ()) -> Plan:
    toolbox = _toolbox(study, registry)
    modules = _modules(toolbox, registry)
    plan = Plan(study.changed(methods=list(toolbox.arms)), toolbox, modules, registry.broken)
    selection = select(study, registry, given)
    plan.skips.extend(selection.skips)
    keys = KeyParts(toolbox, registry)
    cells_per_fold = len(toolbox.arms) * len(study.ratios) * len(toolbox.classifiers)
    for dataset in selection.datasets:
        subject = plan.subjects[dataset.name] = make_subject(dataset, study, toolbox)
        if len(plan.trials) + cells_per_fold * len(subject.material.folds) > MOST_TRIALS:
            raise StudyError(f"the study has over {MOST_TRIALS:,} trials; ask for fewer repeats")
        ratios = _ratios_by_arm(plan, subject, dataset.name in selection.costly)
        for place in subject.material.folds:
            fold = _FoldPlanner(plan, keys, subject, place)
            for name, arm_ratios in ratios.items():
                plan.trials.extend(fold.trials(toolbox.arms[name], arm_ratios))
    return plan


def _toolbox(study: Study, registry: Registry) -> Toolbox:
    from_files = [kind.name for kind in registry.from_files if issubclass(kind, Method)]
    names = dict.fromkeys((BASELINE, *(study.methods or (*DEFAULT_METHODS, *from_files))))
    resolver = Resolver(study, registry)
    arms = {name: resolver.arm(name) for name in names}
    classifiers = {name: resolver.classifier(name) for name in study.classifiers}
    resolver.refuse_unused_options()
    toolbox = Toolbox(arms, classifiers, study.seed)
    for arm in arms.values():
        if arm.placement.validation != "R" and not toolbox.validating:
            raise StudyError(
                f"{arm.name} puts synthetic rows among the validation rows, which "
                f"{study.classifiers[0]} does not use; try --classifiers feature-mlp"
            )
    return toolbox


def _modules(toolbox: Toolbox, registry: Registry) -> dict[str, ModuleSource]:
    steps = [step for arm in toolbox.arms.values() for step in arm.steps]
    kinds = {type(plugin) for plugin in (*steps, *toolbox.classifiers.values())}
    found = {name: text for kind in kinds for name, text in registry.modules_of(kind).items()}
    return {name: text for name, text in found.items() if name != "__main__"}


def _ratios_by_arm(plan: Plan, subject: Subject, costly_allowed: bool) -> dict[str, list[str]]:
    """What runs on this dataset. The rest joins the plan's skips, with the reason."""
    adding = [ratio for ratio in plan.study.ratios if subject.adds_rows(ratio)]
    real, chosen = subject.first_training_rows(), {}
    for name, arm in plan.toolbox.arms.items():
        # Balancing makes no rows of the largest class, so its rows cannot stand alone.
        alone = "F" in (arm.placement.training, arm.placement.validation)
        ratios = [ratio for ratio in adding if not (alone and ratio == BALANCE)]
        if arm.costly and not costly_allowed:
            reason = (
                f"the {plan.study.profile} profile trains generators on one dataset of each "
                "suite; name this one with --dataset, or use --profile paper"
            )
        elif isinstance(arm.work, Recipe) and not ratios:
            reason = f"the ratio {' or '.join(plan.study.ratios)} gives it no rows; try --ratios 1"
        else:
            reason = _unsuitable(arm, real)
        if reason:
            plan.skips.append(Skip(subject.material.dataset.name, name, reason))
        else:
            chosen[name] = ratios if isinstance(arm.work, Recipe) else [NO_RATIO]
    return chosen


def _unsuitable(arm: Arm, real: Cases) -> str:
    try:
        arm.work.check(real)
    except Exception as error:
        # Any other fault will fail the method's trials, which record it.
        return str(error) if isinstance(error, Unsuitable) else ""
    return ""


class _FoldPlanner:
    def __init__(self, plan: Plan, keys: KeyParts, subject: Subject, place: Place) -> None:
        fold = subject.material.folds[place]
        self.plan, self.keys, self.subject, self.place = plan, keys, subject, place
        rows = (fold.train, fold.test, fold.validation, fold.unlabelled)
        self.digest = digest(keys.shared, subject.digest, place.repeat, place.fold, rows)
        _, channels, steps = subject.material.dataset.X.shape
        self.shape = (len(fold.train), channels, steps)
        counts = subject.class_counts[place]
        self.wanted = {r: rows_wanted(counts, r) for r in (NO_RATIO, *plan.study.ratios)}

    def trials(self, arm: Arm, ratios: list[str]) -> Iterator[Trial]:
        toolbox = self.plan.toolbox
        wanted = sum(self.wanted[ratio] for ratio in ratios) + self.wanted[NO_RATIO]
        for part, key in self._needs(arm, wanted):
            yield self._fit(arm, part, key)
        for name in toolbox.classifiers if arm.placement.validation == "R" else toolbox.validating:
            yield from (self._cell(arm, ratio, name) for ratio in ratios)
        # Each fit of a generator may fail in its own way; a cheap method is the same on every fold.
        looked_at = self.place == self.subject.first_place or arm.costly
        if self.plan.study.quality and self.place.share == 1 and looked_at and wanted.any():
            yield self._quality(arm, wanted)

    def _needs(self, arm: Arm, wanted: Labels) -> tuple[tuple[int | None, str], ...]:
        if not arm.costly:
            return ()
        fit = self.keys.fits[arm.name]
        return tuple((part, digest(self.digest, fit, part)) for part in arm.recipe().parts(wanted))

    def _fit(self, arm: Arm, part: int | None, key: str) -> Trial:
        augmenter = arm.recipe().augmenter
        return Trial(
            key,
            "fit",
            self.place,
            arm.name,
            labels=() if part is None else (part,),
            estimate=augmenter.estimated_seconds(self.shape),
            neural=augmenter.neural,
            stacks=type(augmenter).learn_together is not Augmenter.learn_together,
        )

    def _cell(self, arm: Arm, ratio: str, name: str) -> Trial:
        classifier = self.plan.toolbox.classifiers[name]
        rows = self.shape[0] + int(self.wanted[ratio].sum())
        return Trial(
            digest(self.digest, self.keys.arms[arm.name], self.keys.classifiers[name], ratio),
            "cell",
            self.place,
            arm.name,
            ratio,
            name,
            needs=self._needs(arm, self.wanted[ratio]),
            estimate=classifier.estimated_seconds((rows, *self.shape[1:])),
            neural=classifier.neural,
        )

    def _quality(self, arm: Arm, wanted: Labels) -> Trial:
        name = self.plan.study.classifiers[0]
        classifier = self.plan.toolbox.classifiers[name]
        labels = tuple(map(int, np.flatnonzero(wanted)))
        marks = (self.keys.recipes[arm.name], self.keys.classifiers[name], self.keys.quality)
        return Trial(
            digest(self.digest, marks, labels),
            "quality",
            self.place,
            arm.name,
            classifier=name,
            labels=labels,
            needs=self._needs(arm, wanted),
            estimate=QUALITY_SECONDS + classifier.estimated_seconds(self.shape) / 2,
            neural=classifier.neural,
        )
