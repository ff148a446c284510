"""How far a run has come, and how long the rest will take."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from augbench.harness.trial import Outcome, Trial

SECONDS_BETWEEN_LOG_LINES = 30


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.{int(seconds < 10 * size)}f} {unit}"
    return f"{max(seconds, 1):.0f} s"


@dataclass
class _Pace:
    estimate_left: float = 0.0
    estimate_done: float = 0.0
    seconds_done: float = 0.0


class Forecast:
    """The plugins' estimates, corrected by how long trials of the same sort have taken."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self._left = {trial.key: trial for trial in trials}
        self._paces: dict[tuple[str, str], _Pace] = defaultdict(_Pace)
        self.total = len(self._left)
        self.failed = 0
        for trial in self._left.values():
            self._pace(trial).estimate_left += trial.estimate

    def record(self, outcome: Outcome) -> None:
        trial = self._left.pop(outcome.key)
        pace = self._pace(trial)
        pace.estimate_left -= trial.estimate
        if outcome.error:
            self.failed += 1
        else:
            pace.estimate_done += trial.estimate
            pace.seconds_done += outcome.seconds

    @property
    def ended(self) -> int:
        return self.total - len(self._left)

    def core_seconds(self) -> tuple[float, float]:
        """Spent, and left."""
        paces = self._paces.values()
        # The added second keeps one slow first trial, which also imports, from setting the pace.
        left = sum(p.estimate_left * (p.seconds_done + 1) / (p.estimate_done + 1) for p in paces)
        return sum(pace.seconds_done for pace in paces), max(left, 0)

    def _pace(self, trial: Trial) -> _Pace:
        return self._paces[trial.place.dataset, trial.classifier or trial.method]


class ProgressDisplay:
    """A live bar on a terminal, and now and then a line in a log."""

    def __init__(self, console: Console) -> None:
        self.bar = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            console=console,
            transient=True,
            auto_refresh=False,
            disable=not console.is_terminal,
        )
        self._task = self.bar.add_task("starting workers", total=1)
        self._logged = time.monotonic()

    def show(self, forecast: Forecast, seconds_left: float) -> None:
        spent, left = forecast.core_seconds()
        failed = f", {forecast.failed:,} failed" if forecast.failed else ""
        trials = f"{forecast.ended:,} of {forecast.total:,} trials"
        text = f"{trials}{failed}, about {duration(seconds_left)} left"
        share = spent / ((spent + left) or 1)
        self.bar.update(self._task, description=text, completed=share, refresh=True)
        if self.bar.disable and time.monotonic() - self._logged > SECONDS_BETWEEN_LOG_LINES:
            self._logged = time.monotonic()
            self.bar.console.print(text, highlight=False)
