"""A results folder's database. Its format is described in docs/results.md."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import filelock
import numpy as np

from augbench.harness.errors import StudyError
from augbench.harness.files import ArrayFiles
from augbench.harness.folders import claim
from augbench.harness.trial import Outcome, Place, Trial
from augbench.methods.method import State

FORMAT_VERSION = 1
DATABASE = "store/store.sqlite"

SCHEMA = f"""
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE trials (
    key TEXT NOT NULL, kind TEXT NOT NULL, dataset TEXT NOT NULL, repeat INTEGER NOT NULL,
    fold INTEGER NOT NULL, share REAL NOT NULL, method TEXT NOT NULL, ratio TEXT NOT NULL,
    classifier TEXT NOT NULL, labels TEXT NOT NULL
);
CREATE TABLE results (
    key TEXT PRIMARY KEY, seconds REAL NOT NULL, facts TEXT NOT NULL, arrays TEXT, scores BLOB
);
CREATE TABLE failures (key TEXT PRIMARY KEY, error TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@dataclass(frozen=True, slots=True)
class Record:
    """A trial of the latest study, with what is known of it."""

    trial: Trial
    seconds: float | None  # None until it is done
    facts: dict[str, Any]
    arrays: str | None
    scores: bytes | None
    error: str | None


class Store:
    def __init__(self, out: Path, connection: sqlite3.Connection) -> None:
        self.out = out
        self.arrays = ArrayFiles(out / "store" / "arrays")
        self.checkpoints = ArrayFiles(out / "store" / "checkpoints")
        self._connection = connection

    @classmethod
    @contextmanager
    def reading(cls, out: Path) -> Iterator[Self]:
        if not (out / DATABASE).is_file():
            raise StudyError(f"{out} holds no study; give the --out folder of a run")
        with _connected(out, "rw") as connection:
            yield cls(out, connection)

    @classmethod
    @contextmanager
    def writing(cls, out: Path) -> Iterator[Self]:
        """The folder's only writer."""
        claim(out, "run")
        (out / "store").mkdir(parents=True, exist_ok=True)
        try:
            held = _lock(out).acquire(timeout=1)  # waits out a look by `in_use`
        except filelock.Timeout:
            raise StudyError(f"another run is using {out}; wait, or give another --out") from None
        with held, _connected(out, "rwc") as connection:
            yield cls(out, connection)

    def in_use(self) -> bool:
        try:
            with _lock(self.out).acquire(blocking=False):
                return False
        except filelock.Timeout:
            return True
        except OSError:  # a read-only folder, which no run can be using
            return False

    def begin(self, manifest: dict[str, Any], trials: Iterable[Trial]) -> None:
        """Make this the folder's study. Earlier results stay, and serve wherever keys match."""
        with self._connection as database:
            database.execute("DELETE FROM trials")
            database.execute("DELETE FROM failures")
            database.execute("DELETE FROM notes WHERE name = 'activity'")
            database.executemany(
                "INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(_row, trials)
            )
            self.note("manifest", manifest)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        finished = []
        with self._connection as database:
            for outcome in outcomes:
                if outcome.error:
                    row: Any = (outcome.key, outcome.error)
                    database.execute("INSERT OR REPLACE INTO failures VALUES (?, ?)", row)
                    continue
                arrays = None if outcome.arrays is None else self.arrays.add(outcome.arrays)
                scores = None if outcome.scores is None else outcome.scores.astype("<f4").tobytes()
                row = (outcome.key, outcome.seconds, json.dumps(outcome.facts), arrays, scores)
                database.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", row)
                finished += [outcome.key] if arrays else []
        for key in finished:
            self.checkpoints.path(key).unlink(missing_ok=True)

    def done(self) -> set[str]:
        """The keys that need no run. A result whose file has gone is not among them."""
        files = {None, *self.arrays.names()}
        rows = self._connection.execute("SELECT key, arrays FROM results")
        return {key for key, arrays in rows if arrays in files}

    def failures(self) -> dict[str, str]:
        return dict(self._connection.execute("SELECT key, error FROM failures ORDER BY key"))

    def state(self, key: str) -> State:
        query = "SELECT arrays FROM results WHERE key = ?"
        (name,) = self._connection.execute(query, (key,)).fetchone()
        return self.arrays.read(name)

    def checkpoint(self, key: str) -> State | None:
        return self.checkpoints.read(key) if self.checkpoints.path(key).is_file() else None

    def records(self, with_scores: bool = True) -> list[Record]:
        rows = self._connection.execute(
            "SELECT trials.*, seconds, facts, arrays, CASE WHEN ? THEN scores END, error "
            "FROM trials LEFT JOIN results USING (key) LEFT JOIN failures USING (key) "
            "ORDER BY trials.rowid",
            (with_scores,),
        ).fetchall()
        return [
            Record(_trial(*trial), seconds, json.loads(facts or "{}"), arrays, scores, error)
            for *trial, seconds, facts, arrays, scores, error in rows
        ]

    def note(self, name: str, value: Any) -> None:
        with self._connection as database:
            row = (name, json.dumps(value, default=np.generic.item))
            database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", row)

    def noted(self, name: str) -> Any:
        row = self._connection.execute("SELECT json FROM notes WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def manifest(self) -> dict[str, Any]:
        if not (manifest := self.noted("manifest")):
            raise StudyError(f"the run in {self.out} stopped before it began; run it again")
        return manifest


@contextmanager
def _connected(out: Path, mode: str) -> Iterator[sqlite3.Connection]:
    address = f"{(out / DATABASE).absolute().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=60)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise StudyError(f"{out} was written by a newer augbench; upgrade to open it")
            if version == 0 and mode == "rw":
                raise StudyError(f"the run in {out} stopped before it began; run it again")
            if version == 0:
                connection.executescript(SCHEMA)
            yield connection
    except sqlite3.DatabaseError as error:
        raise OSError(f"cannot use {out / DATABASE}: {error}") from error


def _lock(out: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(out / "store" / "lock")


def _row(trial: Trial) -> tuple[Any, ...]:
    place = (trial.place.dataset, trial.place.repeat, trial.place.fold, trial.place.share)
    axes = (trial.method, trial.ratio, trial.classifier, json.dumps(trial.labels))
    return (trial.key, trial.kind, *place, *axes)


def _trial(*row: Any) -> Trial:
    key, kind, *place, method, ratio, classifier, labels = row
    return Trial(key, kind, Place(*place), method, ratio, classifier, tuple(json.loads(labels)))
