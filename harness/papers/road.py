"""The road paper's case study: its §4 and §6."""

from collections.abc import Sequence

import numpy as np

from augbench.harness.arms import BASELINE
from augbench.harness.papers import published
from augbench.harness.papers.columns import (
    COLUMNS,
    Chapter,
    Protocols,
    Row,
    class_table,
    gain_in_words,
    gain_rows,
    t_test,
    wins,
)
from augbench.harness.papers.designs import (
    ABLATIONS,
    AS_PUBLISHED,
    CHAIN,
    CONTROLS,
    CROWD,
    DEFAULT,
    RIVALS,
)
from augbench.harness.papers.measured import Measured, Outcome, differences, mean_of_known
from augbench.methods.cases import Labels
from augbench.reports.exhibits import (
    Exhibit,
    LinesExhibit,
    LinesPanel,
    MatricesExhibit,
    TableExhibit,
)
from augbench.reports.metrics import Floats, Tally
from augbench.reports.phrasing import ABSENT, number, percent, signed
from augbench.reports.results import Fit

TITLE = "The road paper, reproduced"
ABOUT = (
    f'"{published.ROAD_PAPER}" balances the classes of motorcycle rides with an Unrolled GAN, '
    "and reports that macro-F1 rises from {} to {} (p = {}). Our windows are not the paper's, so "
    "our figures differ from its own. Where it gives a figure only as a picture, its column has "
    "what its text says, or a dash."
).format(*published.ROAD_GAIN)
PROTOCOL_NOTE = (
    "It shuffles windows that overlap by 80%, so most readings of a test window are in training "
    "windows too, and its columns carry no verdict. The default protocol holds out whole routes."
)
_TESTS = (
    "The plain t-test takes folds as independent, though they share most of their training rows; "
    "Nadeau and Bengio's correction allows for that, but not for windows that overlap. The "
    "verdict's test is the corrected one, held to be no surer than its test cases allow."
)
_SHORT_NAMES = {BASELINE: "real rows alone", CHAIN: "with the GAN's rows"}


def chapter(outcome: Outcome) -> Chapter:
    protocols = Protocols(outcome.studies[AS_PUBLISHED], outcome.studies[DEFAULT])
    return _crowdsourcing(protocols) if outcome.wanted == CROWD else _case_study(protocols)


def _case_study(protocols: Protocols) -> Chapter:
    rows = gain_rows(protocols, CHAIN, published.ROAD_GAIN)
    for metric in ("recall", "precision"):
        ours = [_class_wins(m, CHAIN, metric) for m in protocols]
        rows.append([f"Folds × classes with a gain in {metric}", published.ROAD_CLASS_GAINS, *ours])
    headline = TableExhibit(
        f"The gain from the whole chain, on {protocols.dataset}",
        f"Noised copies, one Unrolled GAN for each minority class, and cleaning (§6.2). {_TESTS}",
        ["Measure", *COLUMNS],
        rows,
    )
    exhibits: list[Exhibit] = [
        class_table("Fig. 14: results by class", "Means over the folds.", protocols, CHAIN, {}),
        _matrices("Fig. 14", protocols, (BASELINE, CHAIN)),
        _generators(protocols),
        _quality_by_iteration(protocols),
        _losses(protocols),
        _methods_table(
            "Fig. 16: against noise, stretching and undersampling",
            "Each method balances the classes. Downsample is the paper's undersampling. The "
            "free controls, which the paper lacks, run under the default protocol only.",
            protocols,
            (*CONTROLS, *RIVALS, CHAIN),
        ),
        _rivals_by_class(protocols),
        _matrices("Fig. 16", protocols, RIVALS),
        _methods_table(
            "Figs. 17 and 19: with and without cleaning and noise",
            "Fig. 17 is the GAN alone, of which the paper says that recall rises and precision "
            "falls. Fig. 19 adds cleaning and noised copies.",
            protocols,
            ABLATIONS,
        ),
        _ablation_by_fold(protocols),
    ]
    finding = (
        f"On {protocols.dataset}, with the paper's whole chain, {gain_in_words(protocols, CHAIN)}. "
        "Under the paper's protocol, the plain paired t-test gives a p of "
        f"{t_test(protocols.as_published, CHAIN, corrected=False)}, and the corrected one "
        f"{t_test(protocols.as_published, CHAIN, corrected=True)}."
    )
    return Chapter(finding, headline, exhibits)


