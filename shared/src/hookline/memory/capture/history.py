"""Reads rollouts that no hook has read, or whose records were lost. Nothing goes to a backend."""

import functools
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, cast

from ...core import dirs, erasure, files
from ...core.exclusion import Rules
from ...core.project import Project, find_project, normalise_remote, recorded_project
from ...core.rollout import Thread, read_thread
from ...core.rollout.fields import table
from ...core.rollout.lines import MAX_STRING, parse
from ...core.rollout.reader import all_rollouts, folders_of
from ..model import Record, Session, session_in, to_seconds
from ..profile import Profile
from ..store import FOLDER, Store, rowids
from ..store.captures import Cursor, drop_cursors
from ..store.projects import follow
from ..store.reverts import note_reverts
from ..store.sessions import records_in
from .reader import Batch, Capture

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_UNREADABLE = (OSError, EOFError, zstd.ZstdError)
# A legacy fork starts with a copy of its parent, all of it written within so many seconds.
_COPYING_SECONDS = 10


class History:
    """Codex's rollouts of one project, or of all, since a Unix time.

    For a `repair`, those that hooks have read count too, and expired tool calls do not.
    """

    def __init__(
        self, only: Project | None = None, since: float = 0, *, repair: bool = False
    ) -> None:
        self.only, self.since, self.repair = only, since, repair
        self.unreadable: list[str] = []
        self.project_of = functools.cache(_project)
        rules, found = Rules(), []
        for path in all_rollouts(dirs.codex_home()):
            try:
                thread = _header(path)
                if not thread.cwd:
                    self.unreadable.append(path)
                    continue
                project = self.project_of(thread.cwd, thread.remote)
                is_wanted = self.covers(project.id) and not rules.exclude(project)
                if is_wanted and os.path.getmtime(path) >= since:
                    found.append((thread.id, path))
            except _UNREADABLE:
                self.unreadable.append(path)
        # Ids sort by age. A thread has one more file for each revert.
        by_id = groupby(sorted(found), lambda pair: pair[0])
        self.threads = [[path for _, path in group] for _, group in by_id]
        self.size = sum(map(_size, self.threads))

    def covers(self, project: str) -> bool:
        return self.only is None or project == self.only.id

    def read(self, store: Store, profile: Profile, progress: Callable[[int], None]) -> None:
        """A run that is stopped goes on where it was."""
        capture = _PastCapture(store, profile, self)
        for paths in self.threads:
            size = _size(paths)
            try:
                capture.read_thread(paths)
            except _UNREADABLE:
                self.unreadable += paths
            progress(size)
        drop_cursors(store, capture.reader)


class _PastCapture(Capture):
    def __init__(self, store: Store, profile: Profile, history: History) -> None:
        super().__init__(store, profile, profile.options(), None, float("inf"))
        self._history = history
        self._thread = Thread({})
        self.reader = f"{profile.name} history {history.only and history.only.id} {history.since}"

    def read_thread(self, paths: list[str]) -> None:
        store, package = self._store, self._profile.name
        if all(Cursor(store, self.reader, path).size >= 0 for path in _unpacked_names(paths)):
            return
        with _unpacked(paths) as plain:
            note_reverts(store, plain)
            for path in plain:
                # What a hook has begun to read is the hook's, which may have a backend for it.
                if self._history.repair or not Cursor(store, package, path).offsets:
                    self._read_file(path)

    def _read_file(self, path: str) -> None:
        thread = self._thread = read_thread(path)
        *earlier, (_, last) = [
            (end, self._history.project_of(cwd, thread.remote if cwd == thread.cwd else ""))
            for end, cwd in folders_of(path, thread)
        ]
        follow(self._store, last)
        session = session_in(last, thread.session_id)
        with self._store.transaction():
            cursor = Cursor(self._store, self.reader, path)
            cursor.offsets.setdefault(os.path.basename(path), 0)  # A fork's base is read by itself.
            cursor.moves = [(end, project.id, project.root) for end, project in earlier]
            cursor.save(session)
        self.read(path, session.id, last)
        self._store.mark_ended(session, files.timestamp(os.path.getmtime(path)))

    def _session(self, project: Project, id: str, thread: Thread) -> Session:
        session = session_in(project, id)
        session.branch = thread.branch
        return session

    def _store_batch(
        self, batch: Batch, session: Session, path: str, project: Project, *, is_live: bool
    ) -> None:
        if not self._history.covers(session.project):
            return
        self._restore_tombstones(session, batch.records)
        copied = self._parents_texts(session, batch.records)
        for _, made in batch.items:
            made[:] = [r for r in made if r.moment >= self._history.since and r not in copied]
        self._store_records(batch, session, None, with_expired=not self._history.repair)

    def _restore_tombstones(self, session: Session, records: list[Record]) -> None:
        """Those of a damaged store may be lost, but the turns that they were in are known."""
        turns = {record.turn for record in records}
        erased = {turn for turn in turns if erasure.is_forgotten(session.id, turn)}
        stored = self._store.rowid_of
        lost = [r.id for r in records if r.turn in erased and not stored(r.project, r.id)]
        self._store.add_tombstones(session.project, lost)

    def _parents_texts(self, session: Session, records: list[Record]) -> set[Record]:
        """The records that a legacy fork has only copied."""
        thread = self._thread
        if not (thread.is_legacy and thread.forked_from and thread.time):
            return set()
        early = [r for r in records if r.moment < to_seconds(thread.time) + _COPYING_SECONDS]
        if erasure.is_forgotten(thread.forked_from):
            return set(early)
        kinds = (rowids.TOOLS, rowids.MESSAGES) if early else ()
        parent = (records_in(self._store, session.project, thread.forked_from, k) for k in kinds)
        known = {hash(record.text) for each in parent for record in each}
        return {record for record in early if hash(record.text) in known}


def _project(folder: str, remote: str) -> Project:
    """The folder may be a worktree that is gone, or hold another repository by now."""
    there = find_project(folder) if os.path.isdir(folder) else None
    if remote:
        return recorded_project(normalise_remote(remote, folder), there.root if there else folder)
    return there or recorded_project(folder, folder)


def _open(path: str) -> BinaryIO:
    return cast("BinaryIO", zstd.open(path)) if path.endswith(".zst") else open(path, "rb")


def _header(path: str) -> Thread:
    with _open(path) as file:
        return Thread(table(parse(file.readline(MAX_STRING)).get("payload")))


def _size(paths: list[str]) -> int:
    with suppress(OSError):
        return sum(map(os.path.getsize, paths))
    return 0


def _unpacked_names(paths: list[str]) -> list[str]:
    if not any(path.endswith(".zst") for path in paths):
        return paths
    return [str(_scratch() / Path(path).name.removesuffix(".zst")) for path in paths]


@contextmanager
def _unpacked(paths: list[str]) -> Iterator[list[str]]:
    """A thread's files side by side as plain text, since reading seeks in them."""
    names = _unpacked_names(paths)
    try:
        for path, name in zip(paths, names, strict=True):
            if name != path:
                dirs.make_private(str(_scratch()))
                with _open(path) as source, open(name, "wb") as target:
                    shutil.copyfileobj(source, target)
                os.utime(name, (os.path.getmtime(path),) * 2)
        yield names
    finally:
        shutil.rmtree(_scratch(), ignore_errors=True)


def _scratch() -> Path:
    return Path(dirs.cache_dir(FOLDER), "unpacked")
