import numpy as np
import pandas as pd
import pytest

from augbench.datasets.errors import DataError

STARTS = np.array([2, 6, 10, 14])
LABELS = ["brake", "turn", "Brake ", "turn"]
NOON = pd.Timestamp("2024-03-04 12:00")


def clock(seconds, form, hours=0):
    return (
        NOON + pd.to_timedelta(np.round(1000 * np.array(seconds)) + 3.6e6 * hours, "ms")
    ).strftime(form)


ISO = "%Y-%m-%d %H:%M:%S.%f"
# The stream's times and the intervals' times, from seconds.
AXES = {
    "seconds": (lambda s: s, lambda s: s),
    "both in milliseconds": (lambda s: np.round(1000 * s) + 5e5, lambda s: 1000 * s + 5e5),
    "seconds against milliseconds": (lambda s: np.round(1000 * s), lambda s: s),
    "seconds against a clock": (lambda s: clock(s, ISO), lambda s: s),
    "two spellings": (lambda s: clock(s, ISO), lambda s: clock(s, "%d %b %Y %H:%M:%S")),
    "two zones": (lambda s: clock(s, ISO + "Z"), lambda s: clock(s, ISO + "+02:00", 2)),
    "one zone": (lambda s: clock(s, ISO + "+02:00"), lambda s: clock(s, ISO)),
    "times of day": (lambda s: clock(s, ISO + "+02:00"), lambda s: clock(s, "%H:%M:%S")),
    "video times": (lambda s: clock(s, ISO), lambda s: [f"0:{second:02}" for second in s]),
}


def table(axis=lambda s: s, **more):
    return pd.DataFrame({"start": axis(STARTS), "end": axis(STARTS + 2), "label": LABELS, **more})


@pytest.fixture
def bare(ride):
    return lambda seed=0: ride(seed=seed).drop(columns="event")


@pytest.mark.parametrize("axes", AXES)
def test_intervals_label_exactly_their_rows(axes, bare, save, load):
    of_stream, of_intervals = AXES[axes]
    path = save(bare().assign(time=lambda f: of_stream(f.time.to_numpy())))
    dataset = load(
        path, intervals=str(save(table(of_intervals), "events.csv")), window=100, stride=1
    )
    assert dataset.windows.start.tolist() == [100, 300, 500, 700]
    assert (dataset.classes, dataset.y.tolist()) == (("brake", "turn"), [0, 1, 0, 1])


def test_durations_row_numbers_and_no_header(bare, save, load):
    timed, untimed = save(bare()), save(bare().drop(columns="time"), "untimed.csv")
    for path, intervals in [
        (timed, table().drop(columns="end").assign(duration=2).to_csv(index=False)),
        (timed, table().to_csv(index=False, header=False)),
        (untimed, table(lambda s: 50 * s).to_csv(index=False)),
    ]:
        dataset = load(path, intervals=str(save(intervals, "events.csv")), window=100, stride=1)
        assert dataset.windows.start.tolist() == [100, 300, 500, 700]


def test_long_intervals_in_seconds_are_not_taken_for_milliseconds(ride, save, load):
    path = save(ride(10_000).drop(columns="event").assign(time=np.arange(10_000) * 20))
    events = save("start,end,label\n0,90,a\n100,190,b\n", "events.csv")
    assert load(path, intervals=str(events), window=4500).windows.start.tolist() == [0, 5000]


def test_background_fills_the_time_between(bare, save, load):
    dataset = load(save(bare()), intervals=str(save(table(), "events.csv")), background="calm")
    assert (dataset.classes[dataset.background], len(dataset.y)) == ("calm", 96)


def test_one_table_for_several_files_must_name_them(bare, save, load, tmp_path):
    save(bare(0), "rides/a.csv"), save(bare(1), "rides/b.csv")
    with pytest.raises(DataError, match="add a column 'file'"):
        load(tmp_path / "rides", intervals=str(save(table(), "rides/events.csv")))
    save(table(file=["a.csv", "A", "b", "rides/b.csv"]), "rides/events.csv")
    assert load(tmp_path / "rides", window=100).groups.tolist() == [0, 0, 1, 1]


def test_a_table_beside_each_recording(bare, save, load, tmp_path):
    for index in (1, 10):
        save(bare(index), f"rides/ride{index}.csv")
        save(table()[: 1 + index], f"rides/ride{index}_labels.csv")
    assert load(tmp_path / "rides", window=100).groups.tolist() == [0, 0, 1, 1, 1, 1]


def test_trips_in_one_file(bare, save, load):
    path = save(pd.concat([bare(0).assign(trip=1), bare(1).assign(trip=2)]))
    dataset = load(path, intervals=str(save(table(trip=[1, 2, 2, 2]), "events.csv")), window=100)
    assert dataset.groups.tolist() == [0, 1, 1, 1]
    with pytest.raises(DataError, match="time starts again"):
        load(path, intervals=str(save(table(), "events.csv")))


def test_a_file_for_each_sensor_is_joined_by_time(bare, save, load, tmp_path):
    for trip in (1, 2):
        for sensor, lag in (("acc", 0), ("gyro", 0.005)):
            frame = bare(trip).assign(time=lambda f, lag=lag: f.time + 9000 + lag)
            save(frame.assign(acc_x=np.sin(frame.time)), f"trips/{trip}/{sensor}.csv")
        save(table(), f"trips/{trip}/truth.csv")
    dataset = load(tmp_path / "trips", intervals="truth.csv")
    assert len(dataset.channels) == 4 and len(dataset.group_names) == 2
    assert np.abs(dataset.X[:, 0] - dataset.X[:, 2]).max() < 1e-3


def test_rows_in_two_classes_are_left_out(bare, save, load):
    path = save("start,end,label\n0,4,a\n2,6,b\n", "events.csv")
    assert load(save(bare()), intervals=str(path), window=100).windows.start.tolist() == [0, 200]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,2,a\n5,3,b", "row 3, column end"),
        (",2,a\n3,5,b", "row 2"),
        ("900,950,a", "no interval lies"),
    ],
)
def test_bad_intervals(rows, message, bare, save, load):
    with pytest.raises(DataError, match=message):
        load(save(bare()), intervals=str(save(f"start,end,label\n{rows}\n", "events.csv")))
