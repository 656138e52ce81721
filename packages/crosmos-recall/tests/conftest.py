import json

import pytest

from rig.backends import Crosmos
from rig.backends.harness import Package


@pytest.fixture
def recall(home, monkeypatch):
    return Package("crosmos-recall", home, monkeypatch)


@pytest.fixture
def crosmos(recall):
    with Crosmos(["main", "work"]) as server:
        recall.set(**server.env)
        yield server


@pytest.fixture
def write(home):
    """Writes a JSON file under the home."""

    def write(name, **keys):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(keys))
        return home / name

    return write
