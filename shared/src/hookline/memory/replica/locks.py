"""Locks between processes, which the system releases when their holder is killed.

They are empty SQLite files: every hook probes one, has sqlite3 loaded already, and could not
afford to import filelock.
"""

from __future__ import annotations

import os
import sqlite3

from ...core import dirs, files


class Lock:
    def __init__(self, *name: str) -> None:
        folder = os.path.join(dirs.data_dir("memory"), "locks")
        self._path = os.path.join(folder, files.fingerprint(" ".join(name)))
        self._db: sqlite3.Connection | None = None

    def acquire(self, patience: float) -> bool:
        dirs.make_private(os.path.dirname(self._path))
        db = sqlite3.connect(self._path, timeout=patience, isolation_level=None)
        try:
            db.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            db.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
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
