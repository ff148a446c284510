"""What the store keeps of a plan, so that a report needs neither the data nor the plugins."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np

from augbench.harness.arms import Arm, plain_options
from augbench.harness.files import ArrayFiles
from augbench.harness.plan import Plan
from augbench.harness.profiles import PROFILES
from augbench.harness.registry import describe
from augbench.harness.subject import Subject
from augbench.reports.results import MethodFacts, Provenance, Skip

LIBRARIES = ("augbench", "numpy", "scipy", "scikit-learn", "numba", "torch", "ray")


def make_manifest(plan: Plan, command: str, files: ArrayFiles) -> dict[str, Any]:
    study = plan.study
    provenance = Provenance(
        command=command,
        profile=study.profile,
        profile_description=PROFILES[study.profile],
        seed=study.seed,
        versions={"python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        classifiers={name: plain_options(c) for name, c in plan.toolbox.classifiers.items()},
    )
    broken = [Skip("", name, f"did not load: {why}") for name, why in plan.broken_plugins.items()]
    return {
        "study": study.model_dump(mode="json", fallback=repr),
        "provenance": asdict(provenance),
        "datasets": [_dataset(subject, plan, files) for subject in plan.subjects.values()],
        "methods": [asdict(_method(arm)) for arm in plan.toolbox.arms.values()],
        "options": {name: arm.options for name, arm in plan.toolbox.arms.items()},
        "skips": [asdict(skip) for skip in (*broken, *plan.skips)],
    }


def _method(arm: Arm) -> MethodFacts:
    options = arm.options
    return MethodFacts(
        name=arm.name,
        description=" ".join(describe(type(step)) for step in arm.steps),
        options=options[arm.method.name]
        if len(options) == 1
        else {f"{step}.{name}": v for step, own in options.items() for name, v in own.items()},
        control=arm.method.control and len(options) == 1 and not arm.reseed,
        generator=arm.costly,
    )


def _dataset(subject: Subject, plan: Plan, files: ArrayFiles) -> dict[str, Any]:
    data = subject.material.dataset
    folds = [fold for place, fold in subject.material.folds.items() if place.share == 1]
    arrays = {
        "y": data.y,
        "folds": np.array([(f.repeat, f.fold, len(f.train), len(f.test)) for f in folds]),
        "tests": np.concatenate([fold.test for fold in folds]),
        # This split tests on its training rows, which a report must be able to tell from the rest.
        "trains": np.array([f.train for f in folds]) if subject.split.kind == "labelled" else None,
        "groups": data.groups,
        "events": data.windows.event if data.windows else None,
    }
    return {
        "arrays": files.add({name: a for name, a in arrays.items() if a is not None}),
        "name": data.name,
        "classes": data.classes,
        "channels": data.channels,
        "steps": data.X.shape[2],
        "split": subject.split.kind,
        "split_description": subject.split.description,
        "primary_ratio": subject.primary_ratio(plan.study),
        "background": data.background,
        "stride_seconds": data.windows and data.windows.stride_seconds,
        "simulated": data.simulated,
        "credit": data.credit,
        "digest": subject.digest,
        "notes": data.notes,
    }
