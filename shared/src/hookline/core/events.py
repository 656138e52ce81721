"""Codex's hook events, as handlers receive them."""

from __future__ import annotations

import os
import sys

from .marks import Marks
from .project import Project, find_project
from .replies import Context, Continue, Deny, Replace, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, ClassVar

# The launcher stands between Codex and a command hook, and passes on Codex's process id.
PARENT_VARIABLE = "HOOKLINE_PARENT_PID"


class Event:
    """What every event has. The name of a subclass is Codex's name for the event.

    `cwd` is the model's `workdir` and only resolves relative paths. The project comes from
    `session_dir`, the folder in which Codex started this process.
    """

    replies: ClassVar[tuple[type[Reply], ...]] = ()

    def __init__(
        self, payload: Mapping[str, Any], integration: str, session_dir: str | None = None
    ) -> None:
        self._payload = payload
        self._project: Project | None = None
        self.integration = integration
        self.session_id = self._text("session_id")
        self.thread_id = self._text("agent_id") or self.session_id
        self.turn_id = self._text("turn_id")
        self.model = self._text("model")
        self.transcript_path = self._text("transcript_path") or None  # None with --ephemeral
        self.session_dir = session_dir or _current_dir() or self._text("cwd")
        self.cwd = self._text("cwd") or self.session_dir
        self.flags: Sequence[str] = ()
        self.notices: list[str] = []
        self.counts: dict[str, int] = {}

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def codex_pid(self) -> int:
        if sys.platform == "win32":
            from .windows import caller_pid

            return caller_pid()
        return int(os.environ.get(PARENT_VARIABLE) or os.getppid())

    @property
    def in_subagent(self) -> bool:
        return self.thread_id != self.session_id

    @property
    def project(self) -> Project:
        if self._project is None:
            self._project = find_project(self.session_dir)
        return self._project

    @property
    def marks(self) -> Marks:
        """What this thread's model has been told. A compaction or `/clear` empties it."""
        return Marks(self.integration, f"thread {self.thread_id}")

    @property
    def session_marks(self) -> Marks:
        """Marks that last for the whole session, and that its subagents share."""
        return Marks(self.integration, f"session {self.session_id}")

    @property
    def occurrence(self) -> str | None:
        """Equal for two hooks that Codex fires for the same event; None if unknown."""
        return self.turn_id or None

    @property
    def empties_context(self) -> bool:
        return False

    def warn(self, text: str) -> None:
        """Show the user a lasting problem, once per session. The model does not see it."""
        try:
            if not self.session_marks.first(f"warning {text}"):
                return
        except OSError:
            pass  # With nowhere to keep the mark, repeating beats silence.
        self.notices.append(f"{self.integration}: {text}")

    def count(self, kind: str, number: int = 1) -> None:
        """Add to what `status` shows of the last week. `kind` is a plural, such as "denials"."""
        if number:
            self.counts[kind] = self.counts.get(kind, 0) + number

    def _text(self, key: str) -> str:
        value = self._payload.get(key)
        return value if isinstance(value, str) else ""


class SessionStart(Event):
    replies = (Context,)

    @property
    def source(self) -> str:
        """startup, resume, fork, compact or clear."""
        return self._text("source")

    @property
    def empties_context(self) -> bool:
        return self.source in ("compact", "clear")

    @property
    def occurrence(self) -> str | None:
        if self.source in ("startup", "fork"):
            return self.source
        # The other sources repeat within a session, and only the rollout's growth tells them apart.
        if self.transcript_path and os.path.exists(self.transcript_path):
            return f"{self.source} {os.path.getsize(self.transcript_path)}"
        return None


class UserPromptSubmit(Event):
    replies = (Context,)

    @property
    def prompt(self) -> str:
        return self._text("prompt")


class ToolEvent(Event):
    @property
    def tool_name(self) -> str:
        """`Bash`, `apply_patch`, `mcp__<server>__<tool>` or another of Codex's tools."""
        return self._text("tool_name")

    @property
    def tool_use_id(self) -> str:
        return self._text("tool_use_id")

    @property
    def tool_input(self) -> Mapping[str, Any]:
        value = self._payload.get("tool_input")
        return value if isinstance(value, dict) else {}

    @property
    def command(self) -> str | None:
        """The command line, if this is a shell call."""
        return self._input_of("Bash")

    @property
    def patch(self) -> str | None:
        """The patch text, if this is an `apply_patch` call."""
        return self._input_of("apply_patch")

    @property
    def occurrence(self) -> str | None:
        return f"{self.turn_id} {self.tool_use_id}" if self.tool_use_id else None

    def _input_of(self, tool_name: str) -> str | None:
        text = self.tool_input.get("command")
        return text if self.tool_name == tool_name and isinstance(text, str) else None


class PreToolUse(ToolEvent):
    replies = (Deny, Context)


class PostToolUse(ToolEvent):
    replies = (Context, Replace)

    @property
    def tool_response(self) -> object:
        """Output text for a shell call or patch, with no exit code; an object for an MCP tool."""
        return self._payload.get("tool_response")


class PreCompact(Event):
    """The thread's history is about to be summarised."""


class PostCompact(Event):
    """The only sign of a compaction in a subagent, which gets no SessionStart."""

    @property
    def empties_context(self) -> bool:
        return True


class TurnEnd(Event):
    replies = (Continue,)

    @property
    def stop_hook_active(self) -> bool:
        """Whether a hook has already kept this turn going."""
        return self._payload.get("stop_hook_active") is True

    @property
    def last_assistant_message(self) -> str:
        return self._text("last_assistant_message")


class Stop(TurnEnd):
    """A turn has ended. The session may go on."""


class SubagentStart(Event):
    replies = (Context,)

    @property
    def agent_type(self) -> str:
        return self._text("agent_type")


class SubagentStop(TurnEnd):
    """Here `transcript_path` is the parent's rollout."""

    @property
    def agent_type(self) -> str:
        return self._text("agent_type")

    @property
    def agent_transcript_path(self) -> str | None:
        return self._text("agent_transcript_path") or None


class Interrupt(Event):
    """The user interrupted a turn. No Stop follows, and Codex waits 3 s at most."""


class SessionEnd(Event):
    """Codex waits 3 s at most."""


def _current_dir() -> str:
    try:
        return os.getcwd()
    except OSError:  # The session's folder has been deleted, or macOS denies access to it.
        return ""
