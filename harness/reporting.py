"""Writes a folder's reports, unless those that are there say the same."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import augbench.reports
from augbench.harness.folders import OUTPUTS
from augbench.harness.gathering import gather
from augbench.harness.keys import digest
from augbench.harness.store import Store

if TYPE_CHECKING:
    from augbench.reports.analysis import Analysis


@dataclass(frozen=True)
class Summary:
    """What the terminal shows of a report."""

    headline: str
    columns: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, analysis: "Analysis") -> Self:
        table = analysis.summary.astype(str)
        return cls(analysis.headline, list(table.columns), table.to_numpy().tolist())


def report(out: Path, force: bool = False) -> Summary:
    with Store.reading(out) as store:
        inputs, last = _inputs(store), store.noted("report")
        if not force and last and last["stamp"] == digest(inputs, _outputs(out)):
            return Summary(**last["summary"])
        from augbench.reports.write import write_reports

        summary = Summary.of(write_reports(gather(store), out))
        store.note("report", {"stamp": digest(inputs, _outputs(out)), "summary": asdict(summary)})
        return summary


def _inputs(store: Store) -> str:
    folder = Path(augbench.reports.__file__).parent
    code = [f.read_bytes() for f in sorted(folder.rglob("*.*")) if f.suffix != ".pyc"]
    return digest(code, store.manifest(), sorted(store.done()), store.failures())


def _outputs(out: Path) -> list[tuple[str, int, int]]:
    files = [file for name in OUTPUTS for file in (out / name, *sorted((out / name).glob("*")))]
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
