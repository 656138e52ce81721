"""The one capture path: read a rollout from the saved offset, and keep what is new.

A batch's records, their place in the outbox and the new offset commit together, so a process
that is killed at any point loses nothing and repeats nothing.
"""

from __future__ import annotations

import os
import time
from itertools import accumulate

from ...core import files, known_secrets
from ...core.exclusion import Rules
from ...core.pause import Pauses
from ...core.project import Project, find_project
from ...core.rollout import Rollout, Thread, read_thread
from ...core.rollout import records as items
from ...core.rollout.reader import rolled_back_span
from ..model import TOOL, now, session_in, to_seconds
from ..store import Store, pins, reverts, store_path
from ..store.captures import Cursor, behind
from ..store.context import READ, ModelContext
from ..store.projects import follow
from ..text import LONGEST_MESSAGE, clean
from ..text.formatting import ids_in, quotations
from .ingest import settle_undecided, store_and_enqueue
from .transcribe import Transcriber

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from contextlib import AbstractContextManager

    from ..model import Record, Session
    from ..profile import Backend, Options, Profile

_BATCH_ITEMS = 200
_BATCH_SECONDS = 0.2
_JOB_LOCK_TIMEOUT = 600
# Characters of a compaction's messages to look at. At worst, one of the rest is recalled again.
_MAX_KEPT = 500_000

# A rollout can run for hundreds of megabytes without a record, and so without a look at the clock.
MAX_CHUNK_BYTES = 8 * 1024 * 1024
_READ_SIZE = 64 * 1024


class Batch:
    """Items with the records that each made. `recorded` has those that were not off the record."""

    def __init__(self, pins: list[Record]) -> None:
        self.items: list[tuple[items.Record, list[Record]]] = []
        self.recorded: list[items.Record] = []
        self.pins = pins

    @property
    def records(self) -> list[Record]:
        return [record for _, made in self.items for record in made]


