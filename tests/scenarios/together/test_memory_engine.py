"""What the two memory packages share, in Codex itself."""

import json

import pytest

from rig import compaction, http_error, say, shell, subagent

BRIDGE = "agentmemory-bridge"
FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def exported(codex):
    return [json.loads(line) for line in codex.command(BRIDGE, "export").stdout.splitlines()]


def test_a_memory_is_told_once_and_again_after_a_compaction(codex):
    codex.install(BRIDGE)
    codex.command(BRIDGE, "save", "--text", FACT)
    with codex.session() as session:
        assert FACT in session.run(prompt=QUESTION).text
        assert FACT not in session.run(prompt=f"Again: {QUESTION}").text
        session.run(compaction(), say("Done."), prompt="Carry on.")
        assert FACT in "".join(session.run(prompt=f"Once more: {QUESTION}").context)
    assert [each["text"] for each in exported(codex)].count(FACT) == 1


def test_only_the_users_own_unpaused_words_are_recorded_as_theirs(codex):
    codex.install(BRIDGE, "--hooks")
    first = codex.run(subagent("A task.", say("A finding.")), say("Done."), prompt="One.")
    codex.command(BRIDGE, "pause")
    codex.run(say("Unheard."), prompt="Paused.", resume=first)
    codex.command(BRIDGE, "resume")
    codex.run(shell("exit 3"), say("It failed."), prompt="Two.", resume=first)
    codex.run(say("Unheard."), prompt="Ephemeral.", args=["--ephemeral"])

    records = exported(codex)
    assert [each["text"] for each in records if each["role"] == "user"] == ["One.", "Two."]
    assert [each["text"] for each in records if "subagent" in each] == ["A finding."]
    assert [each["exit_code"] for each in records if each["role"] == "tool"] == [3]
    assert "Unheard." not in [each["text"] for each in records]


@pytest.mark.real_codex
def test_the_work_of_a_subagent_that_never_finishes_is_kept(codex):
    codex.install(BRIDGE, "--hooks")
    codex.run(subagent("A task.", shell("echo found"), http_error(400)), say("Done."))
    assert [each["input"] for each in exported(codex) if "subagent" in each] == ["echo found"]


@pytest.mark.real_codex
def test_search_works_inside_the_read_only_sandbox(codex):
    codex.command(BRIDGE, "save", "--text", FACT)
    codex.sandbox = "read-only"
    assert FACT in codex.run(shell(f"{BRIDGE} search staging")).outputs[0]
