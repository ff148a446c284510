"""What a report is made from: a study's predictions, and the facts around them."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

# cv: stratified folds of independent cases. grouped, blocked: folds of whole groups, or of
# contiguous blocks of a stream. official: the publisher's one split, with a seed for each repeat.
# resample: fresh splits of its sizes. shuffled, labelled: the papers' own protocols, which leak.
SplitKind = Literal["cv", "grouped", "blocked", "official", "resample", "shuffled", "labelled"]

# The ratio of the baseline, and of other methods that add no rows.
NO_RATIO = "0"


class ReportError(ValueError):
    """The scores or the request are wrong. The message is one line."""


@dataclass(frozen=True, eq=False)
class FoldFacts:
    repeat: int
    fold: int
    n_train: int
    test: NDArray[np.int64]  # positions in the dataset, in the order of a cell's scores


@dataclass(frozen=True, eq=False)
class DatasetFacts:
    name: str
    classes: tuple[str, ...]
    channels: tuple[str, ...]
    steps: int
    y: NDArray[np.int64]  # the class of every case
    split: SplitKind
    split_description: str
    folds: tuple[FoldFacts, ...]
    primary_ratio: str
    groups: NDArray[np.int64] | None = None
    events: NDArray[np.int64] | None = None  # for windows of a stream; -1 is background
    background: int | None = None
    stride_seconds: float | None = None
    simulated: bool = False
    credit: str = ""
    digest: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Cell:
    """One method, ratio and classifier on one fold. It has either scores or a reason why not."""

    dataset: str
    method: str
    ratio: str  # "0.5", "1", "balance" or NO_RATIO
    classifier: str
    repeat: int
    fold: int
    scores: NDArray[np.float32] | None  # (test cases, classes); the highest is the prediction
    status: Literal["done", "failed", "pending"] = "done"
    error: str = ""
    seconds: float = 0.0  # sampling and classifying; a generator's fit is in `Fit`
    synthetic_rows: int = 0
    kept: dict[int, float] = field(default_factory=dict)  # by class, the share cleaning kept


@dataclass(frozen=True, eq=False)
class Fit:
    """One generator's training, which serves every ratio and classifier of its fold."""

    dataset: str
    method: str
    repeat: int
    fold: int
    label: int | None  # None if one generator serves all classes
    seconds: float
    curves: dict[str, NDArray[Any]]  # each plotted against `curves["iteration"]`; may be empty
    chosen_iteration: int | None = None


@dataclass(frozen=True, eq=False)
class Quality:
    """How one method's rows of one class compare with real ones, on one fold."""

    dataset: str
    method: str
    repeat: int
    fold: int
    label: int
    measures: dict[str, float]  # a measure that cannot be taken is absent
    flags: tuple[str, ...]  # of "copies", "collapsed", "unrealistic", "wrong-class"
    real_examples: NDArray[np.float32] | None = None  # (few, channels, steps)
    synthetic_examples: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class MethodFacts:
    name: str
    description: str
    options: dict[str, Any]
    control: bool = False
    generator: bool = False  # trained, so that a failed quality check means "under-trained"


@dataclass(frozen=True)
class Skip:
    """A dataset (with no method) or a method on a dataset that was left out, and why."""

    dataset: str
    method: str | None
    reason: str


@dataclass(frozen=True)
class Provenance:
    command: str
    profile: str
    profile_description: str
    seed: int
    versions: dict[str, str]
    classifiers: dict[str, dict[str, Any]]  # each one's options


@dataclass(frozen=True, eq=False)
class Results:
    datasets: tuple[DatasetFacts, ...]
    methods: tuple[MethodFacts, ...]
    cells: tuple[Cell, ...]
    provenance: Provenance
    metric: str = "macro_f1"
    primary_classifier: str = "minirocket"
    baseline: str = "none"
    fits: tuple[Fit, ...] = ()
    quality: tuple[Quality, ...] = ()
    skips: tuple[Skip, ...] = ()
    # The learning curve: these results again, by the share of real training rows that was used.
    by_share: dict[float, tuple[Cell, ...]] = field(default_factory=dict)
