"""A call whose programs are all known saves only what it names, so that must be all it changes."""

import re
from types import SimpleNamespace

import pytest

from codex_safety_gate.analysis.programs import files
from codex_safety_gate.checkpoints import store

EDIT = "sed -i s/new/edited/"


@pytest.mark.parametrize(
    "command",
    [
        rf"find src \( -name .venv -o -name node_modules \) -prune -o -type f -exec {EDIT} {{}} +",
        rf"find src -name '*.pyc' -delete -o -type f -exec {EDIT} {{}} +",
        f"if grep -q new src/changed.py; then F=changed; else F=clean; fi; {EDIT} src/$F.py",
        "grep -q absent notes.md && cd src; echo more >> notes.md",
        "cd missing || true; echo more >> notes.md",
        "cd missing\necho more >> notes.md",
        "rm src/clean.py; [ -f src/clean.py ] || echo more >> notes.md",
        "chmod -w notes.md src/clean.py",
        "truncate -s +5 notes.md",
        "cp --parents src/clean.py data",
        "cp -b notes.md src/clean.py",
        "cd src; ln -s ../notes.md",
    ],
)
def test_undo_takes_back_all_that_it_changed(project, agent, command):
    before = project.state()
    agent.run(command, f"set +e; {command}")
    agent.stop()
    assert project.state() != before
    project.undo()
    assert project.state() == before


@pytest.mark.parametrize("command", ["apply_patch < fix.patch", 'apply_patch "$(cat fix.patch)"'])
def test_a_patch_that_cannot_be_read_may_change_anything(project, agent, command):
    agent.run(command, "rm notes.md")
    project.undo()
    assert project.read("notes.md") == "mine\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "is_saved"),
    [
        ("editor__search_and_replace", {"search": "a", "replace": "b"}, True),
        ("editor__format_file", {"path": "src/clean.py"}, True),
        ("ide__apply_refactoring", {"symbol": "main"}, True),
        ("editor__find_symbol", {"name": "main"}, False),
        ("github__create_issue", {"repo": "shop", "title": "Hello"}, False),
    ],
)
def test_an_mcp_tool_gets_a_checkpoint_unless_it_reads_or_is_remote(
    agent, tool, arguments, is_saved
):
    call = {"tool_name": f"mcp__{tool}", "tool_input": arguments, "tool_use_id": "call"}
    assert agent.fire("PreToolUse", **call) is None
    assert store.exists() == is_saved


def test_a_denied_tool_that_is_allowed_once_gets_its_checkpoint(project, agent):
    project.write(".safety-gate/rules.toml", 'denied_tools = ["ide"]\n')
    call = {"tool_name": "mcp__ide__refactor", "tool_input": {"symbol": "a"}, "tool_use_id": "call"}
    project.cli("allow-once", re.search(r"allow-once (\w+)", agent.fire("PreToolUse", **call))[1])
    assert agent.fire("PreToolUse", **call) is None
    assert store.exists()


def test_the_cp_of_macos_pours_a_folder_into_another(project, agent, monkeypatch):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    agent.run("cp -R src/ data", "cp -R src/. data")
    project.undo()
    assert project.read("data/clean.py") is None


@pytest.mark.parametrize("command", ["yes | cp -i src/clean.py", "mv -if src/clean.py"])
def test_a_question_that_is_answered_or_dropped_keeps_no_file(agent, command):
    assert "delete-uncommitted" in agent.denial(f"{command} notes.md")
    assert agent.denial("cp -i src/clean.py notes.md") is None
