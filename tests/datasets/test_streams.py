import numpy as np
import pandas as pd
import pytest

from augbench.datasets import limits
from augbench.datasets.catalog import dataset_from_memory
from augbench.datasets.errors import DataError
from augbench.datasets.readers import delimited, folders
from augbench.datasets.reading import Reading
from augbench.datasets.splits import make_split
from augbench.datasets.summary import summarise


def crosses(dataset, marker_channel=0):
    """Whether any window holds two signs of a channel that the test gave one sign per trip."""
    signs = np.sign(dataset.X[:, marker_channel])
    return bool((signs.min(axis=1) != signs.max(axis=1)).any())


def two_trips(ride):
    first, second = ride(525), ride(525, seed=1)
    return first.assign(acc_x=first.acc_x.abs() + 1), second.assign(acc_x=-second.acc_x.abs() - 1)


def leaky(frame):
    rng, row = np.random.default_rng(0), np.arange(len(frame))
    return frame.assign(
        latitude=52 + np.cumsum(rng.normal(0, 1e-5, len(row))),
        lon=4 + row // 50 * 1e-4,
        distance=np.cumsum(rng.random(len(row))),
        sample_id=row,
        phone=7,
        code=(frame.event == "pothole") * 3,
        remark="dry",
    )


def test_columns_that_could_leak_are_left_out_by_name_or_by_value(ride, save, load):
    frame = leaky(ride())
    named = load(save(frame))
    assert named.channels == ("acc_x", "acc_y")
    assert "latitude, lon, distance (position)" in summarise(named, None)
    bare = load(save(frame, header=False), label="4")
    assert bare.channels == ("2", "3")
    assert bare.rate_hz == pytest.approx(50) and (bare.X == named.X).all()
    assert load(save(frame), channels=("LATITUDE", "2")).channels == ("latitude", "acc_x")


def test_lateral_and_longitudinal_are_not_positions(ride, save, load):
    frame = ride().rename(columns={"acc_x": "accLat", "acc_y": "long_accel"})
    assert load(save(frame)).channels == ("accLat", "long_accel")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "evnt"}, "no column 'evnt'. Did you mean 'event'"),
        ({"label": "9"}, "from 1 to 4"),
        ({"channels": ("acc_x", "event"), "label": "event"}, "named twice"),
        ({"background": "flatt"}, "Did you mean 'flat'"),
        ({"label": "acc_x"}, "too many for classes"),
        ({"window": 1}, "at least 2"),
        ({"stride": 0}, "at least 1"),
        ({"intervals": "absent.csv"}, "no file absent.csv"),
    ],
)
def test_bad_options(options, message, ride, save, load):
    with pytest.raises(DataError, match=message):
        load(save(ride(2000)), **options)


