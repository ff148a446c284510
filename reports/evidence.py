"""The study's gains at a glance: by dataset, by ratio, and across datasets."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from augbench.reports import charts
from augbench.reports import drawing as d
from augbench.reports.across import Ranking
from augbench.reports.analysis import Analysis
from augbench.reports.answers import UNCONFIRMED, Answer
from augbench.reports.comparisons import UNTESTED, Comparison
from augbench.reports.dataset_sections import dataset_anchors, method_entry, verdict_entry
from augbench.reports.document import Block, Entry, Figure, Table
from augbench.reports.learning_curve import learning_curves
from augbench.reports.phrasing import ABSENT, interval, listed, number, p_value, signed
from augbench.reports.results import NO_RATIO
from augbench.reports.scoreboard import PRIMARY_RATIO, ratio_order

VERDICT_STYLES = {
    "helps": charts.Style(d.BLUE, "up"),
    UNCONFIRMED: charts.Style(d.MUTED, "up"),
    "harms": charts.Style(d.ORANGE, "down"),
    "negligible": charts.Style(d.INK, "square"),
    "unclear": charts.Style("#7c8796", "ring"),
    UNTESTED: charts.Style(d.RULE, "diamond", width=0),
}
_SIGNS = {"helps": "▲ ", "harms": "▼ ", UNTESTED: "? "}
_TILE_ROWS, _TILE_COLUMNS = 34, 8


def gains(analysis: Analysis) -> list[Block]:
    answers = [a for a in analysis.answers if a.findings.primary]
    if not answers:
        return []
    overall = [c for c in analysis.across if c.primary and c.estimate]
    panels = {"Across real datasets": overall} if overall else {}
    forest = _forest(analysis, panels | {a.title: a.findings.primary for a in answers})
    caption = (
        f"Gain in {analysis.rules.metric_title} over the baseline, at the primary ratio. Thick "
        "bars are 95% intervals. Thin bars allow for the number of methods on that dataset, and "
        "decide its verdict: a method helps only if its thin bar clears zero. The band marks "
        f"±{analysis.rules.margin:g}. Each panel has its own scale."
    )
    if any(analysis.under_trained(c) for a in answers for c in a.findings.primary):
        caption += " A star marks a generator that is under-trained at this budget."
    return [
        Figure("Gain of each method", caption, *forest, name="forest"),
        *_ratios(analysis),
        *(_heat_map(analysis, answers) if len(answers) > 1 else []),
        *learning_curves(analysis),
    ]


def _forest(
    analysis: Analysis, panels: dict[str, list[Comparison]]
) -> tuple[list[d.Drawing], dict[str, d.Drawing]]:
    drawn = []
    for title, comparisons in panels.items():
        ratios = {c.arm.ratio for c in comparisons} - {NO_RATIO, PRIMARY_RATIO}
        rows = [
            charts.Interval(
                (c.arm.label if len(ratios) > 1 else c.arm.method)
                + "*" * analysis.under_trained(c),
                c.gain,
                c.interval,
                c.estimate.interval(c.level) if c.estimate else None,
                VERDICT_STYLES[c.verdict],
            )
            for c in comparisons
        ]
        drawn.append(charts.forest(title, rows, analysis.rules.margin))
    met = {c.verdict for comparisons in panels.values() for c in comparisons}
    return drawn, {name: style.swatch() for name, style in VERDICT_STYLES.items() if name in met}


def _ratios(analysis: Analysis) -> list[Block]:
    styles: dict[str, charts.Style] = {}
    panels = []
    for answer in analysis.answers:
        by_method: dict[str, dict[str, float]] = defaultdict(dict)
        for c in answer.findings.comparisons:
            own = c.arm.classifier == analysis.rules.classifier and c.arm not in answer.board.gaps
            if own and c.arm.ratio != NO_RATIO and c.gain is not None:
                by_method[c.arm.method][c.arm.ratio] = c.gain
        ratios = sorted({ratio for own in by_method.values() for ratio in own}, key=ratio_order)
        if len(ratios) < 2:
            continue
        # A named ratio is no step along the numbers, so the line breaks before it.
        slots = [s for r in ratios for s in ([None, r] if r.isalpha() else [r])]
        places = [ratios.index(slot) if slot else math.nan for slot in slots]
        series = [
            charts.Series(
                places,
                [own.get(slot or "", math.nan) for slot in slots],
                styles.setdefault(method, charts.nth_style(len(styles))),
            )
            for method, own in by_method.items()
        ]
        axes = charts.Axes(x_ticks=dict(enumerate(ratios)), zero=True, height=165)
        panels.append(charts.lines(answer.title, series, axes))
    caption = (
        "A ratio is synthetic rows for each real row; “balance” fills every class up to the "
        "largest. Only the primary ratio was named beforehand, so the rest is exploratory."
    )
    legend = {method: style.swatch() for method, style in styles.items()}
    return [Figure("Gain against ratio", caption, panels, legend, "ratios")] if panels else []


def _heat_map(analysis: Analysis, answers: Sequence[Answer]) -> list[Block]:
    """A sortable table on the page, and a figure in the paper."""
    grid = [{c.arm.method: c for c in a.findings.primary} for a in answers]
    methods = sorted({method for row in grid for method in row})
    sizes = [abs(c.gain or 0) for row in grid for c in row.values()]
    full = max(3 * analysis.rules.margin, float(np.quantile(sizes, 0.95)))

    def tile(comparison: Comparison | None) -> charts.Tile:
        if not comparison or comparison.gain is None:
            return charts.Tile(ABSENT, d.PAPER)
        colour = d.BLUE if comparison.gain > 0 else d.ORANGE
        shade = d.tint(colour, 0.5 * min(1, abs(comparison.gain) / full))
        return charts.Tile(_SIGNS.get(comparison.verdict, "") + signed(comparison.gain), shade)

    tiles = [[tile(row.get(method)) for method in methods] for row in grid]
    anchors = dataset_anchors(analysis)
    rows = [
        [Entry(a.dataset, tags=a.marks, link=anchors[a.dataset])]
        + [Entry(text, shade=shade) for text, shade in row]
        for a, row in zip(answers, tiles, strict=True)
    ]
    panels = [
        charts.tiles(
            "",
            [a.title for a in answers[top : top + _TILE_ROWS]],
            methods[left : left + _TILE_COLUMNS],
            [row[left : left + _TILE_COLUMNS] for row in tiles[top : top + _TILE_ROWS]],
        )
        for left in range(0, len(methods), _TILE_COLUMNS)
        for top in range(0, len(answers), _TILE_ROWS)
    ]
    title = "Gain by method and dataset"
    caption = (
        "Blue is a gain and orange a loss. By that dataset's own verdict, ▲ helps, ▼ harms and "
        "? is not testable; a dash was not run."
    )
    return [
        Table(title, caption, ["Dataset", *methods], rows),
        Figure(title, caption, panels, name="heat-map", on_page=False),
    ]


def across_datasets(analysis: Analysis) -> list[Block]:
    if not analysis.across:
        return []
    columns = ["Method", "Verdict", "Datasets", "Typical gain", "95% interval", "Mean gain"]
    columns += ["Win/tie/loss", "p", "p Holm", "p study"]
    rows: list[list[Entry | str]] = [
        [
            *(
                method_entry(c, analysis),
                verdict_entry(c, analysis.under_trained(c)),
                str(len(c.gains)),
            ),
            *(signed(c.gain) if c.estimate else ABSENT, interval(c.interval)),
            *(signed(float(c.gains.mean())), "/".join(map(str, c.wins_ties_losses))),
            *map(p_value, (c.p, c.p_holm, c.p_study)),
        ]
        for c in analysis.across
    ]
    caption = (
        "Wilcoxon's signed-rank test on one mean for each real dataset, against the baseline. The "
        "typical gain is the Hodges–Lehmann estimate. A dataset counts for a method only if all "
        "of its trials there finished. The summary claims a verdict only if "
        "“p study” is under 0.05 too."
    )
    primary = sum(c.primary for c in analysis.across)
    tables = [
        Table("Each method over all datasets", caption, columns, rows[:primary], "across"),
        Table(
            "Other ratios and classifiers",
            "As above, but exploratory.",
            columns,
            rows[primary:],
            folded=True,
        ),
    ]
    blocks: list[Block] = [table.without_empty_columns() for table in tables if table.rows]
    return blocks + ([_ranks(analysis.ranking)] if analysis.ranking else [])


def _ranks(ranking: Ranking) -> Figure:
    friedman = ranking.friedman
    ranks = dict(zip(ranking.methods, friedman.mean_ranks.tolist(), strict=True))
    caption = (
        f"Mean ranks over {friedman.datasets} real datasets. A bar on the right joins methods of "
        "which no two are shown to differ (Wilcoxon, with Holm over all pairs, which is stricter "
        f"than the table's test against the baseline). Friedman's χ² is {number(friedman.chi2)} "
        f"(p: {p_value(friedman.p)}), Iman and Davenport's F is {number(friedman.iman_davenport)} "
        f"(p: {p_value(friedman.iman_davenport_p)}), and Nemenyi's critical difference is "
        f"{number(friedman.nemenyi(), 2)}."
    )
    if ranking.left_out:
        caption += (
            f" Not ranked, for lack of a score on some dataset: {listed(ranking.left_out, 20)}."
        )
    panel = charts.critical_difference(ranks, ranking.cliques)
    return Figure("Critical-difference diagram", caption, [panel], name="ranks")