class Capture:
    """One package's reading, for at most about `seconds`. `unfinished` tells if it ran out."""

    def __init__(
        self,
        store: Store,
        profile: Profile,
        options: Options,
        backend: Backend | None,
        seconds: float,
    ) -> None:
        self.unfinished = False
        self.count = 0
        self._store = store
        self.reader = profile.name  # whose cursors it moves
        self._profile = profile
        self._options = options
        self._backend = backend
        self._deadline = time.monotonic() + seconds
        self._pauses = Pauses(profile.name)
        self._rules = Rules()

    def read(self, path: str, session_id: str, project: Project) -> None:
        known_secrets.learn(project, path)
        while self._read_batch(path, session_id, project):
            if time.monotonic() > self._deadline:
                self.unfinished = True
                return

    def sweep(self, is_wanted: Callable[[str, Project], bool]) -> None:
        """Read on in rollouts whose last hook never came, as when Codex was killed.

        `is_wanted` gets each one's session and project. Another project may have its own backend
        in its own environment, so its rollouts are usually left for its next session.
        """
        for path, id, project in behind(self._store, self._profile.name):
            if is_wanted(id, project) and not self._rules.exclude(project):
                if time.monotonic() > self._deadline:
                    self.unfinished = True
                    return
                self.read(path, id, project)

    def follow_resume(self, path: str, session_id: str, project: Project) -> None:
        """What a thread left unread in another project belongs there, whenever it is read."""
        if not os.path.exists(path):
            return
        with self._store.transaction():
            cursor = Cursor(self._store, self._profile.name, path)
            left = cursor.last_project() or _first_project(read_thread(path), project)
            if left.id != project.id:
                cursor.moves.append((os.path.getsize(path), left.id, left.root))
                cursor.save(session_in(project, session_id))

    def _read_batch(self, path: str, session_id: str, project: Project) -> bool:
        """Returns whether there is more."""
        cursor = Cursor(self._store, self.reader, path)
        stop, owner = cursor.unread_move() or (None, project)
        try:
            size = os.path.getsize(path)
            if size == cursor.size:
                return False
            chunk = next_chunk(path, cursor.offsets, stop)
        except FileNotFoundError:
            # Codex creates the file with the first prompt. The cursor lets a sweep find it.
            with self._store.transaction():
                if not cursor.is_overtaken():
                    cursor.save(session_in(project, session_id))
            return False
        thread, is_live = chunk.rollout.thread, chunk.rollout.path == path
        began_in = _first_project(thread, owner)
        live = self._session(owner, session_id, thread)
        session = live if is_live else session_in(began_in, thread.session_id, thread.branch)
        batch, is_done = self._transcribe(chunk, cursor, session, (owner, began_in))
        cursor.size = size if is_done else -1
        with self._store.transaction():
            if cursor.is_overtaken():
                return True
            if session.project == owner.id:
                self._store_batch(batch, session, path, project, is_live=is_live)
            cursor.save(live if owner is project else session_in(project, session_id))
        return not is_done

    def _session(self, project: Project, id: str, thread: Thread) -> Session:
        return session_in(project, id)

    def _transcribe(
        self, chunk: RolloutChunk, cursor: Cursor, session: Session, projects: tuple[Project, ...]
    ) -> tuple[Batch, bool]:
        """The next items with their records, and whether they are the last. Moves the cursor."""
        rollout = chunk.rollout
        transcriber = Transcriber(rollout.thread, session, self._options, self._profile)
        batch = Batch(transcriber.pins)
        until = time.monotonic() + _BATCH_SECONDS
        for item in rollout.read(chunk.start, chunk.stop):
            item.time = _valid_time(item.time)
            if self._is_skipped(item, cursor, projects):
                batch.items.append((item, []))
            else:
                batch.items.append((item, transcriber.records(item)))
                batch.recorded.append(item)
            if len(batch.items) == _BATCH_ITEMS or time.monotonic() > until:
                cursor.offsets[chunk.name] = item.end
                return batch, False
        cursor.offsets[chunk.name] = chunk.stop or rollout.offset
        return batch, chunk.is_last

    def _is_skipped(
        self, item: items.Record, cursor: Cursor, projects: tuple[Project, ...]
    ) -> bool:
        """A turn stays off the record from the first of its items that was paused or excluded."""
        if item.turn in cursor.skipped:
            return True
        moment = to_seconds(item.time)
        is_off = any(
            self._pauses.covers(project, moment, item.turn) or self._rules.exclude(project, moment)
            for project in projects
        )
        if is_off and item.turn:
            cursor.skipped.append(item.turn)
        return is_off

    def _store_batch(
        self, batch: Batch, session: Session, path: str, project: Project, *, is_live: bool
    ) -> None:
        # Another project may have another backend.
        backend = self._backend if session.project == project.id else None
        # A fork must not bring back the tool calls that have expired.
        self._store_records(batch, session, backend, with_expired=is_live)
        for note in batch.pins:
            if self._store.rowid_of(note.project, note.id) and not pins.obstacle(self._store, note):
                pins.pin(self._store, note, is_shown=False)
        context = ModelContext(self._store, path)
        for item, made in batch.items:
            self._follow_context(item, made, session, context)

    def _store_records(
        self, batch: Batch, session: Session, backend: Backend | None, *, with_expired: bool
    ) -> None:
        for item in batch.recorded:
            if isinstance(item, items.Rollback):
                reverts.add(self._store, item.key, session.id, rolled_back_span(item))
            elif isinstance(item, items.ShellCall) and self._options.capture:
                self._note_outcome(item, session)
        oldest = 0 if with_expired else time.time() - self._options.tool_days * 86400
        records = [
            record for record in batch.records if record.role != TOOL or record.moment > oldest
        ]
        if records := reverts.without_reverted(self._store, session.id, records):
            self.count += store_and_enqueue(self._store, self._profile, backend, session, records)

    def _note_outcome(self, call: items.ShellCall, session: Session) -> None:
        from ..store.failures import note_failure, note_success
        from ..text.errors import error_lines, has_failed

        errors = error_lines(call.output) if has_failed(call.command, call.exit_code) else []
        if errors:
            note_failure(self._store, session.id, call.command, errors, to_seconds(call.time))
        elif call.ok:
            note_success(self._store, session.id, call.command, to_seconds(call.time))

    def _follow_context(
        self, item: items.Record, made: list[Record], session: Session, context: ModelContext
    ) -> None:
        moment = to_seconds(item.time)
        if isinstance(item, items.Compaction):
            totals = accumulate(min(len(text), LONGEST_MESSAGE) for text in item.kept)
            kept = (text for text, size in zip(item.kept, totals, strict=True) if size < _MAX_KEPT)
            context.compact(moment, [clean(text, LONGEST_MESSAGE) for text in kept])
        if isinstance(item, items.UserText | items.Compaction):
            context.note_prompt()
        if isinstance(item, items.HookContext):
            for text in quotations(item.text):
                context.add_quotation(text, moment)
        shown = getattr(item, "text", "") or getattr(item, "output", "")
        recalled = (self._store.get(session.project, id) for id in ids_in(shown))
        for record in filter(None, [*made, *recalled]):
            context.add(record.text, READ, moment)


