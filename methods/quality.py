"""Why a method helped or didn't: how its rows compare with real ones, class by class.

All of it is description. No figure here steers a fit, so held-out rows may serve as the yardstick.
"""

from dataclasses import dataclass, replace

import numpy as np

from augbench.methods import resemblance
from augbench.methods.cases import Cases, Scores, Signals
from augbench.methods.classifier import Learner, Scorer
from augbench.methods.distances import pairwise_distances
from augbench.methods.inner_folds import inner_folds
from augbench.methods.merits import auroc
from augbench.methods.plugin import Unsuitable
from augbench.methods.resemblance import Array, gaps, off_diagonal, self_distances, waveforms

ROWS_PER_CLASS = 200
# Fewer rows than this say too little about a distribution.
ENOUGH = 5
# A row is a copy if it is this much nearer to a real row than that row's nearest neighbour is.
COPY_DISTANCE = 1 / 3
COPY_EXCESS = 0.3
LEAST_VARIETY = 0.25
UNREALISTIC_AUROC = 0.97
WRONG_CLASS_AUROC = 0.7
# Rows belong to another class if they are this much harder to tell from it than from their own.
WRONG_CLASS_MARGIN = 0.1
OTHER_CLASSES_TRIED = 4


@dataclass(frozen=True)
class Assessment:
    measures: dict[str, float]  # a measure that cannot be taken is absent
    flags: tuple[str, ...]  # of "copies", "collapsed", "unrealistic", "wrong-class"


def assess(
    real: Cases, synthetic: Cases, held_out: Cases, learner: Learner, seed: int
) -> dict[int, Assessment]:
    """One assessment for each class that has both real and synthetic rows."""
    rng = np.random.default_rng(seed)
    synthetic = _few(synthetic.take(real.class_counts[synthetic.y] > 0), rng)
    if not len(synthetic):
        return {}
    few_real = _few(real, rng)
    ours, theirs, unseen = (
        replace(cases, X=real.standardised(cases.X))
        for cases in (few_real, synthetic, _few(held_out, rng))
    )
    every_real = waveforms(real.standardised(real.X))
    separability = _Separability(ours, rng)
    judged, familiar = learner.baseline(synthetic.X), learner.baseline(few_real.X)
    yardstick = _scored(learner.baseline, held_out)
    taught = _scores_after_synthetic_training(real, few_real, synthetic, held_out, learner)

    assessments = {}
    for label in map(int, np.unique(synthetic.y)):
        rows, scores, held = _of(theirs, label), judged[synthetic.y == label], held_out.y == label
        areas = separability.by_class(rows, label)
        nearness, copies = _memorisation(
            every_real, real.y == label, waveforms(rows), waveforms(_of(unseen, label))
        )
        measures = _fidelity(_of(ours, label), rows) | nearness
        measures |= {"real_or_synthetic_auroc": areas[label], "accepted": _recall(scores, label)}
        if held.any():
            measures["trtr_recall"] = _recall(yardstick[held], label)
            if taught is not None:
                measures["tstr_recall"] = _recall(taught[held], label)
        closest = min(areas, key=areas.__getitem__)
        if areas[closest] >= areas[label] - WRONG_CLASS_MARGIN:
            closest = label
        rejected = _rejected(scores, (yardstick[held], familiar[few_real.y == label]), label)
        # Each flag is the first explanation that fits: a single mode is also easy to tell apart.
        if _collapsed(waveforms(_of(ours, closest)), waveforms(rows)):
            fault = ["collapsed"]
        elif min(areas.values()) >= UNREALISTIC_AUROC and not copies:
            fault = ["unrealistic"]
        else:
            fault = ["wrong-class"] if (closest != label or rejected) and not copies else []
        assessments[label] = Assessment(
            {name: value for name, value in measures.items() if np.isfinite(value)},
            tuple(["copies"] * copies + fault),
        )
    return assessments


class _Separability:
    """How well a simple classifier tells rows from each class's real rows, on left-out groups."""

    def __init__(self, real: Cases, rng: np.random.Generator) -> None:
        self._rng = rng
        self._classes = {}
        for label in map(int, np.unique(real.y)):
            own = real.take(real.y == label)
            folds = inner_folds(own, resemblance.FOLDS, rng)
            self._classes[label] = resemblance.statistics(own.X, rng), folds

    def by_class(self, rows: Signals, label: int) -> dict[int, float]:
        """The rows' own class first; then, if they are unlike it, the likeliest others."""
        table = resemblance.statistics(rows, self._rng)

        def area(other: int) -> float:
            return resemblance.real_or_synthetic_auroc(*self._classes[other], table)

        def distance(other: int) -> float:
            return float(np.linalg.norm(self._classes[other][0].mean(axis=0) - table.mean(axis=0)))

        areas = {label: area(label)}
        if areas[label] > WRONG_CLASS_AUROC:
            others = sorted(self._classes.keys() - {label}, key=distance)[:OTHER_CLASSES_TRIED]
            areas |= {other: found for other in others if np.isfinite(found := area(other))}
        return areas


