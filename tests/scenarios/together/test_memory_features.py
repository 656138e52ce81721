"""Pins, picking up, known errors, plans, reverts and history, in Codex itself."""

import json

import pytest

from rig import code, compaction, mcp, patch, say, shell

BRIDGE, CROSMOS, GATE = "agentmemory-bridge", "crosmos-recall", "safety-gate"
pytestmark = pytest.mark.real_codex


def exported(codex):
    return [json.loads(line) for line in codex.command(BRIDGE, "export").stdout.splitlines()]


def test_a_preference_is_shown_and_then_told_to_every_session(codex):
    codex.install(BRIDGE)
    codex.install(CROSMOS)
    codex.sandbox = "read-only"
    save = mcp(BRIDGE, "memory_save", {"content": "Always use pnpm", "type": "preference"})
    with codex.session() as session:
        run = session.run(save, shell(f"{CROSMOS} save --pin --global --text 'Be terse'"))
    assert "".join(run.warnings).count("Always use pnpm") == 1 and "Be terse" in str(run.warnings)
    run = codex.run(compaction(), say("Done."), prompt="Add lodash as a dependency")
    for request in (run.requests[0], run.requests[-1]):
        assert [json.dumps(request.body).count(t) for t in ("use pnpm", "Be terse")] == [1, 1]


def test_picking_up_tells_the_last_exchange_once(codex):
    for name in (GATE, BRIDGE, CROSMOS):
        codex.install(name, "--hooks")
    codex.run(shell("true"), say("The linter runs in CI."), prompt="Set up the linter")
    left = "The model is there. Still to do: the expiry check."
    codex.run(patch("*** Add File: coupons.py\n+pass"), say(left), prompt="Add coupons")
    codex.run(say("4"), prompt="what is 2+2")
    told = "\n".join(codex.run(prompt="Continue where we left off").context)
    assert told.count(left) == told.count("Add coupons") == told.count("Set up the linter") == 1
    assert "coupons.py" in told and "2+2" not in told


@pytest.mark.parametrize("name", [BRIDGE, CROSMOS])
def test_a_known_error_gets_its_fix_once(codex, name):
    codex.install(name)
    codex.write({"check": "test -f .schema || { echo 'Error: schema cache is missing'; exit 1; }"})
    check, fix = shell("sh check"), "The schema cache has to be generated first."
    codex.run(check, shell("touch .schema"), check, say(fix), prompt="Run the check")
    (codex.project / ".schema").unlink()
    assert (
        fix not in codex.run(shell("echo 'Error: schema cache is missing'"), prompt="Ship it").text
    )
    run = codex.run(code(check), code(check), prompt="Ship it")
    assert "".join(run.context).count(fix) == 1


def test_a_plan_is_stored_and_a_reverted_turn_is_never_told(codex):
    codex.install(BRIDGE, "--hooks")
    codex.install(GATE, "--hooks")
    with codex.session() as session:
        text = {"type": "text", "text": "Plan the queue."}
        mode = {"mode": "plan", "settings": {"model": "gpt-5.5"}}
        with codex.playing([say("<proposed_plan>\n1. Add NATS\n</proposed_plan>")]):
            start = {"threadId": session.thread_id, "input": [text], "collaborationMode": mode}
            session.app.call("turn/start", start)
            session.app.wait(lambda message: message.get("method") == "turn/completed")
        session.run(say("Done."), prompt="Use port 7311 for the staging database.")
        (turn,) = {each["turn"] for each in exported(codex) if "7311" in each["text"]}
        session.app.call("thread/revert", {"threadId": session.thread_id, "beforeTurnId": turn})
        run = codex.run(prompt="Which port does the staging database use?")
    assert "7311" not in run.text and "Plan the queue." in run.text
    assert "1. Add NATS" in str(exported(codex)) and "7311" not in str(exported(codex))


def test_a_legacy_thread_is_imported_and_then_captured_with_its_calls(codex):
    def work(session, name):
        session.run(shell(f"echo {name}"), patch(f"*** Add File: {name}\n+1"), prompt=name)

    with codex.session() as session:
        started = session.app.call("thread/start", {"historyMode": "legacy"})
        session.thread_id = thread = started["thread"]["id"]
        work(session, "before")
    codex.install(BRIDGE, "--hooks")
    assert "Imported 4" in codex.command(BRIDGE, "import", "--codex-history", "--yes").stdout
    with codex.session() as session:
        session.thread_id = session.app.call("thread/resume", {"threadId": thread})["thread"]["id"]
        work(session, "after")
    kinds = [each.get("tool", each["role"]) for each in exported(codex)]
    assert kinds == ["user", "Bash", "apply_patch", "assistant"] * 2
