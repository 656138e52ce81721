"""The checkpoint database. One transaction holds a whole step, so a kill loses only that step."""

from __future__ import annotations

import os
import sqlite3
import time
import zlib

from .. import NAME
from .._hookline.core import dirs, sqlite
from .._hookline.core.errors import HooklineError
from ..settings import SETTINGS
from .versions import content_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import TracebackType
    from typing import Any

FORMAT = 1

_MB = 1024 * 1024
_DAY = 24 * 3600
_COMPRESS_UP_TO = 4 * _MB  # Larger files are mostly compressed already, and would take too long.
_SCHEMA = """
CREATE TABLE contents (id TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE worktrees (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, root BLOB NOT NULL, used REAL NOT NULL,
    repositories TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE files (
    worktree INTEGER NOT NULL REFERENCES worktrees ON DELETE CASCADE, path BLOB NOT NULL,
    version TEXT NOT NULL, signature BLOB, is_settled INTEGER NOT NULL, listing TEXT NOT NULL,
    owner TEXT NOT NULL, PRIMARY KEY (worktree, path)
) WITHOUT ROWID;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree INTEGER NOT NULL REFERENCES worktrees ON DELETE CASCADE,
    kind TEXT NOT NULL, session TEXT NOT NULL, turn TEXT NOT NULL, time REAL NOT NULL,
    state TEXT NOT NULL, rollout TEXT NOT NULL DEFAULT '', offset INTEGER NOT NULL DEFAULT 0,
    prompt TEXT, is_inexact INTEGER NOT NULL DEFAULT 0, is_cut INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, number INTEGER NOT NULL,
    call TEXT NOT NULL, thread TEXT NOT NULL, time REAL NOT NULL, state TEXT NOT NULL,
    command TEXT NOT NULL, paths TEXT NOT NULL, traits TEXT NOT NULL, heads TEXT NOT NULL,
    gaps TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE, path BLOB NOT NULL,
    before TEXT NOT NULL, after TEXT NOT NULL, was_users INTEGER NOT NULL DEFAULT 0,
    untold INTEGER NOT NULL DEFAULT 0, undone_by INTEGER, was_kept INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX open_turns ON turns (session) WHERE state = 'open';
CREATE INDEX turns_of_worktree ON turns (worktree);
CREATE INDEX calls_of_turn ON calls (turn);
CREATE INDEX open_calls ON calls (turn) WHERE state != 'done';
CREATE INDEX changes_of_call ON changes (call);
CREATE INDEX untold_changes ON changes (call) WHERE untold;
CREATE INDEX lost_work ON changes (substr(before, -40)) WHERE was_users
"""
_UNUSED_CONTENTS = """
DELETE FROM contents WHERE id NOT IN (
    SELECT substr(version, -40) FROM files
    UNION SELECT substr(before, -40) FROM changes
    UNION SELECT substr(after, -40) FROM changes
)"""


class StoreError(HooklineError):
    """The store cannot be opened or written."""


class Budget:
    """Processor time bounds the work, and the clock bounds the wait on a slow disk."""

    def __init__(self, cpu_seconds: float = float("inf"), seconds: float = float("inf")) -> None:
        self._cpu_seconds = cpu_seconds
        self._end = time.monotonic() + seconds
        self.renew()

    def renew(self) -> None:
        """Give the next step the full processor time. The clock runs on."""
        self._cpu_end = time.thread_time() + self._cpu_seconds

    @property
    def is_spent(self) -> bool:
        return time.thread_time() > self._cpu_end or time.monotonic() > self._end

    @property
    def seconds_left(self) -> float:
        return max(0.05, min(60, self._end - time.monotonic()))


class Limits:
    def __init__(self) -> None:
        values = SETTINGS.load()
        self.is_on = values.flag("checkpoints")
        self.file_bytes = values.number("checkpointFileMb") * _MB
        self.total_bytes = values.number("checkpointTotalMb") * _MB
        self.seconds = values.number("checkpointDays") * _DAY
        self.in_doubt = bool(values.in_doubt)


def folder() -> str:
    return os.path.join(dirs.data_dir(NAME), "checkpoints")


def path() -> str:
    return os.path.join(folder(), "checkpoints.db")


def exists() -> bool:
    return os.path.exists(path())


