"""Builds a new store from what is left of a damaged one."""

import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..model import TOOL, Record, Session, to_seconds
from . import Store, StoreDamaged, store_path
from .captures import LOCAL, QUEUED
from .salvage import surviving_rows
from .schema import OUTBOX_MIGRATIONS

_SIDE_FILES = ("-wal", "-shm", "")  # The store itself goes last, so that none is made anew.
_TEXT, _NUMBER = str, (int, float)
# The types of the columns that version 1 has. No other table or index has one of these shapes.
_SHAPES: dict[str, Sequence[Any]] = {
    "records": (int, int, _NUMBER, *[_TEXT] * 10),
    "outbox": (int, *[_TEXT] * 10, int, _NUMBER, _TEXT, int, object, _TEXT, _TEXT),
    "deliveries": (*[_TEXT] * 6, int),
    "sessions": (int, _TEXT, _TEXT, _TEXT, _TEXT | None),
    "pins": (_TEXT, _NUMBER, _TEXT, _TEXT),
}


def set_aside() -> Path | None:
    """Move a damaged store out of the way. Returns it, or the one of an unfinished repair."""
    aside = Path(f"{store_path()}.repairing")
    if Path(store_path()).exists():
        try:
            with Store() as store:
                store.verify()
        except StoreDamaged:
            if aside.exists():
                archive(aside)
            _move(Path(store_path()), aside)
    return aside if aside.exists() else None


def archive(aside: Path) -> Path:
    kept = aside.with_suffix(f".damaged-{time.strftime('%Y%m%d-%H%M%S')}")
    _move(aside, kept)
    return kept


def restore(store: Store, damaged: Path) -> int:
    """Add the records, outbox items and tombstones that can be read, and count the records."""
    store.migrate("outbox", OUTBOX_MIGRATIONS)
    db = store.db
    with store.transaction():
        # Rows come in the order of their pages, and must be added in that of their arrival.
        db.execute("CREATE TEMP TABLE found (arrival INTEGER PRIMARY KEY, row TEXT)")
        for row in surviving_rows(damaged):
            with suppress(sqlite3.IntegrityError):
                _restore_row(store, row)
        count = 0
        for (found,) in db.execute("SELECT row FROM found ORDER BY arrival"):
            stored, id, session, when, role, project, author, branch, turn, text, details = (
                json.loads(found)
            )
            record = Record(id, session, when, role, text, project, author, branch, turn)
            try:
                to_seconds(when)
                record.details = dict(json.loads(details))
            except (ValueError, TypeError):  # The damage lies inside this row.
                continue
            if not store.is_forgotten(record):
                rowid, is_new = store.add(record)
                db.execute("UPDATE records SET stored = ? WHERE slot = ?", (stored, rowid))
                count += is_new
        db.execute("DROP TABLE found")
    return count


def restore_claims(store: Store, package: str, *, captures_tools: bool) -> None:
    """Note which records each backend has or will get, so that `sync --all` repeats none."""
    with store.transaction():
        store.db.execute(
            f"INSERT OR IGNORE INTO captures SELECT slot, ?, {LOCAL} FROM records"
            " WHERE ? OR role != ?",
            (package, captures_tools, TOOL),
        )
        for table in ("deliveries", "outbox"):
            store.db.execute(
                f"REPLACE INTO captures SELECT slot, package, {QUEUED}"
                f" FROM {table} JOIN records USING (project, id)"
            )
        store.db.execute(
            "INSERT OR IGNORE INTO announced SELECT package, session, 0"
            f" FROM captures JOIN records USING (slot) WHERE queued = {QUEUED}"
        )


def _restore_row(store: Store, row: list[Any]) -> None:
    table = next((name for name, shape in _SHAPES.items() if _has_shape(row, shape)), None)
    if table == "records":
        store.db.execute("INSERT INTO found VALUES (?, ?)", (row[1], json.dumps(row[2:])))
    elif table == "sessions":
        store.add_session(row[1], row[2], row[3])
        store.mark_ended(Session(row[2], row[1], row[3]), row[4])
    elif table in ("outbox", "deliveries", "pins"):
        store.db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    elif _has_shape(row, (_TEXT, _TEXT, float)):
        store.db.execute("INSERT INTO forgotten (project, key, time) VALUES (?, ?, ?)", row)


def _has_shape(row: list[Any], shape: Sequence[Any]) -> bool:
    return len(row) == len(shape) and all(map(isinstance, row, shape))


def _move(source: Path, target: Path) -> None:
    for suffix in _SIDE_FILES:
        with suppress(FileNotFoundError):
            Path(f"{source}{suffix}").replace(f"{target}{suffix}")
