from typing import Literal

import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.plugin import Unsuitable


class Rotate(Transform):
    """Turns the device a little: one 3-D rotation for all of a row's x, y, z triples."""

    name = "rotate"
    degrees: float = Field(15, gt=0, le=180, description="the greatest angle")
    triples: Literal["named", "consecutive"] = Field(
        "named", description="found by the channels' names, or taken three at a time"
    )

    def check(self, real: Cases) -> None:
        self._triples(real)

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        from scipy.spatial.transform import Rotation

        axes = rng.standard_normal((len(X), 3))
        axes *= rng.uniform(0, self.degrees, (len(X), 1)) / np.linalg.norm(axes, axis=1)[:, None]
        turns = Rotation.from_rotvec(axes, degrees=True).as_matrix().astype(np.float32)
        turned = X.copy()
        for triple in self._triples(real):
            turned[:, triple] = turns @ X[:, triple]
        return turned

    def _triples(self, real: Cases) -> list[list[int]]:
        channels = real.X.shape[1]
        if self.triples == "consecutive":
            if channels % 3:
                raise Unsuitable(f"rotate needs channels in threes, and there are {channels}")
            return np.arange(channels).reshape(-1, 3).tolist()
        if found := named_triples(real.channels):
            return found
        hint = "; if they come in that order, set triples=consecutive" if channels % 3 == 0 else ""
        raise Unsuitable(f"rotate needs three channels named alike but for x, y and z{hint}")


def named_triples(channels: tuple[str, ...]) -> list[list[int]]:
    """Channels whose names differ in one letter, x, y and z: `acc_x`, `GyroX`, `x (m/s²)`."""
    places = {name.lower(): place for place, name in enumerate(channels)}
    candidates = (
        [name[:i] + axis + name[i + 1 :] for axis in "xyz"]
        for name in places
        for i, letter in enumerate(name)
        if letter == "x"
    )
    return [[places[n] for n in names] for names in candidates if set(names) <= places.keys()]
