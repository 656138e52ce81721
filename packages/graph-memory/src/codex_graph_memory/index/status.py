"""An index's counts."""

from __future__ import annotations

import os
import sqlite3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from . import Index


def status(index: Index) -> dict[str, Any]:
    db = index.open()
    try:
        files, with_errors = file_counts(db)
        return {
            "root": index.root,
            "database": index.database,
            "bytes": os.path.getsize(index.database),
            "updated_at": _one(db, "SELECT value FROM meta WHERE key = 'updated_at'"),
            "stale": index.is_stale(),
            "files": files,
            "languages": dict(db.execute("SELECT language, count(*) FROM files GROUP BY 1")),
            "symbols": _one(db, "SELECT count(*) FROM symbols") - files,
            "edges": _one(db, "SELECT count(*) FROM edges"),
            "with_errors": with_errors,
            "skipped": skipped(db),
        }
    finally:
        db.close()


def file_counts(db: sqlite3.Connection) -> tuple[int, int]:
    """How many files are indexed, and how many of them only in part."""
    files, with_errors = db.execute("SELECT count(*), total(has_errors) FROM files").fetchone()
    return files, int(with_errors)


def skipped(db: sqlite3.Connection) -> dict[str, int]:
    return dict(
        db.execute(
            "SELECT state, count(*) FROM sources"
            " WHERE state NOT IN ('indexed', 'config', 'ignore', 'linked') GROUP BY state"
        )
    )


def invalid_configs(db: sqlite3.Connection) -> dict[str, str]:
    """The fault of each config file that cannot be read, by its path."""
    from ..languages.configs import fault_of

    rows = db.execute(
        "SELECT path, text FROM configs JOIN sources ON id = file_id"
        " WHERE state = 'config' ORDER BY path"
    )
    return {path: fault for path, text in rows if (fault := fault_of(path, text))}


def _one(db: sqlite3.Connection, query: str) -> Any:
    return db.execute(query).fetchone()[0]
