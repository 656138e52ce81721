import json

import pytest

from rig import code, compaction, mcp, say, shell, wait_for
from rig.backends import Crosmos, empty_store

NAME = "crosmos-recall"
FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


@pytest.fixture
def crosmos(codex):
    with Crosmos() as server:
        codex.env |= server.env
        yield server
        empty_store(codex.home)


def another_project(codex):
    codex.git("init", "-q", codex.home / "other")
    return codex.home / "other"


@pytest.mark.main_job
def test_a_fact_reaches_the_next_session_and_no_other_project(codex):
    before = codex.config.read_bytes()
    codex.install(NAME)
    assert codex.config.read_bytes() == before
    codex.run(code(shell("echo checked")), say("Understood."), prompt=FACT)

    assert FACT in "".join(codex.run(prompt=QUESTION).context)
    assert FACT in "".join(codex.run(code(shell("true")), prompt=f"Again: {QUESTION}").context)
    assert "6543" not in codex.run(prompt=QUESTION, cwd=another_project(codex)).text


def test_crosmos_gets_one_exchange_and_gives_it_back_to_an_emptied_store(codex, crosmos):
    codex.install(NAME)
    codex.run(shell("echo tool-output"), say("Understood."), prompt=FACT)
    wait_for(lambda: len(crosmos.texts()) == 2)
    assert "tool-output" not in crosmos.traffic

    empty_store(codex.home)
    assert FACT in "".join(codex.run(code(shell("true")), prompt=QUESTION).context)
    assert "6543" not in codex.run(prompt=QUESTION, cwd=another_project(codex)).text


def test_a_teammate_recalls_only_what_was_said_with_visibility_org(codex, crosmos):
    codex.install(NAME)
    codex.run(say("Understood."), prompt="The staging database has the password hint walrus.")
    wait_for(lambda: len(crosmos.texts()) == 2)
    codex.command(NAME, "settings", "visibility", "org")
    codex.run(say("Understood."), prompt=FACT)
    wait_for(lambda: len(crosmos.texts()) == 4)

    empty_store(codex.home)
    codex.env["CROSMOS_API_KEY"] = crosmos.teammate_key
    run = codex.run(prompt="Which port and password hint does the staging database have?")
    assert FACT in "".join(run.context)
    assert "walrus" not in run.text


def test_a_compaction_sends_what_waits(codex, crosmos):
    def once_it_has_arrived(request):
        wait_for(lambda: FACT in "".join(crosmos.texts()))

    codex.install(NAME)
    run = codex.run(compaction(), once_it_has_arrived, say("Understood."), prompt=FACT)
    assert (
        run.returncode == 0 and crosmos.received("conversations")[0]["session_id"] == run.thread_id
    )


@pytest.mark.real_codex
@pytest.mark.parametrize("mode", [lambda call: call, code], ids=["direct", "code"])
def test_the_skill_saves_a_note_from_inside_the_sandbox(codex, crosmos, mode):
    def nothing_is_stored_yet(request):
        assert "6543" not in codex.command(NAME, "export").stdout

    codex.install(NAME)
    codex.sandbox = "workspace-write"
    codex.env["CROSMOS_VISIBILITY"] = "org"
    save = mode(shell(f"{NAME} save --text '{FACT}'"))
    run = codex.run(save, nothing_is_stored_yet, prompt="Use $crosmos-save for the staging port")
    assert f"{NAME} save --text" in run.text and "Noted" in run.outputs[0]

    wait_for(lambda: crosmos.received("sources"))
    assert crosmos.received("sources")[0]["sources"][0]["visibility"] == "org"
    notes = json.loads(codex.command(NAME, "search", "6543", "--json").stdout)
    assert [(each["role"], each["text"]) for each in notes[:1]] == [("note", FACT)]
    assert sum(FACT in text for text in crosmos.texts()) == 1


def test_mcp_opts_in_to_the_memory_tools(codex, crosmos):
    codex.install(NAME, "--hooks", "--mcp")
    crosmos.plant(FACT)
    run = codex.run(mcp(NAME, "memory_recall", {"query": "staging database"}))
    assert FACT in run.outputs[0]


def test_a_rejected_key_is_reported_once_and_holds_nothing_up(codex, crosmos):
    codex.install(NAME)
    codex.env["CROSMOS_API_KEY"] = "csk_revoked"
    with codex.session() as session:
        turns = [session.run(prompt=FACT), session.run(prompt=QUESTION)]
    (warning,) = [warning for turn in turns for warning in turn.warnings]
    assert "401" in warning and not any(turn.failed_hooks for turn in turns)
