import os
from pathlib import Path

import pytest

os.environ["AUGBENCH_OFFLINE"] = "1"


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
