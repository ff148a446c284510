"""What the cluster has, or can start, and so how many batches to keep out."""

import math
import time
from collections.abc import Iterable

import ray

from augbench.harness.errors import StudyError
from augbench.harness.trial import Trial
from augbench.harness.tune.nodes import survey

SECONDS_BETWEEN_LOOKS = 2


class Capacity:
    def __init__(self, gpu_share: float, workers: int | None) -> None:
        self._gpu_share, self._workers = gpu_share, workers
        self._looked = -math.inf
        self._now: dict[str, float] = {}
        self._most = survey()

    def offers(self, resource: str) -> bool:
        return bool(self._resources().get(resource) or self._most.get(resource))

    def refuse_impossible(self, trials: Iterable[Trial]) -> None:
        """Tune would wait for ever."""
        gpus = self.offers("GPU")
        if not self.offers("CPU") and any(not (trial.neural and gpus) for trial in trials):
            raise StudyError(
                "no node of this cluster offers a CPU, and it cannot start one; "
                "add a worker, or give --address local"
            )

    def slots(self, gpu: bool) -> int:
        """How many batches can run now."""
        if gpu:
            return int(self._resources().get("GPU", 0)) * int(1 / self._gpu_share)
        return int(self._resources().get("CPU", 0))

    def batches_wanted(self, gpu: bool) -> int:
        """More than can run: Tune ends a worker for which no batch waits, and the autoscaler
        starts nodes only for those that do."""
        slots, resource = self.slots(gpu), "GPU" if gpu else "CPU"
        if self._workers and self._workers < slots:
            return self._workers
        growing = self._most.get(resource, 0) > self._resources().get(resource, 0)
        return slots + max(2, slots if growing and not self._workers else slots // 4)

    def _resources(self) -> dict[str, float]:
        if time.monotonic() - self._looked > SECONDS_BETWEEN_LOOKS:
            self._now, self._looked = ray.cluster_resources(), time.monotonic()
        return self._now
