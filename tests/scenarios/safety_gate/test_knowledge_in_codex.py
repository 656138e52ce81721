import os
import signal

import pytest

from rig import code, mcp, patch, say, shell

TWO_FILES = "*** Add File: cart.py\n+total = 0\n*** Add File: docs/cart.md\n+Cart"


def test_handoff_reaches_the_next_session(codex):
    codex.install("safety-gate")
    first = codex.run(
        code(patch(TWO_FILES)),
        code(shell("exit 3")),
        say("Tax is still to do."),
        prompt="Add a cart",
    )
    assert "knowledge_save" in first.context[0]
    assert not (codex.project / ".safety-gate").exists()
    [opening] = codex.run().context
    assert "The user asked: Add a cart" in opening
    assert "Tax is still to do." in opening
    assert "Files edited: cart.py, docs/cart.md" in opening
    assert "`exit 3` exit 3" in opening
    assert "edited cart.py" in codex.command("safety-gate", "worklog").stdout


def test_killed_session_is_closed_by_the_next(codex):
    codex.install("safety-gate", "--hooks")
    with codex.session() as session:
        session.run(patch(TWO_FILES), prompt="Add a cart")
        os.killpg(session.app.process.pid, signal.SIGKILL)
    [opening] = codex.run().context
    assert "It was killed" in opening
    assert "cart.py" in opening
    assert "Add a cart" in codex.command("safety-gate", "handoff").stdout


def test_saved_decision_is_quoted_by_its_rule_and_loaded_next_time(codex):
    codex.install("safety-gate")
    decision = {"kind": "decision", "title": "No yarn", "text": "The lock file is npm's."}
    rule = {"kind": "denied_commands", "value": "yarn", "decision": "no-yarn"}
    run = codex.run(
        mcp("safety-gate", "knowledge_save", decision),
        mcp("safety-gate", "rules_tighten", rule),
        shell("yarn --version"),
    )
    assert "blocked" in run.outputs[2]
    assert "The lock file is npm's." in run.outputs[2]
    run = codex.run(mcp("safety-gate", "axme_context"))
    assert "decisions: 1" in run.context[0]
    assert "decisions/no-yarn" in run.outputs[0]
    assert "No yarn" in codex.command("safety-gate", "knowledge", "lock").stdout


@pytest.fixture
def merged_branch(codex):
    """The project is on a branch whose pull request, says a stand-in for `gh`, is merged."""
    codex.commit({"CLAUDE.md": "Another agent's.\n"})
    codex.git("switch", "-q", "-c", "cart")
    gh = codex.executable.with_name("gh")
    merged = """echo '[{"number": 7, "state": "MERGED"}]'"""
    gh.write_text(f'#!/bin/sh\nif [ "$4" = cart ]; then {merged}; else echo []; fi\n')
    gh.chmod(0o755)


def test_setup_writes_three_files_and_turns_the_commit_gate_on(codex, merged_branch):
    said = codex.command("safety-gate", "setup", "--ide=codex").stdout
    assert "trusted the project" in said
    assert "--portable" in said
    written = codex.git("status", "--porcelain", "--untracked-files=all").split()[1::2]
    assert written == [".codex/config.toml", ".codex/hooks.json", "AGENTS.md"]
    assert "#!axme" in (codex.project / "AGENTS.md").read_text()
    codex.install("safety-gate", "--repo", ".")
    commit, marker = "git commit -q --allow-empty -m more", "#!axme pr=none repo=acme/shop"
    run = codex.run(
        shell(commit),
        shell(f"{commit} {marker}"),
        shell(f"git switch -c next && {commit} {marker}"),
    )
    assert "#!axme pr=<number|none>" in run.outputs[0]
    assert "#7 of acme/shop is merged" in run.outputs[1]
    assert codex.git("log", "--format=%s", "next") == "more\nAdd files\n"


def test_plain_install_leaves_the_commit_gate_off(codex, merged_branch):
    codex.install("safety-gate", "--hooks")
    codex.run(shell("git commit -q --allow-empty -m more"))
    assert codex.git("log", "--format=%s") == "more\nAdd files\n"
