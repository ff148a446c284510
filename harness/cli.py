"""The `bench` command. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import io
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from augbench.harness import flags

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="Which augmentation, if any, helps this sensor data, and is the gain real?",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.command()
def run(
    context: typer.Context,
    study_file: flags.StudyFile = None,
    suites: flags.Suites = None,
    datasets: flags.Datasets = None,
    methods: flags.Methods = None,
    ratios: flags.Ratios = None,
    classifiers: flags.Classifiers = None,
    options: flags.Set = None,
    plugins: flags.Plugins = None,
    profile: flags.Profile = None,
    split: flags.Split = None,
    folds: flags.Folds = None,
    repeats: flags.Repeats = None,
    seed: flags.Seed = None,
    metric: flags.Metric = None,
    placement: flags.Placement = None,
    learning_curve: flags.LearningCurve = None,
    data_dir: flags.DataDir = None,
    label: flags.Label = None,
    channels: flags.Channels = None,
    group: flags.Group = None,
    time: flags.Time = None,
    window: flags.Window = None,
    stride: flags.Stride = None,
    intervals: flags.Intervals = None,
    background: flags.Background = None,
    out: flags.Out = Path("results"),
    address: flags.Address = None,
    workers: flags.Workers = None,
    trial_seconds: flags.TrialSeconds = None,
    trial_gigabytes: flags.TrialGigabytes = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Run or resume a study, and write its reports."""
    from augbench.harness import reporting, terminal
    from augbench.harness.plan import make_plan
    from augbench.harness.registry import Registry
    from augbench.harness.running import Runner, done_in
    from augbench.harness.study import Study

    study = (Study.load(study_file) if study_file else Study()).changed(**_settings(context))
    plan = make_plan(study, Registry(study.plugins))
    terminal.show_omissions(plan)
    if dry_run:
        terminal.show_plan(plan, done_in(out))
        return
    with Runner(address) as runner:
        finished = runner.run(plan, out, command_line())
    terminal.say(f"Ran {finished.trained:,} trials; {finished.reused:,} were already done.")
    terminal.show_summary(reporting.report(out), out)
    terminal.show_failures(finished.failures)
    raise typer.Exit(FAILED if finished.failures or plan.broken_plugins else 0)


@app.command()
def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="driving, road or ucr.")],
    profile: flags.Profile = None,
    data_dir: flags.DataDir = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder for it all [results/PAPER].")
    ] = None,
    address: flags.Address = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Run one paper's experiments, as published and soundly."""
    from augbench.harness import terminal
    from augbench.harness.papers import reproduction
    from augbench.harness.running import Runner
    from augbench.harness.study import Study

    base = Study.of(profile=profile, data_dir=data_dir)
    planned = reproduction.Reproduction.plan(paper, base, command_line())
    out = out or Path("results", paper)
    planned.show_absent()
    if dry_run:
        planned.show_plan(out)
        return
    with Runner(address) as runner:
        failures = planned.run(runner, out)
    terminal.show_summary(reproduction.report(out), out)
    terminal.show_failures(failures)
    raise typer.Exit(FAILED if failures else 0)


@app.command()
def report(folder: flags.Folder) -> None:
    """Rebuild the reports from the store, even of a partial run."""
    from augbench.harness import reporting, terminal
    from augbench.harness.papers import reproduction

    writer = reproduction if (folder / reproduction.INDEX).is_file() else reporting
    terminal.show_summary(writer.report(folder, force=True), folder)


@app.command()
def status(folder: flags.Folder) -> None:
    """Show what is done, running and failed, and the time left."""
    from augbench.harness import terminal

    terminal.show_status(folder)


@app.command()
def inspect(
    context: typer.Context,
    data: flags.Data,
    split: flags.Split = None,
    folds: flags.Folds = None,
    plugins: flags.Plugins = None,
    data_dir: flags.DataDir = None,
    label: flags.Label = None,
    channels: flags.Channels = None,
    group: flags.Group = None,
    time: flags.Time = None,
    window: flags.Window = None,
    stride: flags.Stride = None,
    intervals: flags.Intervals = None,
    background: flags.Background = None,
) -> None:
    """Show how the data is read, and what is left out."""
    from augbench.datasets.errors import DataError
    from augbench.datasets.splits import make_split
    from augbench.datasets.summary import summarise
    from augbench.harness.registry import Registry
    from augbench.harness.selection import select
    from augbench.harness.study import Study

    study = Study.of(datasets=[data], **_settings(context))
    (dataset,) = select(study, Registry(study.plugins)).datasets
    try:
        print(summarise(dataset, make_split(dataset, study.split, study.folds, None, study.seed)))
    except DataError as why:
        print(f"{summarise(dataset, None)}\nIt cannot be split: {why}")