def _few(cases: Cases, rng: np.random.Generator) -> Cases:
    """At most ROWS_PER_CLASS of each class."""
    order = rng.permutation(len(cases))
    kept = [order[cases.y[order] == c][:ROWS_PER_CLASS] for c in range(cases.n_classes)]
    return cases.take(np.sort(np.concatenate(kept)))


def _of(cases: Cases, label: int) -> Signals:
    return cases.X[cases.y == label]


def _scored(scorer: Scorer, cases: Cases) -> Scores:
    return scorer(cases.X) if len(cases) else np.empty((0, cases.n_classes), np.float32)


def _recall(scores: Scores, label: int) -> float:
    return float((scores.argmax(axis=1) == label).mean())


def _scores_after_synthetic_training(
    real: Cases, few_real: Cases, synthetic: Cases, held_out: Cases, learner: Learner
) -> Scores | None:
    """Classes with no synthetic rows keep real ones, and each class keeps its real share."""
    stand_ins = few_real.take(synthetic.class_counts[few_real.y] == 0)
    train = stand_ins.followed_by(synthetic)
    weights = real.class_counts[train.y] / train.class_counts[train.y]
    try:
        return _scored(learner.fit(replace(train, weights=weights)), held_out)
    except Unsuitable:
        return None


def _fidelity(real: Signals, synthetic: Signals) -> dict[str, float]:
    measures = {"spectral_distance": resemblance.spectral_distance(real, synthetic)}
    ours, theirs = waveforms(real), waveforms(synthetic)
    within_real, within_synthetic = self_distances(ours), self_distances(theirs)
    if within_real.any():
        across = pairwise_distances(ours, theirs)
        measures["coverage"] = resemblance.coverage(within_real, across)
        if len(synthetic) > 1:
            measures["mmd"] = resemblance.mmd(within_real, within_synthetic, across)
            measures["spread_ratio"] = _spread_ratio(within_real, within_synthetic)
    return measures


def _spread_ratio(within_real: Array, within_synthetic: Array) -> float:
    return float(off_diagonal(within_synthetic).mean() / off_diagonal(within_real).mean())


def _memorisation(
    real: Array, in_class: Array, synthetic: Array, unseen: Array
) -> tuple[dict[str, float], bool]:
    """How near synthetic rows lie to the class's training rows, against how near unseen ones do."""
    own = real[in_class]
    neighbours = own if len(own) >= ENOUGH else real

    def nearness(rows: Array) -> tuple[float, float]:
        distances = pairwise_distances(rows, own)
        nearest = distances.min(axis=1)
        room = gaps(pairwise_distances(own[distances.argmin(axis=1)], neighbours))
        copied = nearest <= COPY_DISTANCE * np.where(np.isfinite(room), room, 1e-6)
        return float(np.median(nearest)), float(copied.mean())

    distance, copied = nearness(synthetic)
    usual_distance, usually_copied = nearness(unseen) if len(unseen) else (0, 0)
    measures = {"nearest_ratio": distance / usual_distance} if usual_distance > 1e-6 else {}
    return measures, copied > usually_copied + COPY_EXCESS


def _collapsed(real: Array, synthetic: Array) -> bool:
    """The rows are huddled together, or are repeats of a few."""
    if len(real) < 2 or len(synthetic) < ENOUGH:
        return False
    within_real, within_synthetic = self_distances(real), self_distances(synthetic)
    if not within_real.any():
        return False
    tolerance = LEAST_VARIETY * float(np.median(gaps(within_real)))
    possible = min(resemblance.distinct_rows(within_real, tolerance), len(synthetic))
    variety = resemblance.distinct_rows(within_synthetic, tolerance) / possible
    return min(variety, _spread_ratio(within_real, within_synthetic)) < LEAST_VARIETY


def _rejected(synthetic: Scores, real_sets: tuple[Scores, ...], label: int) -> bool:
    """The classifier accepts half as many as of real rows, and rates them well below each set.

    Rejection alone proves nothing, since a classifier may reject most real rows of a rare class.
    """
    if not all(map(len, real_sets)):
        return False
    if 2 * _recall(synthetic, label) > min(_recall(real, label) for real in real_sets):
        return False

    def rated_below(real: Scores) -> bool:
        n, m = len(synthetic), len(real)
        # What chance reaches once in a hundred times.
        by_chance = 0.5 + 2.33 * np.sqrt((n + m + 1) / (12 * n * m))
        return bool(auroc(real[:, label], synthetic[:, label]) > max(WRONG_CLASS_AUROC, by_chance))

    return all(map(rated_below, real_sets))
