import pytest

from .hosts import Network, missing


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    if reason := missing():
        pytest.skip(reason)
    network = Network(tmp_path_factory.mktemp("hosts"))
    yield network
    network.close()
