import json

import pytest

from rig import code, mcp, patch, say, shell, wait_for
from rig.backends import empty_store

NAME = "agentmemory-bridge"
FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def another_project(codex):
    codex.git("init", "-q", codex.home / "other")
    return codex.home / "other"


def is_delivered(codex):
    return lambda: json.loads(codex.command(NAME, "status", "--json").stdout)["backlog"] == 0


def once_it_has(server, text):
    """A step that holds the turn up until the server has this text."""
    return lambda request: wait_for(lambda: text in "".join(server.texts())) and None


@pytest.mark.main_job
def test_a_fact_reaches_the_next_session_and_no_other_project(codex):
    codex.install(NAME)
    codex.run(code(shell("echo checked")), say("Understood."), prompt=FACT)

    assert FACT in "".join(codex.run(prompt=QUESTION).context)
    assert FACT in "".join(codex.run(code(shell("true")), prompt=f"Again: {QUESTION}").context)
    assert "6543" not in codex.run(prompt=QUESTION, cwd=another_project(codex)).text


def test_the_server_gets_the_session_and_gives_it_back_to_an_emptied_store(codex, server):
    codex.install(NAME)
    works, fails = shell("echo first-result"), shell("echo broken; exit 3")
    edit = patch("*** Add File: a\n+hi")
    steps = code(works), once_it_has(server, "first-result"), code(fails, edit)
    first = codex.run(*steps, say("Understood."), prompt=FACT)
    codex.run(code(works, fails), say("The same again."), prompt="Once more", resume=first)
    wait_for(lambda: len(server.texts()) == 9 and server.sessions()[0]["status"] == "completed")
    wait_for(is_delivered(codex))

    turn = ["conversation", "command_run", "error"]
    kinds = [*turn, "file_edit", "other", *turn, "other"]
    assert [each["type"] for each in server.observations()] == kinds
    assert [each["id"] for each in server.sessions()] == [first.thread_id]
    assert len(server.received("session/start")) == 1

    empty_store(codex.home)
    assert FACT in "".join(codex.run(prompt=QUESTION).context)
    assert "6543" not in codex.run(prompt=QUESTION, cwd=another_project(codex)).text


def test_stop_ends_only_a_turn(codex, server):
    codex.install(NAME)
    with codex.session() as session:
        steps = shell("echo a-result"), once_it_has(server, "a-result"), say("One.")
        turns = [session.run(*steps, prompt="First"), session.run(say("Two."), prompt="Next")]
        wait_for(lambda: len(server.texts()) == 5)
        assert [each["status"] for each in server.sessions()] == ["active"]
    wait_for(lambda: [each["status"] for each in server.sessions()] == ["completed"])
    assert not any(turn.failed_hooks or turn.warnings for turn in turns)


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