def _crowdsourcing(protocols: Protocols) -> Chapter:
    headline = TableExhibit(
        f"Fig. 15: flat road, anomaly or body movement, on {protocols.dataset}",
        "The paper's second task (§4.6) used a phone in the rider's pocket. Ours relabels the "
        "rides of the first task.",
        ["Measure", *COLUMNS],
        gain_rows(protocols, CHAIN),
    )
    anomaly = protocols.default.facts.classes.index("anomaly")
    stated = {("recall", anomaly): f"{ABSENT} → {published.CROWD_ANOMALY_RECALL}"}
    exhibits: list[Exhibit] = [
        class_table("Fig. 15: results by class", "Means over the folds.", protocols, CHAIN, stated),
        _matrices("Fig. 15", protocols, (BASELINE, CHAIN)),
    ]
    finding = f"On the three-class task, {gain_in_words(protocols, CHAIN)}."
    return Chapter(finding, headline, exhibits)


def _class_wins(study: Measured, method: str, metric: str) -> str:
    before = study.by_class(BASELINE, metric)
    gains = differences(study.by_class(method, metric), before)[np.isfinite(before)]
    return wins(gains) if gains.size else ABSENT


def _matrices(figure: str, protocols: Protocols, methods: Sequence[str]) -> MatricesExhibit:
    matrices = {
        f"{_SHORT_NAMES.get(method, method)}, {protocol}": study.diagnostics.confusion(
            study.facts.name, arm
        )
        for protocol, study in protocols.named()
        for method in methods
        if (arm := study.arm(method)) and study.outputs(method)
    }
    return MatricesExhibit(
        f"{figure}: confusion matrices",
        "Windows, summed over the folds. Rows are true classes, and columns predictions.",
        protocols.default.facts.classes,
        matrices,
    )


def _fits(study: Measured, label: int) -> list[Fit]:
    fits = study.diagnostics.fits.get((study.facts.name, CHAIN), [])
    return [fit for fit in fits if fit.label == label and fit.curves]


def _generators(protocols: Protocols) -> TableExhibit:
    rows: list[Row] = []
    for label, name in enumerate(protocols.default.facts.classes):
        if not any(_fits(study, label) for study in protocols):
            continue
        stated = published.ROAD_CHECKPOINTS.get(name)
        chosen = [[str(fit.chosen_iteration) for fit in _fits(m, label)] for m in protocols]
        kept = [m.kept(CHAIN, label) for m in protocols]
        checks = [m.quality(CHAIN).get(label) for m in protocols]
        flags = [(", ".join(check.flags) or "passed") if check else None for check in checks]
        rows += [
            [name, "Checkpoint, by fold", stated, *(", ".join(own) or None for own in chosen)],
            [name, "Share that cleaning keeps", None, *map(percent, kept)],
            [name, "Quality check of the kept rows", None, *flags],
        ]
    iterations = protocols.default.options["unrolled-gan"]["iterations"]
    return TableExhibit(
        "The generators of the whole chain",
        "The paper picks its checkpoints by eye, from 10,000 iterations. Ours are picked "
        f"automatically from {iterations:,}, on training rows only.",
        ["Class", "Measure", *COLUMNS],
        rows,
    )


def quality_curves(history: Labels, classes: int) -> tuple[Labels, dict[str, Floats]]:
    """The iterations, and the base classifier's precision and recall: (iterations, classes)."""
    iteration, meant, given = history.T
    iterations = np.unique(iteration)
    weights = (iteration == iterations[:, None]).astype(float)
    tally = Tally.of(meant, np.eye(classes)[given][None], weights)
    return iterations, {"precision": tally.precision()[:, 0], "recall": tally.recall()[:, 0]}


