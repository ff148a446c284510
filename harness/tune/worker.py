"""The Tune trainable: a reused process that runs one batch after another."""

import os
import pickle
import time
from dataclasses import dataclass
from typing import Any

import ray
from ray import tune
from threadpoolctl import threadpool_limits

from augbench.harness import modules
from augbench.harness.execution import FoldRunner
from augbench.harness.stacking import fit_together
from augbench.harness.trial import Material, Toolbox, Trial
from augbench.methods.method import Checkpoints, State

THREAD_VARIABLES = ("OMP", "MKL", "OPENBLAS", "NUMBA")


@dataclass(frozen=True)
class Kit:
    """What is the same for all of a study's batches. Plugins stay pickled until a trial needs
    them, so that one that cannot be imported here fails only its own trials."""

    modules: dict[str, modules.ModuleSource]
    arms: dict[str, bytes]
    classifiers: dict[str, bytes]
    seed: int
    checkpoint_seconds: float
    gigabytes: float | None


@dataclass(frozen=True)
class Order:
    """Large things are references, which Ray copies once to each node."""

    trials: tuple[Trial, ...]
    kit: ray.ObjectRef
    material: ray.ObjectRef
    states: dict[str, ray.ObjectRef]
    checkpoints: dict[str, State | None]


@dataclass(frozen=True)
class Checkpoint:
    key: str
    progress: State


class Worker(tune.Trainable):
    @classmethod
    def default_resource_request(cls, config: dict[str, Any]) -> tune.PlacementGroupFactory:
        # A GPU batch asks for no CPU, so that neither kind of batch can crowd the other out.
        share = config["gpu_share"]
        return tune.PlacementGroupFactory([{"GPU": share} if share else {"CPU": 1}])

    def setup(self, config: dict[str, Any]) -> None:
        # One thread, so that sums round the same way on any machine and with any worker count.
        os.environ.update({f"{library}_NUM_THREADS": "1" for library in THREAD_VARIABLES})
        threadpool_limits(1)
        if not config["gpu_share"]:
            os.environ["AUGBENCH_DEVICE"] = "cpu"
        self._mailbox = ray.get_actor(config["mailbox"])
        self._kit: Kit | None = None
        self._runner: FoldRunner | None = None

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        return True

    def step(self) -> dict[str, Any]:
        # Wrapped, since to open this handle the mailbox would have to import all that we do.
        myself = [ray.put(ray.get_runtime_context().current_actor)]
        posted: list[ray.ObjectRef] = ray.get(
            self._mailbox.take.remote(self.config["batch"], myself)
        )
        order: Order = ray.get(posted[0])
        if self._kit is None:
            self._kit = ray.get(order.kit)
            self._toolbox = _unpack(self._kit)
        material: Material = ray.get(order.material)
        relays = {
            t.key: _Relay(self, t.key, order.checkpoints.get(t.key), self._kit.checkpoint_seconds)
            for t in order.trials
        }
        stacked = len(order.trials) > 1 and order.trials[0].stacks
        outcomes = fit_together(order.trials, material, self._toolbox, relays) if stacked else []
        for outcome in outcomes:
            self.send(outcome)
        for trial in order.trials[len(outcomes) :]:
            if self._runner is None or self._runner.place != trial.place or self._runner.spoiled:
                self._runner = None  # frees the last fold before the next is built
                self._runner = FoldRunner(material, trial.place, self._toolbox)
            states = {key: ray.get(order.states[key]) for _, key in trial.needs}
            self.send(self._runner.run(trial, states, relays[trial.key]))
        return {"done": True}

    def send(self, news: Any) -> None:
        # Waits, so that after a crash the first trial with no outcome is the one that crashed.
        ray.get(self._mailbox.send.remote(self.config["batch"], pickle.dumps(news)))


class _Relay(Checkpoints):
    def __init__(self, worker: Worker, key: str, latest: State | None, seconds: float) -> None:
        self._worker, self._key, self._latest, self._seconds = worker, key, latest, seconds
        self._saved = time.monotonic()

    def latest(self) -> State | None:
        # Ray's arrays are read-only, and training goes on in these.
        return self._latest and {name: array.copy() for name, array in self._latest.items()}

    def due(self) -> bool:
        return time.monotonic() - self._saved > self._seconds

    def save(self, progress: State) -> None:
        self._worker.send(Checkpoint(self._key, progress))
        self._saved = time.monotonic()


class _Unpickling(dict[str, Any]):
    def __init__(self, pickles: dict[str, bytes]) -> None:
        self._pickles = pickles

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, pickle.loads(self._pickles[name]))


def _unpack(kit: Kit) -> Toolbox:
    modules.install(kit.modules)
    if kit.gigabytes:
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (int(kit.gigabytes * 2**30),) * 2)
    return Toolbox(_Unpickling(kit.arms), _Unpickling(kit.classifiers), kit.seed)
