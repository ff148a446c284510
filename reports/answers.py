"""The study's answer in plain words. It claims only what survives the correction for the study."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from augbench.reports.across import datasets_for_a_claim
from augbench.reports.comparisons import UNTESTED, Comparison, Findings, Rules
from augbench.reports.diagnostics import Diagnostics
from augbench.reports.phrasing import ABSENT, counted, interval, listed, number, signed
from augbench.reports.statistics.paired import ALPHA

BRIEF_COLUMNS = ["Dataset", "Base", "Best method", "Gain (95% CI)", "Verdict"]
# Passes the correction for its dataset, but not the one for the whole study.
UNCONFIRMED = "unconfirmed"


class Answer:
    """For one dataset."""

    def __init__(self, findings: Findings, diagnostics: Diagnostics | None) -> None:
        self.findings = findings
        self.board = findings.board
        self.dataset = findings.board.dataset
        self.winner = findings.winner
        self.featured = findings.featured
        self.harmful = [c for c in findings.primary if c.claimed and c.verdict == "harms"]
        self._diagnostics = diagnostics

    @cached_property
    def corrected_gain(self) -> float | None:
        return self.findings.corrected_gain()

    @property
    def detectable(self) -> float | None:
        return self.featured.detectable if self.featured else None

    @property
    def under_trained(self) -> bool:
        if not self.featured or not self._diagnostics:
            return False
        return (self.dataset, self.featured.arm.method) in self._diagnostics.under_trained

    @property
    def marks(self) -> list[str]:
        applies = {"simulated": self.board.simulated, "leaky protocol": self.board.leaky}
        return [mark for mark in applies if applies[mark]]

    @property
    def title(self) -> str:
        return self.dataset + "".join(f" ({mark})" for mark in self.marks)

    @property
    def verdict(self) -> str:
        featured = self.featured
        if not featured:
            return UNTESTED if self.findings.comparisons or not self.board.arms else "baseline only"
        if featured.claimed or featured.verdict not in ("helps", "harms"):
            return featured.verdict
        return UNCONFIRMED if featured.verdict == "helps" else "unclear"

    @property
    def advice(self) -> str:
        if self.winner:
            return f"Use {self.winner.arm.label}"
        return {
            UNTESTED: "No verdict",
            "baseline only": "Nothing to compare",
            "harms": f"Keep {self._baseline}",
            "negligible": f"Keep {self._baseline}" if self._settled else "No proven gain",
        }.get(self.verdict, "No proven gain")

    @property
    def reason(self) -> str:
        """What the advice rests on, where the figures beside it don't say."""
        featured, verdict = self.featured, self.verdict
        if verdict == UNTESTED:
            stopped = featured or next(iter(self.findings.comparisons), None)
            return f"Not testable, because {stopped.obstacle if stopped else 'nothing has run'}."
        said = []
        if verdict == UNCONFIRMED:
            said.append("Passes its own test, not the study's.")
        elif verdict == "unclear" and featured and self.detectable is not None:
            if featured.interval and featured.interval[0] > 0:
                said.append(f"As the best of {featured.family}, it may be luck.")
            said.append(f"{self._missed(self.detectable)} may be missed.")
        elif verdict == "negligible" and self._settled:
            said.append(f"No method gains as much as {self.findings.rules.margin:g}.")
        if self.harmful:
            said.append(f"Avoid {listed(c.arm.method for c in self.harmful)}.")
        if self.winner and self.board.split == "official":
            said.append("This holds for this training set.")
        return " ".join(said)

    @property
    def against_controls(self) -> str:
        featured = self.featured
        if featured and self.findings.is_control(featured):
            return "Is a control"
        rival = featured.against_control if featured else None
        if not rival or rival.gain is None:
            return ABSENT
        if self.winner and rival.verdict == "helps":
            return "Yes"
        return "No" if rival.verdict == "negligible" or rival.gain <= 0 else "Not shown"

    def in_brief(self) -> list[str]:
        featured = self.featured
        gain = signed(featured.gain) if featured else ABSENT
        if featured and featured.interval:
            gain += f" ±{(featured.interval[1] - featured.interval[0]) / 2:.3f}"
        marks = [m for m in self.marks if m != "simulated" or not self.dataset.endswith("-sim")]
        return [
            self.dataset + "".join(f" ({mark})" for mark in marks),
            number(self.findings.baseline_score),
            featured.arm.label if featured else ABSENT,
            gain,
            self.verdict + (", under-trained" if self.under_trained else ""),
        ]

    def _missed(self, detectable: float) -> str:
        # A study's own metrics cannot gain more than 1; the range of another's is unknown.
        if self._diagnostics and detectable >= 1:
            return "With so few folds, any gain"
        return f"Gains under {_roughly(detectable)}"

    @property
    def _baseline(self) -> str:
        name = self.findings.rules.baseline
        return "the data as it is" if name == "none" else name

    @property
    def _settled(self) -> bool:
        margin = self.findings.rules.margin
        return all(c.interval and c.interval[1] < margin for c in self.findings.primary)


