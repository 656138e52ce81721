"""What the user sees of the integrations' work, in Codex and in `status`."""

import json

import pytest

from rig import mcp, say, shell

FACT = "The staging database listens on port 6543, behind the proxy that the office uses."
QUESTION = "Which port does the staging database listen on?"


def last_week(codex, command):
    return json.loads(codex.command(command, "status", "--json").stdout)["last_week"]


@pytest.mark.parametrize("package", ["agentmemory-bridge", "crosmos-recall"])
def test_a_recall_shows_one_short_line_unless_it_is_turned_off(codex, package):
    def ask():
        with codex.session() as session:
            run = session.run(prompt=QUESTION)
        assert "6543" in "".join(run.context)
        return run.warnings

    codex.install(package)
    codex.run(say("Noted."), prompt=FACT)
    [line] = ask()
    assert line.startswith(f"{package}: recalled ")
    assert "The staging database" in line
    assert len(line) < 80
    codex.command(package, "settings", "showRecall", "false")
    assert ask() == []
    week = last_week(codex, package)
    assert week["recalls"] == 2
    assert week["tokens"] > 2 * len(FACT) / 4


def test_the_gate_counts_each_thing_once_though_it_is_registered_twice(codex):
    codex.commit({"work.txt": "saved\n"})
    codex.write({"work.txt": "unsaved\n"})
    codex.install("safety-gate")
    codex.install("safety-gate", "--hooks", "--repo", str(codex.project))
    calls = shell("git reset --hard"), shell("ls"), shell("touch a"), shell("touch b")
    codex.run(*calls, mcp("safety-gate", "axme_context"))
    shown = codex.command("safety-gate", "status").stdout
    assert "1 denial, 2 checkpoints, 1 tool call\n" in shown
    assert f"about {last_week(codex, 'safety-gate')['tokens']:,} tokens added" in shown
