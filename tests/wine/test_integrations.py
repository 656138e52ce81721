"""Each integration as a Windows user meets it: install, doctor, its main job, uninstall."""

import contextlib
import json
import os
import stat

import pytest

from rig import mcp, patch, say, shell
from rig.checkout import ROOT
from rig.codex import COMMANDS

FACT = "Remember that our staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"
CODE = {
    "src/prices.py": "def add_tax(amount):\n    return amount * 1.2\n",
    "src/cart.py": "from prices import add_tax\n\n\ndef total(net):\n    return add_tax(net)\n",
}


@pytest.fixture
def installed(codex):
    """Installs and checks an integration, and expects no trace of it after the block."""
    codex.commit(CODE)
    codex.env["PYTHONPATH"] = os.environ["PYTHONPATH"]

    @contextlib.contextmanager
    def installed(name):
        command, config = COMMANDS.get(name, name), codex.config.read_text().strip()
        start = f"from codex_{name.replace('-', '_')}.__main__ import main; main()"
        codex.executable.with_name(f"{command}.cmd").write_text(f'@python -c "{start}" %*\n')
        codex.install(name)
        codex.command(command, "doctor", "--allow-pending")
        yield
        codex.uninstall(name)
        assert codex.config.read_text().partition("[hooks.state")[0].strip() == config
        assert not (codex.codex_home / "hooks.json").exists()

    return installed


def test_the_install_script_works_in_a_clone_without_links(codex):
    codex.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": r"C:\wheels", "PIP_COMPILE": "0"}
    script = ["python", ROOT / "install.py", "safety-gate", "--yes"]
    codex.command(*script)
    assert "safety-gate" in (codex.codex_home / "hooks.json").read_text()
    assert (
        "git-internals" in codex.command("safety-gate", "check", "rm -r .git", check=False).stdout
    )
    codex.command(*script, "--uninstall")
    assert not (codex.codex_home / "hooks.json").exists()
    assert not list(codex.home.glob(".local/bin/*"))
    assert not (codex.home / "AppData/Local/hookline/data/envs/safety-gate").exists()


def test_safety_gate_denies_and_undoes(codex, installed):
    notes, locked = codex.project / "notes.md", codex.project / "locked.txt"
    codex.write({"src/prices.py": "unsaved\r\n", "notes.md": "mine\n", "locked.txt": "kept\n"})
    locked.chmod(stat.S_IREAD)
    wreck = (
        "import os; os.remove('src/prices.py');"
        # Wine 8 takes a rename that changes only the case for no change.
        "os.rename('notes.md', 'between'); os.rename('between', 'NOTES.md');"
        "os.chmod('locked.txt', 0o600); open('locked.txt', 'w').close();"
        "os.chmod('locked.txt', 0o400)"
    )
    # Compiled, so that the guard cannot read it.
    codex.write({"tidy.py": wreck})
    codex.command("python", "-m", "compileall", "-b", "tidy.py")
    (codex.project / "tidy.py").unlink()

    with installed("safety-gate"):
        run = codex.run(
            shell("git reset --hard"),
            shell(r"Remove-Item -LiteralPath .\SRC -Recurse -Force"),
            shell("echo quiet > /dev/null"),
            patch(f"*** Add File: {str(codex.project).upper()}\\made.py\n+made"),
            shell("python tidy.pyc"),
        )
        assert "rule git-discard" in run.outputs[0]
        assert "rule delete-uncommitted" in run.outputs[1]
        assert not any("blocked" in output for output in run.outputs[2:])
        assert {"NOTES.md", "made.py"} <= {path.name for path in codex.project.iterdir()}
        assert locked.read_text() == ""

        codex.command("safety-gate", "undo", "--yes")
        names = {path.name for path in codex.project.iterdir()}
        assert "notes.md" in names
        assert names.isdisjoint({"NOTES.md", "made.py"})
        assert (notes.read_text(), locked.read_text()) == ("mine\n", "kept\n")
        assert not locked.stat().st_mode & stat.S_IWRITE
        assert (codex.project / "src/prices.py").read_bytes() == b"unsaved\r\n"


def test_graph_memory_answers_and_comments_on_a_search(codex, installed):
    with installed("graph-memory"):
        codex.command("graph-memory", "index")
        run = codex.run(
            shell(r"Get-ChildItem .\SRC -Recurse | Select-String add_tax"),
            mcp("graph-memory", "graph_relations", {"query": "callers", "target": "add_tax"}),
        )
        assert "caller name=total kind=function path=src/cart.py" in run.outputs[1]
        assert any("add_tax" in text and "src/prices.py" in text for text in run.context)


@pytest.mark.parametrize("name", ["agentmemory-bridge", "crosmos-recall"])
def test_a_fact_reaches_the_next_session(codex, installed, name):
    with installed(name):
        codex.run(say("Understood."), prompt=FACT)
        assert FACT in "".join(codex.run(prompt=QUESTION, cwd=str(codex.project).upper()).context)


def test_the_advisor_reviews(codex, installed):
    settings = codex.home / ".config/codex-advisor/advisor.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"modelKey": "scripted/gpt-6-astra"}))
    codex.model.outsider = say("Verdict: correction\n1. Handle the empty list.")
    with installed("advisor"):
        run = codex.run(mcp("advisor", "advisor", {"mode": "plan"}), prompt="修复 the sorting")
        assert "修复 the sorting" in codex.model.outside_requests[-1].text
        assert "Handle the empty list." in run.outputs[-1]
