"""The road paper's experiments on the UCR archive: its §5."""

import numpy as np

from augbench.harness.arms import BASELINE
from augbench.harness.papers import published
from augbench.harness.papers.columns import (
    COLUMNS,
    Chapter,
    Protocols,
    Row,
    change,
    class_table,
    gain_in_words,
    gain_rows,
)
from augbench.harness.papers.designs import CHAIN, CINC, DEFAULT, FORD, SONY
from augbench.harness.papers.measured import Measured, Outcome
from augbench.reports.exhibits import TableExhibit
from augbench.reports.phrasing import number

TITLE = "The road paper's UCR experiments, reproduced"
ABOUT = (
    f'"{published.ROAD_PAPER}" balances three sets of the UCR archive with an Unrolled GAN. It '
    "reports gains on two small ones, and none to speak of on a large one. Its text does not "
    "give its networks for these lengths, so our figures differ from its own."
)
PROTOCOL_NOTE = (
    "Nothing leaks here. On an official split, it reports one run and no test; the default "
    "protocol adds four more seeds, with the generators refitted, and tests over cases and seeds. "
    "On FordA both protocols use the same folds, and only the default gives a verdict."
)
_TABLES = {SONY: "Table 2", CINC: "Table 3"}


def chapter(outcome: Outcome) -> Chapter:
    study = outcome.studies[DEFAULT]
    return _pooled(study) if outcome.wanted == FORD else _official(study, outcome.wanted)


def _official(study: Measured, wanted: str) -> Chapter:
    protocols, name = Protocols(study.first_repeat(), study), study.facts.name
    # The paper's figures say nothing of a stand-in.
    gains = published.UCR_GAINS[name] if name == wanted else (None, None, None)
    stated = {
        (metric, label): change(before, after, digits=2)
        for metric, pairs in published.UCR_CLASSES.get(name, {}).items()
        for label, (before, after) in enumerate(pairs)
    }
    title = f"{_TABLES[wanted]}: {name}" + f" in place of {wanted}" * (name != wanted)
    headline = TableExhibit(
        title,
        "Noised copies, Unrolled GANs and cleaning, on the official split. The verdict holds for "
        "this training set.",
        ["Measure", *COLUMNS],
        gain_rows(protocols, CHAIN, gains),
    )
    caption = "The paper numbers the classes from 0, in this order."
    by_class = class_table(f"{title}, by class", caption, protocols, CHAIN, stated)
    return Chapter(f"On {name}, {gain_in_words(protocols, CHAIN)}.", headline, [by_class])


def _pooled(study: Measured) -> Chapter:
    protocols, facts = Protocols(study, study), study.facts
    headline = TableExhibit(
        f"{FORD}, pooled into five folds",
        "Its classes are nearly of one size, so balancing adds few rows.",
        ["Measure", *COLUMNS],
        gain_rows(protocols, CHAIN, published.UCR_GAINS[FORD]),
    )
    test = np.bincount(facts.y[facts.folds[0].test])
    sizes = {"Training": np.bincount(facts.y) - test, "Test": test}
    rows: list[Row] = [
        [part, name, published.FORD_FOLD[part][label], *[int(counts[label])] * 2]
        for part, counts in sizes.items()
        for label, name in enumerate(facts.classes)
    ]
    folds = TableExhibit(
        f"Table 4: a fold of {FORD}", "Cases in the first fold.", ["Set", "Class", *COLUMNS], rows
    )
    finding = (
        f"On {FORD}, macro-F1 goes from {number(study.mean(BASELINE))} to "
        f"{number(study.mean(CHAIN))} (verdict: {study.verdict(CHAIN) or 'none'})."
    )
    return Chapter(finding, headline, [folds])
