"""How far each package has read each rollout."""

from __future__ import annotations

import json
import os
import time

from ..core.project import recorded_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.project import Project
    from .records import Session
    from .store import Store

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


def _size(path: str) -> int | None:
    try:
        return os.path.getsize(path)
    except OSError:
        return None
