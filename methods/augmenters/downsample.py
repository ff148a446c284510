import numpy as np
from pydantic import Field

from augbench.methods.cases import Cases, Signals
from augbench.methods.method import Transform
from augbench.methods.noise import proportional_noise
from augbench.methods.timing import played_at


class Downsample(Transform):
    """Reads a row at a lower rate, then adds noise (the road paper's "undersampling")."""

    name = "downsample"
    factor: float = Field(1.25, gt=1, description="the widest spacing; each row draws its own")
    noise: float = Field(0.1, ge=0, le=1, description="the most that a value changes, as a share")

    def transform(self, X: Signals, real: Cases, rng: np.random.Generator) -> Signals:
        hastened = played_at(X, rng.uniform(1, self.factor, len(X)))
        return proportional_noise(hastened, self.noise, rng)
