"""Runs trials. Test rows go to a finished scorer or to the quality measures, and nowhere else."""

import random
import sys
import time
import traceback
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from augbench.harness.arms import BASELINE, Arm
from augbench.harness.errors import cause
from augbench.harness.keys import seed_from
from augbench.harness.trial import UNSUITABLE, Material, Outcome, Place, Toolbox, Trial
from augbench.methods.cases import Cases, Labels, Scores
from augbench.methods.classifier import Learner, Scorer
from augbench.methods.method import Checkpoints, Job, State
from augbench.methods.plugin import MethodError, Unsuitable
from augbench.methods.ratio import rows_wanted
from augbench.methods.recipe import Recipe, Sample

QUALITY_ROWS = 200  # of each class
EXAMPLE_ROWS = 5


class FoldRunner:
    """Holds what the trials of one fold share: its rows, its learners and its cheap fits."""

    def __init__(self, material: Material, place: Place, toolbox: Toolbox) -> None:
        fold, X = material.folds[place], material.dataset.X
        self.place = place
        self.toolbox = toolbox
        self.real = material.cases(fold.train)
        self.test = material.cases(fold.test)
        self.validation = None if fold.validation is None else material.cases(fold.validation)
        self.unlabelled = None if fold.unlabelled is None else X[fold.unlabelled]
        # Not the dataset's name: a renamed copy gives the same results.
        self._axes = (toolbox.seed, X.shape, place.repeat, place.fold)
        self._learners: dict[tuple[str, int], Learner] = {}
        self._cheap_fits: dict[tuple[str, int | None], State] = {}
        self._first_checksum = self._checksum()
        self.spoiled = False

    def run(self, trial: Trial, states: Mapping[str, State], checkpoints: Checkpoints) -> Outcome:
        """`states` holds the fits that the trial needs, by key. Never raises."""
        started = time.perf_counter()
        try:
            outcome = self._attempt(trial, states, checkpoints)
        except Unsuitable as reason:
            # Kept as the fit's state too, where the cells that need the fit will find it.
            state = {UNSUITABLE: np.array(str(reason))} if trial.kind == "fit" else None
            outcome = Outcome(trial.key, facts={UNSUITABLE: str(reason)}, arrays=state)
        except (Exception, SystemExit) as error:
            outcome = Outcome(trial.key, error=_explain(error))
        if self._checksum() != self._first_checksum:
            self.spoiled = True
            outcome = Outcome(trial.key, error="it changed the real rows in place; work on a copy")
        return replace(outcome, seconds=time.perf_counter() - started)

    def job(self, arm: Arm, part: int | None, checkpoints: Checkpoints) -> Job:
        return arm.recipe().job(self.real, part, self._seed(arm, "fit", part), checkpoints)

    def _attempt(
        self, trial: Trial, states: Mapping[str, State], checkpoints: Checkpoints
    ) -> Outcome:
        arm = self.toolbox.arms[trial.method]
        _seed_global_generators(self._seed(arm, "global", trial.ratio, trial.labels))
        if trial.kind == "fit":
            return fit_outcome(trial, self._learn(arm, trial.part, checkpoints))
        fits = {part: states[key] for part, key in trial.needs}
        for state in fits.values():
            if UNSUITABLE in state:
                raise Unsuitable(str(state[UNSUITABLE]))
        return (self._cell if trial.kind == "cell" else self._quality)(trial, arm, fits)

    def _cell(self, trial: Trial, arm: Arm, fits: dict[int | None, State]) -> Outcome:
        learner = self._learner(trial.classifier, arm.reseed)
        if not isinstance(arm.work, Recipe):
            arm.work.check(self.real)
            return Outcome(trial.key, scores=self._scores(arm.work.fit(learner, self.validation)))
        wanted = rows_wanted(self.real.class_counts, trial.ratio)
        samples: list[Sample] = []

        def rows(which: str, real: Cases | None, use: str) -> Cases | None:
            if which == "R":
                return real
            assert real is not None
            samples.append(self._sample(arm, fits, wanted, learner, use, trial.ratio))
            return samples[-1].cases if which == "F" else real.followed_by(samples[-1].cases)

        train = rows(arm.placement.training, self.real, "training")
        validation = rows(arm.placement.validation, self.validation, "validation")
        if not train:
            raise MethodError("cleaning left no synthetic rows to train on")
        facts = {"synthetic_rows": len(samples[0].cases), "kept": samples[0].kept}
        return Outcome(trial.key, facts=facts, scores=self._scores(learner.fit(train, validation)))

    def _quality(self, trial: Trial, arm: Arm, fits: dict[int | None, State]) -> Outcome:
        from augbench.methods.quality import Assessment, assess

        learner = self._learner(trial.classifier, arm.reseed)
        wanted = np.zeros(self.real.n_classes, np.int64)
        wanted[list(trial.labels)] = QUALITY_ROWS
        synthetic = self._sample(arm, fits, wanted, learner, "quality").cases
        found = assess(self.real, synthetic, self.test, learner, self._seed(arm, "assess"))
        for label in set(trial.labels) - set(synthetic.y):  # cleaning dropped every row
            found[label] = Assessment({"accepted": 0.0}, ("wrong-class",))
        classes, examples = {}, {}
        for label, assessment in found.items():
            measures = {name: float(value) for name, value in assessment.measures.items()}
            classes[int(label)] = {"measures": measures, "flags": list(assessment.flags)}
            for name, cases in (("real", self.real), ("synthetic", synthetic)):
                rows = np.flatnonzero(cases.y == label)
                # Spread out, since neighbouring windows are near copies.
                picks = rows[:: max(1, len(rows) // EXAMPLE_ROWS)][:EXAMPLE_ROWS]
                examples[f"{name}/{label}"] = cases.X[picks]
        history = [row for state in fits.values() for row in _judged(state, learner.baseline)]
        return Outcome(trial.key, facts={"classes": classes, "history": history}, arrays=examples)

    def _sample(
        self, arm: Arm, fits: dict[int | None, State], wanted: Labels, learner: Learner, *use: str
    ) -> Sample:
        recipe = arm.recipe()
        if not arm.costly:
            fits = {part: self._cheap_fit(arm, part) for part in recipe.parts(wanted)}
        judge = learner.baseline if recipe.clean else None
        return recipe.sample(self.real, fits, wanted, self._seed(arm, *use), judge)

    def _cheap_fit(self, arm: Arm, part: int | None) -> State:
        if (arm.name, part) not in self._cheap_fits:
            self._cheap_fits[arm.name, part] = self._learn(arm, part, Checkpoints())
        return self._cheap_fits[arm.name, part]

    def _learn(self, arm: Arm, part: int | None, checkpoints: Checkpoints) -> State:
        return arm.recipe().augmenter.learn(*self.job(arm, part, checkpoints))

    def _learner(self, classifier: str, reseed: int) -> Learner:
        if (classifier, reseed) not in self._learners:
            # A learner may hold large features; trials come sorted by classifier.
            self._learners.clear()
            seed = seed_from(self._axes, BASELINE, reseed)
            self._learners[classifier, reseed] = self.toolbox.classifiers[classifier].learner(
                self.real, seed, self.unlabelled
            )
        return self._learners[classifier, reseed]

    def _scores(self, scorer: Scorer) -> Scores:
        scores = np.asarray(scorer(self.test.X), np.float32)
        shape = (len(self.test), self.real.n_classes)
        if scores.shape != shape:
            raise MethodError(f"the classifier gave scores shaped {scores.shape}, not {shape}")
        if np.isnan(scores).any():
            raise MethodError("the classifier gave NaN scores")
        return scores

    def _seed(self, arm: Arm, *use: Any) -> int:
        return seed_from(self._axes, arm.method.name, arm.reseed, use)

    def _checksum(self) -> list[int]:
        held = [cases for cases in (self.real, self.test, self.validation) if cases is not None]
        return [zlib.crc32(part.data) for c in held for part in (c.X, c.y, c.weights, c.groups)]


def fit_outcome(trial: Trial, state: State) -> Outcome:
    arrays = {str(name): np.asarray(value) for name, value in state.items()}
    if any(array.dtype.hasobject for array in arrays.values()):
        raise MethodError("`learn` must return arrays of numbers, which can be stored safely")
    return Outcome(trial.key, arrays=arrays)


def _judged(state: State, judge: Scorer) -> list[list[int]]:
    """The iteration, the class meant and the class that `judge` gives, for each snapshot row."""
    return [
        [int(iteration), int(meant), int(given)]
        for iteration, rows in zip(
            state.get("snapshot_iterations", ()), state.get("snapshots", ()), strict=True
        )
        for meant, given in zip(state["snapshot_labels"], judge(rows).argmax(axis=1), strict=True)
    ]


def _seed_global_generators(seed: int) -> None:
    """For plugins that ignore the generator they are given."""
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _explain(error: BaseException) -> str:
    if isinstance(error, MethodError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"out of memory: {error}".removesuffix(": ")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{cause(error)} ({Path(frame.filename).name}, line {frame.lineno})"
