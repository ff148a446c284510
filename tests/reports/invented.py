"""Invented studies, whose true gains are known."""

from dataclasses import replace

import numpy as np

from augbench.reports.results import (
    NO_RATIO,
    Cell,
    DatasetFacts,
    Fit,
    FoldFacts,
    MethodFacts,
    Provenance,
    Quality,
    Results,
)

CONTROLS = ("duplicate", "class-weight", "threshold")
WITHOUT_ROWS = ("none", "class-weight", "threshold")
PROVENANCE = Provenance(
    "bench run --suite invented", "quick", "narrow networks", 0, {"augbench": "0.1"}, {"ridge": {}}
)


def dataset(name="rides", cases=200, classes=("flat", "bump"), folds=5, repeats=1, **facts):
    rng = np.random.default_rng(cases)
    y = np.arange(cases) % len(classes)
    split = facts.pop("split", "cv")
    made = []
    for repeat in range(repeats):
        order = rng.permutation(cases)
        if split == "official":
            tests = [np.arange(cases // 4, cases)]
        elif split == "resample":
            tests = [order[cases // 4 :]]
        elif split == "grouped":
            tests = [np.flatnonzero(facts["groups"] % folds == fold) for fold in range(folds)]
        else:
            tests = np.array_split(order, folds)
        made += [FoldFacts(repeat, n, cases - len(test), test) for n, test in enumerate(tests)]
    usual = DatasetFacts(
        name, classes, ("x", "y"), 50, y, split, f"{split} folds", tuple(made), primary_ratio="1"
    )
    return replace(usual, **facts)


def cells(facts, skills, ratios=("1",), classifier="ridge", seed=0):
    """A method's skill is how far the true class's score stands above the noise."""
    rng = np.random.default_rng([seed, *facts.name.encode()])
    truth = np.eye(len(facts.classes))[facts.y]
    hardness = rng.normal(size=truth.shape)
    made = []
    for method, skill in skills.items():
        for ratio in (NO_RATIO,) if method in WITHOUT_ROWS else ratios:
            for fold in facts.folds:
                scores = (skill * truth + hardness)[fold.test]
                scores = (scores + 0.3 * rng.normal(size=scores.shape)).astype(np.float32)
                where = (facts.name, method, ratio, classifier, fold.repeat, fold.fold)
                made.append(Cell(*where, scores, seconds=0.2 + 0.1 * (ratio != NO_RATIO)))
    return made


def study(datasets, made, **more):
    methods = tuple(
        MethodFacts(name, f"About {name}.", {"sigma": 0.1}, name in CONTROLS, "gan" in name)
        for name in dict.fromkeys(cell.method for cell in made)
    )
    return Results(
        tuple(datasets), methods, tuple(made), PROVENANCE, primary_classifier="ridge", **more
    )


def simple(skills, ratios=("1",), **facts):
    one = dataset(**facts)
    return study([one], cells(one, skills, ratios))


def quality(facts, method, flags=(), fold=0):
    rng = np.random.default_rng(fold)
    wave = np.sin(np.linspace(0, 9, facts.steps))
    names = "mmd real_or_synthetic_auroc spectral_distance coverage spread_ratio nearest_ratio"
    return [
        Quality(
            *(facts.name, method, 0, fold, label),
            {name: rng.random() for name in [*names.split(), "tstr_recall", "trtr_recall"]},
            flags,
            *(wave * (label + 1) + rng.normal(0, 0.2, (2, 3, 2, facts.steps))).astype(np.float32),
        )
        for label in range(len(facts.classes))
    ]


def fits(facts, method, points=200):
    rng = np.random.default_rng(0)
    iteration = np.arange(points) * 10
    losses = 0.7 + np.exp(-iteration / 400) + rng.normal(0, 0.03, (2, points))
    curves = {"iteration": iteration, "generator_loss": losses[0], "critic_loss": 2 - losses[1]}
    return [
        Fit(facts.name, method, fold.repeat, fold.fold, None, 30.0, curves, points * 8)
        for fold in facts.folds
    ]
