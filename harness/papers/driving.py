"""The driving paper's tables and figures."""

from collections.abc import Sequence

import numpy as np

from augbench.harness.arms import BASELINE
from augbench.harness.papers import published
from augbench.harness.papers.columns import (
    COLUMNS,
    Chapter,
    Protocols,
    Row,
    gain_in_words,
    gain_rows,
)
from augbench.harness.papers.designs import (
    AS_PUBLISHED,
    COMBINATIONS,
    DEFAULT,
    DRIVING_RATIOS,
    JITTERED,
    PLACEBO_OF,
    PLACEBOS,
)
from augbench.harness.papers.measured import Measured, Outcome
from augbench.methods.cases import Labels, Scores
from augbench.reports.comparisons import compare
from augbench.reports.exhibits import Exhibit, LinesExhibit, LinesPanel, TableExhibit
from augbench.reports.metrics import Floats, measure
from augbench.reports.phrasing import ABSENT, interval, number, percent, signed

TITLE = "The driving paper, reproduced"
ABOUT = (
    f'"{published.DRIVING_PAPER}" trains an RCGAN on 60 labelled trips, and reports that its '
    f"synthetic trips improve the classifier in {published.DRIVING_SHARE_OF_RUNS} of runs. Its "
    "trips are private, so our data differs from theirs and our figures do too."
)
PROTOCOL_NOTE = (
    "It validates on its 60 training trips and tests on all trips, those 60 among them, so its "
    "columns carry no verdict. The default protocol tests on held-out drivers, whom the "
    "autoencoder never sees, and validates on other drivers, whom the GAN never sees."
)
# The paper's main finding, and the same use of jittered copies.
FINDING, CONTROL = "rcgan@R/R+F", "jitter@R/R+F"
_LEGEND = "R is real trips and F synthetic ones."
_FALSE_ALARM_RATES = np.linspace(0, 1, 101)


def chapter(outcome: Outcome) -> Chapter:
    studies = outcome.studies
    protocols = Protocols(studies[AS_PUBLISHED], studies[DEFAULT])
    placebos = Protocols(studies[PLACEBO_OF[AS_PUBLISHED]], studies[PLACEBO_OF[DEFAULT]])
    finding = (
        f"On {protocols.dataset}, under the paper's protocol, the best of the 24 combinations "
        f"beats the baseline in {_runs_won(_best_combination(protocols.as_published))} runs. The "
        "best of 24 placebos, which add no data at all, does so in "
        f"{_runs_won(_best_placebo(placebos.as_published))}. With synthetic trips for validation "
        f"only, {gain_in_words(protocols, FINDING)}."
    )
    exhibits: list[Exhibit] = [
        _validation_only(protocols),
        _table_two(protocols),
        *_table_three(protocols, placebos),
        _trips(protocols),
        _roc_curves(protocols),
    ]
    return Chapter(finding, _best_of_24(protocols, placebos), exhibits)


def _best_combination(study: Measured) -> Floats:
    return np.max([study.gains(m, ratio) for m in COMBINATIONS for ratio in DRIVING_RATIOS], axis=0)


def _best_placebo(study: Measured) -> Floats:
    return np.max([study.gains(method) for method in PLACEBOS], axis=0)


def _share_won(gains: Floats) -> str:
    return ABSENT if np.isnan(gains).any() else percent(float((gains > 0).mean()))


def _runs_won(gains: Floats) -> str:
    return f"{_share_won(gains)} of {len(gains)}"


def _best_of_24(protocols: Protocols, placebos: Protocols) -> TableExhibit:
    stated = f"{published.DRIVING_SHARE_OF_RUNS} of {published.DRIVING_RUNS}"
    won, gained = "Runs in which the best {} beats the baseline", "Mean gain of the best {}"
    rows = [
        protocols.row(
            [won.format("combination")], stated, lambda m: _runs_won(_best_combination(m))
        ),
        placebos.row([won.format("placebo")], None, lambda m: _runs_won(_best_placebo(m))),
        protocols.row(
            [gained.format("combination")], None, lambda m: signed(_best_combination(m).mean())
        ),
        placebos.row([gained.format("placebo")], None, lambda m: signed(_best_placebo(m).mean())),
        protocols.row(["Baseline AUROC"], published.DRIVING_BASELINE, lambda m: m.mean(BASELINE)),
    ]
    for label, trained in (("its own training trips", True), ("the other trips", False)):
        outputs = _trips_by_use(protocols.as_published, BASELINE, trained)
        areas = [measure("auroc", y, scores[None], np.ones((1, len(y)))) for y, scores in outputs]
        rows.append(
            [f"Baseline AUROC on {label}", None, float(np.mean(areas)) if areas else None, None]
        )
    return TableExhibit(
        f"The best of 24 tries, on {protocols.dataset}",
        "Each run tries eight placements of synthetic trips at three ratios, and counts as a win "
        "if any has a higher test AUROC than the baseline. A placebo is the baseline again with "
        "another seed. Picking the best of 24 on the test set wins often with no real gain: of "
        "25 equal tries that never tie, the baseline is the best in only 4% of runs. Under the "
        "default protocol, a run is one fold.",
        ["Measure", *COLUMNS],
        rows,
    )


