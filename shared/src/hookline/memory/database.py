"""The SQLite file: opening it, transactions and migrations."""

from __future__ import annotations

import os
import sqlite3
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Self

# A log that is left behind is read again by each process that opens the store.
_LOG_LIMIT = 256 * 1024


class Database:
    """One connection, for one thread. Use it in a `with` block.

    `patience` is how many seconds to wait for another writer.
    """

    def __init__(self, path: str, *, patience: float, read_only: bool = False) -> None:
        self.path = path
        self._read_only = read_only
        if read_only:
            self.db = _connect_read_only(path, patience)
            return
        _create_private(path)
        self.db = sqlite3.connect(path, timeout=patience, isolation_level=None)
        try:
            self._use_write_ahead_log(patience)
            self.db.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
            )
        except sqlite3.Error:
            self.db.close()
            raise

    def _use_write_ahead_log(self, patience: float) -> None:
        # SQLite does not wait for this lock, and two packages' first hooks do race for it.
        deadline = time.monotonic() + patience
        while True:
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.005)

    def transaction(self) -> sqlite3.Connection:
        """Take the write lock. Use as `with store.transaction():`, which commits or rolls back."""
        self.db.execute("BEGIN IMMEDIATE")
        return self.db

    def migrate(self, part: str, migrations: Sequence[Sequence[str]]) -> None:
        """Run the migrations that this part of the store has not had. Each is a list of SQL.

        Inside a transaction they become part of it.
        """
        if self.version(part) >= len(migrations):
            return
        if not self.db.in_transaction:
            with self.transaction():
                return self.migrate(part, migrations)
        self.db.execute(
            "CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)"
        )
        for migration in migrations[self.version(part) :]:
            for statement in migration:
                self.db.execute(statement)
        self.db.execute("REPLACE INTO versions VALUES (?, ?)", (part, len(migrations)))

    def version(self, part: str) -> int:
        """How many migrations the part has had. Zero means that its tables do not exist."""
        if not self.number("SELECT count(*) FROM sqlite_master WHERE name = 'versions'"):
            return 0
        return self.number("SELECT version FROM versions WHERE part = ?", part)

    def number(self, query: str, *parameters: object) -> int:
        """The one integer that a query selects, or zero if it selects nothing."""
        row = self.db.execute(query, parameters).fetchone()
        return int(row[0] or 0) if row else 0

    def empty_log(self) -> None:
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Close, and leave the log's files in place.

        Codex's sandbox cannot create them, and cannot read the store without them. SQLite
        leaves them alone when the last connection to close is a read-only one.
        """
        if self._read_only:
            return self.db.close()
        try:
            if os.path.getsize(f"{self.path}-wal") > _LOG_LIMIT:
                self.db.execute("PRAGMA busy_timeout = 0")
                self.empty_log()
            last = _connect_read_only(self.path, 0)
            last.execute("PRAGMA schema_version").fetchone()
        except (OSError, sqlite3.Error):
            self.db.close()  # all is committed, so only the sandbox's reading is at stake
        else:
            self.db.close()
            last.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


def _create_private(path: str) -> None:
    # Closing any descriptor of a file drops the whole process's locks on it, so only a file
    # that is new may be opened behind SQLite's back.
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        pass


def _connect_read_only(path: str, patience: float) -> sqlite3.Connection:
    escaped = path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    db = sqlite3.connect(
        f"file:{escaped}?mode=ro", timeout=patience, uri=True, isolation_level=None
    )
    db.execute("PRAGMA temp_store = MEMORY")
    return db
