"""The SQLite store of every project's records. All SQL lies in this folder and in `replica`."""

from __future__ import annotations

import json
import os
import sqlite3
import time

from ...core import dirs, sqlite
from ...core.errors import HooklineError
from ...core.project import find_project
from ..model import FIELDS, NOTE, Record, Session
from ..text.words import indexed_words
from . import rowids
from .schema import MIGRATIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Self

FOLDER = "memory"
# In `forgotten`, these stand for all that a project or session had up to that time.
WHOLE_PROJECT = "*"
WHOLE_SESSION = "session "

_LOG_LIMIT = 256 * 1024
_COLUMNS = ", ".join(FIELDS) + ", details"
_NEXT_ARRIVAL = "(SELECT ifnull(max(arrival), 0) + 1 FROM records)"


def store_path() -> str:
    return os.path.join(dirs.data_dir(FOLDER), "memory.db")


def is_writable() -> bool:
    """False in Codex's sandbox. Only trying tells: macOS refuses there what `access` allows."""
    try:
        folder = dirs.make_private(os.path.dirname(store_path()))
        trial = os.path.join(folder, f"trial-{os.urandom(4).hex()}")
        os.mkdir(trial)
        os.rmdir(trial)
    except OSError:
        return False
    return True


def open_for_reading() -> Store:
    """Open the store even where it cannot be written."""
    if is_writable():
        return Store()
    if not os.path.exists(store_path()):
        raise HooklineError("Nothing is stored yet, and the store cannot be created from here.")
    return Store(read_only=True)


class StoreBusy(HooklineError):
    """Another writer held the lock for longer than we would wait."""


class StoreDamaged(HooklineError):
    def __init__(self, path: str, sign: object) -> None:
        super().__init__(f"{path} is damaged ({sign}); the `repair` command saves what it can.")


