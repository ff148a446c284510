"""Each arm against the baseline: its test, its corrections and its verdict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from augbench.reports.metrics import TITLES, Floats
from augbench.reports.scoreboard import SEEDED_SPLITS, Arm, Scoreboard
from augbench.reports.statistics.multiplicity import holm, holm_levels
from augbench.reports.statistics.paired import ALPHA, Estimate, NotTestable
from augbench.reports.statistics.ranks import SignedRanks
from augbench.reports.statistics.selection import corrected_over_cases, corrected_over_folds

NEGLIGIBLE = 0.01
UNTESTED = "not testable"
# The classifier of scores that name none.
UNNAMED = "unnamed"


@dataclass(frozen=True)
class Rules:
    """What the study fixed before it saw a score."""

    metric: str
    baseline: str
    classifier: str
    controls: Collection[str] = ()
    margin: float = NEGLIGIBLE
    lower_is_better: bool = False

    @property
    def metric_title(self) -> str:
        return TITLES.get(self.metric, self.metric)


@dataclass(eq=False)
class Comparison:
    """Made with its test; `correct` and the study then fill in what depends on its family."""

    dataset: str
    arm: Arm
    reference: str
    primary: bool
    test: str
    margin: float
    gains: Floats  # by fold, seed or dataset
    estimate: Estimate | SignedRanks | None
    obstacle: str = ""
    score: float | None = None
    p_holm: float | None = None
    p_study: float | None = None
    level: float = ALPHA  # that Holm held it to
    family: int = 1
    against_control: "Comparison | None" = None
    gain: float | None = field(init=False)
    p: float | None = field(init=False)
    interval: tuple[float, float] | None = field(init=False)

    def __post_init__(self) -> None:
        self.gain = float(self.gains.mean()) if len(self.gains) else None
        self.p = self.interval = None
        if self.estimate:
            self.gain, self.p = self.estimate.gain, self.estimate.p
            self.interval = self.estimate.interval()

    @property
    def verdict(self) -> str:
        if self.interval is None or self.gain is None:
            return UNTESTED
        if -self.margin < self.interval[0] and self.interval[1] < self.margin:
            return "negligible"
        if self.p_holm is not None and self.p_holm < ALPHA and self.gain != 0:
            return "helps" if self.gain > 0 else "harms"
        return "unclear"

    @property
    def verdict_in_full(self) -> str:
        return f"{UNTESTED}, because {self.obstacle}" if self.obstacle else self.verdict

    @property
    def claimed(self) -> bool:
        """Whether a summary of the whole study may say that it helps, or harms."""
        survives = self.p_study is not None and self.p_study < ALPHA
        return self.primary and survives and self.verdict in ("helps", "harms")

    @property
    def detectable(self) -> float | None:
        """The smallest gain that this verdict would have found four times in five."""
        if not isinstance(self.estimate, Estimate) or self.estimate.standard_error == 0:
            return None
        # A gain inside the margin is called negligible, however sure it is.
        return max(self.margin, self.estimate.detectable(ALPHA / self.family))

    @property
    def chances(self) -> tuple[float, float, float] | None:
        return self.estimate.chances(self.margin) if isinstance(self.estimate, Estimate) else None

    @property
    def effect_size(self) -> float | None:
        """Cohen's d of the paired differences."""
        if len(self.gains) < 2 or np.ptp(self.gains) == 0:
            return None
        return float(self.gains.mean() / self.gains.std(ddof=1))

    @property
    def wins_ties_losses(self) -> tuple[int, int, int]:
        wins, losses = int((self.gains > 0).sum()), int((self.gains < 0).sum())
        return wins, len(self.gains) - wins - losses, losses


def correct(comparisons: Sequence[Comparison]) -> None:
    """Holm among the primary comparisons; an exploratory one is corrected among all of them."""
    tested = [c for c in comparisons if c.p is not None]
    # The second pass overwrites the primary ones.
    for family in (tested, [c for c in tested if c.primary]):
        p = np.array([c.p for c in family])
        for comparison, p_holm, level in zip(family, holm(p), holm_levels(p), strict=True):
            comparison.p_holm, comparison.level = float(p_holm), float(level)
            comparison.family = len(family)


