"""What a rollout's first line says about its thread."""

from __future__ import annotations

from .fields import integer, string, table
from .lines import parse, read_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A line names its type within so many bytes.
_OPENING = 200


class Thread:
    """A rollout's header. Its strings are empty while Codex has not written that line."""

    __slots__ = (
        "base_end",
        "base_id",
        "branch",
        "by_user",
        "cwd",
        "first_own_ordinal",
        "id",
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

        source, started_by = table(header.get("source")), header.get("thread_source") or "user"
        self.is_subagent: bool = started_by == "subagent" or "subagent" in source
        # False for a subagent and for the background threads that apps start.
        self.by_user: bool = started_by == "user" and not {"subagent", "internal"} & source.keys()
        # A subagent's file may open with a copy of its parent's history.
        self.first_own_ordinal = integer(header.get("subagent_history_start_ordinal")) or 0

        base = table(header.get("history_base"))
        self.base_id = string(base.get("thread_id"))
        self.base_end = integer(base.get("end_byte_offset")) or 0


def read_thread(path: str) -> Thread:
    for _, _, line in read_lines(path):
        entry = parse(line)
        if entry.get("type") == "session_meta":
            return Thread(table(entry.get("payload")))
        break
    return Thread({})


def folders_of(path: str, thread: Thread) -> list[tuple[int, str]]:
    """Each folder in which the thread ran, and the offset at which it left. The last has zero."""
    folders, here, turn_start = [], thread.cwd, 0
    for start, _, line in read_lines(path):
        if b'"task_started"' in line[:_OPENING]:
            turn_start = start
        elif b'"turn_context"' in line[:_OPENING]:
            there = string(table(parse(line).get("payload")).get("cwd")) or here
            if there != here:
                folders.append((turn_start or start, here))
            here, turn_start = there, 0
    return [*folders, (0, here)]
