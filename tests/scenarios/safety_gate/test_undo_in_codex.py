"""A compiled program that the guard knows nothing of wrecks a scratch project."""

import json
import os
import shutil
import stat

import pytest

from rig import code, mcp, patch, shell, subagent

WRECK = "tidy . -mindepth 1 -not -path '*/.git' -not -path '*/.git/*' -not -type d -delete"


def state(root):
    found = {}
    for path in root.rglob("*"):
        if ".git" not in path.parts:
            mode = path.lstat().st_mode
            data = path.read_bytes() if stat.S_ISREG(mode) else None
            found[path] = mode, data, path.is_symlink() and os.readlink(path)
    return found


@pytest.fixture
def before(codex):
    """The state of a project with every kind of file."""
    shutil.copy(shutil.which("find"), codex.executable.with_name("tidy"))
    library = codex.home / "library"
    library.mkdir()
    (library / "a.c").write_text("committed\n")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        codex.git(*arguments, cwd=library)
    codex.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library))
    codex.commit({"clean.py": "clean\r\n", "app.py": "old\n", ".gitignore": ".env\ndata/\n"})
    codex.write({"app.py": "unsaved\n", "staged.py": "staged\n", "notes.md": "mine\n"})
    codex.write({".env": "PIN=4711\n", "data/app.db": "\0\1", "library/a.c": "edited\n"})
    codex.write({"nested/wip.py": "wip\n"})
    codex.git("add", "staged.py")
    codex.git("init", "-q", "nested")
    (codex.project / ".env").chmod(0o600)
    (codex.project / "link").symlink_to("app.py")
    codex.install("safety-gate")
    return state(codex.project)


def test_undo_restores_a_wrecked_project(codex, before):
    index = (codex.project / ".git/index").read_bytes()
    steps = patch("*** Add File: new/made.py\n+made"), shell(WRECK), shell("echo x > app.py")
    run = codex.run(*steps, prompt="tidy up")
    assert not (codex.project / "notes.md").exists()
    assert any("This session did not make that work" in text for text in run.context)
    (turn,) = json.loads(codex.command("safety-gate", "history", "--json").stdout)
    assert turn["prompt"] == "tidy up"
    assert "later edits" not in codex.command("safety-gate", "undo", "--yes").stdout
    assert state(codex.project) == before
    assert (codex.project / ".git/index").read_bytes() == index


@pytest.mark.real_codex
def test_code_mode_with_parallel_calls_and_a_subagent(codex, before):
    with codex.session(code_mode=True) as session:
        run = session.run(
            subagent("Make a file.", code(shell("echo x > made.txt"))),
            [code(shell(WRECK)), code(shell("sleep 0.1; mkdir other"))],
        )
    assert not run.failed_hooks
    assert any(".env" in line and line.endswith("undo --yes") for line in run.warnings)
    codex.command("safety-gate", "undo", "--yes")
    assert state(codex.project) == before


@pytest.mark.real_codex
def test_the_undo_tool_needs_the_users_approval(codex, before):
    codex.sandbox = "workspace-write"
    first = codex.run(shell(WRECK))
    codex.run(mcp("safety-gate", "undo"), prompt="undo that", resume=first)
    assert not (codex.project / "notes.md").exists()
    approved = "-c", 'mcp_servers.safety-gate.tools.undo.approval_mode="approve"'
    run = codex.run(mcp("safety-gate", "undo"), prompt="undo that", args=approved)
    assert "Undone" in run.outputs[0]
    assert state(codex.project) == before


@pytest.mark.real_codex
def test_the_safe_way_works_inside_the_sandbox(codex, before):
    codex.sandbox = "workspace-write"
    aside = mcp("safety-gate", "set_aside", {"paths": ["app.py", "notes.md"]})
    own = shell("echo x > probe.txt"), shell("rm probe.txt")
    run = codex.run(shell("rm notes.md"), aside, *own, shell("cat app.py; ls"))
    assert "set_aside" in run.outputs[0]
    assert "old\n" in run.outputs[4]
    assert "notes.md" not in run.outputs[4]
    assert "probe.txt" not in run.outputs[4]
    (entry,) = json.loads(codex.command("safety-gate", "aside", "list", "--json").stdout)
    codex.command("safety-gate", "aside", "restore", entry["id"])
    assert state(codex.project) == before


@pytest.mark.real_codex
def test_nothing_is_set_aside_in_a_read_only_session(codex, before):
    codex.sandbox = "read-only"
    run = codex.run(mcp("safety-gate", "set_aside", {"paths": ["notes.md"]}))
    assert "session is read-only" in run.outputs[0]
    assert state(codex.project) == before
