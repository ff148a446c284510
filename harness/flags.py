"""The command line's options, each declared once."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _flag(*names: str, help: str, metavar: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


Data = Annotated[str, typer.Argument(metavar="DATA", help="A dataset's name, a file or a folder.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a run.")]
StudyFile = Annotated[
    Path | None, typer.Argument(metavar="[STUDY.yaml]", help="Settings; flags win over them.")
]

Texts = list[str] | None
Suites = Annotated[Texts, _flag("--suite", help="ucr, road, driving.", metavar="A,B")]
Datasets = Annotated[
    Texts, _flag("--dataset", help="A name, file or folder. Repeatable.", metavar="DATA")
]
Methods = Annotated[
    Texts, _flag("--methods", help="See `bench list`. `none` always runs.", metavar="A,B")
]
Ratios = Annotated[
    Texts, _flag("--ratios", help="Synthetic ÷ real rows [0.5,1,balance].", metavar="A,B")
]
Classifiers = Annotated[
    Texts,
    _flag("--classifiers", help="Names or import paths; first is primary.", metavar="A,B"),
]
Set = Annotated[
    Texts, _flag("--set", help="One option. Repeatable.", metavar="METHOD.OPTION=VALUE")
]
Plugins = Annotated[Texts, _flag("--plugin", help="A plugin. Repeatable.", metavar="FILE.py")]
Profile = Annotated[str | None, _flag(help="smoke, quick or paper [quick].", metavar="NAME")]

Split = Annotated[str | None, _flag(help="auto, official, resample or cv [auto].", metavar="KIND")]
Folds = Annotated[int | None, _flag(help="Folds of cross-validation [5].", metavar="K")]
Repeats = Annotated[int | None, _flag(help="Repeats of the split.", metavar="R")]
Seed = Annotated[int | None, _flag(help="Seed of all that is random [0].", metavar="N")]
Metric = Annotated[str | None, _flag(help="The primary metric [macro_f1].", metavar="NAME")]
Placement = Annotated[
    str | None,
    _flag(help="Real and synthetic rows in training/validation [R+F/R].", metavar="T/V"),
]
LearningCurve = Annotated[
    str | None, _flag(help="Also run with these shares of the real rows.", metavar="0.25,0.5")
]

DataDir = Annotated[Path | None, _flag(help="Where named datasets are kept.", metavar="DIR")]
Label = Annotated[str | None, _flag(help="The label's column.", metavar="COLUMN")]
Channels = Annotated[str | None, _flag(help="The sensors' columns.", metavar="A,B")]
Group = Annotated[
    str | None, _flag(help="The column of trips or people [each file].", metavar="COLUMN")
]
Time = Annotated[str | None, _flag(help="The time's column.", metavar="COLUMN")]
Window = Annotated[int | None, _flag(help="Rows in a window.", metavar="N")]
Stride = Annotated[int | None, _flag(help="Rows from one window to the next.", metavar="N")]
Intervals = Annotated[str | None, _flag(help="A table of labelled intervals.", metavar="FILE")]
Background = Annotated[str | None, _flag(help="The class for 'nothing happens'.", metavar="LABEL")]

Out = Annotated[Path, typer.Option(help="The folder for results and reports.", metavar="DIR")]
Address = Annotated[str | None, _flag(help="A Ray cluster to join.", metavar="HOST:PORT")]
Workers = Annotated[int | None, _flag(help="Trials at a time [one per core].", metavar="N")]
TrialSeconds = Annotated[float | None, _flag(help="Time limit of one trial.", metavar="S")]
TrialGigabytes = Annotated[float | None, _flag(help="Memory limit of one worker.", metavar="GB")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan, and run nothing.")]
