"""Why a method helped or didn't: how its rows compare with real ones, class by class.

All of it is description. No figure here steers a fit, so held-out rows may serve as the yardstick.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from augbench.methods import resemblance
from augbench.methods.cases import Cases, Scores, Signals
from augbench.methods.classifier import Learner
from augbench.methods.distances import nearest_distances, pairwise_distances
from augbench.methods.plugin import Unsuitable
from augbench.methods.ranking import auroc
from augbench.methods.resemblance import Array, gaps, off_diagonal, self_distances, waveforms

ROWS_PER_CLASS = 200
# Fewer rows than this say too little about a distribution.
ENOUGH = 5
# A row is a copy if it is this much nearer to a real row than that row's nearest neighbour is.
COPY_DISTANCE = 1 / 3
COPY_EXCESS = 0.3
LEAST_VARIETY = 0.25
# Differences smaller than this never make a row unrealistic, however alike the real rows are.
LEAST_REACH = 0.2
WRONG_CLASS_AUROC = 0.7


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
    unrealistic = _unrealistic_classes(ours, theirs, unseen)
    judged, yardstick = learner.baseline(synthetic.X), _scored(learner.baseline, held_out)
    taught = _scores_after_synthetic_training(real, few_real, synthetic, held_out, learner)

    assessments = {}
    for label in map(int, np.unique(synthetic.y)):
        rows, scores = _of(theirs, label), judged[synthetic.y == label]
        held = held_out.y == label
        measures = _fidelity(_of(ours, label), rows) | {"accepted": _recall(scores, label)}
        if held.any():
            measures["trtr_recall"] = _recall(yardstick[held], label)
            if taught is not None:
                measures["tstr_recall"] = _recall(taught[held], label)
        nearness, copies = _memorisation(
            every_real, real.y == label, waveforms(rows), waveforms(_of(unseen, label))
        )
        wrong = label not in unrealistic and _wrong_class(scores, yardstick[held], label)
        # Rows of another class are as varied as that class, and should not be blamed twice.
        resembled = int(np.bincount(scores.argmax(axis=1)).argmax()) if wrong else label
        raised = {
            "copies": copies,
            "collapsed": _collapsed(waveforms(_of(ours, resembled)), waveforms(rows)),
            "unrealistic": label in unrealistic,
            "wrong-class": wrong,
        }
        assessments[label] = Assessment(
            {name: value for name, value in (measures | nearness).items() if np.isfinite(value)},
            tuple(flag for flag, holds in raised.items() if holds),
        )
    return assessments


def _few(cases: Cases, rng: np.random.Generator) -> Cases:
    """At most ROWS_PER_CLASS of each class."""
    order = rng.permutation(len(cases))
    kept = [order[cases.y[order] == c][:ROWS_PER_CLASS] for c in range(cases.n_classes)]
    return cases.take(np.concatenate(kept))


def _of(cases: Cases, label: int) -> Signals:
    return cases.X[cases.y == label]


def _scored(scorer: Callable[[Signals], Scores], cases: Cases) -> Scores:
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
    if min(len(real), len(synthetic)) >= resemblance.FOLDS:
        measures["real_or_synthetic_auroc"] = resemblance.real_or_synthetic_auroc(real, synthetic)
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


def _unrealistic_classes(real: Cases, synthetic: Cases, unseen: Cases) -> set[int]:
    """Where most rows are unlike real rows of any class, in waveform, level or spectrum."""
    found: set[int] = set()
    for view in (waveforms, resemblance.levels, resemblance.spectra):
        ours, others = view(real.X), view(unseen.X)
        reaches = {
            label: _reach(ours[real.y == label], others[unseen.y == label])
            for label in np.unique(real.y)
        }
        known = [reach for reach in reaches.values() if reach is not None]
        if not known:
            continue
        theirs, strays = view(synthetic.X), np.arange(len(synthetic))
        for label, reach in reaches.items():
            distances = nearest_distances(theirs[strays], ours[real.y == label])
            strays = strays[distances > (reach or max(known))]
        counts = np.bincount(synthetic.y[strays], minlength=real.n_classes)
        found |= set(np.flatnonzero(2 * counts > synthetic.class_counts).tolist())
    return found


def _reach(real: Array, unseen: Array) -> float | None:
    """A distance from a class's rows that real rows of the class seldom exceed."""
    inner = gaps(self_distances(real))
    samples = [inner[np.isfinite(inner)], nearest_distances(unseen, real)]
    if sum(map(len, samples)) < ENOUGH:
        return None
    return max(LEAST_REACH, *(1.1 * float(np.quantile(s, 0.95)) for s in samples if len(s)))


def _wrong_class(synthetic: Scores, held_out: Scores, label: int) -> bool:
    """The classifier rejects most rows, and rates them well below real rows that it never saw.

    Rejection alone proves nothing, since a classifier may reject most real rows of a rare class.
    """
    n, m = len(synthetic), len(held_out)
    if m == 0 or _recall(synthetic, label) >= 0.5:
        return False
    chance_error = np.sqrt((n + m + 1) / (12 * n * m))
    area = auroc(held_out[:, label], synthetic[:, label])
    return bool(area > max(WRONG_CLASS_AUROC, 0.5 + 2.33 * chance_error))
