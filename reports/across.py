"""What holds across datasets, and the correction of every claim for the size of the study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from augbench.reports.comparisons import Comparison, Findings, Rules, correct
from augbench.reports.scoreboard import PRIMARY_RATIO
from augbench.reports.statistics.multiplicity import holm
from augbench.reports.statistics.paired import ALPHA, without_round_off
from augbench.reports.statistics.ranks import (
    Friedman,
    SignedRanks,
    cliques,
    datasets_needed,
    differing_pairs,
)

ALL = "ALL"


def pooled(findings: Sequence[Findings]) -> list[Findings]:
    """Simulated data and leaky protocols say nothing of real, held-out data."""
    return [f for f in findings if not f.board.simulated and not f.board.leaky]


def _whole(findings: Findings) -> list[Comparison]:
    gaps, baseline = findings.board.gaps, findings.rules.baseline
    broken = {arm.classifier for arm in gaps if arm.method == baseline}
    return [
        c
        for c in findings.comparisons
        if c.gain is not None and c.arm not in gaps and c.arm.classifier not in broken
    ]


def compare_across(findings: Sequence[Findings], rules: Rules) -> list[Comparison]:
    real = pooled(findings)
    if len(real) < 2:
        return []
    by_method, by_arm = defaultdict(list), defaultdict(list)
    for one in real:
        for comparison in _whole(one):
            by_arm[comparison.arm].append(comparison)
            if comparison.primary:
                by_method[comparison.arm.method].append(comparison)
    primary = [_pool(members, rules, primary=True) for members in by_method.values()]
    taken = {comparison.arm for comparison in primary}
    exploratory = [
        _pool(members, rules, primary=False)
        for arm, members in by_arm.items()
        if arm not in taken and not all(member.primary for member in members)
    ]
    correct(primary + exploratory)
    return primary + exploratory


def _pool(members: Sequence[Comparison], rules: Rules, primary: bool) -> Comparison:
    gains = without_round_off(np.array([member.gain for member in members]))
    arm = members[0].arm
    if any(member.arm.ratio != arm.ratio for member in members):
        arm = arm._replace(ratio=PRIMARY_RATIO)
    needed = datasets_needed()
    enough = len(gains) >= needed
    return Comparison(
        dataset=ALL,
        arm=arm,
        reference=rules.baseline,
        primary=primary,
        test="wilcoxon",
        margin=rules.margin,
        gains=gains,
        estimate=SignedRanks(gains) if enough else None,
        obstacle=""
        if enough
        else f"reaching {ALPHA} takes {needed} real datasets, not {len(gains)}",
    )


def correct_for_study(findings: Sequence[Findings], across: Sequence[Comparison]) -> None:
    """Fills in `p_study`.

    Claims on single datasets and claims across them share one α, half each: in one family, the
    many of the first kind would leave the few of the second no power. With too few datasets for
    any claim across them, the first kind keeps it all.
    """
    within = [c for one in findings for c in one.comparisons if c.p is not None]
    overall = [c for c in across if c.p is not None]
    needed = datasets_for_a_claim(findings, across)
    reachable = any(c.primary and len(c.gains) >= needed for c in overall)
    for kind, shares in ((within, 1 + reachable), (overall, 1 + _any_tested(findings))):
        for family in (kind, [c for c in kind if c.primary]):
            for comparison, p in zip(family, holm(np.array([c.p for c in family])), strict=True):
                comparison.p_study = min(1.0, shares * float(p))


def datasets_for_a_claim(findings: Sequence[Findings], across: Sequence[Comparison]) -> int:
    tests = max(1, sum(c.primary and c.p is not None for c in across))
    return datasets_needed(tests * (1 + _any_tested(findings)))


def _any_tested(findings: Sequence[Findings]) -> bool:
    return any(c.p is not None for one in findings for c in one.primary)


@dataclass(frozen=True, eq=False)
class Ranking:
    """A description of the methods that every pooled dataset has a whole score for."""

    methods: tuple[str, ...]
    friedman: Friedman
    cliques: list[tuple[str, ...]]
    left_out: tuple[str, ...]


def rank(findings: Sequence[Findings], rules: Rules) -> Ranking | None:
    gains = [{c.arm.method: c.gain for c in _whole(f) if c.primary} for f in pooled(findings)]
    gains = [{rules.baseline: 0.0, **row} for row in gains if row]
    met = dict.fromkeys(method for row in gains for method in row)
    methods = tuple(method for method in met if all(method in row for row in gains))
    if len(gains) < 2 or len(methods) < 2:
        return None
    scores = np.array([[row[method] for method in methods] for row in gains])
    friedman = Friedman.of(scores)
    runs = cliques(friedman.mean_ranks, differing_pairs(scores))
    return Ranking(
        methods,
        friedman,
        [tuple(methods[index] for index in run) for run in runs],
        tuple(method for method in met if method not in methods),
    )
