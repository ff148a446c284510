"""A sheet of scores, long or wide, as one row for each score of one metric."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from augbench.reports.comparisons import UNNAMED
from augbench.reports.phrasing import counted, listed
from augbench.reports.results import NO_RATIO, ReportError
from augbench.reports.score_sheet import Sheet

KEYS = ["dataset", "method", "ratio", "classifier", "repeat", "fold", "seed"]
# Headers are matched without case, punctuation or a closing "name", "index" and the like.
_ROLES = {
    "dataset": ("dataset", "data", "problem", "task"),
    "method": ("method", "augmentation", "augmenter", "algorithm", "estimator", "model"),
    "ratio": ("ratio",),
    "classifier": ("classifier", "model", "estimator"),
    "repeat": ("repeat", "repetition", "resample", "rep"),
    "fold": ("fold", "split"),
    "seed": ("seed", "run"),
    "metric": ("metric", "measure"),
    "value": ("value", "score", "result"),
}
_TOTALS = re.compile(r"(grand )?(total|sum|mean|average|avg\.?|median|std)( ranks?)?:?", re.I)
_FOLD_COLUMN = re.compile(r"(?:fold|split)[ _-]?(\d+)", re.I)


@dataclass(frozen=True, eq=False)
class LongScores:
    rows: pd.DataFrame  # KEYS as text, and `value`, which is NaN where a score is missing
    metric: str
    baseline: str
    notes: list[str]


def _plain(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.lower())


def _roles(sheet: Sheet) -> dict[str, str]:
    """Role to column."""
    spare = [c for c in sheet.cells.columns if _plain(c) != "datasetid"]
    plain = {c: re.sub(r"(?<=.)(name|index|idx|id|number|no|s)$", "", _plain(c)) for c in spare}
    roles = {}
    for role, spellings in _ROLES.items():
        found = [c for spelling in spellings for c in spare if plain[c] == spelling]
        if found:
            roles[role] = found[0]
            spare.remove(found[0])
    if "method" not in roles and "classifier" in roles:
        # Under a wide table's methods it is the classifier; beside one score, it is what varies.
        scores = [c for c in spare if sheet.is_numeric(c) and not _is_row_number(sheet, c)]
        if "value" in roles or len(scores) == 1:
            roles["method"] = roles.pop("classifier")
    if "dataset" not in roles:
        ids = [c for c in sheet.cells.columns if _plain(c) == "datasetid"]
        first = [c for c in spare[:1] if "method" not in roles and not sheet.is_numeric(c)]
        if first or ids:
            roles["dataset"] = (first + ids)[0]
    return roles


def _is_row_number(sheet: Sheet, column: str) -> bool:
    unnamed = column.startswith("Unnamed: ") or _plain(column) in ("", "id", "index", "no", "row")
    return unnamed and bool(sheet.cells[column].str.fullmatch(r"\d+").all())


def _pick(wanted: str, known: list[str], what: str, sheet: Sheet) -> str:
    for same in (str, str.casefold, _plain):
        if found := [name for name in known if same(name) == same(wanted.strip()) != ""]:
            return found[0]
    close = get_close_matches(wanted, known, 1)
    hint = f"did you mean {close[0]!r}?" if close else f"it has {listed(known, 12) or 'none'}"
    raise ReportError(f"{sheet.name} has no {what} {wanted!r}; {hint}")


def _choose_metric(sheet: Sheet, known: list[str], wanted: str | None) -> str:
    if wanted:
        return _pick(wanted, known, "metric", sheet)
    usual = [name for name in known if _plain(name) == "macrof1"] or known
    if len(usual) > 1:
        raise ReportError(f"{sheet.name} has {listed(known, 8)}; choose one with --metric")
    return usual[0]


def _one_spelling(names: pd.Series, numeric: bool) -> pd.Series:
    """Names that differ in case take their usual spelling, and so do 1, 01 and 1.0."""
    first: dict[str, str] = {}
    spelled = {}
    for name in names.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        number = numeric and re.fullmatch(r"\d+([.,]\d+)?", name)
        written = f"{float(name.replace(',', '.')):.12g}" if number else name
        spelled[name] = first.setdefault(
            unicodedata.normalize("NFKC", name).casefold().rstrip("."), written
        )
    return names.map(spelled)


def _datasets(sheet: Sheet, names: pd.Series) -> pd.Series:
    """Two datasets of one name are told apart by their `dataset_id`."""
    for column in sheet.cells.columns:
        if _plain(column) == "datasetid":
            ids = sheet.cells.loc[names.index, column]
            return names.where(
                ids.groupby(names).transform("nunique") == 1, names + " (" + ids + ")"
            )
    return names


def _keys(sheet: Sheet, roles: dict[str, str], rows: pd.Index) -> pd.DataFrame:
    defaults = dict.fromkeys(KEYS, "0") | {"dataset": "scores", "ratio": NO_RATIO}
    keys = pd.DataFrame(defaults | {"classifier": UNNAMED}, index=rows)
    for role in [role for role in KEYS if role in roles]:
        names = sheet.cells.loc[rows, roles[role]]
        if role == "ratio":
            names = names.replace("", NO_RATIO).str.lower()
        if (names == "").any() and not (names == "").all():
            line = (names == "").idxmax()
            raise ReportError(f"{sheet.name}, line {line}: {roles[role]!r} is empty; fill it in")
        if (names != "").all():
            keys[role] = _one_spelling(names, role in ("ratio", "repeat", "fold", "seed"))
    return keys.assign(dataset=_datasets(sheet, keys["dataset"]))


def long_scores(sheet: Sheet, baseline: str, metric: str | None) -> LongScores:
    cells, roles, notes = sheet.cells, _roles(sheet), []
    labels = [roles[role] for role in ("dataset", "fold") if role in roles] + list(
        cells.columns[:1]
    )
    totals = pd.concat(
        [cells[c].str.fullmatch(_TOTALS.pattern, case=False) for c in labels], axis=1
    )
    if "method" in roles and labels[-1] == roles["method"]:
        totals = totals.iloc[:, :-1]
    rows = cells.index[~totals.any(axis=1)]
    if len(rows) < len(cells):
        lines = listed(map(str, cells.index.difference(rows)))
        notes.append(f"Totals and means are not scores, and were left out: line {lines}.")
    if rows.empty:
        raise ReportError(f"{sheet.name} has a header but no scores")
    spare = [c for c in cells.columns if c not in roles.values() and _plain(c) != "datasetid"]
    spare = [c for c in spare if not _is_row_number(sheet, c)]
    columns = [c for c in spare if sheet.is_numeric(c) and not _TOTALS.fullmatch(c)]
    if "metric" in roles:
        metrics = _one_spelling(cells.loc[rows, roles["metric"]], numeric=False)
        metric = _choose_metric(sheet, list(metrics.unique()), metric)
        rows = rows[metrics == metric]

    by_fold = {c: str(int(match[1])) for c in columns if (match := _FOLD_COLUMN.fullmatch(c))}
    if "method" not in roles:
        if len(columns) < 2:
            raise ReportError(
                f"{sheet.name} needs the columns dataset, method, fold and value, or one column "
                f"of scores for each method; its header is {listed(cells.columns, 8)}"
            )
        parts = {column: {"method": column} for column in columns}
    elif by_fold and "fold" not in roles:
        parts = {column: {"fold": fold} for column, fold in by_fold.items()}
    elif "value" in roles and not (metric and _plain(metric) in map(_plain, columns)):
        parts = {roles["value"]: {}}
    elif columns:
        metric = _choose_metric(sheet, columns, metric)
        parts = {metric: {}}
    else:
        raise ReportError(f"{sheet.name} has no column of scores; name it `value`")
    if unused := [column for column in spare if column not in parts]:
        notes.append(f"Columns that were not used: {listed(unused, 8)}.")
    keys = _keys(sheet, roles, rows)
    table = pd.concat(
        keys.assign(**more, value=sheet.numbers(c, rows)) for c, more in parts.items()
    )
    baseline = _pick(baseline, list(table["method"].unique()), "method", sheet)
    return LongScores(_without_repeats(sheet, table, notes), metric or "score", baseline, notes)


def _without_repeats(sheet: Sheet, table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    copies = table.duplicated()
    if copies.any():
        notes.append(f"{counted(int(copies.sum()), 'score')} stood twice, and counted once.")
    table = table[~copies]
    clashes = table[table.duplicated(KEYS, keep=False)]
    if len(clashes):
        first = clashes.iloc[0]
        lines = clashes.index[(clashes[KEYS] == first[KEYS]).all(axis=1)]
        raise ReportError(
            f"{sheet.name}, lines {lines[0]} and {lines[1]}: two scores for {first['method']!r} "
            f"on {first['dataset']!r}; tell them apart with a dataset, fold, repeat or seed column"
        )
    return table.reset_index(drop=True)
