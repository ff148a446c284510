"""What the synthetic rows of one dataset were like, and how their generators trained."""

from collections.abc import Sequence

import numpy as np

from augbench.reports import charts
from augbench.reports.diagnostics import ClassQuality, Diagnostics
from augbench.reports.document import Block, Entry, Figure, Table
from augbench.reports.drawing import Drawing
from augbench.reports.phrasing import number, percent
from augbench.reports.results import DatasetFacts, Fit

_MEASURES = {
    "mmd": "MMD",
    "real_or_synthetic_auroc": "Told apart",
    "spectral_distance": "Spectral gap",
    "coverage": "Coverage",
    "spread_ratio": "Spread",
    "nearest_ratio": "Nearest row",
    "tstr_recall": "Recall, synthetic",
    "trtr_recall": "Recall, real",
    "accepted": "Accepted",
}
_QUALITY_CAPTION = (
    "Fidelity: MMD and the gap between spectra are 0 at best; “told apart” is the AUROC of a "
    "real-or-synthetic classifier, 0.5 at best. Diversity: coverage of the real rows, and spread "
    "against theirs, 1 at best. Memorisation: distance to the nearest training row against that "
    "of held-out rows, near 0 for copies. Use: recall on held-out real rows after training on "
    "synthetic or on real ones, and the share that the baseline accepts as their class. A method "
    "that only perturbs real rows makes near copies by design."
)


def synthetic_rows(diagnostics: Diagnostics, dataset: str, most_panels: int) -> list[Block]:
    facts = diagnostics.predictions[dataset].facts
    # Generators first: theirs are the rows that a reader cannot imagine.
    quality = sorted(
        diagnostics.quality.get(dataset, []), key=lambda q: q.method not in diagnostics.generators
    )
    fits = [fit for (name, _), own in diagnostics.fits.items() if name == dataset for fit in own]
    most_panels = max(2, most_panels)
    return [
        *_quality(diagnostics, facts, quality),
        *_signals(facts, quality, most_panels),
        *_training(facts, fits, most_panels // 2),
    ]


def _quality(
    diagnostics: Diagnostics, facts: DatasetFacts, quality: Sequence[ClassQuality]
) -> list[Block]:
    kept = diagnostics.kept(facts.name)
    # Where cleaning kept nothing there was nothing to measure, and that is worth seeing.
    measured = {(one.method, one.label) for one in quality}
    unmeasured = [ClassQuality(*key, {}, (), False, None) for key in kept if key not in measured]
    rows: list[list[Entry | str]] = [
        [
            Entry(one.method, tags=one.flags),
            facts.classes[one.label],
            *(number(one.measures.get(name), 2) for name in _MEASURES),
            percent(kept.get((one.method, one.label))),
        ]
        for one in (*quality, *unmeasured)
    ]
    columns = ["Method", "Class", *_MEASURES.values(), "Kept by cleaning"]
    table = Table("Quality of the synthetic rows", _QUALITY_CAPTION, columns, rows)
    return [table.without_empty_columns()] if rows else []


def _first_of(shown: int, total: int) -> str:
    return f" To keep the file small, {shown} of {total} are shown." * (shown < total)


def _signals(facts: DatasetFacts, quality: Sequence[ClassQuality], most: int) -> list[Block]:
    examples = [
        (f"{one.method}: {facts.classes[one.label]}", real, synthetic)
        for one in quality
        if one.example
        and (real := one.example.real_examples) is not None
        and (synthetic := one.example.synthetic_examples) is not None
        and real.size
        and synthetic.size
    ]
    if not examples:
        return []
    # The channel that moves the most within a real row shows the most.
    channel = int(np.concatenate([real.std(axis=2) for _, real, _ in examples]).mean(0).argmax())
    panels = [
        charts.side_by_side(title, real[:3, channel], synthetic[:3, channel])
        for title, real, synthetic in examples[:most]
    ]
    caption = f"Up to three rows of each kind on one scale, for channel {facts.channels[channel]}."
    caption += _first_of(len(panels), len(examples))
    return [Figure("Real beside synthetic", caption, panels)]


def _training(facts: DatasetFacts, fits: Sequence[Fit], most: int) -> list[Block]:
    first: dict[tuple[str, int | None], Fit] = {}
    for fit in fits:
        if len(fit.curves.get("iteration", ())) > 1:  # one point is no curve
            first.setdefault((fit.method, fit.label), fit)
    styles: dict[str, charts.Style] = {}
    shown = list(first.values())[:most]
    panels = [panel for fit in shown for panel in _curves(facts, fit, styles)]
    caption = "On the first fold. The dotted upright marks the checkpoint that was used."
    caption += _first_of(len(shown), len(first))
    legend = {name.replace("_", " "): style.swatch() for name, style in styles.items()}
    return [Figure("Training curves", caption, panels, legend)] if panels else []


def _curves(facts: DatasetFacts, fit: Fit, styles: dict[str, charts.Style]) -> list[Drawing]:
    """Losses share a panel; any other curve has a scale of its own."""
    title = fit.method if fit.label is None else f"{fit.method}: {facts.classes[fit.label]}"
    iteration = fit.curves["iteration"]
    by_scale: dict[str, list[charts.Series]] = {}
    for name, values in fit.curves.items():
        if name != "iteration" and values.shape == iteration.shape:
            style = styles.setdefault(name, charts.nth_style(len(styles), symbols=False))
            series = charts.Series(iteration, values, style)
            by_scale.setdefault("loss" if "loss" in name else name, []).append(series)
    return [
        charts.lines(
            title,
            series,
            charts.Axes("iteration", name.replace("_", " "), marked_x=fit.chosen_iteration),
        )
        for name, series in by_scale.items()
    ]
