"""SQLite files that a command in Codex's sandbox can still read, and a lock that hooks can afford.

The sandbox cannot create the side files of a write-ahead log, and cannot read a database without
them. So a writer ends with `close`, and a reader begins with `connect_read_only`. Connections are
in autocommit mode, and `timeout` is how many seconds they wait for another writer.
"""

from __future__ import annotations

import os
import sqlite3
import time

from . import dirs


def connect(path: str, timeout: float = 5) -> sqlite3.Connection:
    """Open for writing. A new file is private to the user."""
    # Closing any descriptor of a file drops the whole process's locks on it, so only a file
    # that is new may be opened behind SQLite's back.
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        pass
    return sqlite3.connect(path, timeout=timeout, isolation_level=None)


def connect_read_only(path: str, timeout: float = 5) -> sqlite3.Connection:
    escaped = path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    db = sqlite3.connect(f"file:{escaped}?mode=ro", timeout=timeout, uri=True, isolation_level=None)
    db.execute("PRAGMA temp_store = MEMORY")  # The sandbox has no temporary folder.
    return db


def enable_wal(db: sqlite3.Connection, timeout: float = 5) -> None:
    """SQLite does not wait for the lock that this takes, and first hooks do race for it."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def close(db: sqlite3.Connection, path: str, *, wal_limit: int = 0, timeout: float = 0) -> None:
    """Close a writer and keep the side files. What is not committed is rolled back.

    A log of over `wal_limit` bytes is emptied first, since each process that opens the database
    reads it again. That waits up to `timeout` seconds for readers.
    """
    try:
        db.rollback()
        if os.path.getsize(f"{path}-wal") > wal_limit:
            db.execute(f"PRAGMA busy_timeout = {timeout * 1000:.0f}")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # SQLite leaves the side files alone when the last connection to close is read-only.
        last = connect_read_only(path, timeout)
        try:
            last.execute("PRAGMA schema_version").fetchone()
            db.close()
        finally:
            last.close()
    except (OSError, sqlite3.Error):
        db.close()  # All is committed, so only the sandbox's reading is at stake.


def error_code(error: BaseException | None) -> int:
    """The primary result code, such as SQLITE_BUSY; zero for an error that is not SQLite's."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


class Lock:
    """A lock between processes, which the system releases when its holder is killed.

    It is an empty database, for hooks that have sqlite3 loaded and cannot afford `files.locked`.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None

    def acquire(self, timeout: float) -> bool:
        dirs.make_private(os.path.dirname(self._path))
        db = sqlite3.connect(self._path, timeout=timeout, isolation_level=None)
        try:
            db.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            db.close()
            if error_code(error) == sqlite3.SQLITE_BUSY:
                return False
            raise
        self._db = db
        return True

    def release(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def is_held(self) -> bool:
        if not self.acquire(0):
            return True
        self.release()
        return False
