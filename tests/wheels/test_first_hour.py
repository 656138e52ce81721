"""A new user's first hour, from `install.py` on, in Codex's terminal UI."""

import re
import shlex
import sys

import pytest

from rig import NEWEST, say, shell
from rig.terminal import Terminal

pytestmark = [pytest.mark.hosts(NEWEST), pytest.mark.needs("tmux")]

FACT = "Our staging server listens on port 8443, behind the office proxy."
READY = "Ask Codex to do anything"


def turn(codex, terminal, prompt, *steps):
    """Type a prompt, let the model take these steps, and give the requests that it got."""
    answer = f"That was turn {terminal.words.count('That was turn') + 1}."
    with codex.playing([*steps, say(answer)]) as requests:
        terminal.enter(prompt)
        terminal.wait_for(re.compile(f"{answer}.* Worked for"))
    return requests


def paste(terminal, subcommand, output):
    """Type the line that the screen offers, and wait until it has run."""
    terminal.enter(terminal.wait_for(re.compile(rf"!\S+ {subcommand} \S+"))[0])
    terminal.wait_for(re.compile(f"{output}.* Worked for"))


def approve_the_hooks(terminal):
    terminal.wait_for("Hooks need review")
    terminal.press("Down", "Enter")
    terminal.wait_for("Use existing model")
    terminal.press("Down", "Enter")
    terminal.wait_for(READY)


def test_install_approve_overrule_undo_and_recall(codex, repository, offline):
    del codex.env["HOOKLINE_HOME"]
    codex.env |= offline
    codex.commit({"work.txt": "saved\n"})
    codex.write({"work.txt": "unsaved\n"})
    work = codex.project / "work.txt"
    install = [sys.executable, str(repository / "install.py"), "safety-gate", "agentmemory-bridge"]

    with Terminal(codex) as terminal:
        terminal.enter(f"{shlex.join(install)}; echo status=$?")
        assert terminal.wait_for(re.compile(r"status=(\d+)"), timeout=300)[1] == "0"
        terminal.show()
        terminal.enter("codex")
        approve_the_hooks(terminal)

        turn(codex, terminal, "Tidy up.", shell("rm work.txt"))
        assert terminal.words.count("This would delete") == 1
        assert work.read_text() == "unsaved\n"

        paste(terminal, "allow-once", "This exact call may run once")
        turn(codex, terminal, "Try again.", shell("rm work.txt"))
        assert not work.exists()
        terminal.show()

        paste(terminal, "undo", "Undone")
        assert work.read_text() == "unsaved\n"

        turn(codex, terminal, FACT)
        terminal.show()
        terminal.enter("/new")
        terminal.wait_until_gone(FACT)
        requests = turn(codex, terminal, "Which port does the staging server listen on?")
        assert "8443" in requests[0].text
        assert re.search(r"(?m)agentmemory-bridge: recalled .*Our staging server", terminal.screen)

    commands = codex.home / ".local" / "bin"
    assert "1 denial, 1 checkpoint" in codex.command(commands / "safety-gate", "status").stdout
    assert "1 recall" in codex.command(commands / "agentmemory-bridge", "status").stdout