def compare(board: Scoreboard, arm: Arm, reference: Arm | None, rules: Rules) -> Comparison:
    estimate, obstacle = None, ""
    try:
        if reference is None:
            raise NotTestable(f"the baseline, {rules.baseline}, has no scores here")
        estimate = board.estimate(arm, reference)
    except NotTestable as reason:
        obstacle = str(reason)
    return Comparison(
        dataset=board.dataset,
        arm=arm,
        reference=reference.method if reference else rules.baseline,
        primary=arm in board.primary,
        test=board.test,
        margin=rules.margin,
        gains=board.gains(arm, reference) if reference else np.empty(0),
        estimate=estimate,
        obstacle=obstacle,
        score=board.mean(arm),
    )


class Findings:
    """All comparisons on one dataset."""

    def __init__(self, board: Scoreboard, rules: Rules) -> None:
        self.board = board
        self.rules = rules
        self.baseline = board.baseline_of(rules.classifier, rules.baseline)
        self.comparisons = [
            compare(board, arm, board.baseline_of(arm.classifier, rules.baseline), rules)
            for arm in board.arms
            if arm.method != rules.baseline
        ]
        correct(self.comparisons)
        self.primary = [c for c in self.comparisons if c.primary]
        self.best_control = self._best([c for c in self.primary if self.is_control(c)])
        if self.best_control:
            self._compare_with_control(self.best_control.arm)

    def is_control(self, comparison: Comparison) -> bool:
        return comparison.arm.method in self.rules.controls

    @property
    def baseline_score(self) -> float | None:
        return self.board.mean(self.baseline) if self.baseline else None

    @property
    def leader(self) -> Comparison | None:
        """The largest gain under the primary classifier, at any ratio and whatever its verdict."""
        own = [c for c in self.comparisons if c.arm.classifier == self.rules.classifier]
        return self._best(own)

    @property
    def winner(self) -> Comparison | None:
        """The best method shown to help, unless a free control helps and it cannot beat those."""
        helpful = [c for c in self.primary if c.claimed and c.verdict == "helps"]
        free = [c for c in helpful if self.is_control(c)]
        earned = [c for c in helpful if c.against_control and c.against_control.verdict == "helps"]
        return self._best(earned or free or helpful)

    @property
    def featured(self) -> Comparison | None:
        """The winner or, without one, the primary comparison that came nearest."""
        return self.winner or self._best(self.primary) or self.leader

    def corrected_gain(self) -> float | None:
        """The featured method's gain, less the luck of having been picked from among the others."""
        featured, board = self.featured, self.board
        if not featured or not featured.estimate or not self.baseline:
            return None
        pool = self.primary if featured.primary else self.comparisons
        arms = [c.arm for c in pool if c.estimate and c.arm.classifier == self.rules.classifier]
        if len(arms) == 1:
            return featured.gain
        if board.split in SEEDED_SPLITS and board.bootstrap:
            rows = [board.row[arm] for arm in arms]
            corrected = corrected_over_cases(board.bootstrap, rows, board.row[self.baseline])
        else:
            gains = np.array([board.gains_by_fold(arm, self.baseline) for arm in arms])
            corrected = corrected_over_folds(gains, board.repeats, board.test_to_train)
        return None if corrected is None else min(corrected, featured.estimate.gain)

    def _compare_with_control(self, control: Arm) -> None:
        others = [c for c in self.primary if not self.is_control(c)]
        for comparison in others:
            comparison.against_control = compare(self.board, comparison.arm, control, self.rules)
        correct([c.against_control for c in others if c.against_control])

    def _best(self, comparisons: Sequence[Comparison]) -> Comparison | None:
        # A mean over some folds is no match for a mean over all.
        whole = [c for c in comparisons if c.gain is not None and c.arm not in self.board.gaps]
        return max(whole, key=lambda c: c.gain or 0.0, default=None)
