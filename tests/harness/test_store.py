"""`stores/` has a folder written by each released format, from random numbers. Never remake one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from augbench.harness.gathering import gather
from augbench.harness.store import FORMAT_VERSION, Store

STORES = Path(__file__).parent / "stores"


class Bomb:
    def __reduce__(self):
        return Path("exploded").touch, ()


def change(folder, statement):
    with closing(sqlite3.connect(folder / "store/store.sqlite")) as database, database:
        database.execute(statement)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORES / "format-1", tmp_path / "old")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_released_format_opens_whole(command, tmp_path, version):
    folder = shutil.copytree(STORES / f"format-{version}", tmp_path / "old")
    assert command("report", folder).returncode == 0
    found, expected = (pd.read_csv(folder / name) for name in ("scores.csv", "expected-scores.csv"))
    assert len(expected.merge(found)) == len(expected)
    with Store.reading(folder) as store:
        results = gather(store)
    assert (len(results.fits), len(results.quality), len(results.by_share[0.5])) == (2, 4, 4)


def test_a_newer_format_is_refused_and_left_alone(command, folder, waves):
    change(folder, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = (folder / "store/store.sqlite").read_bytes()
    for arguments in (["report"], ["run", "--dataset", waves, "--methods", "none", "--out"]):
        assert "newer augbench" in command(*arguments, folder).stderr
    assert (folder / "store/store.sqlite").read_bytes() == before


def test_a_pickle_in_a_folder_is_never_loaded(command, folder):
    for file in folder.glob("store/arrays/*.npz"):
        np.savez(file, y=np.array([Bomb()]))
    assert "damaged" in command("report", folder).stderr
    assert not Path("exploded").exists()


def test_a_file_name_in_the_database_cannot_lead_out_of_the_folder(command, folder, waves):
    change(folder, "UPDATE results SET arrays = '../../../waves' WHERE arrays IS NOT NULL")
    assert "not the name of one of its files" in command("report", folder).stderr


def test_a_file_that_is_no_database_gets_one_line(command, folder):
    (folder / "store/store.sqlite").write_text("not a database, though long enough to be read")
    done = command("status", folder)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