class Store:
    """A context manager that holds the write lock. The wait for it counts against `budget`."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.limits = Limits()
        self.budget = budget or Budget()

    def __enter__(self) -> Store:
        dirs.make_private(folder())
        try:
            self._db = sqlite.connect(path(), self.budget.seconds_left)
        except sqlite3.Error as fault:
            raise _explained(fault) from fault
        try:
            self._prepare()
        except BaseException as fault:
            self.__exit__(type(fault), fault, None)
            raise
        return self

    def __exit__(
        self, kind: object, fault: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if fault is None:
                self._db.commit()
        except sqlite3.Error as error:
            fault = error
        finally:
            self._db.close()
        if isinstance(fault, sqlite3.Error):
            raise _explained(fault) from fault

    def _prepare(self) -> None:
        self._db.row_factory = sqlite3.Row
        # Dropped prompts and copies of secret files must not linger in free pages.
        self.run("PRAGMA secure_delete = ON")
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA synchronous = NORMAL")
        if not os.path.getsize(path()):
            self.run("PRAGMA auto_vacuum = FULL")
        self.run("BEGIN IMMEDIATE")
        version = self.value("PRAGMA user_version")
        if version > FORMAT:
            raise StoreError(f"{path()} was written by a later safety-gate. Upgrade this one.")
        if not version:
            for statement in _SCHEMA.split(";"):
                self.run(statement)
            self.run(f"PRAGMA user_version = {FORMAT}")

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._db.execute(sql, parameters)

    def run_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        self._db.executemany(sql, rows)

    def tuples(self, sql: str, *parameters: object) -> list[Any]:
        """Rows without names, which are quicker to make by the thousand."""
        cursor = self._db.cursor()
        cursor.row_factory = None
        return cursor.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.run(sql, *parameters).fetchone()
        return row and row[0]

    def commit(self) -> None:
        """Make what has been written durable, and go on."""
        self._db.commit()
        self.run("BEGIN IMMEDIATE")

    def has(self, content: str) -> bool:
        return bool(self.value("SELECT 1 FROM contents WHERE id = ?", content))

    def add(self, content: str, data: bytes) -> None:
        level = 1 if len(data) <= _COMPRESS_UP_TO else 0
        self.run("INSERT INTO contents VALUES (?, ?)", content, zlib.compress(data, level))

    def read(self, content: str) -> bytes | None:
        """None if the bytes were never copied, or have been damaged since."""
        try:
            packed = self.value("SELECT data FROM contents WHERE id = ?", content)
            data = zlib.decompress(packed or b"")
        except zlib.error:
            return None
        return data if content_id(data) == content else None

    def size(self) -> int:
        pages = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return int(pages * self.value("PRAGMA page_size"))

    def make_room(self, worktree: int) -> None:
        """Keep to the size limit, oldest first. The newest call of this worktree stays."""
        if self.size() <= self.limits.total_bytes or self.limits.in_doubt:
            return
        self.run(_UNUSED_CONTENTS)
        # Going a little further spares the next calls this work.
        while self.size() > self.limits.total_bytes * 0.9:
            times = self.tuples(
                "SELECT time FROM calls WHERE state = 'done'"
                " UNION ALL SELECT used FROM worktrees WHERE id != ? ORDER BY 1",
                worktree,
            )[:-1]
            if not times or not self._drop_until(times[len(times) // 10][0], worktree):
                return

    def expire(self, worktree: int) -> None:
        """Drop what is past the age limit, and the copies that nothing refers to any more."""
        now = time.time()
        # The age is counted from the last use before today, so a clock that jumps drops nothing.
        last_use = self.value("SELECT max(time) FROM calls WHERE time < ?", now - _DAY) or 0
        if not self.limits.in_doubt:
            self._drop_until(min(now, last_use + _DAY) - self.limits.seconds, worktree)

    def _drop_until(self, moment: float, worktree: int) -> bool:
        before = self._db.total_changes
        old = "FROM calls WHERE state = 'done' AND time <= ?"
        changed = "EXISTS (SELECT 1 FROM changes WHERE changes.call = calls.id)"
        self.run(
            f"UPDATE turns SET is_cut = 1 WHERE id IN (SELECT turn {old} AND {changed})", moment
        )
        self.run(f"DELETE {old}", moment)
        self.run("DELETE FROM turns WHERE id NOT IN (SELECT turn FROM calls)")
        self.run("DELETE FROM worktrees WHERE used <= ? AND id != ?", moment, worktree)
        self.run(_UNUSED_CONTENTS)
        return self._db.total_changes > before


def _explained(fault: sqlite3.Error) -> StoreError:
    name = getattr(fault, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        kept = f"{path()}.damaged"
        os.replace(path(), kept)
        return StoreError(
            f"The checkpoint store was damaged. It is kept as {kept}; a new one starts."
        )
    if name.startswith("SQLITE_BUSY"):
        return StoreError("The checkpoint store is busy with another session.")
    return StoreError(f"Cannot use {path()}: {fault}.")
