"""Finding a thread's rollout, and the history in it that the reviewer is shown."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .._hookline.core import dirs
from .._hookline.core.known_secrets import learn
from .._hookline.core.project import find_project
from .._hookline.core.redaction import MASK
from .._hookline.core.rollout import (
    FileChange,
    McpCall,
    Record,
    Rollout,
    ShellCall,
    TurnEnded,
    find_live,
)
from .._hookline.core.rollout.fields import string, table
from .._hookline.core.rollout.lines import CHUNK, parse, read_lines
from ..failures import Code, Failure
from ..names import TOOL
from . import items
from .index import Entry, Index, Kind

WAIT_SECONDS = 1.5


@dataclass(frozen=True)
class Caller:
    """Who is asking, from the `_meta` that Codex, not the model, puts on the call."""

    thread: str
    session: str = ""
    turn: str = ""
    item: str = ""
    call: str = ""
    model: str = ""
    effort: str | None = None

    @classmethod
    def from_meta(cls, meta: dict[str, Any]) -> Caller:
        turn = meta.get("x-codex-turn-metadata")
        turn = parse(turn.encode()) if isinstance(turn, str) else table(turn)
        thread = string(meta.get("threadId") or turn.get("thread_id"))
        return cls(
            thread=thread,
            session=string(meta.get("sessionId") or turn.get("session_id")) or thread,
            turn=string(turn.get("turn_id")),
            item=string(meta.get("itemId")),
            call=string(meta.get("callId")),
            model=string(turn.get("model")),
            effort=string(turn.get("reasoning_effort")) or None,
        )


def session_root() -> str:
    return os.environ.get("CODEX_ADVISOR_SESSION_ROOT") or dirs.codex_home()


def open_index(caller: Caller) -> Index:
    """Index the caller's thread, once its turn and its call have reached the disk."""
    index = None
    give_up = None
    while True:
        index = _refreshed(index, caller.thread)
        if index and _has_turn(index, caller) and (not caller.item or in_flight(index, caller)):
            return index
        give_up = give_up or time.monotonic() + WAIT_SECONDS
        if time.monotonic() > give_up:
            return _checked(index, caller)
        time.sleep(0.05)


def in_flight(index: Index, caller: Caller) -> Entry | None:
    """The call being answered now. In code mode, that is the whole cell."""
    for call_id, entry in index.open_calls.items():
        if call_id == caller.call or (caller.item and table(entry.item).get("id") == caller.item):
            return entry
    if caller.turn and not caller.item:
        return next(reversed(index.open_calls.values()), None)
    return None


def _has_turn(index: Index, caller: Caller) -> bool:
    return not caller.turn or caller.turn in index.turns


def _checked(index: Index | None, caller: Caller) -> Index:
    if index is None:
        raise Failure(
            Code.ROLLOUT_MISSING,
            f"No rollout of thread {caller.thread} is under {session_root()}. A session run with"
            " --ephemeral has none; otherwise run `codex-advisor doctor`.",
        )
    if not _has_turn(index, caller):
        raise Failure(
            Code.TURN_MISSING,
            f"Turn {caller.turn} has not reached {index.rollout.path}. Call the advisor again"
            " after the next step.",
        )
    return index


def _refreshed(index: Index | None, thread: str) -> Index | None:
    try:
        path = _find(thread)
        if path is None:
            return None
        if index is None or index.rollout.path != path:
            rollout = Rollout(path)
            if not rollout.thread.id:
                return None
            _verify_thread(rollout, thread)
            index = Index(rollout)
        index.update()
    except OSError:
        return None
    return index


def _verify_thread(rollout: Rollout, thread: str) -> None:
    if rollout.thread.id != thread:
        raise Failure(
            Code.THREAD_MISMATCH,
            f"{rollout.path} belongs to thread {rollout.thread.id}, not to {thread}."
            " Unset the CODEX_ADVISOR_SESSION_* variables.",
        )


def _find(thread: str) -> str | None:
    if template := os.environ.get("CODEX_ADVISOR_SESSION_FILE"):
        return template.replace("%THREAD_ID%", thread)
    return _listed(thread) or find_live(session_root(), thread)