def _validation_only(protocols: Protocols) -> TableExhibit:
    default = protocols.default
    stated = (f"{published.DRIVING_BASELINE}", f"{published.TABLE_II['R/R+F'][1]}", None)
    rows = gain_rows(protocols, FINDING, stated)
    label = "Gain of jittered copies, used in the same way"
    rows.append(protocols.row([label], None, lambda m: signed(m.gains(CONTROL).mean())))
    if (arm := default.arm(FINDING)) and (control := default.arm(CONTROL)):
        lead = compare(default.findings.board, arm, control, default.analysis.rules)
        over = f"{signed(lead.gain)} ({interval(lead.interval)})"
        rows.append(["Gain over jittered copies, with its 95% interval", None, None, over])
    return TableExhibit(
        f"Synthetic trips for validation only, on {protocols.dataset}",
        "The paper's main finding: train on R, and choose the grid's model on R+F, here at ratio "
        "1. The paper's column is the one run of its Table II. The plain t-test takes runs as "
        "independent, though they share their trips, so it is surer than it should be.",
        ["Measure", *COLUMNS],
        rows,
    )


def _labels(method: str) -> list[str]:
    name, _, placement = method.partition("@")
    return [name, *placement.split("/")]


def _table_two(protocols: Protocols) -> TableExhibit:
    baseline = [m.mean(BASELINE) for m in protocols]
    rows: list[Row] = [[BASELINE, "R", "R", "0", published.DRIVING_BASELINE, *baseline, None]]
    for method in (*COMBINATIONS, *JITTERED):
        stated = _stated(published.TABLE_II, method) or (None,) * len(DRIVING_RATIOS)
        for ratio, figure in zip(DRIVING_RATIOS, stated, strict=True):
            ours = [m.mean(method, ratio) for m in protocols]
            verdict = protocols.default.verdict(method, ratio)
            rows.append([*_labels(method), ratio, figure, *ours, verdict])
    return TableExhibit(
        f"Table II: AUROC on {protocols.dataset}",
        f"{_LEGEND} The paper shows one run, picked for beating its baseline; ours are means over "
        "every run. Verdicts are the default protocol's, and those at ratios other than 1 are "
        "exploratory. As a control, jitter makes F from noisy copies of the training trips.",
        ["Method", "Training", "Validation", "Ratio", *COLUMNS, "Verdict"],
        rows,
    )


def _stated(table: dict[str, tuple], method: str) -> tuple:
    return table[method.partition("@")[2]] if method in COMBINATIONS else ()


def _table_three(protocols: Protocols, placebos: Protocols) -> list[TableExhibit]:
    shares: list[Row] = []
    areas: list[Row] = []
    for method in (*COMBINATIONS, *JITTERED):
        counts, mean, deviation = _stated(published.TABLE_III, method) or ((), None, None)
        stated = " / ".join(f"{100 * n / published.DRIVING_RUNS:g}%" for n in counts) or None
        ours = [
            " / ".join(_share_won(m.gains(method, ratio)) for ratio in DRIVING_RATIOS)
            for m in protocols
        ]
        shares.append([*_labels(method), stated, *ours])
        tries = [(method, ratio) for ratio in DRIVING_RATIOS]
        winning = [_winning_scores(m, tries) for m in protocols]
        areas.append([*_labels(method), _spread(mean, deviation), *winning])
    labels, reseeds = ["placebo", "R", "R"], [(method, None) for method in PLACEBOS]
    shares.append(
        placebos.row(labels, None, lambda m: _share_won(np.array([m.gains(p) for p in PLACEBOS])))
    )
    areas.append(placebos.row(labels, None, lambda m: _winning_scores(m, reseeds)))
    columns = ["Method", "Training", "Validation", *COLUMNS]
    return [
        TableExhibit(
            f"Table III: runs that beat the baseline, on {protocols.dataset}",
            f"{_LEGEND} The share of runs at ratios 0.5 / 1 / 1.5; the paper gives counts out of "
            f"{published.DRIVING_RUNS}. A tie is no win, and combinations that train on R tie "
            "whenever they choose the baseline's model. The placebo's is the mean of its 24 seeds.",
            columns,
            shares,
        ),
        TableExhibit(
            f"Table III: AUROC of the winning runs, on {protocols.dataset}",
            "The mean and standard deviation over the runs that beat the baseline, at any ratio. "
            "Leaving out the losses flatters every row.",
            columns,
            areas,
        ),
    ]


