"""The SQLite file: opening it, transactions and migrations."""

from __future__ import annotations

import os
import sqlite3
import time

from ..core.errors import HooklineError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Self

# A log that is left behind is read again by each process that opens the store.
_LOG_LIMIT = 256 * 1024


class StoreBusy(HooklineError):
    """Another writer held the lock for longer than we would wait."""


class StoreDamaged(HooklineError):
    def __init__(self, path: str, sign: object) -> None:
        super().__init__(f"{path} is damaged ({sign}); the `repair` command saves what it can.")


class Database:
    """One connection, for one thread. Use it in a `with` block, which explains SQLite's faults.

    `patience` is how many seconds to wait for another writer.
    """

    def __init__(self, path: str, *, patience: float, read_only: bool = False) -> None:
        self.path = path
        self.read_only = read_only
        _refuse_if_emptied(path)
        try:
            self.db = _connect_read_only(path, patience) if read_only else _connect(path, patience)
        except sqlite3.Error as error:
            raise self._explained(error) from error
        try:
            if not read_only:
                self._prepare(patience)
        except sqlite3.Error as error:
            self.db.close()
            raise self._explained(error) from error

    def _prepare(self, patience: float) -> None:
        self._use_write_ahead_log(patience)
        self.db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
        )

    def _use_write_ahead_log(self, patience: float) -> None:
        # SQLite does not wait for this lock, and two packages' first hooks do race for it.
        deadline = time.monotonic() + patience
        while True:
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if _code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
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
                self.migrate(part, migrations)
                return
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

    def verify(self) -> None:
        """Read every page. Ordinary queries can miss a damaged one for months."""
        if self.db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise StoreDamaged(self.path, "some of its pages cannot be read")

    def empty_log(self) -> bool:
        """False if a reader was in the way."""
        return not self.number("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Close, and leave the log's files in place.

        Codex's sandbox cannot create them, and cannot read the store without them. SQLite
        leaves them alone when the last connection to close is a read-only one.
        """
        if self.read_only:
            self.db.close()
            return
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

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        if type(error) in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise self._explained(error) from error

    def _explained(self, error: BaseException | None) -> HooklineError:
        if _code_of(error) == sqlite3.SQLITE_BUSY:
            return StoreBusy(f"Another process is writing to {self.path}; try again shortly.")
        if _code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StoreDamaged(self.path, error)
        return HooklineError(f"Cannot use {self.path} ({error}); check its permissions and disk.")


def _code_of(error: BaseException | None) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _refuse_if_emptied(path: str) -> None:
    """SQLite would take an empty file for a new store, and delete the log that lies beside it."""
    for _ in range(100):  # A store that another process is creating is empty for a moment.
        has_log = os.path.exists(f"{path}-wal")
        if not os.path.isfile(path) or os.path.getsize(path):
            return
        if has_log:
            break
        time.sleep(0.02)
    raise StoreDamaged(path, "it is empty")


def _connect(path: str, patience: float) -> sqlite3.Connection:
    # Closing any descriptor of a file drops the whole process's locks on it, so only a file
    # that is new may be opened behind SQLite's back.
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        pass
    return sqlite3.connect(path, timeout=patience, isolation_level=None)


def _connect_read_only(path: str, patience: float) -> sqlite3.Connection:
    escaped = path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    db = sqlite3.connect(
        f"file:{escaped}?mode=ro", timeout=patience, uri=True, isolation_level=None
    )
    db.execute("PRAGMA temp_store = MEMORY")
    return db
