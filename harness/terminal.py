"""What the commands print. Names are users' text, so none is read as rich's markup."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from augbench.datasets.summary import too_little_to_test
from augbench.harness.arms import plain_options
from augbench.harness.plan import Plan
from augbench.harness.progress import duration
from augbench.harness.registry import Registry, describe
from augbench.harness.running import remaining
from augbench.harness.store import Store

if TYPE_CHECKING:
    from augbench.harness.reporting import Summary

MOST_FAILURES_SHOWN = 10


def say(text: str) -> None:
    print(text, flush=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        shown.add_column(Text(column), overflow="fold")
    for row in rows:
        shown.add_row(*(Text(str(value)) for value in row))
    console = Console()
    (console if console.is_terminal else Console(width=120)).print(shown)


def show_omissions(plan: Plan) -> None:
    """What will not run, and what cannot be tested, before any time is spent."""
    for name, why in plan.broken_plugins.items():
        say(f"The plugin {name} did not load: {why}")
    by_reason: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for skip in plan.skips:
        if skip.method is None:
            say(f"Skipped {skip.dataset}: {skip.reason}")
        else:
            by_reason[skip.reason][skip.method].append(skip.dataset)
    for reason, methods in by_reason.items():
        datasets = list(dict.fromkeys(name for names in methods.values() for name in names))
        where = ", ".join(datasets) if len(datasets) <= 3 else f"{len(datasets)} datasets"
        say(f"Skipped {', '.join(methods)} on {where}: {reason}")
    for name, subject in plan.subjects.items():
        if warning := too_little_to_test(subject.material.dataset, subject.split):
            say(f"{name}: {warning}")


def show_plan(plan: Plan, done: set[str]) -> None:
    left = remaining(plan, done)
    counts = Counter((trial.place.dataset, trial.kind) for trial in remaining(plan, set()))
    to_run = Counter(trial.place.dataset for trial in left)
    table(
        ["dataset", "cases × channels × steps", "split", "fits", "cells", "checks", "to run"],
        [
            [
                name,
                " × ".join(map(str, subject.material.dataset.X.shape)),
                f"{subject.split.kind}, {len(subject.split.folds)}",
                *(counts[name, kind] for kind in ("fit", "cell", "quality")),
                to_run[name],
            ]
            for name, subject in plan.subjects.items()
        ],
    )
    say(f"\nSettings of the {plan.study.profile} profile:")
    for name, arm in plan.toolbox.arms.items():
        steps = "; ".join(filter(None, map(_options, arm.options.values())))
        say(f"  {name}: {steps}".removesuffix(": "))
    for name, classifier in plan.toolbox.classifiers.items():
        say(f"  {name}: {_options(plain_options(classifier))}".removesuffix(": "))
    cost = f", roughly {duration(sum(t.estimate for t in left))} on one core" if left else ""
    say(f"\n{counts.total():,} trials, of which {len(left):,} to run{cost}.")


def show_summary(summary: "Summary", out: Path) -> None:
    say("")
    table(summary.columns, summary.rows)
    say(f"\n{summary.headline}\n\nReport: {out / 'report.html'}")


def show_failures(failures: dict[str, int]) -> None:
    if failures:
        say(f"\n{sum(failures.values()):,} trials failed; the same command will try them again.")
    for what, count in list(failures.items())[:MOST_FAILURES_SHOWN]:
        say(f"  {count} × {what}")
    if len(failures) > MOST_FAILURES_SHOWN:
        say(f"  and {len(failures) - MOST_FAILURES_SHOWN} more kinds, which the report lists")


def show_status(out: Path) -> None:
    with Store.reading(out) as store:
        records = {record.trial.key: record for record in store.records(with_scores=False)}
        activity = (store.noted("activity") or {}) if (live := store.in_use()) else {}
    done = sum(record.seconds is not None for record in records.values())
    failed = [record for record in records.values() if record.error]
    running = activity.get("running", [])
    waiting = max(0, len(records) - done - len(failed) - len(running))
    say(f"{done:,} done, {len(running)} running, {len(failed):,} failed, {waiting:,} waiting.")
    if activity:
        say(f"About {duration(activity['seconds_left'])} left.")
    elif live:
        say("A run is starting; time left is not known yet.")
    else:
        say("No run is active; run the same command to resume." if waiting else "Finished.")
    for trial in running[:MOST_FAILURES_SHOWN]:
        say(f"  running: {trial}")
    show_failures(Counter(record.trial.failure(record.error or "") for record in failed))


def show_plugins(registry: Registry, profile: str) -> None:
    for title, kinds in (("method", registry.methods), ("classifier", registry.classifiers)):
        rows = []
        for name, kind in sorted(kinds.items()):
            defaults = {
                option: "(required)" if field.is_required() else field.default
                for option, field in kind.model_fields.items()
            }
            rows.append([name, describe(kind), _options(defaults | kind.profiles.get(profile, {}))])
        table([title, "what it does", f"options, in the {profile} profile"], rows)
        say("")
    sources = registry.sources.items()
    table(
        ["dataset", "suite", "what it is"],
        [[name, ", ".join(source.suites), source.description] for name, source in sources],
    )
    for name, why in registry.broken.items():
        say(f"The plugin {name} did not load: {why}")


def _options(options: dict[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in options.items())
