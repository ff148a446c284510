import numpy as np

from augbench.methods.augmenters.smote import Smote
from augbench.methods.cases import Cases, Labels
from augbench.methods.mixing import neighbours_of


class Adasyn(Smote):
    """SMOTE that starts most often from the rows with neighbours of other classes."""

    name = "adasyn"

    def picks(self, real: Cases, label: int, count: int, rng: np.random.Generator) -> Labels:
        members = np.flatnonzero(real.y == label)
        strangers = (real.y[neighbours_of(real, real.X, members, self.neighbours)] != label).sum(1)
        if not strangers.any():
            return super().picks(real, label, count, rng)
        return np.resize(rng.permutation(np.repeat(members, strangers)), count)
