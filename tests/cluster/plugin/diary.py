"""The probes' sibling module: notes on each host's own disk what ran there."""

import json
import os
import time
from pathlib import Path

from augbench.methods.method import Checkpoints


def note(event, name, job):
    import ray

    entry = {
        "event": event,
        "name": name,
        "job": job,
        "gpus": os.environ.get("CUDA_VISIBLE_DEVICES", ""),
        "resources": ray.get_runtime_context().get_assigned_resources(),
        "threads": os.environ["OMP_NUM_THREADS"],
    }
    with (Path.home() / "diary").open("a") as diary:
        diary.write(json.dumps(entry) + "\n")


class Watched(Checkpoints):
    """Stops a fit after a checkpoint, for as long as the file ~/hold-NAME exists."""

    def __init__(self, checkpoints, name, job):
        self._checkpoints, self._name, self._job = checkpoints, name, job

    def latest(self):
        progress = self._checkpoints.latest()
        note("resumed" if progress else "began", self._name, self._job)
        return progress

    def due(self):
        return self._checkpoints.due()

    def save(self, progress):
        self._checkpoints.save(progress)
        hold = Path.home() / f"hold-{self._name}"
        if hold.exists():
            note("held", self._name, self._job)
        while hold.exists():
            time.sleep(0.05)