def _winning_scores(study: Measured, tries: Sequence[tuple[str, str | None]]) -> str:
    scores = np.concatenate([study.scores(*one)[study.gains(*one) > 0] for one in tries])
    if not len(scores):
        return ABSENT
    return _spread(scores.mean(), scores.std(ddof=1) if len(scores) > 1 else None)


def _spread(mean: float | None, deviation: float | None) -> str:
    return number(mean) + ("" if deviation is None else f" ± {number(deviation)}")


def _trips(protocols: Protocols) -> LinesExhibit:
    study = protocols.as_published
    facts, panels = study.facts, []
    examples = [one.example for one in study.quality(FINDING).values() if one.example]
    for example in examples:
        real = np.concatenate([other.real_examples for other in examples])
        low, high = real.min(axis=(0, 2))[:, None], real.max(axis=(0, 2))[:, None]
        for kind, trips in (
            ("real", example.real_examples),
            ("synthetic", example.synthetic_examples),
        ):
            assert trips is not None
            scaled = (trips[0] - low) / np.where(high > low, high - low, 1)
            seconds = np.arange(facts.steps)
            lines = {name: (seconds, row) for name, row in zip(facts.channels, scaled, strict=True)}
            panels.append(LinesPanel(f"{facts.classes[example.label]}, {kind}", lines, "seconds"))
    return LinesExhibit(
        f"Fig. 5: real and synthetic trips, on {protocols.dataset}",
        "The first trip of each kind in the first run of the paper's protocol. Each channel is "
        "scaled so that a few real trips span 0 to 1. The generator models differences from the "
        "mean trip, so the circuit's shape is no sign that it has learned.",
        panels,
    )


def _trips_by_use(study: Measured, method: str, trained: bool) -> list[tuple[Labels, Scores]]:
    """The paper's protocol tests on every trip in order, so a trip's position is its row."""
    assert study.trains is not None
    chosen = [np.isin(np.arange(len(study.facts.y)), rows) == trained for rows in study.trains]
    return [
        (y[c], scores[c]) for (y, scores), c in zip(study.outputs(method), chosen, strict=False)
    ]


def _roc_curves(protocols: Protocols) -> LinesExhibit:
    panels = []
    for method in (BASELINE, *COMBINATIONS):
        outputs = {
            "paper's protocol, the real labelled trips": _trips_by_use(
                protocols.as_published, method, trained=True
            ),
            "paper's protocol, all trips (its test set)": protocols.as_published.outputs(method),
            "default protocol, held-out drivers": protocols.default.outputs(method),
        }
        lines = {label: mean_roc(runs) for label, runs in outputs.items() if runs}
        sets = ["R", "R"] if method == BASELINE else _labels(method)[1:]
        title = "training {}, validation {}".format(*sets)
        if lines:
            panels.append(LinesPanel(title, lines, "false positive rate", "true positive rate"))
    return LinesExhibit(
        f"Fig. 6: ROC curves at ratio 1, on {protocols.dataset}",
        "Means over the runs; the first panel is the baseline. The real labelled trips are the R "
        "of both training and validation. Synthetic rows are never scored, so F has no curve.",
        panels,
    )


def mean_roc(runs: Sequence[tuple[Labels, Scores]]) -> tuple[Floats, Floats]:
    from sklearn.metrics import roc_curve

    curves = [
        np.interp(_FALSE_ALARM_RATES, *roc_curve(y, scores[:, 1] - scores[:, 0].astype(float))[:2])
        for y, scores in runs
        if np.ptp(y)
    ]
    return np.r_[0, _FALSE_ALARM_RATES], np.r_[0, np.mean(curves, axis=0)]
