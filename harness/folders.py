"""Keeps a command from writing its reports over files that it did not make."""

from pathlib import Path

from augbench.harness.errors import StudyError

OUTPUTS = (
    "report.html",
    "report.tex",
    "scores.csv",
    "comparisons.csv",
    "details.csv",
    "tables",
    "figures",
)
MARK = ".augbench"


def claim(out: Path, command: str) -> None:
    """Make `out` this command's own, or refuse it if the reports would replace another's files."""
    mark = out / MARK
    # A store is mark enough, since a copy of the folder may have left hidden files behind.
    owner = "run" if (out / "store" / "store.sqlite").is_file() else ""
    if (mark.read_text().strip() if mark.is_file() else owner) == command:
        return
    for name in OUTPUTS:
        if (out / name).exists():
            raise StudyError(f"{out / name} is not from `bench {command}`; give another --out")
    out.mkdir(parents=True, exist_ok=True)
    mark.write_text(f"{command}\n")