def _listed(thread: str) -> str | None:
    """The thread's last entry in a JSON Lines file of `{"id": ..., "path": ...}`."""
    listing = os.environ.get("CODEX_ADVISOR_SESSION_INDEX")
    if not listing or not os.path.isfile(listing):
        return None
    found = ""
    for _, _, line in read_lines(listing):
        entry = parse(line)
        if thread in (entry.get("id"), entry.get("thread_id")):
            found = string(entry.get("path") or entry.get("rollout_path")) or found
    return os.path.join(os.path.dirname(listing), found) if found else None


class Session:
    """A thread's effective history, without the call that is being answered.

    `secrets` are masked by value, which also works for a key that redaction would not recognise.
    """

    def __init__(self, caller: Caller, secrets: Sequence[str] = ()) -> None:
        self._secrets = secrets
        self._index: Index = open_index(caller)
        self._turn = caller.turn
        self._read_to = self._index.offset
        self._interrupted = False
        self.thread = self._index.rollout.thread
        learn(find_project(self.thread.cwd or "."), self._index.rollout.path)
        self.path = self._index.rollout.path
        self.has_pause = self._index.has_pause
        self.provider = self._index.provider
        self.entries = self._index.entries
        if asking := in_flight(self._index, caller):
            self._remove(asking)

    def describe(self, entry: Entry) -> tuple[str, str]:
        label, text = items.describe(entry.item or _read_item(entry))
        return ("earlier advice" if entry.kind is Kind.ADVICE else label), self.mask(text)

    def mask(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def earlier_advice(self) -> list[str]:
        return [self.describe(entry)[1] for entry in self.entries if entry.kind is Kind.ADVICE]

    def progress(self) -> str:
        """A mark that moves whenever anything but consulting the advisor has happened."""
        for entry in reversed(self.entries):
            if entry.kind not in (Kind.ADVICE, Kind.CONSULTATION):
                return f"{entry.path}:{entry.end} {self.describe(entry)}"
        return ""

    def is_interrupted(self) -> bool:
        """Whether the user has interrupted the turn, of which Codex tells a server nothing."""
        rollout = self._index.rollout
        with contextlib.suppress(OSError):  # an archived rollout has moved
            for record in rollout.read(self._read_to):
                if isinstance(record, TurnEnded) and record.turn == self._turn:
                    self._interrupted = record.interrupted
            self._read_to = rollout.offset
        return self._interrupted

    def commands_newest_first(self) -> Iterator[ShellCall]:
        for path, offsets in reversed(self._index.commands.items()):
            rollout = Rollout(path)
            for offset in reversed(offsets):
                record = next(rollout.read(offset), None)
                if isinstance(record, ShellCall):
                    yield record

    def _remove(self, call: Entry) -> None:
        """Drop the call. If it is a cell, what the cell has done so far takes its place."""
        if call not in self.entries:
            return
        position = self.entries.index(call)
        done = []
        if call.kind is Kind.CALL:
            for record in Rollout(call.path).read(call.end):
                if item := _nested_result(record):
                    done.append(Entry(Kind.RESULT, record.path, record.start, record.end, item))
        self.entries[position : position + 1] = done


def _read_item(entry: Entry) -> dict[str, Any]:
    if entry.end - entry.start > CHUNK:
        _, _, line = next(read_lines(entry.path, entry.start))
    else:
        with open(entry.path, "rb", buffering=0) as file:
            file.seek(entry.start)
            line = file.read(entry.end - entry.start)
    return table(parse(line).get("payload"))


def _nested_result(record: Record) -> dict[str, Any] | None:
    if isinstance(record, ShellCall):
        text = f"$ {record.command}\nexit code {record.exit_code}\n{record.output}"
    elif isinstance(record, FileChange):
        changes = [f"{change.kind} {change.path}\n{change.diff}" for change in record.changes]
        text = "\n".join([*changes, record.output])
    elif isinstance(record, McpCall) and record.tool != TOOL:
        text = f"{record.server}.{record.tool}({record.arguments})\n{record.output}"
    else:
        return None
    return {"type": "function_call_output", "call_id": "of the running script", "output": text}