def _quality_by_iteration(protocols: Protocols) -> LinesExhibit:
    panels = []
    for protocol, study in protocols.named():
        if (history := study.history.get(CHAIN)) is None:
            continue
        classes = study.facts.classes
        iterations, curves = quality_curves(history, len(classes))
        for metric, values in curves.items():
            lines = {classes[c]: (iterations, values[:, c]) for c in np.unique(history[:, 1])}
            panels.append(LinesPanel(f"{metric}, {protocol}", lines, "iteration"))
    return LinesExhibit(
        "Fig. 12: quality by iteration",
        "The base classifier judges a few rows of each generator, before cleaning, at points of "
        "its training. Recall is the share given their own class. Pooled over the folds.",
        panels,
    )


def _losses(protocols: Protocols) -> LinesExhibit:
    panels = []
    for protocol, study in protocols.named():
        for label, name in enumerate(study.facts.classes):
            for fit in _fits(study, label)[:1]:
                lines = {
                    title: (fit.curves["iteration"], fit.curves[curve])
                    for title, curve in (
                        ("generator", "generator_loss"),
                        ("discriminator", "discriminator_loss"),
                        ("deviation of the generator's", "generator_loss_spread"),
                    )
                }
                marked = fit.chosen_iteration
                panels.append(
                    LinesPanel(f"{name}, {protocol}", lines, "iteration", marked_x=marked)
                )
    caption = "The first fold's generators. The upright line is the checkpoint that was kept."
    return LinesExhibit("Fig. 13: losses", caption, panels)


def _methods_table(
    title: str, caption: str, protocols: Protocols, methods: Sequence[str]
) -> TableExhibit:
    before, after, _ = published.ROAD_GAIN
    rows: list[Row] = [[BASELINE, before, *(m.mean(BASELINE) for m in protocols), None]]
    for method in methods:
        ours = [
            f"{number(m.mean(method))} ({signed(m.gains(method).mean())})"
            if m.arm(method)
            else None
            for m in protocols
        ]
        stated = after if method == CHAIN else None
        rows.append([method, stated, *ours, protocols.default.verdict(method)])
    caption = f"Mean macro-F1, and its gain. {caption} Verdicts are the default protocol's."
    return TableExhibit(title, caption, ["Method", *COLUMNS, "Verdict"], rows)


def _rivals_by_class(protocols: Protocols) -> TableExhibit:
    rows: list[Row] = []
    for method, stated in published.FIGURE_16.items():
        gains = [m.class_means(method, "F1") - m.class_means(BASELINE, "F1") for m in protocols]
        for label, name in enumerate(protocols.default.facts.classes):
            rows.append([method, name, stated[label], *(signed(own[label]) for own in gains)])
    return TableExhibit(
        "Fig. 16: gains by class",
        "The change in each class's F1, beside what §6.1 says of its performance.",
        ["Method", "Class", *COLUMNS],
        rows,
    )


def _ablation_by_fold(protocols: Protocols) -> LinesExhibit:
    panels = []
    for protocol, study in protocols.named():
        folds = np.arange(len(study.facts.folds)) + 1
        ticks = {float(fold): str(fold) for fold in folds}
        minority = np.arange(len(study.facts.classes)) != np.bincount(study.facts.y).argmax()
        for metric in ("precision", "recall"):
            lines = {
                method: (folds, mean_of_known(study.by_class(method, metric)[:, minority], axis=1))
                for method in (BASELINE, *ABLATIONS)
            }
            panels.append(LinesPanel(f"{metric}, {protocol}", lines, "fold", x_ticks=ticks))
    caption = "Means over the minority classes."
    return LinesExhibit("Figs. 17 and 19: precision and recall by fold", caption, panels)
