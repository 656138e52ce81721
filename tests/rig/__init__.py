"""Runs a scenario in Codex, real or stub, with a scripted model. See docs/contributing.md.

def test_a_reset_is_denied(codex):
    codex.install("safety-gate")
    run = codex.run(shell("git reset --hard"), shell("git status"))
    assert "blocked by PreToolUse hook" in run.outputs[0]
"""

from .codex import Codex
from .hosts import NEWEST, OLDEST, STUB
from .steps import call, code, compaction, http_error, mcp, patch, say, shell, subagent
from .waiting import wait_for

__all__ = [
    "NEWEST",
    "OLDEST",
    "STUB",
    "Codex",
    "call",
    "code",
    "compaction",
    "http_error",
    "mcp",
    "patch",
    "say",
    "shell",
    "subagent",
    "wait_for",
]
