"""A new user's first hour, from `install.py` on, in Codex's terminal UI."""

import re
import shlex
import sys

import pytest

from rig import NEWEST, mcp, shell, wait_for
from rig.terminal import Terminal

pytestmark = [pytest.mark.hosts(NEWEST), pytest.mark.needs("tmux")]

FACT = "Our staging server listens on port 8443, behind the office proxy."
READY = "Ask Codex to do anything"


def submit(codex, terminal, line):
    """Type a prompt or a `!` command, and wait until Codex has done with it."""

    def turns_ended():
        rollouts = codex.codex_home.glob("sessions/**/*.jsonl")
        return sum(path.read_bytes().count(b'"task_complete"') for path in rollouts)

    before = turns_ended()
    terminal.paste(line)
    in_composer = f"! {line[1:]}" if line.startswith("!") else f"› {line}"
    terminal.answer(f"─ {in_composer} ─", "Enter")
    wait_for(lambda: turns_ended() > before)
    terminal.wait_until_gone("to interrupt")


def turn(codex, terminal, prompt, *steps):
    """Let the model take these steps, and give the requests that it got."""
    with codex.playing(steps) as requests:
        submit(codex, terminal, prompt)
    return requests


def paste(codex, terminal, subcommand):
    """Type the line that the screen offers."""
    submit(codex, terminal, terminal.wait_for(re.compile(rf"!\S+ {subcommand} \S+"))[0])


def approve_the_hooks(terminal):
    terminal.answer("Hooks need review", "Enter")
    terminal.answer("Use existing model", "2")
    terminal.answer("t trust all", "Enter")
    terminal.wait_for("safety-gate: checking the call")
    assert "Unnamed" not in terminal.words
    terminal.show()
    terminal.answer("esc back", "Escape")
    terminal.answer("need review", "t")
    terminal.answer("esc close", "Escape")
    terminal.wait_for(READY)


def test_install_approve_overrule_undo_and_recall(codex, repository, offline):
    del codex.env["HOOKLINE_HOME"]
    codex.env |= offline
    codex.commit({"work.txt": "saved\n"})
    codex.write({"work.txt": "unsaved\n"})
    work = codex.project / "work.txt"
    install = [sys.executable, str(repository / "install.py"), "safety-gate", "agentmemory-bridge"]

    with Terminal(codex) as terminal:
        terminal.run(f"{shlex.join(install)}; echo status=$?")
        assert terminal.wait_for(re.compile(r"status=(\d+)"), timeout=300)[1] == "0"
        terminal.show()
        terminal.run("codex")
        approve_the_hooks(terminal)

        turn(codex, terminal, "Tidy up.", shell("rm work.txt"))
        terminal.wait_for("For a lasting exception")
        assert terminal.words.count("This would delete") == 1
        assert work.read_text() == "unsaved\n"

        paste(codex, terminal, "allow-once")
        terminal.wait_for("This exact call may run once")
        turn(codex, terminal, "Try again.", shell("rm work.txt"))
        assert not work.exists()
        terminal.show()

        paste(codex, terminal, "undo")
        terminal.wait_for("Undone")
        assert work.read_text() == "unsaved\n"

        save = mcp("agentmemory-bridge", "memory_save", {"content": FACT})
        turn(codex, terminal, "Remember the port.", save)
        terminal.show()
        terminal.paste("/new")
        terminal.answer("─ › /new", "Enter")
        terminal.answer("Use current Git worktree", "Enter")
        terminal.wait_until_gone("Remember the port.")
        terminal.wait_for(READY)
        requests = turn(codex, terminal, "Which port does the staging server listen on?")
        assert "8443" in requests[0].text
        terminal.wait_for(re.compile(r'agentmemory-bridge: recalled 1 memory: "Our staging'))

    commands = codex.home / ".local" / "bin"
    assert "1 denial, 1 checkpoint" in codex.command(commands / "safety-gate", "status").stdout
    assert "1 recall" in codex.command(commands / "agentmemory-bridge", "status").stdout
