"""Find rollout files, and stream their records, alone or with the history that they continue.

A thread starts in `rollout-<time>-<thread id>.jsonl`. Each revert moves it to a new file,
`rollout-<time>-<thread id>_<new id>.jsonl`, and leaves the old one behind.
"""

from __future__ import annotations

import os

from .decode import decode
from .fields import integer, string, table
from .lines import parse, read_lines
from .records import Thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .records import Record


_MARKS = (b'"event_msg"', b'"compacted"', b'"hooks.additional_context"')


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

    __slots__ = ("offset", "path", "thread")

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self.thread = read_thread(self.path)
        self.offset = 0

    def read(self, offset: int = 0, stop: int | None = None) -> Iterator[Record]:
        """Yield this file's own records from a saved offset on, and advance `self.offset`.

        An offset past the end belongs to a file that was replaced, so reading starts over.
        """
        self.offset = offset if offset <= os.path.getsize(self.path) else 0
        turn = ""
        for start, end, line in read_lines(self.path, self.offset, stop):
            self.offset = end
            if record := self._record(line):
                turn = record.turn = record.turn or turn
                record.path, record.start, record.end = self.path, start, end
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
        if not any(mark in line for mark in _MARKS):
            return None  # most of the file, and not worth parsing
        entry = parse(line)
        ordinal = integer(entry.get("ordinal"))
        if ordinal is not None and ordinal < self.thread.first_own_ordinal:
            return None
        record = decode(entry, self.thread)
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
    return _named(root, "rollout-")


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


def _named(root: str, wanted: str) -> Iterator[str]:
    folders = [os.path.join(root, name) for name in _FOLDERS]
    for top in [folder for folder in folders if os.path.isdir(folder)] or [root]:
        for folder, _, names in os.walk(top):
            for name in names:
                if wanted and wanted in name and name.endswith(_SUFFIX):
                    yield os.path.join(folder, name)


def _home_of(path: str) -> str:
    """The Codex home above `sessions/YYYY/MM/DD/`, or else the file's own folder."""
    folder = own = os.path.dirname(os.path.abspath(path))
    for _ in range(4):
        folder, name = os.path.split(folder)
        if name in _FOLDERS:
            return folder
    return own
