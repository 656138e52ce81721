"""What happened in a thread, as plain typed records."""

from __future__ import annotations

import os

from .fields import integer, string, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ID_LENGTH = 36


class Thread:
    """A rollout's header. Its strings are empty while Codex has not written that line."""

    __slots__ = (
        "base_end",
        "base_id",
        "branch",
        "by_user",
        "cwd",
        "first_own_ordinal",
        "forked_from",
        "id",
        "is_legacy",
        "is_subagent",
        "provider",
        "remote",
        "session_id",
        "time",
    )

    def __init__(self, header: dict[str, Any]) -> None:
        self.id = string(header.get("id"))
        self.session_id = string(header.get("session_id")) or self.id  # the root thread
        self.time = string(header.get("timestamp"))
        self.cwd = string(header.get("cwd"))
        self.provider = string(header.get("model_provider"))
        self.branch = string(table(header.get("git")).get("branch"))
        self.remote = string(table(header.get("git")).get("repository_url"))
        self.forked_from = string(header.get("forked_from_id"))
        # Every thread before Codex 0.140 or so is, and stays so when it is resumed.
        self.is_legacy = header.get("history_mode") != "paginated"

        source, started_by = table(header.get("source")), header.get("thread_source") or "user"
        self.is_subagent: bool = started_by == "subagent" or "subagent" in source
        # False for a subagent and for the background threads that apps start.
        self.by_user: bool = started_by == "user" and not {"subagent", "internal"} & source.keys()
        # A subagent's file may open with a copy of its parent's history.
        self.first_own_ordinal = integer(header.get("subagent_history_start_ordinal")) or 0

        base = table(header.get("history_base"))
        self.base_id = string(base.get("thread_id"))
        self.base_end = integer(base.get("end_byte_offset")) or 0


class Record:
    """The fields that every record has.

    `time` is ISO 8601 in UTC. `id` is Codex's id for the item, which for a call is the hooks'
    `tool_use_id`; turns and compactions have none. The record's line spans the bytes from `start`
    to `end` of `path`, and `end` is the offset to resume from.
    """

    time = ""
    turn = ""
    id = ""
    path = ""
    start = 0
    end = 0

    @property
    def key(self) -> str:
        """Unique, and the same when the record is reached through a fork or in the archive."""
        file_id = self.path.removesuffix(".jsonl")[-_ID_LENGTH:]  # No other file has it.
        return f"{os.path.basename(file_id)}:{self.start}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class UserText(Record):
    """Words that a person typed. Never AGENTS.md, hook context or other injected text."""

    def __init__(self, text: str) -> None:
        self.text = text


class Choice(UserText):
    """What the user answered when the model asked in mid-turn, with the questions."""


class Task(Record):
    """The prompt of a subagent or of an app's background thread: not the user's words."""

    def __init__(self, text: str) -> None:
        self.text = text


class HookContext(Record):
    """Text that a hook added to the model's context: already known to it, and nobody's words."""

    def __init__(self, text: str) -> None:
        self.text = text


class Answer(Record):
    """A message or a plan from the model. `commentary` marks a progress note made between calls."""

    def __init__(self, text: str, *, commentary: bool) -> None:
        self.text = text
        self.commentary = commentary


class ShellCall(Record):
    """A finished command, direct or from a code-mode cell. `by_user` marks a `!` command."""

    def __init__(
        self, command: str, *, cwd: str, exit_code: int | None, output: str, by_user: bool
    ) -> None:
        self.command = command
        self.cwd = cwd
        self.exit_code = exit_code
        self.output = output
        self.by_user = by_user

    @property
    def ok(self) -> bool:
        return self.exit_code == 0


class Change:
    """One file of a patch. `kind` is add, update or delete; `diff` is the content or the diff."""

    def __init__(self, path: str, *, kind: str, diff: str, moved_to: str) -> None:
        self.path = path
        self.kind = kind
        self.diff = diff
        self.moved_to = moved_to


class FileChange(Record):
    """A patch that Codex applied, or failed to apply."""

    def __init__(self, changes: list[Change], *, ok: bool, output: str) -> None:
        self.changes = changes
        self.ok = ok
        self.output = output


class McpCall(Record):
    """A finished call to an MCP tool, with the text of its result or error."""

    def __init__(self, server: str, tool: str, *, arguments: object, ok: bool, output: str) -> None:
        self.server = server
        self.tool = tool
        self.arguments = arguments
        self.ok = ok
        self.output = output


class Compaction(Record):
    """The model's context was replaced by the messages in `kept`, such as recent prompts.

    `summary` is empty when the provider encrypted it.
    """

    def __init__(self, summary: str, *, kept: list[str]) -> None:
        self.summary = summary
        self.kept = kept


class Rollback(Record):
    """The user took the last `turns` back. Newer threads move to another file instead."""

    def __init__(self, turns: int) -> None:
        self.turns = turns


class TurnStarted(Record):
    """A turn began."""


class TurnEnded(Record):
    """A turn is over. During the Stop hook, Codex has not written this yet."""

    def __init__(self, *, interrupted: bool) -> None:
        self.interrupted = interrupted
