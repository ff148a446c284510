"""The same tests and reports, for scores that were made elsewhere."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd

from augbench.reports.across import ALL
from augbench.reports.analysis import Analysis
from augbench.reports.comparisons import NEGLIGIBLE, UNNAMED, Rules
from augbench.reports.phrasing import counted, listed
from augbench.reports.predictions import SCORE_COLUMNS
from augbench.reports.results import NO_RATIO, ReportError
from augbench.reports.score_layout import long_scores
from augbench.reports.score_sheet import read_sheet, sheet_of_frame
from augbench.reports.scoreboard import Arm, Scoreboard, ratio_order
from augbench.reports.write import OUTPUTS, write_analysis

_Run = tuple[str, str, str]  # repeat, fold and seed

MOST = {"method": 200, "dataset": 2000}
# More folds than this under one repeat are seldom one cross-validation: 10 × 10 is likelier.
_MOST_FOLDS_ASSUMED = 10
_CONTROLS = ("duplicate", "class-weight", "threshold")
_A_LOSS = re.compile(r"(?<![a-z])(err(or)?s?|(log)?loss|r?mse|mae|s?mape|brier)(?![a-z])", re.I)


def compare_scores(
    path_or_frame: str | Path | pd.DataFrame,
    baseline: str,
    out: Path,
    test_fraction: float | None = None,
    lower_is_better: bool = False,
    metric: str | None = None,
) -> Analysis:
    """`test_fraction` is the share of a dataset's cases that one fold tests on."""
    if test_fraction is not None and not 0 < test_fraction < 1:
        raise ReportError(f"--test-fraction must be between 0 and 1, not {test_fraction:g}")
    if isinstance(path_or_frame, pd.DataFrame):
        sheet = sheet_of_frame(path_or_frame)
    else:
        path = Path(path_or_frame)
        sheet = read_sheet(path)
        if any(own.exists() and own.samefile(path) for own in (Path(out, n) for n in OUTPUTS)):
            raise ReportError(f"the report would overwrite {path}; give another --out")
    scores = long_scores(sheet, baseline, metric)
    rows, notes = scores.rows, scores.notes
    _check(rows, scores.baseline, sheet.name)
    if missing := int(rows["value"].isna().sum()):
        notes.append(f"No score is given in {counted(missing, 'place')}.")
    if not lower_is_better and _A_LOSS.search(scores.metric):
        lower_is_better = True
        notes.append(f"Going by its name, lower {scores.metric} is taken to be better.")
    classifiers = sorted(rows.loc[rows["method"] == scores.baseline, "classifier"].unique())
    rules = Rules(
        metric=scores.metric,
        baseline=scores.baseline,
        classifier="minirocket" if "minirocket" in classifiers else classifiers[0],
        controls=[m for m in _CONTROLS if m != scores.baseline and (rows["method"] == m).any()],
        margin=_margin(rows["value"], lower_is_better, notes),
        lower_is_better=lower_is_better,
    )
    by_dataset = rows.groupby("dataset", sort=False)
    boards = [_scoreboard(name, own, rules, test_fraction) for name, own in by_dataset]
    notes += _assumptions(boards, rules, test_fraction)
    # Seeds rerun one split, so they are averaged here as they are in the tests.
    columns = SCORE_COLUMNS[:6]
    table = _with_seeds_as_repeats(rows).groupby(columns, sort=False)["value"].mean().dropna()
    table = table.reset_index().assign(metric=scores.metric)[SCORE_COLUMNS]
    analysis = Analysis(boards, rules, table, notes)
    write_analysis(analysis, out)
    return analysis


def _check(rows: pd.DataFrame, baseline: str, name: str) -> None:
    for what, most in MOST.items():
        if (count := rows[what].nunique()) > most:
            raise ReportError(f"{name} has {count:,} {what}s, and the limit is {most:,}")
    if rows["method"].nunique() < 2:
        raise ReportError(f"{name} has no method besides {baseline!r} to compare with it")
    if (rows["dataset"] == ALL).any():
        raise ReportError(f"{name} has a dataset {ALL!r}, the name of the test across datasets")
    own = rows[rows["method"] == baseline]
    if own["value"].isna().all():
        raise ReportError(f"{name} has no scores for {baseline!r}")
    if own.groupby(["dataset", "classifier"])["ratio"].nunique().max() > 1:
        raise ReportError(f"{name} has {baseline!r} at several ratios; keep one as the baseline")


