"""Cases that are already cut: archives, clips, arrays, and the files that `augment` writes."""

import numpy as np
import pandas as pd
import pytest
from sktime.datasets import load_from_tsfile

from augbench.datasets.catalog import dataset_from_memory
from augbench.datasets.errors import DataError
from augbench.datasets.splits import make_split
from augbench.datasets.writers import write_augmented

X = np.random.default_rng(0).normal(size=(12, 2, 16)).astype(np.float32)
Y = ["a", "b"] * 6
TS_HEADER = "@problemName p\n@classLabel true a b\n@data\n"


def test_bundled_sets_match_sktimes_parser(load):
    from sktime.datasets import load_basic_motions

    theirs, labels = load_basic_motions(return_type="numpy3D")
    ours = load("BasicMotions")
    assert (theirs.astype(np.float32) == ours.X).all()
    assert [ours.classes[label].lower() for label in ours.y] == [name.lower() for name in labels]
    assert ours.official_test.tolist() == [False] * 40 + [True] * 40


def test_every_layout_gives_the_same_set(shared, load):
    folders = sorted((shared / "data/ucr-formats").glob("*/*"))
    assert len(folders) == 12
    for folder in folders:
        other, usual = load(folder), load(folder.name.replace("_", ""), shared / "data")
        assert (other.X.shape, other.classes) == (usual.X.shape, usual.classes), folder
        assert (other.official_test == usual.official_test).all()
        assert np.bincount(other.y).tolist() == np.bincount(usual.y).tolist()
        if folder.name not in ("Chinatown", "PickupGestureWiimoteZ"):  # other releases
            assert (other.y == usual.y).all() and np.abs(other.X - usual.X).max() < 1e-3, folder


@pytest.mark.parametrize("name", ["SonyAIBORobotSurface1", "ECG200", "Earthquakes"])
def test_nearest_neighbour_accuracy_is_the_published_one(name, shared, load):
    dataset = load(name, shared / "data")
    fold, flat = make_split(dataset).folds[0], dataset.X[:, 0].astype(float)
    distances = (flat[fold.train] ** 2).sum(axis=1) - 2 * flat[fold.test] @ flat[fold.train].T
    accuracy = (dataset.y[fold.train][distances.argmin(axis=1)] == dataset.y[fold.test]).mean()
    published = pd.read_csv(shared / "published/default_split_accuracy.csv", index_col=0)
    assert round(accuracy, 4) == published.loc[name, "nn_euclidean"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.ts", TS_HEADER + "0,?,2:a\n0,2:b\n0,.5,1,1.5,2:a\n"),
        (
            "p.ts",
            TS_HEADER
            + "(1 May 00:00,0),(1 May 00:01,2):a\n(0,0),(1,1),(2,2):b\n(0,0),(1,?),(2,2):a\n",
        ),
        ("P_TRAIN.tsv", "a\t0\t\t2\tNaN\tNaN\nb\t0\t2\tNaN\tNaN\tNaN\na\t0\t.5\t1\t1.5\t2\n"),
        ("P_TRAIN.txt", "  a  0 1 2\r\n\r\n  b 0 1  2\r\n A 0 1 2 \r\n"),
        ("P_TRAIN", "a;0,0;1,0;2,0\nb;0;1;2\na;0,0;1,0;2,0\n"),
        (
            "p.arff",
            "% c\n"
            + "@attribute x numeric\n" * 3
            + "@attribute c {a,b}\n@DATA\n0,?,2,a\n0,1,2,'b'\n0,1,2,a\n",
        ),
    ],
)
def test_holes_are_filled_and_ragged_series_stretched(name, text, save, load):
    dataset = load(save(text, name))
    assert dataset.X.tolist() == [[[0, 1, 2]]] * 3
    assert (dataset.classes, dataset.y.tolist()) == (("a", "b"), [0, 1, 0])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,2:a\n1,x:b", "line 5, column 2: 'x' is not a number"),
        ("1,2:a\n1,2", "line 5.*cut short"),
        ("1,2:a\n1,2:3,4:b", "case 2 has 2 channels"),
        ("1,2:a\n?,?:b", "case 2 is empty"),
    ],
)
def test_a_parse_error_names_the_place_and_deletes_nothing(rows, message, save, load, tmp_path):
    files = [
        save(TS_HEADER + text, f"ucr/P/P_{part}.ts")
        for part, text in [("TRAIN", rows), ("TEST", "1,2:a")]
    ]
    with pytest.raises(DataError, match=message):
        load("P", tmp_path)
    assert all(file.exists() for file in files)


