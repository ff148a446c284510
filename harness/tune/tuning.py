"""Runs trials as Ray Tune trials. Tune schedules a fixed set of work, and sees no score."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest import mock

from ray import exceptions, tune
from ray.air.execution._internal.actor_manager import RayActorManager
from ray.tune.search import Searcher

from augbench.harness.errors import StudyError
from augbench.harness.ledger import Ledger
from augbench.harness.plan import Plan
from augbench.harness.trial import Trial
from augbench.harness.tune.dispatch import Dispatcher
from augbench.harness.tune.worker import Worker

# Tune looks at all of its trials at every step, so a long study takes several rounds.
BATCHES_PER_ROUND = 2000


def run_trials(plan: Plan, trials: Sequence[Trial], ledger: Ledger, scratch: Path) -> None:
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
    dispatcher = Dispatcher(plan, trials, ledger)
    try:
        with _surviving_memory_kills():
            while dispatcher.schedule.unfinished:
                _run_round(dispatcher, scratch)
    except (tune.TuneError, exceptions.RayError) as error:
        raise _own_error(error) from error
    finally:
        # After Ctrl-C, the last outcomes are still in the mailbox.
        with suppress(exceptions.RayError):
            dispatcher.collect()
        dispatcher.close()


def _run_round(dispatcher: Dispatcher, scratch: Path) -> None:
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        tune.Tuner(
            Worker,
            tune_config=tune.TuneConfig(
                search_alg=_Feed(dispatcher),
                num_samples=-1,
                reuse_actors=True,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            run_config=tune.RunConfig(
                name="augbench",
                storage_path=folder,
                verbose=0,
                callbacks=[_Watch(dispatcher)],
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            ),
        ).fit()


class _Unsaved:
    """Tune pickles its searcher and callbacks, which hold an open store."""

    def __getstate__(self) -> dict[str, Any]:
        return {}


class _Feed(_Unsaved, Searcher):
    def __init__(self, dispatcher: Dispatcher) -> None:
        super().__init__()
        self._dispatcher = dispatcher
        self._sent = 0

    def suggest(self, trial_id: str) -> Any:
        if self._sent < BATCHES_PER_ROUND and (config := self._dispatcher.next_config()):
            self._sent += 1
            return config
        return Searcher.FINISHED if self._dispatcher.idle else None

    def on_trial_complete(self, *arguments: Any, **options: Any) -> None:
        pass

    def save_to_dir(self, *arguments: Any, **options: Any) -> None:
        pass


class _Watch(_Unsaved, tune.Callback):
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    def on_step_begin(self, iteration: int, trials: Any, **info: Any) -> None:
        self._dispatcher.tick()

    def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._dispatcher.end(trial.config["batch"])

    def on_trial_error(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._dispatcher.end(trial.config["batch"], _loss(trial.get_error()))


def _loss(error: BaseException | None) -> str:
    text = str(error)
    if "low on memory" in text or "MemoryError" in text:
        return "out of memory"
    if "Traceback" in text:
        return f"its worker failed: {text.strip().splitlines()[-1]}"
    if "node" in text and "died" in text.partition("node")[2]:
        return "its node was lost"
    return "its worker died, by a crash or a kill"


@contextmanager
def _surviving_memory_kills() -> Iterator[None]:
    """Tune knows two kinds of failure. A kill by Ray's memory monitor is a third, and would end
    every running trial; it is passed on as the death of that one worker."""
    original = RayActorManager._actor_task_failed

    def failed(manager: Any, tracked_actor_task: Any, exception: Exception) -> None:
        if not isinstance(exception, exceptions.RayActorError | exceptions.RayTaskError):
            exception = exceptions.RayActorError(error_msg=str(exception))
        original(manager, tracked_actor_task, exception)

    with mock.patch.object(RayActorManager, "_actor_task_failed", failed):
        yield


def _own_error(error: BaseException) -> Exception:
    """Tune wraps what the callbacks raise, such as a full disk."""
    link: BaseException | None = error
    while link is not None:
        if isinstance(link, OSError | StudyError) and not isinstance(link, exceptions.RayError):
            return link
        link = link.__cause__ or link.__context__
    return OSError(f"Ray stopped: {str(error).strip().splitlines()[-1]}")
