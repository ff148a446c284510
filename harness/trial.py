"""The unit of work, what it works on, and what comes of it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from augbench.datasets.dataset import Dataset, Indices
from augbench.datasets.splits import Fold
from augbench.harness.arms import Arm
from augbench.methods.cases import Cases, Scores
from augbench.methods.classifier import Classifier
from augbench.methods.method import State
from augbench.reports.results import NO_RATIO

TrialKind = Literal["fit", "cell", "quality"]
# The fact that an outcome holds in place of a result, where a plugin cannot work on the data.
UNSUITABLE = "unsuitable"


@dataclass(frozen=True, slots=True)
class Place:
    """One fold of one dataset, with a share of its training rows."""

    dataset: str
    repeat: int
    fold: int
    share: float = 1.0


@dataclass(frozen=True, slots=True)
class Trial:
    """A generator's fit, a scored cell, or a look at the quality of a method's rows."""

    key: str
    kind: TrialKind
    place: Place
    method: str
    ratio: str = NO_RATIO
    classifier: str = ""
    labels: tuple[int, ...] = ()  # the class to fit, or the classes to look at
    needs: tuple[tuple[int | None, str], ...] = ()  # each part's fit, by key
    estimate: float = 0.0  # seconds on one core
    neural: bool = False
    stacks: bool = False  # its method can train several fits as one model

    @property
    def part(self) -> int | None:
        """The class that a fit is for, or None if it serves them all."""
        return self.labels[0] if self.labels else None

    def __str__(self) -> str:
        what = {"fit": "fit", "cell": f"ratio {self.ratio}", "quality": "quality"}[self.kind]
        place = self.place
        return f"{self.method} on {place.dataset}, {what}, repeat {place.repeat} fold {place.fold}"

    def failure(self, error: str) -> str:
        """The same for every fold that failed in this way."""
        return f"{self.method} on {self.place.dataset}: {error}"


@dataclass(frozen=True, eq=False)
class Material:
    """A dataset with its folds: all that a worker needs of it."""

    dataset: Dataset
    inner_groups: Indices
    folds: dict[Place, Fold]

    def cases(self, rows: Indices) -> Cases:
        data = self.dataset
        return Cases.real(
            data.X[rows], data.y[rows], self.inner_groups[rows], len(data.classes), data.channels
        )


@dataclass(frozen=True, eq=False)
class Toolbox:
    """A study's configured plugins, by the names that its trials use."""

    arms: dict[str, Arm]
    classifiers: dict[str, Classifier]
    seed: int

    @property
    def validating(self) -> list[str]:
        """The classifiers that make use of validation rows."""
        return [name for name, classifier in self.classifiers.items() if classifier.validates]


@dataclass(frozen=True, eq=False)
class Outcome:
    key: str
    seconds: float = 0.0
    facts: dict[str, Any] = field(default_factory=dict)  # JSON values
    scores: Scores | None = None
    arrays: State | None = None
    error: str = ""  # a failure is shown, and tried again by the next run