def test_jitter_and_repeated_times_are_not_gaps(ride, save, load):
    frame = ride()
    jittered = frame.time + np.random.default_rng(0).normal(0, 0.008, 1000)
    for time in (jittered, frame.time.round(1), frame.time // 1):
        assert len(load(save(frame.assign(time=time))).y) == 96


@pytest.mark.parametrize("joint", ["clock restarts", "pause", "trip column", "header again"])
def test_no_window_joins_two_trips(joint, ride, save, load):
    first, second = two_trips(ride)
    content = pd.concat([first, second])
    if joint == "pause":
        content = pd.concat([first, second.assign(time=second.time + 600)])
    elif joint == "trip column":
        content = pd.concat([first.assign(trip="a"), second.assign(trip="b")]).drop(columns="time")
    elif joint == "header again":
        content = "".join(trip.drop(columns="time").to_csv(index=False) for trip in (first, second))
    dataset = load(save(content))
    assert len(dataset.y) == 2 * 48 and not crosses(dataset)
    assert (dataset.groups is not None) == (joint == "trip column")


def test_interleaved_devices_are_taken_apart(ride, save, load):
    first, second = two_trips(ride)
    mixed = pd.concat([first.assign(who="ann"), second.assign(who="bob")]).sort_values("time")
    dataset = load(save(mixed), group="who")
    assert len(dataset.y) == 2 * 48 and not crosses(dataset)
    assert dataset.group_names == ("ann", "bob")


def test_short_holes_are_filled_and_long_ones_left_out(ride, save, load):
    frame = ride()
    expected = (frame.acc_x[19] + frame.acc_x[21]) / 2
    frame.loc[20, "acc_x"] = frame.loc[500:529, "acc_y"] = np.nan
    dataset = load(save(frame))
    assert dataset.X[0, 0, 20] == pytest.approx(expected)
    assert dataset.windows.start.tolist() == [*range(0, 451, 10), *range(530, 951, 10)]


def test_unlabelled_rows_are_left_out_unless_they_are_the_background(ride, save, load):
    frame = ride().replace("flat", "")
    assert np.bincount(load(save(frame)).y).tolist() == [66, 30]  # one kind of event
    frame.loc[(frame.index > 500) & (frame.event != ""), "event"] = "bump"
    assert len(load(save(frame), window=20, stride=20).y) == 10
    named = load(save(frame), background="road")
    assert (named.classes, named.background, len(named.y)) == (("road", "bump", "pothole"), 0, 96)


def test_with_no_background_the_majority_wins(ride, save, load):
    frame = ride(900).assign(event=np.tile(np.repeat(["walk", "run", "sit"], 100), 3))
    dataset = load(save(frame))
    assert dataset.background is None
    assert [dataset.classes[dataset.y[index]] for index in (7, 8)] == ["walk", "run"]


def test_events_much_shorter_than_the_window_are_still_found(ride, save, load):
    frame = ride().assign(event=np.where(np.arange(1000) % 200 // 4 == 25, "knock", "road"))
    dataset = load(save(frame))
    assert len(set(dataset.windows.event[dataset.y == dataset.classes.index("knock")])) == 5


def test_pieces_of_a_long_file_join_up(ride, save, load, monkeypatch):
    frame = ride().astype({"acc_x": object}).assign(event=lambda f: f.event.where(f.index > 400))
    frame.loc[700, "acc_x"] = "#DIV/0!"
    whole = load(save(frame))
    monkeypatch.setattr(delimited, "_CELLS_PER_PIECE", 1)
    pieces = load(save(frame))
    assert (whole.X == pieces.X).all() and (whole.y == pieces.y).all()


def test_each_file_is_a_group_and_strays_are_named(ride, save, load, tmp_path):
    for seed in range(3):
        save(ride(seed=seed), f"rides/day{seed}.csv")
    save(ride(seed=0), "rides/day0 (copy).csv")
    save("Rides of 2024, by 3 of us.\n", "rides/README.txt")
    save("", "rides/empty.csv")
    save(b"\0\5\26", "rides/._day0.csv")
    save("name,age\nann,31\n", "rides/riders.csv")
    dataset = load(tmp_path / "rides")
    assert dataset.group_names == ("day0.csv", "day1.csv", "day2.csv")
    summary = summarise(dataset, make_split(dataset))
    for stray in ("day0 (copy).csv", "README.txt", "empty.csv", "riders.csv", "3 folds of 3 files"):
        assert stray in summary


def test_files_may_order_and_spell_their_columns_differently(ride, save, load, tmp_path):
    save(ride(), "rides/a.csv")
    save(ride(seed=1).iloc[:, ::-1].rename(columns=str.upper), "rides/b.csv", sep=";", decimal=",")
    assert (load(tmp_path / "rides").X[96:] == load(save(ride(seed=1))).X).all()
    save(ride(seed=2).drop(columns="event"), "rides/c.csv")
    with pytest.raises(DataError, match=r"c.csv has no column 'event'"):
        load(tmp_path / "rides")


def test_files_of_one_driver_or_one_moment_are_one_group(ride, save, load, tmp_path):
    for index, (driver, hour) in enumerate(
        [("ann", 1), ("ann", 2), ("bob", 3), ("cy", 3), ("di", 4)]
    ):
        frame = ride(seed=index).assign(driver=driver)
        save(frame.assign(time=frame.time + 1.7e9 + 3600 * hour), f"rides/r{hour}_{driver}.csv")

    def count(**options):
        return len(load(tmp_path / "rides", **options).group_names)

    assert (count(), count(group="file"), count(group="driver")) == (3, 5, 4)
    assert (count(group="prefix"), count(group="none")) == (4, 0)


def test_a_file_at_another_rate_is_resampled(ride, save, load, tmp_path):
    for index, (rate, rows) in enumerate([(50, 2000), (50, 2000), (100, 2000)]):
        frame = ride(rows, index).assign(time=np.arange(rows) / rate)
        save(frame.assign(acc_x=np.sin(frame.time)), f"rides/{index}.csv")
    dataset = load(tmp_path / "rides")
    assert dataset.X[dataset.groups == 2][5, 0] == pytest.approx(dataset.X[5, 0], abs=1e-4)


def test_an_impossible_request_is_refused_from_the_first_rows(ride, save, load, monkeypatch):
    monkeypatch.setattr(folders, "_LARGE_BYTES", 0)
    monkeypatch.setattr(folders, "_PREVIEW_ROWS", 400)
    monkeypatch.setattr(limits, "MAX_CASE_BYTES", 10**6)
    path = save(ride(5000).to_csv(index=False) + "1,2,3,4,5,6,7\n")  # never reached
    with pytest.raises(DataError, match="longer --stride"):
        load(path, window=100, stride=1)


def test_parquet_and_frames_read_as_the_csv_does(ride, save, load, tmp_path):
    frame = ride()
    expected = load(save(frame))
    timed = frame.assign(time=pd.to_datetime(frame.time, unit="s", utc=True)).astype(
        {"event": "category"}
    )
    timed.to_parquet(tmp_path / "ride.parquet")
    values, before = frame[["acc_x", "acc_y"]].to_numpy(), frame.copy()
    for dataset in (
        load(tmp_path / "ride.parquet"),
        dataset_from_memory(frame),
        dataset_from_memory(timed.set_index("time")),
        dataset_from_memory(frame.drop(columns="event"), frame.event),
        dataset_from_memory(values, frame.event, reading=Reading(window=50)),
    ):
        assert (dataset.X == expected.X).all() and (dataset.y == expected.y).all()
    assert frame.equals(before)
    assert len(dataset_from_memory([frame, ride(seed=1)]).group_names) == 2
