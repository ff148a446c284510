import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from augbench.datasets.catalog import (
    COSTLY_HOSTS,
    SUITES,
    builtin_sources,
    load_dataset,
    suite_members,
)
from augbench.datasets.dataset import Dataset
from augbench.datasets.errors import DataError, Unavailable
from augbench.datasets.source import Locations, Source
from augbench.datasets.sources.driving_sim import simulate_driving
from augbench.datasets.sources.road_sim import simulate_road
from augbench.datasets.sources.trips import preprocess
from augbench.datasets.splits import limit_labels, make_split

TOY = Dataset("other", np.ones((4, 1, 5)), [0, 1, 0, 1], ("a", "b"), ("x",), [-1, -1, 7, 7])


def plugin(result):
    class Toy(Source):
        """A toy.

        With more to say."""

        name, suites = "toy", ("road", "mine")

        def load(self, locations):
            return result

    return Toy()


@pytest.mark.parametrize(
    ("name", "counts", "groups"),
    [
        ("setiawan-2022", [4654, 149, 416, 1395], 4),
        ("setiawan-2022-crowd", [4636, 1978, 204], 4),
        ("setiawan-2021", [863, 6, 40, 106], 2),
        ("ferreira-2017", [142, 454], 53),
        ("cojocaru-2022", [18, 17, 22], 6),
    ],
)
def test_published_sets(name, counts, groups, shared, load):
    dataset = load(name, shared / "data")
    assert (np.bincount(dataset.y).tolist(), len(set(dataset.groups))) == (counts, groups)
    assert make_split(dataset).kind == "grouped" and dataset.credit and not dataset.simulated


def test_the_general_reader_agrees_with_the_loaders_on_raw_files(shared, load):
    road = load(shared / "data/road/setiawan-2021", label="21", channels=tuple("123456"))
    assert np.bincount(road.y) == pytest.approx([863, 6, 40, 106], abs=5)
    driving = load(shared / "data/driving/ferreira-2017")
    assert (driving.X.shape[1], len(set(driving.windows.event))) == (6, 53)
    assert len(load(shared / "data/driving/cojocaru-2022").channels) == 6


def road_file(labels, gap_at=None):
    table = np.zeros((len(labels), 22), object)
    table[:, 0], table[:, 19], table[:, 20] = np.arange(len(labels)), "Thu Mar 12", labels
    table[:, 18] = 20 * table[:, 0] + 200 * (table[:, 0] >= (gap_at or 0))
    return pd.DataFrame(table).to_csv(index=False, header=False)


def test_road_routes_gaps_and_classes_and_a_fresh_cache(save, load, tmp_path):
    save(road_file([0] * 80 + [1] * 20), "road/setiawan-2022/M5-3 a.csv")
    save(road_file([0] * 80 + [4] * 20), "road/setiawan-2022/M5-4 b.csv")
    save(road_file([0] * 100, gap_at=75), "road/setiawan-2022/x/12M0-1 e.csv")
    save(road_file([4] * 100), "road/setiawan-2022/human movement.csv")
    for _ in ("parsed", "cached"):
        dataset = load("setiawan-2022", tmp_path)
        assert dataset.y.tolist() == [0] * 5 + [1] + [0] * 8
        assert [dataset.group_names[g] for g in dataset.groups] == ["M5"] * 11 + ["12M0-1"] * 3
        assert dataset.windows.stride_seconds == 0.2
    assert load("setiawan-2022-crowd", tmp_path).classes == ("flat", "anomaly", "body movement")
    save(road_file([0] * 50 + [2] * 50), "road/setiawan-2022/M5-3 a.csv")
    assert load("setiawan-2022", tmp_path).classes == ("flat", "speed bump")
    save("1,2,3\n", "road/setiawan-2022/M5-3 a.csv")
    with pytest.raises(DataError, match=r"M5-3 a.csv is not in the publisher's format"):
        load("setiawan-2022", tmp_path)


