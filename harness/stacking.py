"""Fits of one method on one dataset, trained as one model so that they fill a GPU."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from augbench.harness.execution import FoldRunner, fit_outcome
from augbench.harness.trial import Material, Outcome, Toolbox, Trial
from augbench.methods.method import Checkpoints

# Each fold of a stack holds its own copy of the data.
MOST_BYTES = 2**31


def fit_together(
    trials: Sequence[Trial],
    material: Material,
    toolbox: Toolbox,
    checkpoints: Mapping[str, Checkpoints],
) -> list[Outcome]:
    """Empty if the stack is too large or fails: one by one, the fit at fault will show itself."""
    places = {trial.place for trial in trials}
    if material.dataset.X.nbytes * len(places) > MOST_BYTES:
        return []
    started = time.perf_counter()
    try:
        arm = toolbox.arms[trials[0].method]
        runners = {place: FoldRunner(material, place, toolbox) for place in places}
        jobs = [runners[t.place].job(arm, t.part, checkpoints[t.key]) for t in trials]
        states = arm.recipe().augmenter.learn_together(jobs)
        outcomes = [fit_outcome(trial, state) for trial, state in zip(trials, states, strict=True)]
    except Exception:
        return []
    seconds = (time.perf_counter() - started) / len(trials)
    return [replace(outcome, seconds=seconds) for outcome in outcomes]
