"""Installs the package outside the checkout, beside the libraries that the tests run on."""

import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PARTS = ("datasets", "harness", "methods", "reports")


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    copy = tmp_path_factory.mktemp("repository")
    for part in PARTS:
        shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        call("git", *step, cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_a_study_and_adds_no_top_level_name(repository, tmp_path, source):
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        call(*pip, "wheel", *offline, "--wheel-dir", tmp_path, repository)
        (package,) = tmp_path.glob("*.whl")
        shipped = set(zipfile.ZipFile(package).namelist())
        files = (file for part in PARTS for file in (repository / part).rglob("*.*"))
        assert {f"augbench/{file.relative_to(repository).as_posix()}" for file in files} <= shipped

    venv.create(tmp_path / "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    call(*pip, "install", *offline, "--ignore-installed", "--target", packages, package)
    assert {path.name.partition("-")[0] for path in packages.iterdir()} == {"augbench", "bin"}
    # A path file lends the libraries without running the checkout's editable install.
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python = tmp_path / "env/bin/python"
    clean = {"cwd": tmp_path, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    where = call(python, "-c", "import augbench.datasets as d; print(d.__file__)", **clean)
    assert where.startswith(str(packages))
    study = ["--dataset", "ItalyPowerDemand", "--profile", "smoke"]
    cheap = ["--methods", "jitter", "--classifiers", "1nn"] if source == "git" else []
    call(python, packages / "bin/bench", "run", *study, *cheap, **clean)
    assert "ItalyPowerDemand" in (tmp_path / "results/report.html").read_text()
