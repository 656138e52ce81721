"""Turns what a rollout says into records."""

from __future__ import annotations

import json

from ...core.redaction.outputs import mask_output
from ...core.rollout import records as rollout
from ..model import ASSISTANT, TOOL, USER, Record
from ..text import LONGEST_MESSAGE, clean, digest
from ..text.formatting import without_frames
from .ingest import LONGEST_NOTE, for_all_projects, note_record, notes_in_output
from .own_calls import memory_commands, other_commands, program_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ...core.rollout import Thread
    from ..model import Session
    from ..profile import Options, Profile

_OUTPUT_LEFT_OUT = "[The output is left out, since it holds that of a memory command.]"
_MAX_FILES = 500
_MAX_PATH = 4096


class Transcriber:
    """Makes the records of one rollout file."""

    def __init__(
        self, thread: Thread, session: Session, options: Options, profile: Profile
    ) -> None:
        self.session = session
        self.pins: list[Record] = []  # the notes among its records that are to be pinned
        self._thread = thread
        self._options = options
        self._messages = options.capture and (thread.by_user or options.subagents)
        self._tools = profile.captures_tools and self._messages
        self._servers = profile.servers
        self._programs = program_names(profile.name)

    def records(self, item: rollout.Record) -> list[Record]:
        if isinstance(item, rollout.ShellCall) and (
            commands := memory_commands(self._programs, item)
        ):
            notes = list(self._notes(item)) if "save" in commands else []
            item.command, item.output = other_commands(self._programs, item), _OUTPUT_LEFT_OUT
            return notes + (self._tool_call(item) if self._tools and item.command else [])
        if self._messages and isinstance(item, rollout.UserText):
            details = {"choice": True} if isinstance(item, rollout.Choice) else {}
            return self._message(item, USER, item.text, details)
        if self._messages and isinstance(item, rollout.Answer):
            return self._message(item, ASSISTANT, item.text, {"final": not item.commentary})
        return self._tool_call(item) if self._tools else []

    def _notes(self, call: rollout.ShellCall) -> Iterator[Record]:
        for text, is_pinned, is_global in notes_in_output(call.output):
            if 0 < len(text.strip()) <= LONGEST_NOTE:
                note = note_record(self.session, clean(text).strip())
                note.time, note.turn = call.time, call.turn
                if is_pinned and "--pin" in call.command:
                    self.pins.append(for_all_projects(note) if is_global else note)
                yield note

    def _message(
        self, item: rollout.Record, role: str, text: str, details: dict[str, Any]
    ) -> list[Record]:
        text = clean(without_frames(text), LONGEST_MESSAGE)
        return [self._record(item, role, text, details)] if text.strip() else []

    def _tool_call(self, item: rollout.Record) -> list[Record]:
        details: dict[str, Any]
        if isinstance(item, rollout.ShellCall):
            given, details = item.command, {"tool": "Bash", "exit_code": item.exit_code}
            item.output = mask_output(item.command, item.output)
        elif isinstance(item, rollout.FileChange):
            changes = item.changes[:_MAX_FILES]
            paths = [clean(change.moved_to or change.path, _MAX_PATH) for change in changes]
            given, details = _describe_patch(item), {"tool": "apply_patch", "files": paths}
        elif isinstance(item, rollout.McpCall) and not self._is_memory_tool(item):
            given = json.dumps(item.arguments, ensure_ascii=False)
            details = {"tool": f"mcp__{item.server}__{item.tool}"}
        else:
            return []
        limit = self._options.capture_chars
        given, output = clean(given, limit), clean(without_frames(item.output), limit)
        details |= {"input": given, "call_id": item.id, "failed": not item.ok}
        return [self._record(item, TOOL, f"{given}\n{output}", details)]

    def _is_memory_tool(self, call: rollout.McpCall) -> bool:
        return call.tool.startswith("memory_") or any(name in call.server for name in self._servers)

    def _record(
        self, item: rollout.Record, role: str, text: str, details: dict[str, Any]
    ) -> Record:
        if not self._thread.by_user:
            details["subagent"] = self._thread.id
        session = self.session
        id = digest(f"{self._thread.id} {item.key} {item.time}")
        who = session.project, session.author, session.branch
        return Record(id, session.id, item.time, role, text, *who, item.turn, details)


def _describe_patch(patch: rollout.FileChange) -> str:
    """All the files first, since the end may be cut."""
    names = [
        f"{change.kind} {change.path}" + (f" -> {change.moved_to}" if change.moved_to else "")
        for change in patch.changes
    ]
    return "\n".join([*names, *(change.diff for change in patch.changes)])
