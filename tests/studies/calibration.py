"""How often the verdicts cry wolf, and how often they find a gain that is there.

    python tests/studies/calibration.py [STUDIES]

A baseline and ten methods, all equal by symmetry, are trained on simulated data and judged by
`analyse`. Every `helps` or `harms` is then a false alarm. Prints the tables of docs/statistics.md.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from augbench.reports.analysis import analyse
from augbench.reports.comparisons import Findings
from augbench.reports.results import Cell, DatasetFacts, FoldFacts, Provenance, Results

METHODS = ("none", *(f"method-{number}" for number in range(10)))
ARMS = len(METHODS)
FEATURES = 6
DATASETS_IN_A_SUMMARY = 16
PROVENANCE = Provenance("", "", "", 0, {}, {})


@dataclass(frozen=True)
class Design:
    name: str
    split: str
    cases: int
    folds: int = 1
    repeats: int = 1
    groups: int = 0
    train: int = 0


DESIGNS = (
    Design("plain, 5 folds", "cv", 150, folds=5),
    Design("plain, 5 × 3 folds", "cv", 150, folds=5, repeats=3),
    Design("grouped, 4 groups", "grouped", 200, folds=4, groups=4),
    Design("grouped, 10 groups, 5 × 2 folds", "grouped", 200, folds=5, repeats=2, groups=10),
    Design("blocked, 5 blocks", "blocked", 200, folds=5),
    Design("official, 20 + 400 cases, 5 seeds", "official", 420, repeats=5, train=20),
    Design("resampled, 20 + 400 cases, 5 times", "resample", 420, repeats=5, train=20),
    Design("resampled, 100 + 100 cases, 10 times", "resample", 200, repeats=10, train=100),
)


def ridge(train, y, test):
    """Each arm's margins for class 1, from (arms, cases, features) arrays."""
    centre = train.mean(axis=1, keepdims=True)
    train, target = train - centre, 2.0 * y - 1
    gram = train.mT @ train + np.eye(FEATURES)
    weights = np.linalg.solve(gram, train.mT @ (target - target.mean())[:, None])
    return ((test - centre) @ weights)[:, :, 0] + target.mean()


def nearest_neighbour(train, y, test):
    distances = (train**2).sum(axis=2)[:, None] - 2 * test @ train.mT
    return distances[:, :, y == 0].min(axis=2) - distances[:, :, y == 1].min(axis=2)


# A learner, how far each arm's own view of the data is from the shared one, and its jitter.
LEARNERS = {
    "random augmenter": (ridge, 0.0, 1.0),
    "own features, ridge": (ridge, 0.7, 0.0),
    "own features, 1-NN": (nearest_neighbour, 0.7, 0.0),
}


def draw_data(design, own_share, rng):
    """Labels, groups and each arm's view. The views are exchangeable, so no arm is better."""
    cases = design.cases
    y = (np.arange(cases) % 5 < 2).astype(np.int64)
    noise = rng.normal(size=(ARMS + 1, cases, FEATURES))
    groups = None
    if design.groups:
        sizes = rng.multinomial(cases - 10 * design.groups, rng.dirichlet([4] * design.groups))
        groups = np.repeat(np.arange(design.groups), sizes + 10)
        noise += 0.5 * rng.normal(size=(ARMS + 1, design.groups, 2, FEATURES))[:, groups, y]
    if design.split == "blocked":
        # Neighbouring windows share most of their samples.
        noise = sum(np.roll(noise, shift, axis=1) for shift in range(4)) / 2
        y = (np.arange(cases) % 20 < 8).astype(np.int64)
    views = np.sqrt(1 - own_share**2) * noise[0] + own_share * noise[1:] + 0.7 * y[:, None]
    if design.split == "official":
        # The verdict is about this training set, so the arms must be equal given it.
        views[:, : design.train] = views[0, : design.train]
    return y, groups, views


