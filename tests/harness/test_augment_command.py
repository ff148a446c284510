import numpy as np
import pytest

HELPS = """
    class Knows(Augmenter):
        name = "knows"
        level: float = 0.0
        def generate(self, real, state, label, count, rng):
            wave = np.sin(np.arange(24) * (0.4 + 0.1 * label))
            return wave + self.level * rng.normal(size=(count, *real.X.shape[1:]))
"""


def test_real_rows_come_first_unchanged_and_synthetic_ones_are_flagged(command, waves):
    assert command("augment", waves, "--method", "smote", "--out", "more.npz").returncode == 0
    real, more = np.load(waves), np.load("more.npz")
    assert more["synthetic"].tolist() == [False] * 60 + [True] * 30
    assert np.array_equal(more["X"][:60], real["X"])
    assert more["y"].tolist() == [*real["y"], *["rough"] * 30]


def test_an_archive_sets_test_rows_stay_out_of_the_file(command):
    command("augment", "GunPoint", "--method", "jitter", "--ratio", "1", "--out", "more.npz")
    assert len(np.load("more.npz")["X"]) == 2 * 50


def test_from_uses_the_winners_exact_settings_but_never_loads_its_plugin(command, plugin):
    rng = np.random.default_rng(1)
    y = np.repeat([0, 1], [300, 100])
    X = np.sin(np.arange(24) * (0.4 + 0.1 * y[:, None, None])) + rng.normal(0, 2, (400, 2, 24))
    np.savez("hard.npz", X=X, y=y)
    mine = ["--plugin", plugin(HELPS)]
    study = ["--methods", "knows", "--set", "knows.level=0.01", "--ratios", "0.5"]
    command("run", "--dataset", "hard.npz", "--classifiers", "1nn", "--repeats", 3, *study, *mine)
    augment = ["augment", "hard.npz", "--from", "results", "--out", "more.npz"]
    assert "unknown method 'knows'" in command(*augment).stderr
    assert "(knows, ratio 0.5)" in command(*augment, *mine).stdout
    more = np.load("more.npz")
    assert more["X"][400:550].std(axis=0).mean() == pytest.approx(0.01, rel=0.1)


def test_from_names_no_winner_where_nothing_helped(command, waves):
    command("run", "--dataset", waves, "--methods", "duplicate", "--classifiers", "1nn")
    done = command("augment", waves, "--from", "results", "--out", "more.npz")
    assert (done.returncode, "no method to help" in done.stderr) == (2, True)
