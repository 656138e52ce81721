"""A shell in tmux, for what only Codex's terminal UI shows."""

import re
import tempfile
import time
from pathlib import Path

from . import processes
from .waiting import wait_for

PROMPT = "user$"


class Terminal:
    """A tmux server of its own, with one shell in the scratch user's project."""

    def __init__(self, codex, *, columns=100, rows=50):
        self._env = dict(codex.env)
        self._cwd = codex.project
        # A socket's path must be short.
        self._folder = tempfile.TemporaryDirectory()
        size = ("-x", str(columns), "-y", str(rows))
        shell = ("env", f"PS1={PROMPT} ", "bash", "--norc", "--noprofile")
        self._tmux("-f", "/dev/null", "-u", "new-session", "-d", *size, *shell)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.show()
        self._tmux("kill-server")
        self._folder.cleanup()

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J")

    @property
    def words(self):
        """The screen on one line, since Codex wraps and indents what it shows."""
        return " ".join(self.screen.split())

    def wait_for(self, text, timeout=60):
        """Wait until this text, or compiled pattern, is on the screen, and return the match."""
        pattern = text if isinstance(text, re.Pattern) else re.compile(re.escape(text))
        try:
            return wait_for(lambda: pattern.search(self.words), timeout)
        except AssertionError:
            raise AssertionError(f"{text!r} is not on the screen:\n{self.screen}") from None

    def wait_until_gone(self, text):
        wait_for(lambda: text not in self.words)

    def show(self):
        """For `pytest -s`, and for the report of a failure."""
        lines = (line.rstrip() for line in self.screen.splitlines())
        print(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def answer(self, shown, *keys):
        """Press keys until a text goes. Codex drops keys that come while it is starting."""
        self.wait_for(shown)
        for _ in range(12):
            self.press(*keys)
            for _ in range(50):
                if shown not in self.words:
                    return
                time.sleep(0.1)
        raise AssertionError(f"{shown!r} stays on the screen:\n{self.screen}")

    def paste(self, line):
        """Codex would take fast typing for a paste too, with the Enter that follows it."""
        self._tmux("set-buffer", "--", line)
        self._tmux("paste-buffer", "-p")

    def run(self, command):
        """At the shell's prompt."""
        self._tmux("send-keys", "-l", "--", command)
        self.press("Enter")

    def _tmux(self, *arguments):
        argv = ["tmux", "-S", Path(self._folder.name, "socket"), *arguments]
        return processes.run(argv, cwd=self._cwd, env=self._env).stdout