def draw_splits(design, y, groups, rng):
    cases = np.arange(design.cases)
    for repeat in range(design.repeats):
        shuffled = rng.permutation(cases)
        by_class = shuffled[y[shuffled].argsort(kind="stable")]
        if design.split == "cv":
            tests = [by_class[fold :: design.folds] for fold in range(design.folds)]
        elif design.split == "grouped":
            fold_of = (rng.permutation(design.groups) % design.folds)[groups]
            tests = [cases[fold_of == fold] for fold in range(design.folds)]
        elif design.split == "blocked":
            tests = np.array_split(cases, design.folds)
        elif design.split == "official":
            tests = [cases[design.train :]]
        else:
            tests = [np.delete(by_class, np.s_[:: design.cases // design.train])]
        for fold, test in enumerate(tests):
            usable = np.ones(design.cases, dtype=bool)
            usable[test] = False
            if design.split == "blocked":
                usable[np.arange(test[0] - 3, test[-1] + 4) % design.cases] = False
            yield FoldFacts(repeat, fold, int(usable.sum()), test), cases[usable]


def simulate(design, learner, rng):
    learn, own_share, jitter = LEARNERS[learner]
    name = f"{design.name} | {learner}"
    y, groups, views = draw_data(design, own_share, rng)
    folds, cells = [], []
    for fold, train in draw_splits(design, y, groups, rng):
        rows, labels = views[:, train], y[train]
        if jitter:
            rows = np.concatenate([rows, rows + jitter * rng.normal(size=rows.shape)], axis=1)
            labels = np.tile(labels, 2)
        margins = learn(rows, labels, views[:, fold.test])
        scores = np.stack([-margins, margins], axis=2).astype(np.float32)
        folds.append(fold)
        cells += [
            Cell(name, method, "0" if method == "none" else "1", "c", fold.repeat, fold.fold, own)
            for method, own in zip(METHODS, scores, strict=True)
        ]
    facts = DatasetFacts(name, ("a", "b"), (), 1, y, design.split, "", tuple(folds), "1", groups)
    return facts, cells


def analysed(scenarios, rng):
    datasets = [simulate(design, learner, rng) for design, learner in scenarios]
    facts = tuple(facts for facts, _ in datasets)
    cells = tuple(cell for _, cells in datasets for cell in cells)
    return analyse(Results(facts, (), cells, PROVENANCE, primary_classifier="c"))


def textbook_rejections(board, test_to_train):
    """A paired t-test with Holm, written out apart from the product's own."""
    gains = board.values[1:] - board.values[0]
    count = gains.shape[1]
    with np.errstate(all="ignore"):
        t = gains.mean(axis=1) / np.sqrt(gains.var(axis=1, ddof=1) * (1 / count + test_to_train))
    # With no variance the statistic is undefined, whatever round-off makes of it.
    p = np.where(np.ptp(gains, axis=1) > 1e-12, 2 * stats.t.sf(np.abs(t), count - 1), 1)
    order = p.argsort()
    rejected = np.empty(len(p), dtype=bool)
    rejected[order] = np.logical_and.accumulate(p[order] < 0.05 / np.arange(len(p), 0, -1))
    return rejected


def observe(findings, detectable):
    """What happened on one dataset as it is, and with a gain added to one method's scores."""
    board = findings.board
    values = board.values.copy()
    values[1] += detectable
    planted = replace(board, values=values)
    return {
        "false alarm": any(c.verdict in ("helps", "harms") for c in findings.comparisons),
        "plain t": textbook_rejections(board, 0).any(),
        "planted": detectable,
        "found": Findings(planted, findings.rules).comparisons[0].verdict == "helps",
        "textbook found": textbook_rejections(planted, board.test_to_train)[0],
        "raw gain": findings.featured.gain,
        "corrected gain": findings.corrected_gain(),
    }


def calibrate(studies, scenarios, seed=0):
    """The mean of each observation by scenario, and how often a summary claimed anything."""
    rng = np.random.default_rng(seed)
    # The planted size is the median that reports call detectable, in studies of its own.
    stated = defaultdict(list)
    for _ in range(max(10, studies // 10)):
        for name, findings in analysed(scenarios, rng).findings.items():
            stated[name] += [c.detectable for c in findings.comparisons if c.detectable]
    detectable = {name: float(np.median(sizes)) for name, sizes in stated.items()}
    seen, claims = defaultdict(list), []
    for _ in range(studies):
        for start in range(0, len(scenarios), DATASETS_IN_A_SUMMARY):
            analysis = analysed(scenarios[start : start + DATASETS_IN_A_SUMMARY], rng)
            everything = list(analysis.across)
            for name, findings in analysis.findings.items():
                seen[name].append(observe(findings, detectable[name]))
                everything += findings.comparisons
            if start == 0:
                claims.append(any(comparison.claimed for comparison in everything))
    means = {
        name: {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}
        for name, rows in seen.items()
    }
    return means, float(np.mean(claims))


SCENARIOS = [(design, learner) for learner in LEARNERS for design in DESIGNS]

if __name__ == "__main__":
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    means, claims = calibrate(studies, SCENARIOS)
    formats = [".1%", ".1%", ".3f", ".0%", ".0%", "+.4f", "+z.4f"]
    print("| Split | Learners |", " | ".join(next(iter(means.values()))), "|")
    print("|---" * (len(formats) + 2) + "|")
    for design in DESIGNS:
        for learner in LEARNERS:
            row = means[f"{design.name} | {learner}"].values()
            print(f"| {design.name} | {learner} |", " | ".join(map(format, row, formats)), "|")
    print(f"\nA {DATASETS_IN_A_SUMMARY}-dataset summary claims something: {claims:.1%}")