def _roughly(gain: float) -> str:
    return f"{float(f'{gain:.2g}'):g}"


def headline(answers: Sequence[Answer], across: Sequence[Comparison], rules: Rules) -> list[str]:
    if not any(answer.findings.comparisons for answer in answers):
        if any(answer.findings.baseline_score is not None for answer in answers):
            return [
                f"Only the baseline, {rules.baseline}, was run, so there is nothing to compare."
            ]
        return ["There are no results yet."]
    sentences = _on_one(answers[0], rules) if len(answers) == 1 else _on_several(answers, rules)
    overall = _across(across, [answer.findings for answer in answers])
    # What is known leads.
    if not any(a.winner for a in answers) and any(c.claimed for c in across):
        return overall + sentences
    return sentences + overall


def _on_one(answer: Answer, rules: Rules) -> list[str]:
    featured = answer.featured
    if not featured or not featured.interval:
        return [f"There is no verdict on {answer.title}.", answer.reason]
    gain = f"{signed(featured.gain)} (95% interval {interval(featured.interval)})"
    if not answer.winner:
        return [
            f"No method is shown to improve {rules.metric_title} on {answer.title}.",
            f"The best, {featured.arm.label}, gains {gain}.",
            *filter(None, [answer.reason]),
        ]
    sentences = [
        f"{answer.advice} on {answer.title}.",
        f"It gains {gain} in {rules.metric_title}.",
    ]
    if rival := featured.against_control:
        beats = "beats" if rival.verdict == "helps" else "is not shown to beat"
        sentences.append(f"It {beats} the best free control, {rival.reference}.")
    return [*sentences, *filter(None, [answer.reason])]


def _on_several(answers: Sequence[Answer], rules: Rules) -> list[str]:
    tested = [a for a in answers if any(c.estimate for c in a.findings.primary)]
    if not tested:
        reasons = [answer.reason for answer in answers]
        usual = max(filter(None, reasons), key=reasons.count, default=".")
        return ["No dataset can be tested by itself" + usual.removeprefix("Not testable")]
    won = [a for a in tested if a.winner]
    if won:
        uses = listed(f"{a.winner.arm.label} on {a.title}" for a in won if a.winner)
        sentences = [
            f"A method improves {rules.metric_title} on {len(won)} of "
            f"{counted(len(tested), 'dataset')} tested.",
            f"Use {uses}.",
        ]
    else:
        sentences = [
            f"No method is shown to improve {rules.metric_title} on any one dataset "
            f"({len(tested)} tested)."
        ]
    harmed = defaultdict(list)
    for answer in tested:
        for comparison in answer.harmful:
            harmed[comparison.arm.method].append(answer.title)
    if harmed:
        where = [f"{method} on {listed(names, 3)}" for method, names in harmed.items()]
        rest = [f"and {len(where) - 3} more"] * (len(where) > 3)
        sentences.append(f"Avoid {'; '.join(where[:3] + rest)}.")
    if unconfirmed := sum(a.verdict == UNCONFIRMED for a in tested):
        sentences.append(
            f"On {unconfirmed} {'more' if won else 'of them'}, a gain passes that dataset's own "
            f"test but not the study's, as chance alone does on up to 1 in {1 / ALPHA:.0f}."
        )
    if limits := [a.detectable for a in tested if a.verdict == "unclear" and a.detectable]:
        sentences.append(
            f"On a typical dataset, gains under {_roughly(median(limits))} may be "
            "missed; more groups or repeats, or fewer methods, would lower that."
        )
    return sentences


def _across(across: Sequence[Comparison], findings: Sequence[Findings]) -> list[str]:
    primary = [c for c in across if c.primary]
    if not primary:
        return []
    datasets = max(len(c.gains) for c in primary)
    said = []
    for verdict in ("helps", "harms"):
        claims = [c for c in primary if c.claimed and c.verdict == verdict]
        claims.sort(key=lambda c: -abs(c.gain or 0))
        if claims:
            names = listed(f"{c.arm.method} ({signed(c.gain)})" for c in claims)
            said.append(f"{names} {verdict if len(claims) == 1 else verdict[:-1]}")
    if said:
        return [f"Across datasets, {', while '.join(said)}."]
    needed = datasets_for_a_claim(findings, across)
    if datasets < needed:
        return [f"A claim across datasets takes at least {needed} real ones; this has {datasets}."]
    return [f"Across the {datasets} datasets that can be pooled, no method is shown to help."]
