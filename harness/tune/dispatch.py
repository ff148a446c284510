"""The driver's side: sends the schedule's batches out, and writes what comes back to the store."""

import itertools
import os
import pickle
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cloudpickle
import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from augbench.harness.ledger import Ledger
from augbench.harness.plan import Plan
from augbench.harness.progress import duration
from augbench.harness.schedule import Batch, Schedule
from augbench.harness.trial import Outcome, Trial
from augbench.harness.tune.capacity import Capacity
from augbench.harness.tune.mailbox import Mailbox
from augbench.harness.tune.worker import Checkpoint, Kit, Order

SECONDS_BETWEEN_COLLECTIONS = 0.2
# With no limit given, a trial may take this long, or this many times its estimate if that is more.
DEFAULT_LIMIT_SECONDS = 6 * 3600
DEFAULT_LIMIT_ESTIMATES = 50
# So many workers lost in a row, before any trial began, mean that none will ever start.
MOST_FALSE_STARTS = 20


@dataclass
class _Out:
    batch: Batch
    busy_since: float | None = None  # when its current trial began
    overran: str = ""


class Dispatcher:
    def __init__(self, plan: Plan, trials: Sequence[Trial], ledger: Ledger) -> None:
        study, toolbox = plan.study, plan.toolbox
        self._study, self._ledger = study, ledger
        self._capacity = Capacity(study.gpu_share, study.workers)
        self._capacity.refuse_impossible(trials)
        gpus = self._capacity.offers("GPU") and os.environ.get("AUGBENCH_DEVICE") != "cpu"
        self.schedule = Schedule(trials, gpus, study.retries)
        self._name = f"augbench-{uuid.uuid4().hex}"
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        mailbox: Any = ray.remote(Mailbox)
        self._mailbox = mailbox.options(
            name=self._name, num_cpus=0, scheduling_strategy=here
        ).remote()
        self._kit = ray.put(
            Kit(
                plan.modules,
                {name: cloudpickle.dumps(arm) for name, arm in toolbox.arms.items()},
                {name: cloudpickle.dumps(item) for name, item in toolbox.classifiers.items()},
                toolbox.seed,
                study.checkpoint_seconds,
                study.trial_gigabytes,
            )
        )
        self._material = _shared(lambda name: plan.subjects[name].material, most=32)
        self._state = _shared(ledger.store.state, most=64)
        self._out: dict[int, _Out] = {}
        self._numbers = itertools.count()
        self._collected = 0.0
        self._false_starts = 0

    @property
    def idle(self) -> bool:
        return not self._out

    def next_config(self) -> dict[str, Any] | None:
        for gpu in (True, False):
            if self.schedule.batches_out(gpu) >= self._capacity.batches_wanted(gpu):
                continue
            if batch := self.schedule.next_batch(gpu, self._capacity.slots(gpu)):
                number = next(self._numbers)
                # In a list, so that the mailbox passes the reference on without opening it.
                ray.get(self._mailbox.post.remote(number, [ray.put(self._order(batch))]))
                self._out[number] = _Out(batch)
                gpu_share = self._study.gpu_share if gpu else 0
                return {"batch": number, "mailbox": self._name, "gpu_share": gpu_share}
        return None

    def tick(self) -> None:
        if time.monotonic() - self._collected > SECONDS_BETWEEN_COLLECTIONS:
            self.collect()
            self._stop_overruns()
            self._ledger.show([trial for _, trial in self._running()])

    def collect(self, ended: int | None = None) -> None:
        letters = ray.get(self._mailbox.collect.remote(ended), timeout=60)
        self._collected = time.monotonic()
        outcomes: list[Outcome] = []
        for number, letter in letters:
            news = letter and pickle.loads(letter)
            if isinstance(news, Checkpoint):
                self._ledger.store.checkpoints.replace(news.key, news.progress)
                continue
            if number in self._out:
                self._out[number].busy_since = self._collected
            if news:
                outcomes += self.schedule.finish(news)
        self._ledger.record(outcomes)

    def end(self, number: int, error: str = "") -> None:
        self.collect(ended=number)
        out = self._out.pop(number)
        began = out.busy_since is not None
        self._false_starts = 0 if began else self._false_starts + 1
        if self._false_starts > MOST_FALSE_STARTS + self._capacity.slots(out.batch.gpu):
            raise OSError(f"workers cannot start: {error}")
        loss = out.overran or (error if began else "")
        self._ledger.record(self.schedule.end(out.batch, loss, retry=not out.overran))

    def close(self) -> None:
        ray.kill(self._mailbox)

    def _order(self, batch: Batch) -> Order:
        first = batch.trials[0]
        return Order(
            batch.trials,
            self._kit,
            self._material(first.place.dataset),
            {key: self._state(key) for trial in batch.trials for _, key in trial.needs},
            {t.key: self._ledger.store.checkpoint(t.key) for t in batch.trials if t.kind == "fit"},
        )

    def _running(self) -> list[tuple[int, Trial]]:
        unfinished = self.schedule.unfinished
        return [
            (number, trial)
            for number, out in self._out.items()
            if out.busy_since is not None
            and (trial := next((t for t in out.batch.trials if t.key in unfinished), None))
        ]

    def _stop_overruns(self) -> None:
        for number, trial in self._running():
            out = self._out[number]
            default = max(DEFAULT_LIMIT_SECONDS, DEFAULT_LIMIT_ESTIMATES * trial.estimate)
            limit = self._study.trial_seconds or default
            if out.busy_since and not out.overran and self._collected - out.busy_since > limit:
                out.overran = f"it ran past its limit of {duration(limit)}; see --trial-seconds"
                (worker,) = ray.get(self._mailbox.worker.remote(number))
                with suppress(ray.exceptions.ObjectLostError):  # it has died by itself
                    ray.kill(ray.get(worker))


def _shared(make: Callable[[str], Any], most: int) -> Callable[[str], ray.ObjectRef]:
    """Puts each thing in Ray's object store once, for as long as it stays in demand."""
    return lru_cache(maxsize=most)(lambda name: ray.put(make(name)))
