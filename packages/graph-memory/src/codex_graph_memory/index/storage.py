"""The index on disk, as its one writer sees it: lock, creation, repair and collection."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from .._hookline.core import files, sqlite
from . import Busy, Index, ReadOnly, indexes_folder, schema, stamps

_ROOT_FILE = "root"
_LOCK_FILE = "lock"


def locked(index: Index, wait: float) -> AbstractContextManager[object]:
    busy = f"Another process is indexing {index.root}: try again when it ends."
    try:
        return files.locked(os.path.join(index.folder, _LOCK_FILE), wait, busy)
    except OSError as error:
        raise cannot_write(index, error.strerror) from error


def cannot_write(index: Index, cause: str | None) -> ReadOnly:
    return ReadOnly(
        f"Cannot write the index in {index.folder} ({cause}): run this outside Codex's sandbox, "
        "or set HOOKLINE_HOME to a writable folder with free space."
    )


@contextmanager
def writing(index: Index) -> Iterator[sqlite3.Connection]:
    """The database, created if need be. Raises DatabaseError if it is damaged."""
    seal = Path(index.database + stamps.SEAL)
    was_sealed = stamps.is_sealed(index.database)
    if seal.exists() and not was_sealed:  # written to since our last update, and not by us
        discard(index)
    seal.unlink(missing_ok=True)
    with closing(sqlite.connect(index.database)) as db:
        db.execute("PRAGMA synchronous = normal")
        db.execute("PRAGMA temp_store = memory")
        db.execute("PRAGMA cache_size = -20000")
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            _create(index, db)
        elif not was_sealed and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the index is damaged")
        try:
            yield db
        finally:
            sqlite.close(db, index.database, timeout=0.1)
    stamps.seal(index.database)


def _create(index: Index, db: sqlite3.Connection) -> None:
    Path(index.folder, _ROOT_FILE).write_bytes(os.fsencode(index.root))
    _remove(index.former_database)
    sqlite.enable_wal(db)
    db.executescript(f"BEGIN; {schema.GRAPH} {schema.BOOKKEEPING} COMMIT;")


def discard(index: Index) -> None:
    _remove(index.database)


def _remove(database: str) -> None:
    for suffix in (stamps.SEAL, "-wal", "-shm", ""):
        Path(database + suffix).unlink(missing_ok=True)


def collect_vanished() -> None:
    """Remove the indexes of folders that no longer exist."""
    for record in Path(indexes_folder()).glob(f"*/{_ROOT_FILE}"):
        with suppress(OSError, Busy):
            try:
                os.stat(record.read_bytes() or ".")
            except (FileNotFoundError, NotADirectoryError):
                with files.locked(record.with_name(_LOCK_FILE), 0):
                    shutil.rmtree(record.parent, ignore_errors=True)
