"""A project stays one thing while its remote, folder and switches change."""

import json
import sqlite3

import pytest

from rig import say, shell
from rig.backends import Crosmos

pytestmark = pytest.mark.real_codex

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def exported(codex, cwd=None):
    lines = codex.command("crosmos-recall", "export", cwd=cwd).stdout.splitlines()
    return [json.loads(line)["text"] for line in lines]


def test_memory_follows_a_new_remote_and_a_move_and_is_then_forgotten(codex):
    codex.install("crosmos-recall")
    codex.run(say("Understood."), prompt=FACT)
    codex.git("remote", "add", "origin", "https://git.example/team/shop")
    moved = codex.project.rename(codex.home / "moved")
    assert FACT in "".join(codex.run(prompt=QUESTION, cwd=moved).context)
    forgot = codex.command("crosmos-recall", "forget", "--all", "--yes", cwd=moved).stdout
    assert "Forgot 4 records." in forgot
    assert exported(codex, moved) == []


def test_a_pause_outlasts_a_new_remote_and_an_emptied_file(codex):
    codex.install("crosmos-recall")
    with Crosmos() as crosmos:
        codex.env |= crosmos.env
        codex.command("crosmos-recall", "pause", "--here")
        first = codex.run(prompt="The first hidden turn.")
        codex.git("remote", "add", "origin", "https://git.example/team/shop")
        codex.run(prompt="The second hidden turn.", resume=first)
        next(codex.home.rglob("crosmos-recall/pauses.json")).write_text("")
        codex.run(prompt="The third hidden turn.", resume=first)
        codex.command("crosmos-recall", "resume")
        codex.run(say("Understood."), prompt=FACT, resume=first)
        codex.command("crosmos-recall", "sync")
        assert exported(codex) == [FACT, "Understood."]
        assert "6543" in crosmos.traffic
        assert "hidden" not in crosmos.traffic


def test_an_exclusion_outlasts_a_rename(codex):
    codex.install("crosmos-recall")
    codex.command("crosmos-recall", "exclude")
    moved = codex.project.rename(codex.home / "moved")
    codex.run(prompt=FACT, cwd=moved)
    assert exported(codex, moved) == []


def test_a_broken_setting_deletes_no_tool_call(codex):
    codex.install("agentmemory-bridge")
    codex.command("agentmemory-bridge", "settings", "toolDays", "365")
    codex.run(shell("echo walrus"))
    db = sqlite3.connect(next(codex.home.rglob("memory.db")), isolation_level=None)
    db.execute("UPDATE records SET stored = stored - 40 * 86400")
    db.close()
    next(codex.home.rglob("agentmemory-bridge/settings.json")).write_text('{"toolDays": 365,}')
    with codex.session() as session:
        assert "not valid JSON" in "".join(session.run().warnings)
    assert "walrus" in codex.command("agentmemory-bridge", "search", "walrus").stdout
