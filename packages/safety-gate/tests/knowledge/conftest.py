import subprocess
import threading

import pytest

from codex_safety_gate._hookline.core.mcp.tools import Call
from codex_safety_gate.knowledge.tools import TOOLS


@pytest.fixture
def git():
    return lambda *words: subprocess.check_output(["git", *words], text=True)


@pytest.fixture
def shop(home, monkeypatch, git):
    """A repository on the branch `cart`, which is also the current folder."""
    (folder := home / "shop").mkdir()
    monkeypatch.chdir(folder)
    git("init", "-q", "-b", "cart")
    git("commit", "-q", "--allow-empty", "-m", "Start")
    return folder


@pytest.fixture
def tool(shop):
    def run(name, **arguments):
        [found] = [tool for tool in TOOLS if tool.name == name]
        return found.run(Call(found.checked(arguments), {"threadId": "t"}, threading.Event()))

    return run
