import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from augbench.methods.cases import Cases, Labels, Scores, Signals
from augbench.methods.classifier import Classifier, Learner, Scorer
from augbench.methods.inner_folds import inner_folds
from augbench.methods.memo import ArrayMemo
from augbench.methods.merits import auroc, balanced_accuracy
from augbench.methods.plugin import MethodError
from augbench.methods.summaries import summaries

Floats = NDArray[np.float32]
Activation = Literal["tanh", "maxout", "rectifier"]

AUTOENCODER_RATE = 0.001
# The driving paper's Table II has seven training sets.
GRIDS_KEPT = 12
INNER_FOLDS = 4


class FeatureMlp(Classifier):
    """The driving paper's network on nine statistics per channel, begun from an autoencoder."""

    name = "feature-mlp"
    validates = True
    profiles: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {"epochs": (50, 100, 250)},
        "smoke": {"hidden": (16, 8, 16), "epochs": (5, 10, 25), "autoencoder_epochs": 10},
    }
    hidden: tuple[PositiveInt, ...] = Field((100, 50, 100), min_length=1)
    rates: tuple[PositiveFloat, ...] = Field((0.001, 0.01, 0.1), min_length=1)
    epochs: tuple[PositiveInt, ...] = Field((100, 200, 500), min_length=1)
    activations: tuple[Activation, ...] = Field(("tanh", "maxout", "rectifier"), min_length=1)
    autoencoder_epochs: int = Field(100, ge=0)
    batch_size: int = Field(32, ge=1, le=4096)

    @field_validator("hidden", "rates", "epochs", "activations", mode="before")
    @classmethod
    def _one_value_is_a_grid(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str | int | float) else value

    def learner(self, real: Cases, seed: int, unlabelled: Signals | None = None) -> Learner:
        return GridLearner(self, real, seed, unlabelled)

    def estimated_seconds(self, shape: tuple[int, int, int]) -> float:
        """Most fits reuse a grid, or train only its chosen model: about three models' worth."""
        weights = sum(a * b for a, b in pairwise([9 * shape[1], *self.hidden]))
        return 0.005 + 3 * shape[0] * max(self.epochs) * (weights + 1000) * 2e-10


@dataclass(frozen=True)
class Setting:
    epochs: int
    rate: float
    activation: str


@dataclass(frozen=True, eq=False)
class Model:
    setting: Setting
    layers: list[Floats]

    def scores(self, features: Floats) -> Scores:
        from augbench.methods.kernels.mlp import outputs

        logits = outputs(self.layers, self.setting.activation, features)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


class GridLearner(Learner):
    """A training set's grid is trained once, and serves every validation set."""

    classifier: FeatureMlp

    def fit(self, train: Cases, validation: Cases | None = None) -> Scorer:
        if validation is None or not len(validation):
            chosen = self._inner_choice
            [model] = self._models(train, chosen.rate, chosen.activation, [chosen.epochs])
        else:
            model = self._best(self._grid(train), validation)
        return lambda X: model.scores(self._features(X))

    @cached_property
    def _inner_choice(self) -> Setting:
        """Chosen on real rows alone, as synthetic rows would carry the held-out ones across."""
        held = inner_folds(self.real, INNER_FOLDS, np.random.default_rng(self.seed)) == 0
        train = self.real if held.all() else self.real.take(~held)
        return self._best(self._grid(train), self.real.take(held)).setting

    def _best(self, grid: list[Model], validation: Cases) -> Model:
        """Of models that tie, the first: the fewest epochs, then the lowest rate."""
        features = self._features(validation.X)
        return max(grid, key=lambda model: _merit(model.scores(features), validation.y))

    def _grid(self, train: Cases) -> list[Model]:
        digest = hashlib.sha256()
        for part in (train.X, train.y, train.weights):
            digest.update(part.tobytes())
        key, options = digest.digest(), self.classifier
        if key not in self._grids:
            if len(self._grids) == GRIDS_KEPT:
                del self._grids[next(iter(self._grids))]
            models = [
                model
                for rate, activation in product(sorted(options.rates), options.activations)
                for model in self._models(train, rate, activation, sorted(options.epochs))
            ]
            self._grids[key] = sorted(models, key=lambda model: model.setting.epochs)
        return self._grids[key]

    @cached_property
    def _grids(self) -> dict[bytes, list[Model]]:
        return {}

    def _models(self, train: Cases, rate: float, activation: str, epochs: list[int]) -> list[Model]:
        """One run, stopped at each of `epochs`."""
        from augbench.methods.kernels.mlp import initial_layers, trained

        rng = np.random.default_rng([self.seed, 1])
        features = self._features(train.X)
        sizes = [features.shape[1], *self.classifier.hidden, train.n_classes]
        *fresh, head = initial_layers(sizes, rng)
        hidden = self._encoder
        if activation == "maxout":
            hidden = [np.vstack(pieces) for pieces in zip(hidden, fresh, strict=True)]
        rows = features, np.eye(train.n_classes)[train.y], train.weights / train.weights.mean()
        snapshots = trained(
            [*hidden, head], activation, rows, classify=True, rate=rate, epochs=epochs,
            batch_size=self.classifier.batch_size, seed=int(rng.integers(2**31)),
        )  # fmt: skip
        if not np.isfinite(snapshots[-1][-1]).all():
            raise MethodError(f"feature-mlp diverged at rate {rate}; lower its rates")
        return [
            Model(Setting(count, rate, activation), layers)
            for count, layers in zip(epochs, snapshots, strict=True)
        ]

    @cached_property
    def _encoder(self) -> list[Floats]:
        """The autoencoder's hidden layers."""
        from augbench.methods.kernels.mlp import initial_layers, trained

        options, rng = self.classifier, np.random.default_rng([self.seed, 0])
        pool = self.unlabelled
        features = self._features(self.real.X if pool is None or not len(pool) else pool)
        layers = initial_layers([features.shape[1], *options.hidden, features.shape[1]], rng)
        if options.autoencoder_epochs:
            [layers] = trained(
                layers, "tanh", (features, features, np.ones(len(features))), classify=False,
                rate=AUTOENCODER_RATE, epochs=[options.autoencoder_epochs],
                batch_size=options.batch_size, seed=int(rng.integers(2**31)),
            )  # fmt: skip
        return layers[:-1]

    @cached_property
    def _features(self) -> ArrayMemo:
        """The statistics, scaled so that the real training rows span [-1, 1]."""
        real = self.real
        table = summaries(real.standardised(real.X))
        low, high = table.min(axis=0), table.max(axis=0)
        # A statistic that differs only by round-off, as the mean of normalised rows does, is muted.
        gain = 2 / np.where(high - low > 1e-4, high - low, np.inf)
        return ArrayMemo(lambda X: (summaries(real.standardised(X)) - (low + high) / 2) * gain)


def _merit(scores: Scores, y: Labels) -> tuple[float, float]:
    """AUROC, one class against the rest; then, since small sets often tie, mean recall."""
    classes = np.unique(y)
    areas = [auroc(scores[y == c, c], scores[y != c, c]) for c in classes if len(classes) > 1]
    return round(sum(areas), 9), balanced_accuracy(y, scores.argmax(axis=1))
