"""Find rollout files, and stream their records, alone or with the history that they continue.

A thread starts in `rollout-<time>-<thread id>.jsonl`. Each revert moves it to a new file,
`rollout-<time>-<thread id>_<new id>.jsonl`, and leaves the old one behind.
"""

from __future__ import annotations

import os

from .decode import decode
from .fields import integer, string, table
from .lines import parse, read_lines
from .records import Rollback, ShellCall, Thread, UserText

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .calls import CallPairing
    from .records import Record


_MARKS = (b'"event_msg"', b'"compacted"', b'"hooks.additional_context"', b'"verified_answer"')
# So far before its output a legacy thread's call is looked for, when reading starts in between.
_CALL_REACH = 512 * 1024

_FOLDERS = ("sessions", "archived_sessions")
_SUFFIX = ".jsonl"
# A line names its type within so many bytes.
_OPENING = 200


class Segment:
    """A file's share of a thread's history: all of it, or its bytes up to `stop`."""

    __slots__ = ("path", "stop")

    def __init__(self, path: str, stop: int | None) -> None:
        self.path = path
        self.stop = stop


class Rollout:
    """One rollout file. Opening or reading a file that is gone raises OSError."""

    __slots__ = ("_calls", "offset", "path", "thread")

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self.thread = read_thread(self.path)
        self.offset = 0
        self._calls: CallPairing | None = None

    def read(self, offset: int = 0, stop: int | None = None) -> Iterator[Record]:
        """Yield this file's own records from a saved offset on, and advance `self.offset`.

        An offset past the end belongs to a file that was replaced, so reading starts over.
        """
        self.offset = offset if offset <= os.path.getsize(self.path) else 0
        turn, first, self._calls = "", self.offset, None
        reach = _CALL_REACH if self.thread.is_legacy else 0
        for start, end, line in read_lines(self.path, max(first - reach, 0), stop):
            self.offset = max(end, first)
            if record := self._record(line):
                turn = record.turn = record.turn or turn
                record.path, record.start, record.end = self.path, start, end
                if start >= first:
                    yield record

    def history(self) -> Iterator[Record]:
        """Yield the whole thread: what a fork or revert kept of earlier files, then this one."""
        for segment in self.segments():
            yield from Rollout(segment.path).read(stop=segment.stop)

    def segments(self) -> list[Segment]:
        """The files that hold the thread, oldest first.

        When an earlier file is gone or compressed, the list starts after it, and the thread of
        the first segment still has a `base_id`.
        """
        segments, thread = [Segment(self.path, None)], self.thread
        while thread.base_id:
            base = find_base(segments[0].path, thread.base_id)
            if base is None or any(os.path.samefile(base, known.path) for known in segments):
                break
            segments.insert(0, Segment(base, thread.base_end))
            thread = read_thread(base)
        return segments

    def _record(self, line: bytes) -> Record | None:
        is_call = self.thread.is_legacy and b"_call" in line[:_OPENING]
        if not is_call and not any(mark in line for mark in _MARKS):
            return None  # most of the file, and not worth parsing
        entry = parse(line)
        ordinal = integer(entry.get("ordinal"))
        if ordinal is not None and ordinal < self.thread.first_own_ordinal:
            return None
        record = decode(entry, self.thread)
        if isinstance(record, ShellCall) and not record.by_user:
            self.thread.is_legacy = False  # Whatever the header says, commands have events here.
        elif record and self._calls:
            self._calls.discard(record.id)
        elif is_call and entry.get("type") == "response_item":
            from .calls import CallPairing

            self._calls = self._calls or CallPairing(self.thread.cwd)
            record = self._calls.add(table(entry.get("payload")))
        if record is not None:
            record.time = string(entry.get("timestamp"))
        return record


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


def all_rollouts(root: str) -> Iterator[str]:
    """Compressed ones too, which end in `.zst`."""
    return _named(root, "rollout-", (_SUFFIX, f"{_SUFFIX}.zst"))


def is_revert(path: str) -> bool:
    return "_" in os.path.basename(path)


def undone_span(path: str) -> tuple[str, str] | None:
    """The times between which the revert that made this file took the thread's steps back.

    The first is empty if that is all of them. None if the earlier file cannot be read.
    """
    thread = read_thread(path)
    base = find_base(path, thread.base_id)
    if not thread.base_id or (base and thread.id not in base):  # It may be a fork's parent.
        return ("", thread.time) if thread.time else None
    for _, _, line in read_lines(base, thread.base_end) if base else ():
        return string(parse(line).get("timestamp")), thread.time
    return None


def rolled_back_span(rollback: Rollback) -> tuple[str, str]:
    """The same for a legacy thread."""
    starts: list[str] = []
    first = rollback.time
    for record in Rollout(rollback.path).read(stop=rollback.end):
        if type(record) is UserText:
            starts.append(record.time)
        elif isinstance(record, Rollback) and record.turns > 0:
            first = next(iter(starts[-record.turns :]), record.time)
            del starts[-record.turns :]
    return first if rollback.turns > 0 else rollback.time, rollback.time


def find_live(root: str, thread_id: str) -> str | None:
    """The file that a thread is written to now. `root` is a Codex home or a folder of rollouts."""
    reverts = {}
    for path in _named(root, thread_id):
        _, found, rest = _stem(path).partition(f"-{thread_id}")
        if found and rest[:1] in ("", "_"):
            reverts[path] = rest
    # The ids are UUIDv7, which sort by age. The time in the name is local, and may jump back.
    return max(reverts, key=reverts.__getitem__, default=None)


def find_base(path: str, base_id: str) -> str | None:
    """The file that `path` continues: the one with `base_id` last in its name."""
    for candidate in _named(_home_of(path), base_id):
        if _stem(candidate).endswith((f"-{base_id}", f"_{base_id}")):
            return candidate
    return None


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(_SUFFIX)


def _named(root: str, wanted: str, suffixes: tuple[str, ...] = (_SUFFIX,)) -> Iterator[str]:
    folders = [os.path.join(root, name) for name in _FOLDERS]
    for top in [folder for folder in folders if os.path.isdir(folder)] or [root]:
        for folder, _, names in os.walk(top):
            for name in names:
                if wanted and wanted in name and name.endswith(suffixes):
                    yield os.path.join(folder, name)


def _home_of(path: str) -> str:
    """The Codex home above `sessions/YYYY/MM/DD/`, or else the file's own folder."""
    folder = own = os.path.dirname(os.path.abspath(path))
    for _ in range(4):
        folder, name = os.path.split(folder)
        if name in _FOLDERS:
            return folder
    return own