def _margin(values: pd.Series, lower_is_better: bool, notes: list[str]) -> float:
    if not lower_is_better and values.min() >= 0 and values.max() <= 100 and values.median() > 1:
        notes.append("The scores are taken to be percentages, so a gain within ±1 is negligible.")
        return 100 * NEGLIGIBLE
    if 0 < values.abs().max() < 10 * NEGLIGIBLE:
        margin = float(f"{NEGLIGIBLE * values.abs().max():.1g}")
        notes.append(f"The scores are all small, so only a gain within ±{margin:g} is negligible.")
        return margin
    return NEGLIGIBLE


def _with_seeds_as_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """Where nothing else tells two scores apart, each seed must have drawn its own split."""
    if rows["repeat"].nunique() > 1 or rows["fold"].nunique() > 1:
        return rows
    return rows.assign(repeat=rows["seed"], seed="0")


def _grid(rows: pd.DataFrame) -> tuple[list[Arm], list[_Run], np.ndarray]:
    """The arms and runs that have any score, in order, and a row of scores for each arm."""
    columns = [rows[name].tolist() for name in (*Arm._fields, "repeat", "fold", "seed", "value")]
    scores = {
        (Arm(*arm), (repeat, fold, seed)): value
        for *arm, repeat, fold, seed, value in zip(*columns, strict=True)
        if not math.isnan(value)
    }
    arms = sorted(
        {arm for arm, _ in scores},
        key=lambda arm: (arm.classifier, arm.method, ratio_order(arm.ratio)),
    )
    runs = sorted({run for _, run in scores}, key=lambda run: [*map(ratio_order, run)])
    values = [scores.get((arm, run), np.nan) for arm in arms for run in runs]
    return arms, runs, np.reshape(values, (len(arms), len(runs)))


def _scoreboard(name: str, rows: pd.DataFrame, rules: Rules, fraction: float | None) -> Scoreboard:
    arms, runs, values = _grid(_with_seeds_as_repeats(rows))
    splits = list(dict.fromkeys(run[:2] for run in runs))
    partitions = pd.factorize(pd.Series([run[:2] for run in runs], dtype=object))[0]
    repeats = pd.factorize(pd.Series([(run[0], run[2]) for run in runs], dtype=object))[0]
    folds = round(len(splits) / max(1, len({repeat for repeat, _ in splits})))
    one_repeat = len(splits) == folds
    if fraction is None and folds > 1 and (folds <= _MOST_FOLDS_ASSUMED or not one_repeat):
        fraction = 1 / folds
    if fraction and folds != round(1 / fraction):
        # Runs of folds, as repeated cross-validation numbers them; otherwise no two are disjoint.
        size = round(1 / fraction)
        regular = one_repeat and size > 1 and folds % size == 0
        repeats = partitions // size if regular else np.arange(len(runs))
    absent = np.isnan(values).sum(axis=1)
    ratios = {arm.ratio for arm in arms}
    named = [ratio for ratio in ("balance", "1") if ratio in ratios][:1] or ratios
    return Scoreboard(
        dataset=name,
        arms=tuple(arms),
        values=values,
        primary=frozenset(
            a for a in arms if a.classifier == rules.classifier and a.ratio in (NO_RATIO, *named)
        ),
        split="cv",
        repeats=repeats,
        partitions=partitions,
        test_to_train=fraction / (1 - fraction) if fraction else 0,
        gaps={
            arm: f"it lacks {count} of {len(runs)} scores"
            for arm, count in zip(arms, absent, strict=True)
            if count
        },
        obstacle="the size of a test fold is unknown; give --test-fraction"
        if fraction is None and len(splits) > 1
        else "",
        simulated=name.endswith("-sim"),
        lower_is_better=rules.lower_is_better,
    )


def _assumptions(boards: list[Scoreboard], rules: Rules, fraction: float | None) -> list[str]:
    notes = []
    if fraction is None and any(board.test_to_train for board in boards):
        notes.append(
            "Each repeat is taken to be a fresh k-fold cross-validation. If the folds are random "
            "splits instead, give --test-fraction."
        )
    if any(arm not in board.primary for board in boards for arm in board.arms):
        ratios = sorted({arm.ratio for board in boards for arm in board.primary} - {NO_RATIO})
        chosen = [f"ratio {listed(ratios)}"] * bool(ratios)
        chosen += [f"classifier {rules.classifier}"] * (rules.classifier != UNNAMED)
        notes.append(f"Taken as primary: {', '.join(chosen)}. The rest is exploratory.")
    return notes
