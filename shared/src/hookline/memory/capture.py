"""The one capture path: read a rollout from the saved offset, and keep what is new.

A batch's records, their place in the outbox and the new offset commit together, so a process
that is killed at any point loses nothing and repeats nothing.
"""

from __future__ import annotations

import os
import time
from itertools import accumulate

from ..core import erasure, known_secrets
from ..core.exclusion import Rules
from ..core.pause import Pauses
from ..core.project import Project, find_project
from ..core.rollout import Thread, read_thread
from ..core.rollout import records as items
from .context import READ, ModelContext
from .cursors import Cursor, behind
from .frame import ids_in
from .keeping import keep, settle_undecided
from .origin import session_in
from .projects import follow
from .records import TOOL, now, to_seconds
from .store import Store
from .stretches import Stretch, next_stretch
from .text import LONGEST_MESSAGE, clean
from .transcribe import Transcriber

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .backend import Backend
    from .profile import Options, Profile
    from .records import Record, Session

    Batch = list[tuple[items.Record, list[Record]]]

_BATCH_ITEMS = 200
_BATCH_SECONDS = 0.2
_JOB_PATIENCE = 600
# Characters of a compaction's messages to look at. At worst, one of the rest is recalled again.
_MAX_KEPT = 500_000


class Capture:
    """One package's reading, for at most about `seconds`. `unfinished` tells if it ran out.

    A reading of `past` sessions keeps its cursors under that name, apart from those of the hooks.
    """

    def __init__(
        self,
        store: Store,
        profile: Profile,
        options: Options,
        backend: Backend | None,
        seconds: float,
        *,
        past: str = "",
    ) -> None:
        self.unfinished = False
        self.count = 0
        self._store = store
        self._is_past = bool(past)
        self._reader = past or profile.name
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
        cursor = Cursor(self._store, self._reader, path)
        stop, owner = cursor.unread_move() or (None, project)
        try:
            size = os.path.getsize(path)
            if size == cursor.size:
                return False
            stretch = next_stretch(path, cursor.offsets, stop)
        except FileNotFoundError:
            # Codex creates the file with the first prompt. The cursor lets a sweep find it.
            with self._store.transaction():
                if not cursor.is_overtaken():
                    cursor.save(session_in(project, session_id))
            return False
        thread, is_live = stretch.rollout.thread, stretch.rollout.path == path
        began_in = _first_project(thread, owner)
        live = session_in(owner, session_id, thread.branch if self._is_past else "")
        session = live if is_live else session_in(began_in, thread.session_id, thread.branch)
        batch, is_done = self._transcribe(stretch, cursor, session, (owner, began_in))
        cursor.size = size if is_done else -1
        with self._store.transaction():
            if cursor.is_overtaken():
                return True
            if session.project == owner.id:
                self._keep(batch, session, path, project, is_live=is_live)
            cursor.save(live if owner is project else session_in(project, session_id))
        return not is_done

    def _transcribe(
        self, stretch: Stretch, cursor: Cursor, session: Session, projects: tuple[Project, ...]
    ) -> tuple[Batch, bool]:
        """The next items with their records, and whether they are the last. Moves the cursor."""
        rollout, tools = stretch.rollout, self._profile.captures_tools
        transcriber = Transcriber(rollout.thread, session, self._options, tools=tools)
        batch = []
        until = time.monotonic() + _BATCH_SECONDS
        for item in rollout.read(stretch.start, stretch.stop):
            item.time = _valid_time(item.time)
            is_off = self._is_off_the_record(item, cursor, projects)
            batch.append((item, [] if is_off else transcriber.records(item)))
            if len(batch) == _BATCH_ITEMS or time.monotonic() > until:
                cursor.offsets[stretch.name] = item.end
                return batch, False
        cursor.offsets[stretch.name] = stretch.stop or rollout.offset
        return batch, stretch.is_last

    def _is_off_the_record(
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

    def _keep(
        self, batch: Batch, session: Session, path: str, project: Project, *, is_live: bool
    ) -> None:
        records = [record for _, made in batch for record in made]
        if self._is_past or not is_live:
            # A fork must not bring back the tool calls that have expired.
            oldest = time.time() - self._options.tool_days * 86400
            records = [each for each in records if each.role != TOOL or each.moment > oldest]
        if self._is_past:
            self._restore_tombstones(session, records)
        if records:
            # Another project may have another backend.
            backend = self._backend if session.project == project.id else None
            self.count += keep(self._store, self._profile, backend, session, records)
        context = ModelContext(self._store, path)
        for item, made in () if self._is_past else batch:
            self._follow_context(item, made, session, context)

    def _restore_tombstones(self, session: Session, records: list[Record]) -> None:
        """Those of a damaged store may be lost, but the turns that they were in are known."""
        turns = {record.turn for record in records}
        erased = {turn for turn in turns if erasure.is_forgotten(session.id, turn)}
        for record in records:
            if record.turn in erased and not self._store.slot_of(record.project, record.id):
                tombstone = "INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?)"
                self._store.db.execute(tombstone, (record.project, record.id, time.time()))

    def _follow_context(
        self, item: items.Record, made: list[Record], session: Session, context: ModelContext
    ) -> None:
        moment = to_seconds(item.time)
        if isinstance(item, items.Compaction):
            totals = accumulate(min(len(text), LONGEST_MESSAGE) for text in item.kept)
            kept = (text for text, size in zip(item.kept, totals, strict=True) if size < _MAX_KEPT)
            context.compact(moment, [clean(text, LONGEST_MESSAGE) for text in kept])
        shown = getattr(item, "text", "") or getattr(item, "output", "")
        for id in ids_in(shown):
            recalled = self._store.select("id = ? AND project = ?", id, session.project)
            made = [*made, *(record for _, record in recalled)]
        for record in made:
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


def catch_up(profile: Profile, path: str = "", session_id: str = "") -> None:
    """Do what hooks had no time for: read `path` and the project's rollouts, and expire records."""
    from filelock import FileLock

    from .expiry import expire

    backend, options = profile.backend(), profile.options()
    with Store(patience=_JOB_PATIENCE) as store, FileLock(f"{store.path}.reading"):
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
