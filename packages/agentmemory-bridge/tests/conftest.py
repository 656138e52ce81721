import pytest

from rig.backends import Agentmemory, PublishedAgentmemory
from rig.backends.harness import Package

SECRET = "a-secret-for-tests"


@pytest.fixture
def bridge(home, monkeypatch):
    return Package("agentmemory-bridge", home, monkeypatch)


@pytest.fixture(
    params=[
        "0.9.29",
        "0.9.31",
        pytest.param("published", marks=[pytest.mark.needs("npm", "node"), pytest.mark.slow]),
    ]
)
def server(request, bridge, tmp_path):
    """Each line of servers, with the bridge pointed at it."""
    if request.param == "published":
        modules = request.getfixturevalue("npm")("@agentmemory/agentmemory")
        server = PublishedAgentmemory(modules, tmp_path, secret=SECRET)
    else:
        server = Agentmemory(request.param, secret=SECRET)
    with server:
        bridge.set(**server.env)
        yield server


@pytest.fixture
def stub(bridge):
    with Agentmemory() as server:
        bridge.set(**server.env)
        yield server