@pytest.fixture
def clips(save, tmp_path):
    for index in range(6):
        time = np.linspace(0, 1, 21 + 10 * (index % 3))
        frame = pd.DataFrame({"time": time, "x": np.sin(6 * time) + index, "subject": index // 2})
        save(frame, f"clips/{'wave' if index % 2 else 'tap'}/{index}.csv")
    return tmp_path / "clips"


def test_a_folder_per_class(clips, load):
    dataset = load(clips)
    assert (dataset.classes, dataset.channels) == (("tap", "wave"), ("x",))
    expected = np.sin(np.linspace(0, 6, 31)) + np.array([[0], [2], [4], [1], [3], [5]])
    assert np.abs(dataset.X[:, 0] - expected).max() < 0.02
    assert dataset.groups.tolist() == [0, 1, 2, 0, 1, 2]


@pytest.mark.parametrize("layout", ["{kind}/user{user}", "user{user}/{kind}"])
def test_another_level_of_folders_names_the_subjects(layout, save, load, tmp_path):
    for index, case in enumerate(X):
        folder = layout.format(kind=Y[index], user=index // 4)
        save(pd.DataFrame(case.T, columns=["x", "z"]), f"clips/{folder}/{index}.csv")
    dataset = load(tmp_path / "clips")
    assert (dataset.classes, np.bincount(dataset.groups).tolist()) == (("a", "b"), [4, 4, 4])


def test_train_and_test_folders_are_an_official_split(save, load, tmp_path):
    for index, case in enumerate(X):
        folder = f"{'test' if index < 4 else 'train'}/{Y[index]}"
        save(pd.DataFrame(case.T), f"clips/{folder}/{index}.csv", header=False)
    dataset = load(tmp_path / "clips")
    assert (dataset.classes, len(make_split(dataset).folds[0].test)) == (("a", "b"), 4)


def test_folders_are_no_classes_where_the_files_have_labels(ride, save, load, tmp_path):
    for day in (1, 2):
        save(ride(seed=day).rename(columns={"event": "surface"}), f"rides/day{day}/ride.csv")
    assert load(tmp_path / "rides").classes == ("flat", "pothole")


def test_clips_can_be_cut_into_windows(clips, load):
    dataset = load(clips, window=10, stride=10, group="file")
    assert np.bincount(dataset.groups).tolist() == [2, 4, 3, 3, 2, 4]
    assert dataset.background is None


def test_a_case_on_each_row(save, load):
    frame = pd.DataFrame(X[:, 0]).assign(label=Y)
    for dataset in (load(save(frame)), load(save(frame, header=False), label="17")):
        assert (X[:, :1] == dataset.X).all()


def test_arrays_lists_and_frames():
    nested = pd.DataFrame({"p": map(pd.Series, X[:, 0]), "q": map(pd.Series, X[:, 1])})
    frames = [pd.DataFrame(case.T) for case in X]
    for data in (X, X.tolist(), list(X), nested, frames, pd.concat(dict(enumerate(frames)))):
        dataset = dataset_from_memory(data, pd.Series(Y, index=range(5, 17)), list("xxxyyyzzzwww"))
        assert (dataset.X == X).all() and dataset.y.tolist() == [0, 1] * 6
        assert dataset.group_names == ("w", "x", "y", "z")
    for data in (X[:, 0], pd.DataFrame(X[:, 0]), X[:, 0].tolist()):
        assert (X[:, :1] == dataset_from_memory(data, np.array([[10], [9]] * 6)).X).all()
    assert dataset_from_memory(X, [10.0, 9.0] * 6).classes == ("9", "10")
    assert dataset_from_memory([[1, 2], [1, 2, 3, 4], [1, 2, 3]], [0, 1, 0]).X.shape == (3, 1, 3)


@pytest.mark.parametrize(
    ("data", "y", "message"),
    [
        (X, None, "needs labels"),
        (X, Y[:5], "12 cases"),
        (X, 3, "12 cases"),
        (X[None], Y, "must be numbers"),
        (X[:, 0, 0], Y, "must be numbers"),
        (X.astype(str).astype(object) + "m", Y, "must be numbers"),
        (X.astype(float) * 1e300, Y, "too large"),
        (X[:, :, :1], Y, "2 or more steps"),
        ([], [], "no cases"),
    ],
)
def test_bad_arrays(data, y, message):
    with pytest.raises(DataError, match=message):
        dataset_from_memory(data, y)


def test_npz_files_never_unpickle(load, tmp_path):
    np.savez(tmp_path / "d.npz", X=X, y=np.array(Y, object))
    with pytest.raises(DataError, match="Python objects"):
        load(tmp_path / "d.npz")
    np.savez(tmp_path / "d.npz", X=X, y=np.array(Y, "S"))
    assert load(tmp_path / "d.npz", channels=("2",)).classes == ("a", "b")
    with pytest.raises(DataError, match="--window does not apply"):
        load(tmp_path / "d.npz", window=4)


def augmented(dataset, path):
    more = np.concatenate([dataset.X, dataset.X[:3] + 1])
    synthetic = np.arange(len(more)) >= len(dataset.y)
    write_augmented(path, dataset, more, np.r_[dataset.y, dataset.y[:3]], synthetic)
    return more


@pytest.mark.parametrize("suffix", [".npz", ".ts", ".csv"])
def test_written_files_read_back_and_split_as_their_source(suffix, ride, save, load, tmp_path):
    frame = ride().replace({"flat": "=1+1", "pothole": 'hole: "big", 50%'})
    source = load(save(frame.rename(columns={"acc_x": "@x"})))
    augmented(source, tmp_path / f"out{suffix}")
    back = load(tmp_path / f"out{suffix}")
    assert (back.classes, back.channels) == (source.classes, source.channels)
    assert (back.X == source.X).all() and (back.y == source.y).all()
    assert back.background == source.background == 0
    assert "3 synthetic cases" in " ".join(back.notes)
    for ours, theirs in zip(make_split(back).folds, make_split(source).folds, strict=True):
        assert ours.train.tolist() == theirs.train.tolist()


def test_other_tools_can_read_the_written_files(tmp_path):
    dataset = dataset_from_memory(X, ["=a", "-1"] * 6, np.arange(12) // 3)
    for suffix in ("ts", "csv", "npz"):
        more = augmented(dataset, tmp_path / f"out.{suffix}")
    theirs, _ = load_from_tsfile(str(tmp_path / "out.ts"), return_data_type="numpy3D")
    assert (theirs.astype(np.float32) == more).all()
    table = pd.read_csv(tmp_path / "out.csv")
    assert set(table.label) == {"'=a", "-1"} and table.synthetic.sum() == 3 * 16
    with np.load(tmp_path / "out.npz") as stored:
        assert (stored["X"] == more).all() and stored["y"][:2].tolist() == ["=a", "-1"]
        assert stored["groups"][-4:].tolist() == [3, -1, -1, -1]


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "out.npz").write_text("old")
    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(DataError, match="No space left"):
        augmented(dataset_from_memory(X, Y), tmp_path / "out.npz")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