@app.command()
def augment(
    context: typer.Context,
    data: flags.Data,
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .npz, .ts or .csv file.")],
    method: Annotated[str | None, typer.Option(metavar="M", help="See `bench list`.")] = None,
    ratio: Annotated[str | None, typer.Option(metavar="R", help="A number or balance.")] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Use this study's winner.")
    ] = None,
    options: flags.Set = None,
    plugins: flags.Plugins = None,
    profile: flags.Profile = None,
    seed: flags.Seed = None,
    data_dir: flags.DataDir = None,
    label: flags.Label = None,
    channels: flags.Channels = None,
    group: flags.Group = None,
    time: flags.Time = None,
    window: flags.Window = None,
    stride: flags.Stride = None,
    intervals: flags.Intervals = None,
    background: flags.Background = None,
) -> None:
    """Write real and synthetic rows to a file."""
    from augbench.harness import augmenting

    request = augmenting.Request(data, out, method, ratio, source, _settings(context))
    print(augmenting.augment(request))


@app.command()
def compare(
    scores: Annotated[Path, typer.Argument(metavar="SCORES.csv", help="A long or wide table.")],
    baseline: Annotated[str, typer.Option(metavar="NAME", help="The method to beat.")],
    out: flags.Out = Path("comparison"),
    test_fraction: Annotated[
        float | None, typer.Option(metavar="F", help="The share of cases that a fold tested.")
    ] = None,
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="If there are many.")] = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="The scores are errors.")
    ] = False,
) -> None:
    """Test and report scores that were made elsewhere."""
    from augbench.harness import folders, reporting, terminal
    from augbench.reports.compare import compare_scores

    folders.claim(out, "compare")
    analysis = compare_scores(scores, baseline, out, test_fraction, lower_is_better, metric)
    terminal.show_summary(reporting.Summary.of(analysis), out)


@app.command("list")
def list_plugins(plugins: flags.Plugins = None, profile: flags.Profile = None) -> None:
    """Show the methods, classifiers and datasets, with their options."""
    from augbench.harness import terminal
    from augbench.harness.registry import Registry
    from augbench.harness.study import Study

    study = Study.of(plugins=plugins, profile=profile)
    terminal.show_plugins(Registry(study.plugins), study.profile)


@app.command()
def check_plugin(
    file: Annotated[Path, typer.Argument(metavar="FILE.py")], data_dir: flags.DataDir = None
) -> None:
    """Run the contract checks on a file's plugins."""
    from augbench.harness.checking import check_file

    passed = True
    for name, finding in check_file(file, data_dir):
        print(f"{'FAIL' if finding.problem else 'ok  '} {name}: {finding.check}", flush=True)
        if finding.problem:
            print(f"     {finding.problem}")
            passed = False
    raise typer.Exit(0 if passed else FAILED)


def command_line() -> str:
    return shlex.join(["bench", *sys.argv[1:]])


def _settings(context: typer.Context) -> dict[str, Any]:
    """The flags that were given, as a study's settings."""
    from augbench.harness.notation import parse_settings
    from augbench.harness.study import Study

    given = {
        name: value
        for name, value in context.params.items()
        if name in Study.model_fields and value not in (None, (), [])
    }
    for name in given.keys() & {"suites", "methods", "ratios", "classifiers"}:
        given[name] = ",".join(given[name])
    return given | {"options": parse_settings(given.get("options", ()))}


def main() -> NoReturn:
    # Searching the libraries' objects for cycles, as they load and at exit, would take a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command = typer.main.get_command(app)
        code = command.main(sys.argv[1:] or ["--help"], "bench", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        code = INTERRUPTED
    except BrokenPipeError:
        code = 0
    except Exception as error:
        code = _complain(error)
    if code == INTERRUPTED:
        resume = " Finished trials are kept; the same command resumes."
        print(f"\nStopped.{resume * (sys.argv[1] in ('run', 'reproduce'))}", file=sys.stderr)
    sys.exit(code)


def _complain(error: Exception) -> int:
    from augbench.datasets.errors import DataError
    from augbench.harness.errors import StudyError
    from augbench.methods.plugin import MethodError
    from augbench.reports.results import ReportError

    if hasattr(error, "format_message"):  # the command line's own
        text = error.format_message()
    elif isinstance(error, OSError):
        text = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    elif isinstance(error, StudyError | DataError | MethodError | ReportError):
        text = str(error)
    else:
        raise error
    print(f"bench: {' '.join(text.split())}", file=sys.stderr)
    return BAD_INPUT
