import pytest

from rig.backends import Agentmemory, Crosmos
from rig.backends.harness import Package

BACKENDS = {"agentmemory-bridge": Agentmemory, "crosmos-recall": Crosmos}


@pytest.fixture(params=BACKENDS)
def package(request, home, monkeypatch):
    package = Package(request.param, home, monkeypatch)
    package.set(CROSMOS_CAPTURE_TURNS=1)
    yield package
    package.empty_store()


@pytest.fixture
def backend(package):
    with BACKENDS[package.name]() as backend:
        package.set(**backend.env)
        yield backend


@pytest.fixture
def other_backend(package):
    with BACKENDS[package.name]() as backend:
        yield backend
