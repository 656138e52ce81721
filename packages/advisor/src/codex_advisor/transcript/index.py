"""One quick pass over a thread's files, which notes where each visible item lies.

A rollout can be a thousand times larger than the reviewer's prompt. Most lines are therefore
classed by their first bytes, and parsed later only if there is room for them.
"""

from __future__ import annotations

import re
from array import array
from datetime import datetime
from enum import Enum, auto
from typing import Any

from .._hookline.core.pause import Pauses
from .._hookline.core.project import find_project
from .._hookline.core.rollout import Rollout, Segment
from .._hookline.core.rollout.fields import passthrough, string, table, tables, text_of
from .._hookline.core.rollout.lines import parse, read_lines
from ..names import ADVICE_HEADING, NAME, TOOL
from . import items

_TYPES = re.compile(
    rb'\{"timestamp": ?"[^"]*", ?(?:"ordinal": ?\d+, ?)?"type": ?"(\w++)", ?'
    rb'"payload": ?\{(?:"type": ?"(\w++)")?'
)
_TIME = re.compile(rb'"timestamp": ?"([^"]*)"')
_TURN = re.compile(rb'"turn_id": ?"([^"]*)"')
_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")  # a UUIDv7 begins with its time
_HEAD = 400  # an event names its item's type within this many bytes
_TOOL_NAME = TOOL.encode()


class Kind(Enum):
    USER = auto()  # typed text, a subagent's task, or the summary that stands in for them
    ADVICE = auto()
    CONTEXT = auto()
    ASSISTANT = auto()
    CALL = auto()
    RESULT = auto()
    CONSULTATION = auto()  # an earlier call to the advisor, or the failure that it met


class Entry:
    """An item of the history: bytes `start` to `end` of `path`, unless `item` holds it."""

    __slots__ = ("end", "item", "kind", "path", "start")

    def __init__(
        self, kind: Kind, path: str, start: int, end: int, item: dict[str, Any] | None = None
    ) -> None:
        self.kind = kind
        self.path = path
        self.start = start
        self.end = end
        self.item = item


_PLAIN_KINDS = {
    b"function_call": Kind.CALL,
    b"custom_tool_call": Kind.CALL,
    b"function_call_output": Kind.RESULT,
    b"custom_tool_call_output": Kind.RESULT,
}
_UNSEEN = {b"reasoning", b"token_count", b"additional_tools"}


