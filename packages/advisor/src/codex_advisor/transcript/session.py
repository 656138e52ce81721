"""The history that the reviewer is shown, with its items read from disk on demand."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from .._hookline.core.known_secrets import learn
from .._hookline.core.project import find_project
from .._hookline.core.redaction import MASK
from .._hookline.core.rollout import FileChange, McpCall, Record, Rollout, ShellCall, TurnEnded
from .._hookline.core.rollout.fields import table
from .._hookline.core.rollout.lines import CHUNK, parse, read_lines
from ..names import TOOL
from . import items
from .index import Entry, Index, Kind
from .locate import Caller, in_flight, open_index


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
        self.provider = self._index.provider
        self.entries = self._index.entries
        if asking := in_flight(self._index, caller):
            self._remove(asking)

    def describe(self, entry: Entry) -> tuple[str, str]:
        label, text = items.describe(entry.item or _read_item(entry))
        return ("earlier advice" if entry.kind is Kind.ADVICE else label), self.conceal(text)

    def conceal(self, text: str) -> str:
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
        """Whether the user has broken the turn off, of which Codex tells a server nothing."""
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