def test_ferreira_events_are_timed_from_the_trips_start(save, load, tmp_path):
    seconds = 0.3 + np.arange(500) / 50
    for name, lag in (("aceleracaoLinear", 0), ("giroscopio", 0.004)):
        at = seconds + lag
        table = pd.DataFrame(
            {"timestamp": "x", "uptimeNanos": 7e9 + 1e9 * at, "x": at, "y": 0, "z": 0}
        )
        save(table, f"ferreira-2017/17/{name}_terra.csv")
    save(json.dumps({"firstCollectionUptimeNanos": 7e9}), "ferreira-2017/17/viagem.json")
    events = "evento, inicio, fim\nfreada_agressiva,1.99,3.1\nevento_nao_agressivo,4.99,6.1\n"
    save(events, "ferreira-2017/17/groundTruth.csv")
    dataset = load("ferreira-2017", tmp_path)
    assert [dataset.classes[label] for label in dataset.y] == ["aggressive", "normal"]
    assert dataset.X[:, [0, 3], 0].ravel() == pytest.approx([2, 2, 5, 5])


def test_cojocaru_runs(save, load, tmp_path):
    for part in ("train", "test"):
        table = pd.DataFrame(np.ones((460, 6))).assign(Class=np.repeat(["NORMAL", "SLOW"], 230))
        save(table.assign(Timestamp=np.arange(460) // 2), f"cojocaru-2022/{part}_motion_data.csv")
    dataset = load("cojocaru-2022", tmp_path)
    assert np.bincount(dataset.groups).tolist() == [2] * 4 and dataset.official_test.sum() == 4


def test_uah_minutes(save, load, tmp_path):
    for driver, style, gap in [(1, "NORMAL1", 0), (1, "DROWSY", 0), (2, "AGGRESSIVE", 8)]:
        table = np.zeros((1300, 11))
        table[:, 0] = np.arange(1300) / 10 + gap * (np.arange(1300) >= 300)
        table[:, 3:5] = 0.1, 0.2
        table[:, 10] = (0.1 * table[:, 0] + np.pi) % (2 * np.pi) - np.pi
        text = "".join(" ".join(f"{value:.4f}" for value in row) + " \n" for row in table)
        trip = f"UAH-DRIVESET-v1/D{driver}/20151111123124-25km-D{driver}-{style}-MOTORWAY"
        save(text, f"driving/uah-driveset/{trip}/RAW_ACCELEROMETERS.txt")
    dataset = load("uah-driveset", tmp_path)
    assert (dataset.y.tolist(), dataset.groups.tolist()) == ([0, 0, 1], [0, 0, 1])
    assert dataset.X[1, :2, 30] == pytest.approx([1.961, 0.981], abs=1e-3)
    assert dataset.X[1, 3] == pytest.approx(0.1 * np.arange(60), abs=1e-3)


def test_preprocessing_is_decimation_then_a_moving_average():
    values = np.random.default_rng(0).normal(size=(700, 2))
    expected = pd.DataFrame(values[::10]).rolling(10, min_periods=1).mean().to_numpy()
    assert preprocess(np.arange(700) * 0.1, values) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("simulate", "shape", "counts"),
    [(simulate_road, (6, 50), [2695, 189, 96, 199]), (simulate_driving, (5, 60), [119, 119])],
)
def test_simulators_have_the_papers_sizes_for_any_seed(simulate, shape, counts):
    first, again, other = simulate(1), simulate(1), simulate(2)
    assert (first.X == again.X).all() and not (first.X == other.X).any()
    for dataset in (first, other):
        assert (dataset.X.shape[1:], np.bincount(dataset.y).tolist()) == (shape, counts)
        assert dataset.simulated and dataset.name.endswith("-sim")


def test_driving_sim_is_about_as_hard_as_the_papers_data():
    dataset = simulate_driving()
    X = dataset.X.astype(float)
    moments = [X.mean(2), X.std(2), stats.skew(X, 2), stats.kurtosis(X, 2), stats.iqr(X, 2)]
    features = np.hstack([*moments, *np.percentile(X, [25, 50, 75], axis=2)])
    scores = []
    for fold in make_split(dataset).folds:
        train = limit_labels(dataset, fold, 60, 0).train
        model = make_pipeline(StandardScaler(), LogisticRegression())
        model.fit(features[train], dataset.y[train])
        scores.append(
            roc_auc_score(dataset.y[fold.test], model.decision_function(features[fold.test]))
        )
    assert len(set(dataset.groups)) == 40 and 0.75 < np.mean(scores) < 0.9


@pytest.mark.parametrize("suite", SUITES)
def test_every_suite_works_offline_with_no_data(suite, load):
    sources = builtin_sources()
    smoke, quick, paper = (
        set(suite_members(suite, p, sources)) for p in ("smoke", "quick", "paper")
    )
    assert set(COSTLY_HOSTS[suite]) <= smoke <= quick <= paper
    with pytest.raises(Unavailable, match="--data-dir"):
        load(COSTLY_HOSTS[suite][0])
    assert len(load(COSTLY_HOSTS[suite][1]).classes) > 1


def test_loading_a_named_set_imports_nothing_heavy():
    script = (
        "import sys; from augbench.datasets import catalog as c, splits, summary, writers\n"
        "for name in 'GunPoint', 'road-sim', 'driving-sim':\n"
        "    where = c.Locations.from_environment(None)\n"
        "    splits.make_split(c.load_dataset(name, where, c.builtin_sources()))\n"
        "print(sorted({'pandas', 'pooch', 'scipy', 'sklearn', 'sktime'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_wrong_names_get_a_suggestion(load, tmp_path, save):
    for wrong, right in [("gunpoint", "GunPoint"), ("roadsim", "road-sim"), ("Cofee", "Coffee")]:
        with pytest.raises(DataError, match=f"Did you mean '{right}'"):
            load(wrong)
    with pytest.raises(DataError, match=r"Did you mean 'ride.csv'"):
        load(save("").with_name("rid.csv"))
    with pytest.raises(Unavailable):
        load("Coffee")
    with pytest.raises(DataError, match="Did you mean 'road'"):
        suite_members("raod", "quick", builtin_sources())
    with pytest.raises(DataError, match="not a folder"):
        Locations.from_environment(tmp_path / "absent")


def test_a_plugin_joins_suites_and_is_normalised():
    sources = builtin_sources() | {"toy": plugin(TOY)}
    assert "toy" in suite_members("road", "smoke", sources)
    assert suite_members("mine", "quick", sources) == ["toy"]
    dataset = load_dataset("toy", Locations.from_environment(None), sources)
    assert (dataset.name, dataset.X.dtype, dataset.groups.tolist()) == (
        "toy",
        "float32",
        [0, 0, 1, 1],
    )
    assert sources["toy"].description == "A toy."


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ((TOY.X, TOY.y), "must return a Dataset"),
        (replace(TOY, X=TOY.X[:, 0]), "X must be"),
        (replace(TOY, X=TOY.X * np.nan), "case 1 has a value that is missing"),
        (replace(TOY, y=list("abab")), "positions in `classes`"),
        (replace(TOY, y=[1, 2, 1, 2]), "positions in `classes`"),
        (replace(TOY, groups=[0]), "groups must have one value"),
        (replace(TOY, channels=()), "1 channels, but 0"),
        (replace(TOY, official_test=[2, 3, 0, 1]), "official_test"),
    ],
)
def test_what_a_plugin_returns_is_checked(result, message):
    with pytest.raises(DataError, match=f"toy: .*{message}"):
        load_dataset("toy", Locations.from_environment(None), {"toy": plugin(result)})
