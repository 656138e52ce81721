import json

import pytest

from rig import NEWEST, STUB, code, mcp, patch, say, shell, wait_for
from rig.backends import empty_store

NAME = "agentmemory-bridge"
FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def another_project(codex):
    codex.git("init", "-q", codex.home / "other")
    return codex.home / "other"


def is_delivered(codex):
    return lambda: json.loads(codex.command(NAME, "status", "--json").stdout)["backlog"] == 0


@pytest.mark.main_job
def test_a_fact_reaches_the_next_session_and_no_other_project(codex):
    codex.install(NAME)
    codex.run(code(shell("echo checked")), say("Understood."), prompt=FACT)

    assert FACT in "".join(codex.run(prompt=QUESTION).context)
    assert FACT in "".join(codex.run(code(shell("true")), prompt=f"Again: {QUESTION}").context)
    assert "6543" not in codex.run(prompt=QUESTION, cwd=another_project(codex)).text


def test_the_server_gets_the_session_and_gives_it_back_to_an_emptied_store(codex, server):
    def once_the_server_has(text):
        return lambda request: wait_for(lambda: text in "".join(server.texts())) and None

    codex.install(NAME)
    calls = shell("echo first-result"), shell("echo broken; exit 3"), patch("*** Add File: a\n+hi")
    first = codex.run(*calls, once_the_server_has("first-result"), say("Understood."), prompt=FACT)
    codex.run(code(*calls[:2]), say("The same again."), prompt="Once more", resume=first)
    wait_for(lambda: len(server.texts()) == 9 and len(server.received("session/end")) >= 1)
    wait_for(is_delivered(codex))

    turn = ["conversation", "command_run", "error"]
    kinds = [*turn, "file_edit", "other", *turn, "other"]
    assert [each["type"] for each in server.observations()] == kinds
    (session,) = server.sessions()
    assert (session["id"], session["status"]) == (first.thread_id, "completed")
    assert len(server.received("session/start")) == 1

    empty_store(codex.home)
    assert FACT in "".join(codex.run(code(shell("true")), prompt=QUESTION).context)
    assert "6543" not in codex.run(prompt=QUESTION, cwd=another_project(codex)).text


@pytest.mark.hosts(STUB, NEWEST)
def test_stop_ends_only_a_turn(codex, server):
    codex.install(NAME)
    with codex.session() as session:
        turns = [session.run(say("One."), prompt="First"), session.run(say("Two."), prompt="Next")]
        wait_for(lambda: len(server.texts()) == 4)
        assert [each["status"] for each in server.sessions()] == ["active"]
    wait_for(lambda: [each["status"] for each in server.sessions()] == ["completed"])
    assert not any(turn.failed_hooks or turn.warnings for turn in turns)


@pytest.mark.hosts(STUB, NEWEST)
def test_the_memory_tools(codex, server):
    codex.install(NAME)
    saved = codex.run(mcp(NAME, "memory_save", {"content": FACT, "concepts": "postgres"}))
    assert "Saved note" in saved.outputs[0]
    wait_for(lambda: [note["content"] for note in server.notes()] == [FACT])
    wait_for(is_delivered(codex))

    empty_store(codex.home)
    query = {"query": "staging database"}
    tools = mcp(NAME, "memory_recall", query), mcp(NAME, "memory_smart_search", query)
    found = codex.run(*tools, mcp(NAME, "memory_sessions"), prompt="Look it up")
    assert [FACT in output for output in found.outputs] == [True, True, False]
    codex.command(NAME, "sync")
    assert sum(FACT in text for text in server.texts()) == 1  # Results are not captured again.
