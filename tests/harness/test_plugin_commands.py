import pandas as pd

THREE_KINDS = '''
    from augbench.datasets.dataset import Dataset
    from augbench.datasets.source import Source

    class Hum(Transform):
        """Adds a hum."""
        name = "hum"
        level: float = 0.25
        def transform(self, X, real, rng):
            return X + self.level * real.spread * rng.normal(size=(len(X), 1, 1))

    class Centroid(Classifier):
        """Nearest class mean."""
        name = "centroid"
        def fit(self, train, rng):
            weights = np.eye(train.n_classes)[train.y].T * train.weights
            means = weights @ train.X.reshape(len(train), -1) / (weights.sum(1)[:, None] + 1e-9)
            return lambda X: -((X.reshape(len(X), 1, -1) - means) ** 2).sum(2)

    class Noise(Source):
        name = "noise-sim"
        def load(self, locations):
            X = np.random.default_rng(0).normal(size=(40, 1, 12)).astype(np.float32)
            return Dataset(self.name, X, np.arange(40) % 2, ("a", "b"), ("x",), simulated=True)
'''


def test_one_file_adds_a_method_a_classifier_and_a_dataset(command, plugin):
    file = plugin(THREE_KINDS)
    listed = command("list", "--plugin", file).stdout
    assert all(text in listed for text in ("Adds a hum.", "level=0.25", "centroid", "noise-sim"))
    checked = command("check-plugin", file)
    assert checked.returncode == 0, checked.stdout
    done = command("run", "--plugin", file, "--methods", "hum", "--classifiers", "centroid")
    assert done.returncode == 0, done.stdout
    rows = pd.read_csv("results/scores.csv")[["dataset", "method", "classifier"]]
    assert ["noise-sim", "hum", "centroid"] in rows.to_numpy().tolist()


def test_check_plugin_fails_a_method_that_returns_its_input(command, plugin):
    file = plugin("""
        class Same(Transform):
            name = "same"
            def transform(self, X, real, rng):
                return X
    """)
    done = command("check-plugin", file)
    assert (done.returncode, "FAIL same" in done.stdout) == (1, True)


def test_a_plugin_cannot_take_a_built_in_name(command, plugin):
    file = plugin("""
        class Jitter(Transform):
            name = "jitter"
    """)
    assert "'jitter' is taken" in command("list", "--plugin", file).stdout


def test_entry_points_load_and_a_broken_one_stops_no_other(command, plugin, tmp_path, monkeypatch):
    plugin(THREE_KINDS, "installed_plugin.py")
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    points = "[augbench.plugins]\nbad = absent_module\ngood = installed_plugin\n"
    (info / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    listed = command("list").stdout
    assert "Adds a hum." in listed
    assert "bad did not load" in listed
