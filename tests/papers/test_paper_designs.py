"""What each reproduction would run. Nothing here trains."""

import numpy as np
import pytest

from augbench.harness.papers.reproduction import Reproduction
from augbench.harness.study import Study


def planned(paper, profile="smoke", data_dir=None):
    return Reproduction.plan(paper, Study.of(profile=profile, data_dir=data_dir), "bench")


def material(plan):
    [subject] = plan.subjects.values()
    return subject.material.dataset, list(subject.material.folds.values())


def cells(plan):
    return {(t.method, t.ratio) for t in plan.trials if t.kind == "cell" and t.method != "none"}


@pytest.fixture(scope="module")
def driving():
    return planned("driving", "paper").plans["driving-sim"]


def test_the_driving_paper_has_200_runs_of_24_tries_and_one_generator_each(driving):
    plan = driving["paper-protocol"]
    assert len({t.key for t in plan.trials if t.kind == "fit"}) == 200
    assert len({cell for cell in cells(plan) if cell[0].startswith("rcgan")}) == 24
    assert len(cells(driving["paper-placebo"])) == 24
    rcgan = plan.toolbox.arms["rcgan@F/F"].method
    assert (rcgan.iterations, rcgan.batch_size, rcgan.hidden, rcgan.latent) == (300_000, 1, 100, 25)
    grid = plan.toolbox.classifiers["feature-mlp"]
    assert (grid.hidden, grid.epochs) == ((100, 50, 100), (100, 200, 500))


@pytest.mark.parametrize("profile", ["smoke", "quick"])
@pytest.mark.parametrize("protocol", ["paper", "default"])
def test_placebos_face_the_very_baseline_that_the_combinations_do(protocol, profile):
    plans = planned("driving", profile).plans["driving-sim"]
    keys = [
        [t.key for t in plans[f"{protocol}-{study}"].trials if t.method == "none"]
        for study in ("protocol", "placebo")
    ]
    assert keys[0] == keys[1] != []


def test_the_driving_papers_protocol_validates_and_tests_on_its_training_trips(driving):
    data, folds = material(driving["paper-protocol"])
    for fold in folds:
        assert np.bincount(data.y[fold.train]).tolist() == [30, 30]
        assert fold.validation.tolist() == fold.train.tolist()
        assert (len(fold.test), len(fold.unlabelled)) == (238, 178)


def test_the_default_protocol_keeps_validation_and_test_drivers_apart(driving):
    data, folds = material(driving["default-protocol"])
    for fold in folds:
        learned = set(data.groups[np.r_[fold.train, fold.unlabelled]])
        validating, tested = set(data.groups[fold.validation]), set(data.groups[fold.test])
        assert len(fold.train) == 60 and validating and tested
        assert len(learned | validating | tested) == len(learned) + len(validating) + len(tested)


def test_uah_joins_where_the_user_has_it(tmp_path):
    rng = np.random.default_rng(0)
    for driver in range(1, 7):
        for style in ("NORMAL", "AGGRESSIVE"):
            trip = tmp_path / f"driving/uah-driveset/D{driver}/1-25km-D{driver}-{style}-MOTORWAY"
            trip.mkdir(parents=True)
            table = np.c_[np.arange(800) / 2, rng.normal(size=(800, 10))]
            np.savetxt(trip / "RAW_ACCELEROMETERS.txt", table, "%.3f")
    reproduction = planned("driving", data_dir=tmp_path)
    assert list(reproduction.plans) == ["driving-sim", "uah-driveset"]
    assert not reproduction.index.absent


def test_only_the_road_papers_protocol_splits_a_route():
    reproduction = planned("road", "paper")
    assert list(reproduction.index.absent) == ["setiawan-2022", "setiawan-2022-crowd"]
    for name, plan in reproduction.plans["road-sim"].items():
        data, folds = material(plan)
        shared = [set(data.groups[fold.train]) & set(data.groups[fold.test]) for fold in folds]
        assert [bool(routes) for routes in shared] == [name == "paper-protocol"] * 5
        # With and without noised copies, for each of three minority classes.
        assert len({t.key for t in plan.trials if t.kind == "fit"}) == 5 * 2 * 3


def test_the_archive_sets_have_the_papers_sizes(shared):
    plans = planned("ucr", "paper", shared / "data").plans
    sizes = {}
    for name, studies in plans.items():
        data, folds = material(studies["default-protocol"])
        assert len(folds) == 5
        sizes[name] = np.bincount(data.y[folds[0].train])
    assert sizes["SonyAIBORobotSurface1"].tolist() == [6, 14]
    assert sizes["CinCECGTorso"].tolist() == [5, 13, 12, 10]
    assert sizes["FordA"] == pytest.approx([2022, 1915], abs=1)


def test_a_dry_run_lists_the_settings_and_the_cost_and_writes_nothing(bench, tmp_path):
    done = bench("reproduce", "road", "--profile", "paper", "--dry-run")
    lines = [line.split() for line in done.stdout.splitlines()]
    assert ["unrolled-gan", "iterations", "10000", "10000"] in lines
    assert ["unrolled-gan", "generator_rate", "0.0005", "0.0005"] in lines
    assert "road-sim stands in for setiawan-2022" in done.stdout
    assert done.stdout.endswith("on one core.\n") and not list(tmp_path.iterdir())


def test_an_unknown_paper_gets_a_suggestion(bench):
    done = bench("reproduce", "raod")
    assert done.returncode == 2
    assert done.stderr == "bench: unknown paper 'raod'; did you mean 'road'?\n"


def test_a_report_that_is_not_ours_is_left_alone(bench, tmp_path):
    (tmp_path / "report.tex").write_text("my thesis")
    done = bench("reproduce", "driving", "--profile", "smoke", "--out", ".")
    assert done.returncode == 2 and "give another --out" in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my thesis"]
