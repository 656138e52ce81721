"""Stores new facts, and works out whose edges they put out of date."""

from __future__ import annotations

import sqlite3
from array import array

from ..resolver import interface
from ..resolver.interface import Interface, Lookup
from .parsing import Parsed

_VISIBLE = ("indexed", "config")
_FACT_TABLES = ("configs", "interfaces", "bodies", "shared", "lookups", "pending")


class FactStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._changed: set[int] = set()
        # In a first build there is nobody to tell of a change.
        self._has_dependents = bool(db.execute("SELECT 1 FROM lookups LIMIT 1").fetchone())
        self._old_folders = self._folders() if self._has_dependents else set()

    def store(self, parsed: Parsed) -> None:
        db, path = self._db, parsed.path
        if parsed.state == "unchanged":
            db.execute("UPDATE sources SET stamp = ? WHERE path = ?", (parsed.stamp, path))
            return
        file_id = self._clear(path, parsed.state, parsed.interface)
        row = (file_id, path, parsed.stamp, parsed.digest, parsed.state)
        file_id = db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", row).lastrowid
        if parsed.state in ("config", "linked"):
            db.execute("INSERT INTO configs VALUES (?, ?)", (file_id, parsed.config))
        elif parsed.state == "indexed":
            db.execute("INSERT INTO interfaces VALUES (?, ?)", (file_id, parsed.interface))
            db.execute("INSERT INTO bodies VALUES (?, ?)", (file_id, parsed.body))
            db.execute("INSERT INTO pending VALUES (?)", (file_id,))
            shared = [(space, name, file_id, value) for space, name, value in parsed.shared]
            db.executemany("INSERT INTO shared VALUES (?, ?, ?, ?)", shared)

    def remove(self, path: str) -> None:
        self._clear(path, "gone", None)
        self._db.execute("DELETE FROM sources WHERE path = ?", (path,))

    def mark_dependents(self) -> None:
        """Add to the pending files all that looked up something that has changed."""
        if not self._changed:
            return
        self._note([(interface.FOLDER, path) for path in self._old_folders ^ self._folders()])
        dependents = [
            (file_id,)
            for file_id, hashes in self._db.execute("SELECT file_id, hashes FROM lookups")
            if not self._changed.isdisjoint(array("I", hashes))
        ]
        self._db.executemany("INSERT OR IGNORE INTO pending VALUES (?)", dependents)

    def _clear(self, path: str, state: str, packed: bytes | None) -> int | None:
        """Forget a file's facts, noting how the next ones differ. Returns its id, if it has one."""
        query = (
            "SELECT id, state, data FROM sources LEFT JOIN interfaces ON id = file_id"
            " WHERE path = ?"
        )
        file_id: int | None
        file_id, old_state, old = self._db.execute(query, (path,)).fetchone() or (None, "", None)
        if self._has_dependents:
            lookups = list(interface.changed_lookups(path, _unpacked(old), _unpacked(packed)))
            if (old_state in _VISIBLE) != (state in _VISIBLE):
                name = path.rpartition("/")[2]
                lookups += [(interface.FILE, path), (interface.BASE_NAME, name)]
            if "config" in (old_state, state):
                lookups.append((interface.CONFIG, path))
            if "linked" in (old_state, state):
                lookups.append((interface.LINKS,))
            self._note(lookups)
        if file_id is not None:
            for table in _FACT_TABLES:
                self._db.execute(f"DELETE FROM {table} WHERE file_id = ?", (file_id,))
        return file_id

    def _note(self, lookups: list[Lookup]) -> None:
        self._changed |= interface.hashes(lookups)

    def _folders(self) -> set[str]:
        paths = self._db.execute("SELECT path FROM sources WHERE state IN (?, ?)", _VISIBLE)
        one_in_each = {path.rpartition("/")[0]: path for (path,) in paths}.values()
        return {folder for path in one_in_each for folder in interface.folders_above(path)}


def forget_all(db: sqlite3.Connection) -> None:
    """Have every file read again. The graph stays for its readers until it is replaced."""
    for table in (*_FACT_TABLES, "folders"):
        db.execute(f"DELETE FROM {table}")
    db.execute("UPDATE sources SET stamp = '', digest = x''")


def _unpacked(packed: bytes | None) -> Interface:
    return interface.EMPTY if packed is None else Interface(*interface.unpack(packed))
