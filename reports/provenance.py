"""How the study was made: a paragraph for a paper, and what it takes to repeat it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from augbench.reports.analysis import Analysis
from augbench.reports.document import Block, Entry, Facts, Paragraph, Table
from augbench.reports.phrasing import ABSENT, counted, listed
from augbench.reports.results import NO_RATIO, Results

_SPLITS = {
    "cv": "stratified cross-validation",
    "grouped": "cross-validation over whole groups",
    "blocked": "cross-validation over contiguous blocks with a purge gap",
    "official": "the publisher's split, repeated with fresh seeds",
    "resample": "resamples of the publisher's split sizes",
    "shuffled": "a paper's shuffled split, which leaks and was not tested",
    "labelled": "a paper's split that tests on training cases, which leaks and was not tested",
}
_ALL = 1000


def provenance(analysis: Analysis) -> list[Block]:
    results = analysis.diagnostics.results if analysis.diagnostics else None
    sentences = [*(_design(analysis, results) if results else []), *_tests(analysis)]
    paragraph = Paragraph(" ".join(sentences), "For a paper's methods section", quoted=True)
    if not results:
        return [paragraph]
    made = results.provenance
    facts = [
        ("Command", made.command),
        ("Profile", f"{made.profile}: {made.profile_description}"),
        ("Seed", str(made.seed)),
        ("Versions", ", ".join(f"{name} {version}" for name, version in made.versions.items())),
        *((name, _options(options)) for name, options in made.classifiers.items()),
    ]
    methods = Table(
        "Methods",
        "As they were set in this study.",
        ["Method", "What it does", "Options"],
        [
            [Entry(m.name, tags=["control"] * m.control), m.description, _options(m.options)]
            for m in results.methods
        ],
        "methods",
    )
    data = Table(
        "Data",
        "The hash is of the cases as they were read.",
        ["Dataset", "Credit", "Hash"],
        [
            [Entry(f.name, tags=["simulated"] * f.simulated), f.credit, f.digest[:16]]
            for f in results.datasets
        ],
        "data",
    )
    return [
        paragraph,
        Facts(facts),
        *(t.without_empty_columns() for t in (methods, data) if t.rows),
    ]


def _options(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in options.items()) or ABSENT


def _design(analysis: Analysis, results: Results) -> list[str]:
    arms = [c.arm for one in analysis.findings.values() for c in one.comparisons]
    ratios = listed((arm.ratio for arm in arms if arm.ratio != NO_RATIO), _ALL)
    simulated = sum(facts.simulated for facts in results.datasets)
    splits = defaultdict(list)
    for facts in results.datasets:
        repeats = max(1, len({fold.repeat for fold in facts.folds}))
        size = counted(repeats, "repeat")
        if (folds := len(facts.folds) // repeats) > 1:
            size = f"{folds} folds, {size}"
        splits[f"{_SPLITS[facts.split]} ({size})"].append(facts.name)
    version = results.provenance.versions.get("augbench", "")
    compared = f"compared {listed((a.method for a in arms), _ALL)} with" if arms else "measured"
    baseline = "no augmentation" if results.baseline == "none" else results.baseline
    datasets = counted(len(results.datasets), "dataset")
    datasets += f" ({simulated} simulated)" * bool(simulated)
    sentences = [
        f"Using {f'augbench {version}'.strip()}, we {compared} {baseline} on "
        f"{datasets}, with the {results.primary_classifier} classifier"
        f"{f' and ratios of synthetic to real rows of {ratios}' * bool(ratios)}.",
        "We used "
        + "; ".join(f"{split} for {listed(names)}" for split, names in splits.items())
        + ".",
    ]
    if not any(one.board.leaky for one in analysis.findings.values()):
        sentences.append(
            "Scalers, generators, cleaning and thresholds were fitted on the training fold alone, "
            "test rows were always real, and every method met the same folds."
        )
    primary = listed(facts.primary_ratio for facts in results.datasets)
    sentences.append(
        f"The primary metric ({analysis.rules.metric_title}), classifier and ratio for each "
        f"dataset ({primary}) were fixed before the run; other comparisons are exploratory."
    )
    return sentences


def _tests(analysis: Analysis) -> list[str]:
    within = [c for one in analysis.findings.values() for c in one.comparisons]
    used = {c.test for c in (*within, *analysis.across) if c.estimate}
    sentences = {
        "corrected-t": "Cross-validated scores were compared with the baseline's by the corrected "
        "paired t-test of Nadeau and Bengio (2003).",
        "bootstrap": "On official and resampled splits, the standard error came from a paired "
        "bootstrap over test cases and repeats, and was referred to Student's t.",
        "wilcoxon": "Across real datasets we used Wilcoxon's signed-rank test on one mean for each "
        "dataset (Demšar, 2006).",
    }
    if not used:
        return ["No comparison could be tested."]
    return [
        *(sentence for test, sentence in sentences.items() if test in used),
        "Tests were two-sided at α = 0.05, with Holm's correction over the methods on each "
        "dataset, and over all primary comparisons for claims about the whole study.",
        f"A difference whose 95% interval lay within ±{analysis.rules.margin:g} was called "
        "negligible.",
    ]
