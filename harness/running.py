"""Plan → stored results → reports. Ray starts only when a trial is left to run."""

from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rich.console import Console

from augbench.harness.errors import StudyError
from augbench.harness.files import write_whole
from augbench.harness.gathering import gather
from augbench.harness.ledger import Ledger
from augbench.harness.manifest import make_manifest
from augbench.harness.plan import Plan
from augbench.harness.progress import ProgressDisplay
from augbench.harness.store import Store
from augbench.harness.trial import Trial
from augbench.reports.results import Results

if TYPE_CHECKING:
    from augbench.reports.analysis import Analysis

RESOLVED_STUDY = "resolved-study.yaml"


@dataclass(frozen=True)
class Run:
    """A results folder after a run."""

    out: Path
    trained: int  # trials that this run had to do
    reused: int  # and those that it found done
    failures: dict[str, int]  # how many trials failed, by dataset, method and cause

    @cached_property
    def results(self) -> Results:
        with Store.reading(self.out) as store:
            return gather(store)

    @cached_property
    def analysis(self) -> "Analysis":
        from augbench.reports.analysis import analyse

        return analyse(self.results)


class Runner:
    """Runs studies, one after another, on one Ray."""

    def __init__(self, address: str | None = None, console: Console | None = None) -> None:
        self._address = address
        self._console = console or Console(stderr=True)
        self._stack = ExitStack()
        self._scratch: Path | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._stack.close()

    def run(self, plan: Plan, out: Path, command: str) -> Run:
        with Store.writing(out) as store:
            store.begin(make_manifest(plan, command, store.arrays), plan.trials)
            write_whole(out / RESOLVED_STUDY, plan.study.to_yaml().encode())
            trials = remaining(plan, store.done())
            if trials:
                self._train(plan, trials, store)
            errors = store.failures()
        failures = Counter(t.failure(errors[t.key]) for t in trials if t.key in errors)
        reused = len({trial.key for trial in plan.trials}) - len(trials)
        return Run(out, len(trials), reused, dict(failures))

    def _train(self, plan: Plan, trials: list[Trial], store: Store) -> None:
        from augbench.harness.tune.session import ray_session

        display = ProgressDisplay(self._console)
        with display.bar:
            if self._scratch is None:
                session = ray_session(self._address, plan.study.workers)
                self._scratch = self._stack.enter_context(session)
            from augbench.harness.tune.tuning import run_trials

            run_trials(plan, trials, Ledger(store, trials, display), self._scratch)


def done_in(out: Path) -> set[str]:
    """Creates nothing, even if no run has used the folder yet."""
    with suppress(StudyError), Store.reading(out) as store:
        return store.done()
    return set()


def remaining(plan: Plan, done: set[str]) -> list[Trial]:
    """Each key once, since two methods may share a fit."""
    return list({trial.key: trial for trial in plan.trials if trial.key not in done}.values())