class Index:
    """The effective history of one thread. `update` takes in what was written since."""

    def __init__(self, rollout: Rollout) -> None:
        self.rollout = rollout
        self.provider = rollout.thread.provider
        self.entries: list[Entry] = []
        self.turns: set[str] = set()
        self.open_calls: dict[str, Entry] = {}  # call id -> call that may reach the advisor
        self.commands: dict[str, array[int]] = {}  # path -> offsets of finished shell calls
        self._answered: set[Entry] = set()  # calls whose result an event already gave
        self.offset = 0
        self._pauses = Pauses(NAME)
        self._project = find_project(rollout.thread.cwd or ".")
        self._turn = ""
        self.has_pause = False

        *earlier, _ = segments = rollout.segments()
        if Rollout(segments[0].path).thread.base_id:
            self._add_note(items.MISSING_BASE, rollout.path, 0)
        for segment in earlier:
            self._scan(segment, 0)

    def update(self) -> None:
        self.offset = self._scan(Segment(self.rollout.path, None), self.offset)

    def _scan(self, segment: Segment, offset: int) -> int:
        path, end = segment.path, offset
        commands = self.commands.setdefault(path, array("q"))
        for start, end, line in read_lines(path, offset, segment.stop):
            types = _TYPES.match(line)
            line_type, item_type = types.groups() if types else (None, None)
            if item_type in _UNSEEN or line_type in (b"token_usage_record", b"world_state"):
                continue
            if self._pauses and self._was_paused(line, line_type, item_type):
                self._leave_out(item_type, path, start)
            elif item_type == b"item_completed":
                head = line[:_HEAD]
                if b'"CommandExecution"' in head:
                    commands.append(start)
                elif b'"McpToolCall"' in head and _TOOL_NAME in line:
                    self._take_line(parse(line), path, start, end)
            elif kind := self._plain_kind(item_type, line):
                self.entries.append(Entry(kind, path, start, end))
            else:
                self._take_line(parse(line), path, start, end)
        return end

    def _was_paused(self, line: bytes, line_type: bytes | None, item_type: bytes | None) -> bool:
        """Whether a line of content, or the start of its turn, falls in a pause."""
        if line_type == b"turn_context" or item_type == b"task_started":
            self._turn = string(table(parse(line).get("payload")).get("turn_id"))
        if line_type not in (b"response_item", None) and item_type != b"item_completed":
            return False
        # A subagent's file repeats its parent's items at a later time, but under their own turn.
        turn = named[1].decode() if (named := _TURN.search(line)) else self._turn
        written = _TIME.search(line)
        moment = datetime.fromisoformat(written[1].decode()).timestamp() if written else 0
        return self._pauses.covers(self._project, moment) or self._began_paused(turn)

    def _began_paused(self, turn: str) -> bool:
        timed = _TIMED_ID.match(turn)
        moment = int(timed[1] + timed[2], 16) / 1000 if timed else 0
        return self._pauses.covers(self._project, moment, turn)

    def _leave_out(self, item_type: bytes | None, path: str, start: int) -> None:
        self.has_pause = True
        note = items.note_item(items.PAUSED)
        if item_type != b"item_completed" and not (self.entries and self.entries[-1].item == note):
            self._add_note(items.PAUSED, path, start)

    def _plain_kind(self, item_type: bytes | None, line: bytes) -> Kind | None:
        """The kind of a line that needs no parsing, since it cannot concern the advisor."""
        if item_type == b"message":
            head = line[:_HEAD]
            return Kind.ASSISTANT if b'"role":"assistant"' in head else None
        kind = _PLAIN_KINDS.get(item_type or b"")
        if kind is Kind.CALL and _TOOL_NAME in line:
            return None
        if kind is Kind.RESULT and any(call.encode() in line for call in self.open_calls):
            return None
        return kind

    def _take_line(self, line: dict[str, Any], path: str, start: int, end: int) -> None:
        payload = table(line.get("payload"))
        entry = Entry(Kind.CONTEXT, path, start, end)
        match line.get("type"), payload.get("type"):
            case "response_item", _:
                self._take_item(payload, entry)
            case "compacted", _:
                self._compact(payload, entry)
            case ("turn_context", _) | ("event_msg", "task_started"):
                self.turns.add(string(payload.get("turn_id")))
            case "event_msg", "thread_settings_applied":
                provider = table(payload.get("thread_settings")).get("model_provider_id")
                self.provider = string(provider) or self.provider
            case "event_msg", "task_complete" | "turn_aborted":
                self.open_calls.clear()
            case "event_msg", "item_completed":
                self._take_event(table(payload.get("item")), entry)

    def _take_item(self, item: dict[str, Any], entry: Entry) -> None:
        item_type, call_id = string(item.get("type")), string(item.get("call_id"))
        kind = None
        if item_type in ("message", "agent_message"):
            kind = _message_kind(item)
        elif item_type.endswith("_call"):
            kind = Kind.CONSULTATION if items.only_consults(item) else Kind.CALL
            if kind is Kind.CONSULTATION or TOOL in string(item.get("input")):
                entry.item = item
                self.open_calls[call_id] = entry
        elif item_type.endswith("_output"):
            kind = self._close_call(call_id, item)
        if kind:
            entry.kind = kind
            self.entries.append(entry)

    def _close_call(self, call_id: str, output: dict[str, Any]) -> Kind | None:
        """The kind of a call's output, or None when it only repeats an event."""
        call = self.open_calls.pop(call_id, None)
        if call is None or call.kind is not Kind.CONSULTATION:
            return Kind.RESULT
        if call in self._answered:
            return None
        text, is_direct = items.output_text(output), table(call.item).get("name") != "exec"
        is_advice = ADVICE_HEADING in text or (is_direct and not items.is_failure(text))
        return Kind.ADVICE if is_advice else Kind.CONSULTATION

    def _take_event(self, item: dict[str, Any], entry: Entry) -> None:
        """Take the advisor's results from events, since a code-mode cell need not print them."""
        if item.get("type") == "CommandExecution":
            self.commands[entry.path].append(entry.start)
        result = table(item.get("result"))
        text = text_of(result.get("content"))
        if item.get("tool") != TOOL or not text:
            return
        failed = result.get("isError") or item.get("status") == "failed" or items.is_failure(text)
        entry.kind = Kind.CONSULTATION if failed else Kind.ADVICE
        entry.item = {"type": "function_call_output", "output": text}
        self.entries.append(entry)
        latest = next(reversed(self.open_calls.values()), None)
        if call := self.open_calls.get(string(item.get("id")), latest):
            self._answered.add(call)

    def _compact(self, compaction: dict[str, Any], at: Entry) -> None:
        summary = string(compaction.get("message"))
        history = tables(compaction.get("replacement_history"))
        turns = (string(passthrough(item).get("turn_id")) for item in history)
        if self.has_pause or any(map(self._began_paused, turns)):
            # The summary would retell what is left out. Codex also logs it as an answer.
            if self.entries and self.entries[-1].kind is Kind.ASSISTANT:
                self.entries.pop()
            self._add_note(items.WITHHELD_SUMMARY, at.path, at.start)
            return
        if items.is_encrypted(summary, history):
            # Nothing readable would stand in for the work so far, so the earlier items stay.
            if not any(entry.kind is Kind.USER for entry in self.entries):
                self._take_all(history, at)
            self._add_note(items.ENCRYPTED_SUMMARY, at.path, at.start)
            return
        kept = (Kind.ADVICE,) if history else (Kind.ADVICE, Kind.USER)
        self.entries = [entry for entry in self.entries if entry.kind in kept]
        self._take_all([items.mark_summary(item, summary) for item in history], at)
        if summary and not any(summary in text_of(item.get("content")) for item in history):
            self._take_all([items.summary_item(summary)], at)

    def _take_all(self, history: list[dict[str, Any]], at: Entry) -> None:
        for item in history:
            self._take_item(item, Entry(Kind.CONTEXT, at.path, at.start, at.end, item))

    def _add_note(self, text: str, path: str, start: int) -> None:
        self.entries.append(Entry(Kind.USER, path, start, start, items.note_item(text)))


def _message_kind(message: dict[str, Any]) -> Kind:
    if message.get("role") == "assistant":
        return Kind.ASSISTANT
    return Kind.CONTEXT if items.is_injected(message) else Kind.USER
