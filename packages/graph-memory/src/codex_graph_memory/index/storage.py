"""The index on disk, as its one writer sees it: lock, creation, repair and collection."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .._hookline.core import dirs
from . import Busy, Index, ReadOnly, connect_read_only, indexes_folder, schema, stamps

_ROOT_FILE = "root"


@contextmanager
def locked(index: Index, wait: float) -> Iterator[None]:
    lock = _lock(index.folder)
    try:
        dirs.make_private(index.folder)
        lock.acquire(wait, poll_interval=0.02)
    except Timeout:
        raise Busy(f"Another process is indexing {index.root}: try again when it ends.") from None
    except OSError as error:
        raise cannot_write(index, error.strerror) from error
    try:
        yield
    finally:
        lock.release()


def cannot_write(index: Index, cause: str | None) -> ReadOnly:
    return ReadOnly(
        f"Cannot write the index in {index.folder} ({cause}): run this outside Codex's sandbox, "
        "or set HOOKLINE_HOME to a writable folder with free space."
    )


def _lock(folder: str) -> FileLock:
    return FileLock(os.path.join(folder, "lock"))


@contextmanager
def writing(index: Index) -> Iterator[sqlite3.Connection]:
    """The database, created if need be. Raises DatabaseError if it is damaged."""
    seal = Path(index.database + stamps.SEAL)
    was_sealed = stamps.is_sealed(index.database)
    if seal.exists() and not was_sealed:  # written to since our last update, and not by us
        discard(index)
    seal.unlink(missing_ok=True)
    with closing(sqlite3.connect(index.database, isolation_level=None)) as db:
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
            _close(index, db)
    stamps.seal(index.database)


def _create(index: Index, db: sqlite3.Connection) -> None:
    Path(index.folder, _ROOT_FILE).write_bytes(os.fsencode(index.root))
    db.execute("PRAGMA journal_mode = wal")
    db.executescript(f"BEGIN; {schema.GRAPH} {schema.BOOKKEEPING} COMMIT;")


def _close(index: Index, db: sqlite3.Connection) -> None:
    """Close so that the WAL's side files stay: a sandboxed reader cannot create them."""
    db.rollback()
    db.execute("PRAGMA busy_timeout = 100")
    db.execute("PRAGMA wal_checkpoint(truncate)")
    with closing(connect_read_only(index.database)) as reader:
        reader.execute("SELECT 1 FROM meta").fetchall()
        db.close()


def discard(index: Index) -> None:
    for suffix in (stamps.SEAL, "-wal", "-shm", ""):
        Path(index.database + suffix).unlink(missing_ok=True)


def collect_vanished() -> None:
    """Remove the indexes of folders that no longer exist."""
    for record in Path(indexes_folder()).glob(f"*/{_ROOT_FILE}"):
        with suppress(OSError):  # Timeout is one too
            try:
                os.stat(record.read_bytes() or ".")
            except (FileNotFoundError, NotADirectoryError):
                with _lock(str(record.parent)).acquire(0):
                    shutil.rmtree(record.parent, ignore_errors=True)