class Store:
    """One connection, for one thread. Use it in a `with` block, which explains SQLite's errors.

    `timeout` is how many seconds to wait for another writer. Methods that write expect the caller
    to hold `transaction()`.
    """

    def __init__(self, *, timeout: float = 10, read_only: bool = False) -> None:
        self.path = store_path()
        self.read_only = read_only
        _refuse_if_emptied(self.path)
        if not read_only:
            dirs.make_private(os.path.dirname(self.path))
        connect = sqlite.connect_read_only if read_only else sqlite.connect
        try:
            self.db = connect(self.path, timeout)
        except sqlite3.Error as error:
            raise self._explained(error) from error
        try:
            if not read_only:
                self._prepare(timeout)
        except sqlite3.Error as error:
            self.db.close()
            raise self._explained(error) from error

    def _prepare(self, timeout: float) -> None:
        sqlite.enable_wal(self.db, timeout)
        self.db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
        )
        if (version := self.version("store")) < len(MIGRATIONS):
            self.migrate("store", MIGRATIONS)
        if version == 1:
            self._register_checkouts()

    def _register_checkouts(self) -> None:
        """Version 1 did not track checkouts, and each must be known before it changes."""
        roots = "SELECT root FROM sessions GROUP BY root ORDER BY max(number) DESC LIMIT 100"
        for (root,) in self.db.execute(roots).fetchall():
            if os.path.isdir(root):
                _ = find_project(root).key  # Asking for the key records the checkout.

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
        if not self.scalar("SELECT count(*) FROM sqlite_master WHERE name = 'versions'"):
            return 0
        return self.scalar("SELECT version FROM versions WHERE part = ?", part)

    def scalar(self, query: str, *parameters: object) -> int:
        """The one integer that a query selects, or zero if it selects nothing."""
        row = self.db.execute(query, parameters).fetchone()
        return int(row[0] or 0) if row else 0

    def verify(self) -> None:
        """Read every page. Ordinary queries can miss a damaged one for months."""
        if self.db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise StoreDamaged(self.path, "some of its pages cannot be read")

    def empty_log(self) -> bool:
        """False if a reader was in the way."""
        return not self.scalar("PRAGMA wal_checkpoint(TRUNCATE)")

    def make_durable(self) -> None:
        """Have the next commits survive a power cut, for what no rollout holds a copy of."""
        self.db.execute("PRAGMA synchronous = FULL")

    def size(self) -> int:
        return self.scalar("PRAGMA page_count") * self.scalar("PRAGMA page_size")

    def close(self) -> None:
        if self.read_only:
            self.db.close()
        else:
            sqlite.close(self.db, self.path, wal_limit=_LOG_LIMIT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        if type(error) in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise self._explained(error) from error

    def _explained(self, error: BaseException | None) -> HooklineError:
        if sqlite.error_code(error) == sqlite3.SQLITE_BUSY:
            return StoreBusy(f"Another process is writing to {self.path}; try again shortly.")
        if sqlite.error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StoreDamaged(self.path, error)
        return HooklineError(f"Cannot use {self.path} ({error}); check its permissions and disk.")

    def add(self, record: Record) -> tuple[int, bool]:
        """Store the record unless its id is taken. Returns its rowid, and whether it is new."""
        if rowid := self.rowid_of(record.project, record.id):
            return rowid, False
        rowid = self._next_rowid(record)
        fields = [getattr(record, name) for name in FIELDS]
        self.db.execute(
            f"INSERT INTO records (slot, arrival, stored, {_COLUMNS})"
            f" VALUES (?, {_NEXT_ARRIVAL}, ?{', ?' * 10})",
            (rowid, time.time(), *fields, json.dumps(record.details, ensure_ascii=False)),
        )
        self.db.execute(
            "INSERT INTO search (rowid, words) VALUES (?, ?)",
            (rowid, " ".join(indexed_words(record))),
        )
        self._resize(rowid, 1, len(record.text))
        return rowid, True

    def move_to_end(self, rowid: int) -> None:
        self.db.execute(f"UPDATE records SET arrival = {_NEXT_ARRIVAL} WHERE slot = ?", (rowid,))

    def remove(self, removed: Iterable[int]) -> None:
        for rowid in removed:
            length = self.scalar("SELECT length(text) FROM records WHERE slot = ?", rowid)
            if self.db.execute("DELETE FROM records WHERE slot = ?", (rowid,)).rowcount:
                self.db.execute("DELETE FROM search WHERE rowid = ?", (rowid,))
                self._resize(rowid, -1, -length)

    def rowid_of(self, project: str, id: str) -> int:
        return self.scalar("SELECT slot FROM records WHERE id = ? AND project = ?", id, project)

    def select(self, clause: str, *parameters: object) -> Iterator[tuple[int, Record]]:
        """Rowids and records, for an SQL clause that starts after `WHERE`."""
        query = f"SELECT slot, {_COLUMNS} FROM records WHERE {clause}"
        for rowid, *fields, details in self.db.execute(query, parameters):
            record = Record(*fields)
            record.details = json.loads(details)
            yield rowid, record

    def fetch(self, wanted: Iterable[int]) -> dict[int, Record]:
        return dict(self.select("slot IN (SELECT value FROM json_each(?))", json.dumps([*wanted])))

    def texts(self, wanted: Iterable[int]) -> dict[int, str]:
        query = "SELECT slot, text FROM records WHERE slot IN (SELECT value FROM json_each(?))"
        return dict(self.db.execute(query, (json.dumps([*wanted]),)))

    def get(self, project: str, id: str) -> Record | None:
        return next((each for _, each in self.select("id = ? AND project = ?", id, project)), None)

    def with_id(self, id: str) -> list[Record]:
        """In any project."""
        return [record for _, record in self.select("id = ?", id)]

    def records_of(self, project: str | None = None) -> Iterator[Record]:
        """A project's records, or all, in the order in which they were stored."""
        within = self.range_of(project) if project else (0, 2**63 - 1)
        return (each for _, each in self.select("slot BETWEEN ? AND ? ORDER BY arrival", *within))

    def range_of(self, project: str) -> tuple[int, int]:
        return rowids.project_range(self.project_number(project))

    def count(self, project: str | None = None) -> int:
        total = "SELECT sum(records) FROM sizes"
        if project is None:
            return self.scalar(total)
        blocks = map(rowids.block_of, self.range_of(project))
        return self.scalar(f"{total} WHERE block BETWEEN ? AND ?", *blocks)

    def project_number(self, project: str) -> int:
        """Zero for a project that has never had a record."""
        return self.scalar("SELECT number FROM projects WHERE name = ?", project)

    def add_session(self, project: str, id: str, root: str = "") -> int:
        query = "SELECT number FROM sessions WHERE project = ? AND id = ?"
        if number := self.scalar(query, project, id):
            return number
        self.db.execute("INSERT OR IGNORE INTO projects (name) VALUES (?)", (project,))
        self.db.execute(
            "INSERT INTO sessions (project, id, root) VALUES (?, ?, ?)", (project, id, root)
        )
        return self.scalar(query, project, id)

    def mark_ended(self, session: Session, time: str | None) -> None:
        self.db.execute(
            "UPDATE sessions SET ended = ? WHERE project = ? AND id = ? AND ended IS NOT ?",
            (time, session.project, session.id, time),
        )

    def has_ended(self, session: Session) -> bool:
        query = "SELECT ended IS NOT NULL FROM sessions WHERE project = ? AND id = ?"
        return bool(self.scalar(query, session.project, session.id))

    def session_of(self, record: Record) -> Session:
        row = self.db.execute(
            "SELECT root FROM sessions WHERE project = ? AND id = ?",
            (record.project, record.session),
        ).fetchone()
        return Session(record.session, record.project, row[0], record.branch, record.author)

    def is_forgotten(self, record: Record) -> bool:
        """A note's id comes from its text, so one that was saved again later counts as new."""
        query = (
            "SELECT count(*) FROM forgotten WHERE project = ?1 AND key IN (?2, ?3, ?4)"
            " AND (time >= ?5 OR (key = ?2 AND ?6))"
        )
        keys = record.id, WHOLE_PROJECT, WHOLE_SESSION + record.session
        return self.scalar(query, record.project, *keys, record.moment, record.role != NOTE) > 0

    def has_tombstone(self, project: str, *keys: str) -> bool:
        query = "SELECT count(*) FROM forgotten WHERE project = ? AND key = ?"
        return any(self.scalar(query, project, key) for key in keys)

    def add_tombstones(self, project: str, keys: Iterable[str]) -> None:
        rows = [(project, key, time.time()) for key in keys]
        self.db.executemany("REPLACE INTO forgotten VALUES (?, ?, ?)", rows)

    def note_id(self, project: str, text: str) -> str | None:
        """The id of the project's note with this text, if there is one."""
        notes = rowids.kind_range(self.project_number(project), rowids.NOTES)
        found = self.select("slot BETWEEN ? AND ? AND text = ?", *notes, text)
        return next((note.id for _, note in found), None)

    def _next_rowid(self, record: Record) -> int:
        session = self.add_session(record.project, record.session)
        project = self.project_number(record.project)
        first, last = rowids.block_range(project, rowids.kind_for(record.role), session)
        taken = self.scalar("SELECT max(slot) FROM records WHERE slot BETWEEN ? AND ?", first, last)
        return taken + 1 if taken else first + rowids.FIRST_POSITION

    def _resize(self, rowid: int, records: int, characters: int) -> None:
        self.db.execute(
            "INSERT INTO sizes VALUES (?, ?, ?) ON CONFLICT (block)"
            " DO UPDATE SET records = records + excluded.records,"
            " characters = characters + excluded.characters",
            (rowids.block_of(rowid), records, characters),
        )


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
