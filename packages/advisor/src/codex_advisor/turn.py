"""What has happened in the running turn, as far as a checkpoint cares."""

from __future__ import annotations

import os

from ._hookline.core.rollout import FileChange, McpCall, Record, Rollout, ShellCall, TurnStarted
from .names import TOOL

SAME_COMMAND_FAILURES = 2
FAILURES_IN_A_ROW = 3
# How far back from the end of the rollout to look for the start of the turn, in widening steps.
_WINDOWS = (1 << 20, 8 << 20, 64 << 20)


class Turn:
    def __init__(self, provider: str) -> None:
        self.provider = provider
        self.was_reviewed = False
        self.has_unreviewed_edits = False
        self._failures: dict[str, int] = {}
        self._in_a_row = 0

    @property
    def is_stuck(self) -> bool:
        repeated = max(self._failures.values(), default=0) >= SAME_COMMAND_FAILURES
        return repeated or self._in_a_row >= FAILURES_IN_A_ROW

    def take(self, record: Record) -> None:
        if isinstance(record, FileChange) and record.ok:
            self.has_unreviewed_edits = True
        elif isinstance(record, ShellCall) and not record.by_user:
            command = record.command.strip()
            self._failures[command] = 0 if record.ok else self._failures.get(command, 0) + 1
            self._in_a_row = 0 if record.ok else self._in_a_row + 1
        elif isinstance(record, McpCall) and record.tool == TOOL:
            self.was_reviewed = True
            self._failures, self._in_a_row = {}, 0
            mode = record.arguments.get("mode") if isinstance(record.arguments, dict) else None
            if mode not in ("plan", "blocked"):
                self.has_unreviewed_edits = False


def read_turn(path: str, turn_id: str, *, recent_only: bool) -> Turn | None:
    """None when the rollout is gone. `recent_only` bounds the work for a hook that runs often."""
    try:
        rollout, size = Rollout(path), os.path.getsize(path)
    except OSError:
        return None
    for window in _WINDOWS:
        turn, started = Turn(rollout.thread.provider), False
        # Reading may begin in mid-line, and the reader skips that piece as damaged.
        for record in rollout.read(max(size - window, 0)):
            if record.turn == turn_id:
                started = started or isinstance(record, TurnStarted)
                turn.take(record)
        if started or recent_only or window >= size:
            break
    return turn
