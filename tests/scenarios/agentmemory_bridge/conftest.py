import pytest

from rig.backends import Agentmemory, PublishedAgentmemory, empty_store


@pytest.fixture(
    params=[
        "stub",
        pytest.param("published", marks=[pytest.mark.needs("npm", "node"), pytest.mark.slow]),
    ]
)
def server(request, codex, tmp_path):
    if request.param == "published":
        modules = request.getfixturevalue("npm")("@agentmemory/agentmemory")
        server = PublishedAgentmemory(modules, tmp_path, secret="a-secret-for-tests")
    else:
        server = Agentmemory("0.9.31", secret="a-secret-for-tests")
    with server:
        codex.env |= server.env
        yield server
        empty_store(codex.home)