def _first_project(thread: Thread, otherwise: Project) -> Project:
    """A thread may be forked or resumed in another project than it began in."""
    return find_project(thread.cwd) if os.path.isdir(thread.cwd) else otherwise


def _valid_time(text: str) -> str:
    """One odd line must not hold the cursor back for ever."""
    try:
        to_seconds(text)
    except ValueError:
        return now()
    return text


def reading_lock() -> AbstractContextManager[object]:
    """Long readings take turns."""
    return files.locked(f"{store_path()}.reading", -1)


def catch_up(profile: Profile, path: str = "", session_id: str = "") -> None:
    """Do what hooks had no time for: read `path` and the project's rollouts, and expire records."""
    from ..store.deletion import expire

    backend, options = profile.backend(), profile.options()
    with Store(timeout=_JOB_LOCK_TIMEOUT) as store, reading_lock():
        capture = Capture(store, profile, options, backend, float("inf"))
        here = find_project()
        follow(store, here)
        settle_undecided(store, profile, backend, here.id)
        if path:
            capture.read(path, session_id, here)
        capture.sweep(lambda session, project: project.id == here.id)
        if backend:
            backend.deliver(store, "Stop")
        expire(store, profile, options, float("inf"))


class RolloutChunk:
    """Bytes of one file. `name` is its key among the offsets, and `is_last` ends the history."""

    __slots__ = ("is_last", "name", "rollout", "start", "stop")

    def __init__(self, path: str, offsets: Mapping[str, int], stop: int | None) -> None:
        self.rollout = Rollout(path)
        self.name = os.path.basename(path)
        size = os.path.getsize(path)
        self.start = offsets.get(self.name, 0)
        if stop is None and self.start > size:
            self.start = 0  # The file was replaced.
        self.stop = stop
        if (stop or size) - self.start > MAX_CHUNK_BYTES:
            self.stop = _end_of_line(path, self.start + MAX_CHUNK_BYTES) or stop
        self.is_last = self.stop is None


def next_chunk(path: str, offsets: Mapping[str, int], stop: int | None) -> RolloutChunk:
    """The oldest unread part. A fork's history starts in the files that it continues."""
    if os.path.basename(path) not in offsets:
        for segment in Rollout(path).segments():
            if offsets.get(os.path.basename(segment.path), 0) < (segment.stop or 0):
                return RolloutChunk(segment.path, offsets, segment.stop)
    return RolloutChunk(path, offsets, stop)


def _end_of_line(path: str, offset: int) -> int | None:
    """None while that line is still being written."""
    with open(path, "rb") as file:
        file.seek(offset)
        while chunk := file.readline(_READ_SIZE):
            if chunk.endswith(b"\n"):
                return file.tell()
    return None
