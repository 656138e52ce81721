"""How far each package has read each rollout, and what it has captured from them."""

from __future__ import annotations

import json
import os
import time

from ...core.project import recorded_project
from ..model import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...core.project import Project
    from . import Store

# The values of `captures.queued`. What is captured while the settings are in doubt is undecided.
LOCAL, QUEUED, UNDECIDED = range(3)

_KEEP_TURNS = 20


class Cursor:
    """`offsets` is by file name, since a fork's history starts in other files.

    `skipped` has the latest turns that were paused or excluded, whose rest is still to come.
    `moves` has each project in which a resumed thread left turns unread, and where they end.
    """

    __slots__ = ("_key", "_loaded", "_store", "moves", "offsets", "size", "skipped")

    def __init__(self, store: Store, package: str, path: str) -> None:
        self._store = store
        self._key = package, path
        self._loaded, self.size = self._load()
        position = json.loads(self._loaded)
        self.offsets: dict[str, int] = position.get("offsets", {})
        self.skipped: list[str] = position.get("skipped", [])
        read = self.offsets.get(os.path.basename(path), 0)
        self.moves = [move for move in position.get("moves", []) if move[0] > read]

    def last_project(self) -> Project | None:
        query = "SELECT project, root FROM cursors WHERE package = ? AND path = ?"
        row = self._store.db.execute(query, self._key).fetchone()
        return recorded_project(*row) if row else None

    def unread_move(self) -> tuple[int, Project] | None:
        """Where the next unread bytes end, and whose they are, if the thread has moved since."""
        return next(((end, recorded_project(id, root)) for end, id, root in self.moves), None)

    def is_overtaken(self) -> bool:
        """Whether another process has moved it since it was loaded."""
        return self._load()[0] != self._loaded

    def save(self, session: Session) -> None:
        skipped = self.skipped[-_KEEP_TURNS:]
        position = {"offsets": self.offsets, "skipped": skipped, "moves": self.moves}
        where = session.id, session.project, session.root
        self._store.db.execute(
            "REPLACE INTO cursors (package, path, session, project, root, position, size, touched)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*self._key, *where, json.dumps(position), self.size, time.time()),
        )

    def _load(self) -> tuple[str, int]:
        query = "SELECT position, size FROM cursors WHERE package = ? AND path = ?"
        position, size = self._store.db.execute(query, self._key).fetchone() or ("{}", -1)
        return position, size


def followed_rollout(store: Store, package: str, thread: str) -> tuple[str, Project] | None:
    """The rollout and project of a thread, if the package's hooks have run in it."""
    row = store.db.execute(
        "SELECT path, project, root FROM cursors WHERE package = ? AND instr(path, ?)"
        " ORDER BY touched DESC LIMIT 1",
        (package, thread),
    ).fetchone()
    return (row[0], recorded_project(row[1], row[2])) if row else None


def behind(store: Store, package: str) -> list[tuple[str, str, Project]]:
    """The path, session and project of each rollout that has grown since it was read."""
    rows = store.db.execute(
        "SELECT path, size, session, project, root FROM cursors WHERE package = ? ORDER BY touched",
        (package,),
    ).fetchall()
    return [
        (path, id, recorded_project(project, root))
        for path, size, id, project, root in rows
        if _size(path) not in (None, size)
    ]


def drop_cursors(store: Store, package: str) -> None:
    store.db.execute("DELETE FROM cursors WHERE package = ?", (package,))


def _size(path: str) -> int | None:
    try:
        return os.path.getsize(path)
    except OSError:
        return None


class Claims:
    """Which records a package has captured, and which sessions its backend has been told of."""

    def __init__(self, store: Store, package: str) -> None:
        self._store = store
        self._package = package

    def add(self, rowid: int, state: int) -> bool:
        """Whether the record is new to the package."""
        return self._changes("INSERT OR IGNORE INTO captures VALUES (?2, ?1, ?3)", rowid, state)

    def change(self, rowid: int, old: int, new: int) -> bool:
        change = "UPDATE captures SET queued = ?4 WHERE package = ?1 AND slot = ?2 AND queued = ?3"
        return self._changes(change, rowid, old, new)

    def withdraw(self, rowid: int) -> None:
        """The record goes too, unless another package has captured it."""
        self._changes("DELETE FROM captures WHERE package = ? AND slot = ?", rowid)
        if not self._store.scalar("SELECT 1 FROM captures WHERE slot = ?", rowid):
            self._store.remove([rowid])

    def in_state(self, project: str, state: int) -> list[int]:
        """In the order of their arrival."""
        # The index on undecided captures is only used for a literal.
        query = (
            "SELECT slot FROM captures CROSS JOIN records USING (slot) WHERE package = ?"
            f" AND queued = {state:d} AND captures.slot BETWEEN ? AND ? ORDER BY arrival"
        )
        rows = self._store.db.execute(query, (self._package, *self._store.range_of(project)))
        return [rowid for (rowid,) in rows]

    def count_unqueued(self, project: str) -> int:
        query = "SELECT sum(queued != ?) FROM captures WHERE slot BETWEEN ? AND ? AND package = ?"
        return self._store.scalar(query, QUEUED, *self._store.range_of(project), self._package)

    def announce(self, session: Session) -> bool:
        """Whether the backend has not been told of the session before."""
        self._set_open(session, True)
        return self._changes("INSERT OR IGNORE INTO announced VALUES (?, ?, 1)", session.id)

    def announce_end(self, session: Session) -> bool:
        """Whether the backend knew the session as open."""
        return self._set_open(session, False)

    def unannounced_ends(self, project: str) -> list[Session]:
        rows = self._store.db.execute(
            "SELECT id, project, root FROM sessions JOIN announced ON session = id"
            " WHERE package = ? AND project = ? AND open AND ended IS NOT NULL",
            (self._package, project),
        )
        return [Session(*row) for row in rows]

    def _set_open(self, session: Session, is_open: bool) -> bool:
        change = "UPDATE announced SET open = ?3 WHERE package = ?1 AND session = ?2 AND open != ?3"
        return self._changes(change, session.id, is_open)

    def _changes(self, statement: str, *parameters: object) -> bool:
        return self._store.db.execute(statement, (self._package, *parameters)).rowcount > 0
