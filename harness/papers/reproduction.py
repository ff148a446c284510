"""`bench reproduce`: plans a paper's studies, runs them, and has its report written."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from augbench.datasets.errors import Unavailable
from augbench.harness import folders, reporting, terminal
from augbench.harness.arms import plain_options
from augbench.harness.errors import StudyError, unknown
from augbench.harness.files import write_whole
from augbench.harness.papers import published
from augbench.harness.papers.designs import DESIGNS, Experiment
from augbench.harness.plan import Plan, make_plan
from augbench.harness.progress import duration
from augbench.harness.registry import Registry
from augbench.harness.running import Runner, done_in, remaining
from augbench.harness.study import Study

INDEX = "reproduction.json"
# The index may be someone else's, and its names become paths.
FolderName = Annotated[str, Field(pattern=r"^[\w-]+$")]


class Entry(BaseModel):
    wanted: str  # the dataset that the design names
    dataset: FolderName  # that one, or its stand-in
    studies: list[FolderName]


class Index(BaseModel):
    """What a folder holds. With the stores, it is all that the report needs."""

    paper: Literal["driving", "road", "ucr"]
    profile: str
    command: str
    experiments: list[Entry] = []
    absent: dict[str, str] = {}  # why each dataset could not be had

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            return cls.model_validate_json((out / INDEX).read_bytes())
        except ValidationError:
            raise StudyError(f"{out / INDEX} is damaged; run `bench reproduce` again") from None


@dataclass(frozen=True)
class Reproduction:
    index: Index
    plans: dict[str, dict[str, Plan]]  # by dataset and study

    @classmethod
    def plan(cls, paper: str, base: Study, command: str) -> Self:
        """`base` gives what all studies share: the profile and the data folder."""
        if paper not in DESIGNS:
            raise unknown("paper", paper, DESIGNS)
        index = Index.model_validate({"paper": paper, "profile": base.profile, "command": command})
        registry, plans = Registry(), {}
        for wanted in DESIGNS[paper](base.anchored(Path.cwd())):
            experiment: Experiment | None = wanted
            while experiment:
                dataset, studies = experiment.dataset, experiment.studies
                try:
                    plans[dataset] = {name: make_plan(s, registry) for name, s in studies.items()}
                except Unavailable as reason:
                    index.absent[dataset] = str(reason)
                    experiment = experiment.stand_in
                else:
                    entry = Entry(wanted=wanted.dataset, dataset=dataset, studies=list(studies))
                    index.experiments.append(entry)
                    break
        return cls(index, plans)

    def show_absent(self) -> None:
        for dataset, reason in self.index.absent.items():
            terminal.say(f"Skipped {dataset}: {reason}")
        for entry in self.index.experiments:
            if entry.dataset != entry.wanted:
                terminal.say(f"{entry.dataset} stands in for {entry.wanted}.")

    def show_plan(self, out: Path) -> None:
        total = 0.0
        for dataset, plans in self.plans.items():
            rows = []
            options: dict[str, dict[str, Any]] = {}
            for name, plan in plans.items():
                left = remaining(plan, done_in(out / dataset / name))
                seconds = sum(trial.estimate for trial in left)
                total += seconds
                split = plan.subjects[dataset].split.description
                counts = (len(remaining(plan, set())), len(left))
                rows.append(
                    [name, split, *(f"{n:,}" for n in counts), duration(seconds) if left else ""]
                )
                for arm in plan.toolbox.arms.values():
                    options |= arm.options
                options |= {n: plain_options(c) for n, c in plan.toolbox.classifiers.items()}
            terminal.say(f"\n{dataset}, at the ratios {', '.join(plan.study.ratios)}:")
            terminal.table(["study", "split", "trials", "to run", "cost"], rows)
            terminal.say("")
            terminal.table(published.SETTING_COLUMNS, published.beside_stated(options))
        cost = f"Roughly {duration(total)} on one core." if total else "Nothing is left to run."
        terminal.say(f"\n{cost}")

    def run(self, runner: Runner, out: Path) -> dict[str, int]:
        """Run or resume every study. Returns the failures, as `Run.failures` does."""
        folders.claim(out, f"reproduce {self.index.paper}")
        write_whole(out / INDEX, self.index.model_dump_json(indent=1).encode())
        failures: dict[str, int] = {}
        for dataset, plans in self.plans.items():
            for name, plan in plans.items():
                run = runner.run(plan, out / dataset / name, self.index.command)
                terminal.say(
                    f"{dataset}, {name}: ran {run.trained:,} trials; "
                    f"{run.reused:,} were already done."
                )
                failures |= {f"{name}: {what}": count for what, count in run.failures.items()}
        return failures


def report(out: Path, force: bool = False) -> reporting.Summary:
    """Write the paper's report, and each study's own, from the stores alone."""
    from augbench.harness.papers.writing import write

    return write(Index.read(out), out, force)
