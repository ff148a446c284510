import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

os.environ["AUGBENCH_OFFLINE"] = "1"
# As in a worker, so that a result made here equals one made through Ray.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
threadpool_limits(1)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and published figures, which the repository does not hold."""
    folder = os.environ.get("AUGBENCH_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("AUGBENCH_TEST_DATA names no folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["AUGBENCH_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def bench(tmp_path):
    """Runs the real command in `tmp_path`. With `wait=False`, gives the running process."""
    started = []

    def run(*arguments, wait=True, **options):
        command = [sys.executable, "-m", "augbench.harness", *map(str, arguments)]
        options = {"cwd": tmp_path, "text": True, "start_new_session": True, **options}
        if wait:
            return subprocess.run(command, capture_output=True, timeout=600, **options)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, **pipes, **options))
        return started[-1]

    yield run
    for process in started:
        process.terminate()


@pytest.fixture
def waves(tmp_path):
    """An .npz file of noisy sine waves, with one class three times the size of the other."""
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [45, 15])
    X = np.sin(np.arange(24) * (0.4 + 0.1 * y[:, None, None])) + rng.normal(0, 1.5, (60, 2, 24))
    np.savez(tmp_path / "waves.npz", X=X.astype(np.float32), y=np.array(["calm", "rough"])[y])
    return tmp_path / "waves.npz"
