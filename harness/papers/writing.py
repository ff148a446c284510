"""A reproduction's report: each experiment's chapter, and what a reader must know about them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from augbench.harness import reporting
from augbench.harness.errors import StudyError
from augbench.harness.papers import driving, published, road, ucr
from augbench.harness.papers.columns import COLUMNS, Row
from augbench.harness.papers.designs import DEFAULT
from augbench.harness.papers.measured import Measured, Outcome
from augbench.harness.papers.reproduction import Index
from augbench.harness.store import DATABASE
from augbench.reports.diagnostics import UNDER_TRAINED
from augbench.reports.exhibits import Exhibit, TableExhibit, TextExhibit, write_exhibit_report
from augbench.reports.phrasing import counted, listed, number

PAPERS = {"driving": driving, "road": road, "ucr": ucr}


def write(index: Index, out: Path, force: bool) -> reporting.Summary:
    outcomes, links, unbegun = [], {}, []
    for entry in index.experiments:
        folders = {name: Path(entry.dataset, name) for name in entry.studies}
        if not all((out / folder / DATABASE).is_file() for folder in folders.values()):
            unbegun.append(entry.dataset)
            continue
        for name, folder in folders.items():
            reporting.report(out / folder, force)
            links[f"{entry.dataset}, {name}"] = (folder / "report.html").as_posix()
        studies = {name: Measured.read(out / folder) for name, folder in folders.items()}
        outcomes.append(Outcome(entry.wanted, studies))
    if not outcomes:
        raise StudyError(f"the run in {out} has not got far enough for a report; run it again")

    paper = PAPERS[index.paper]
    chapters = [paper.chapter(outcome) for outcome in outcomes]
    cautions = [("The paper's protocol", paper.PROTOCOL_NOTE), *_cautions(index, outcomes)]
    if unbegun:
        cautions.append(("Not run yet", f"{listed(unbegun)}; the same command resumes."))
    exhibits: list[Exhibit] = [TextExhibit(*caution, warning=True) for caution in cautions]
    for chapter in chapters:
        exhibits += [chapter.headline, *chapter.exhibits]
    exhibits += [_studies(outcomes), *map(_settings, outcomes), _provenance(index, outcomes)]
    findings = " ".join(chapter.finding for chapter in chapters)
    write_exhibit_report(paper.TITLE, f"{findings}\n\n{paper.ABOUT}", exhibits, out, links)

    rows = []
    for outcome, chapter in zip(outcomes, chapters, strict=True):
        for place, row in enumerate(chapter.headline.rows):
            shown = [v if isinstance(v, str) else number(v) for v in row]
            rows.append([_dataset(outcome) * (place == 0), *shown])
    return reporting.Summary(findings, ["Dataset", "Measure", *COLUMNS], rows)


def _dataset(outcome: Outcome) -> str:
    return outcome.studies[DEFAULT].facts.name


def _cautions(index: Index, outcomes: list[Outcome]) -> Iterator[tuple[str, str]]:
    if index.profile != "paper":
        yield (
            f"The {index.profile} profile",
            "Its networks are narrower than the paper's and train for less long; the last tables "
            "give both settings. A gain that is missing here may appear in the paper profile.",
        )
    weak = [
        _dataset(outcome)
        for outcome in outcomes
        if any(study.diagnostics.under_trained for study in outcome.studies.values())
    ]
    if weak:
        yield (
            UNDER_TRAINED.capitalize(),
            f"Generators fail their quality check on {listed(weak)}. The studies' reports say how.",
        )
    stand_ins = {entry.wanted: entry.dataset for entry in index.experiments}
    for dataset, reason in index.absent.items():
        instead = f" {stand_ins[dataset]} stands in for it." if dataset in stand_ins else ""
        yield f"Skipped {dataset}", reason + instead
    for outcome in outcomes:
        dataset = _dataset(outcome)
        if outcome.studies[DEFAULT].facts.simulated:
            yield "Simulated", f"{dataset} is simulated, and says nothing certain of real data."
        for name, study in outcome.studies.items():
            if gaps := " ".join(_gaps(study)):
                yield f"Incomplete: {dataset}, {name}", f"{gaps} Their figures show as dashes."


def _gaps(study: Measured) -> Iterator[str]:
    for skip in study.results.skips:
        yield f"{skip.method}: {skip.reason}."
    undone = Counter(cell.error for cell in study.results.cells if cell.status != "done")
    for error, count in undone.items():
        yield f"{counted(count, 'trial')} {f'failed: {error}' if error else 'did not run yet'}."


def _studies(outcomes: list[Outcome]) -> TableExhibit:
    rows: list[Row] = [
        [study.facts.name, name, study.facts.split_description, len(study.results.cells)]
        for outcome in outcomes
        for name, study in outcome.studies.items()
    ]
    caption = "Each is an ordinary study, with its own report, scores and settings in its folder."
    return TableExhibit("Studies", caption, ["Dataset", "Study", "Split", "Cells"], rows)


def _settings(outcome: Outcome) -> TableExhibit:
    return TableExhibit(
        f"Settings on {_dataset(outcome)}",
        "They are the same under both protocols.",
        published.SETTING_COLUMNS,
        published.beside_stated(outcome.studies[DEFAULT].options),
    )


def _provenance(index: Index, outcomes: list[Outcome]) -> TextExhibit:
    studies = [outcome.studies[DEFAULT] for outcome in outcomes]
    made = studies[0].results.provenance
    versions = ", ".join(f"{name} {version}" for name, version in made.versions.items())
    credits = dict.fromkeys(f"Data: {study.facts.credit}" for study in studies)
    return TextExhibit("Provenance", index.command, [f"Seed {made.seed}; {versions}.", *credits])
