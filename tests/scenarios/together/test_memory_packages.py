"""agentmemory-bridge and crosmos-recall, installed side by side."""

import json

import pytest

from rig import patch, say, shell, wait_for
from rig.backends import Agentmemory, Crosmos, empty_store

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def test_a_turn_is_stored_once_recalled_once_and_sent_to_each_backend(codex):
    codex.install("agentmemory-bridge")
    codex.install("crosmos-recall")
    with Agentmemory() as agentmemory, Crosmos() as crosmos:
        codex.env |= agentmemory.env | crosmos.env
        codex.run(shell("echo tool-output"), say("Understood."), prompt=FACT)
        wait_for(lambda: agentmemory.received("session/end") and crosmos.texts())
        exported = codex.command("crosmos-recall", "export").stdout.splitlines()
        assert [json.loads(line)["role"] for line in exported] == ["user", "tool", "assistant"]
        assert (len(agentmemory.texts()), len(crosmos.texts())) == (3, 2)
        assert "tool-output" not in crosmos.traffic

        assert "".join(codex.run(prompt=QUESTION).context).count(FACT) == 1
        empty_store(codex.home)
        assert "".join(codex.run(prompt=QUESTION).context).count(FACT) == 1
        empty_store(codex.home)


def test_pausing_one_says_that_the_other_still_records(codex):
    codex.install("agentmemory-bridge")
    assert "still records" not in codex.command("agentmemory-bridge", "pause").stdout
    codex.command("agentmemory-bridge", "resume")
    codex.install("crosmos-recall")
    assert "crosmos-recall still records" in codex.command("agentmemory-bridge", "pause").stdout
    assert "still records" not in codex.command("crosmos-recall", "pause").stdout


def test_a_session_from_before_the_install_stays_in_its_project(codex):
    first = codex.run(say("Understood."), prompt=FACT)
    codex.install("crosmos-recall")
    other = codex.home / "other"
    codex.git("init", "-q", other)
    codex.run(say("Fine."), prompt="Go on here.", resume=first, args=["-C", str(other)])
    exported = codex.command("crosmos-recall", "export", "--project", other).stdout.splitlines()
    assert [json.loads(line)["text"] for line in exported] == ["Go on here.", "Fine."]
    assert FACT in codex.command("crosmos-recall", "search", "staging").stdout


@pytest.mark.real_codex
def test_nothing_is_sent_in_doubt_or_to_a_server_that_nobody_chose(codex):
    codex.install("agentmemory-bridge")
    codex.install("crosmos-recall")
    with Agentmemory() as agentmemory, Crosmos() as crosmos:
        codex.env |= crosmos.env
        (codex.codex_home / "crosmos.json").write_text('{"capture_turns": 0}')
        (codex.home / ".agentmemory").mkdir()
        port = agentmemory.url.rpartition(":")[2]
        (codex.home / ".agentmemory/.env").write_text(f"III_REST_PORT={port}")
        with codex.session() as session:
            warnings = "".join(session.run(prompt=FACT).warnings)
        assert "the nearest is captureTurns" in warnings and "Nothing is sent" in warnings
        for name in ("agentmemory-bridge", "crosmos-recall"):
            assert codex.command(name, "sync", check=False).returncode == 1
        assert agentmemory.requests == crosmos.requests == []


@pytest.mark.real_codex
@pytest.mark.slow
def test_a_turn_that_deletes_huge_files_is_captured(codex):
    codex.install("agentmemory-bridge")
    names = [f"{number}.min.js" for number in range(4)]
    codex.write(dict.fromkeys(names, 'var key="a1";' * 446_000))
    codex.run(patch("\n".join(f"*** Delete File: {name}" for name in names)), prompt=FACT)
    wait_for(lambda: "3.min.js" in codex.command("agentmemory-bridge", "export").stdout)
    assert FACT in "".join(codex.run(prompt=QUESTION).context)
