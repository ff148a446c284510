"""Takes a run's news to the store, the progress display and `bench status`."""

import time
from collections.abc import Sequence

from augbench.harness.progress import Forecast, ProgressDisplay
from augbench.harness.store import Store
from augbench.harness.trial import Outcome, Trial

SECONDS_BETWEEN_UPDATES = 1


class Ledger:
    def __init__(self, store: Store, trials: Sequence[Trial], display: ProgressDisplay) -> None:
        self.store = store
        self._display = display
        self._forecast = Forecast(trials)
        self._shown = 0.0

    def record(self, outcomes: Sequence[Outcome]) -> None:
        if outcomes:
            self.store.add(outcomes)
        for outcome in outcomes:
            self._forecast.record(outcome)

    def show(self, running: Sequence[Trial]) -> None:
        if not running or time.monotonic() - self._shown < SECONDS_BETWEEN_UPDATES:
            return
        self._shown = time.monotonic()
        seconds_left = self._forecast.core_seconds()[1] / len(running)
        self._display.show(self._forecast, seconds_left)
        activity = {"running": list(map(str, running)), "seconds_left": seconds_left}
        self.store.note("activity", activity)
