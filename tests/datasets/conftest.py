import numpy as np
import pandas as pd
import pytest

from augbench.datasets.catalog import builtin_sources, load_dataset
from augbench.datasets.reading import Reading
from augbench.datasets.source import Locations


@pytest.fixture
def load(tmp_path_factory):
    """Loads a name or a path offline, with a cache of its own."""
    cache = tmp_path_factory.mktemp("own-cache")

    def load(name, data_dir=None, **options):
        locations = Locations(data_dir, cache, offline=True)
        return load_dataset(str(name), locations, builtin_sources(), Reading(**options))

    return load


@pytest.fixture
def ride():
    """Makes a 50 Hz log with a pothole in rows 100 to 139 of every 200."""

    def ride(rows=1000, seed=0):
        rng, row = np.random.default_rng(seed), np.arange(rows)
        return pd.DataFrame(
            {
                "time": (row / 50).round(2),
                "acc_x": rng.normal(size=rows).round(4),
                "acc_y": rng.normal(size=rows).round(4),
                "event": np.where((row % 200 >= 100) & (row % 200 < 140), "pothole", "flat"),
            }
        )

    return ride


@pytest.fixture
def save(tmp_path):
    """Writes a frame, text or bytes under the test's folder."""

    def save(content, name="ride.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(**{"index": False, **options})
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
