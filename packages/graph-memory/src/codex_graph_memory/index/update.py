"""Brings an index up to date, in two transactions.

The first stores the facts of the changed files, and lists the files whose edges are now out of
date. The second replaces those files' part of the graph. Workers can read the facts in between,
readers see the graph change at once, and a run killed at any point leaves its list to the next.
"""

from __future__ import annotations

import os
import re
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import __version__
from .._hookline.core.errors import HooklineError
from ..languages import missing_grammars
from . import Index, TooLarge, is_too_broad, stamps, status, storage
from .changes import find_changes
from .invalidation import FactStore, forget_all
from .parsing import Parsed
from .worker import Resolved, Worker

if TYPE_CHECKING:
    from . import Progress
    from .pool import Pool

# Below both of these, starting a worker takes longer than the work.
_FEW_FILES = 40
_FEW_BYTES = 300_000

_CHILD_LOCK_WAIT = 600

_SCRIPT = re.compile(r"""=\s*["']([\w.]+):([\w.]+)["']""")

_UNWRITABLE = ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_BUSY")


@dataclass
class Report:
    files: int = 0  # in the index
    parsed: int = 0
    resolved: int = 0
    removed: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # in the index, by reason
    with_errors: int = 0
    seconds: float = 0
    faults: list[str] = field(default_factory=list)  # bugs of ours that this run worked around


def update(
    index: Index, rebuild: bool, progress: Progress | None, wait: float, max_files: int | None
) -> Report:
    if not os.path.isdir(index.root):
        raise HooklineError(f"{index.root} is not a folder: name a project's folder.")
    if is_too_broad(index.root):
        raise HooklineError(f"{index.root} is or holds your home folder: name a project's folder.")
    started = time.monotonic()
    with storage.locked(index, wait):
        is_new = not index.exists()
        try:
            report = _update_or_repair(index, rebuild, progress, max_files)
        except TooLarge:
            if is_new:
                storage.discard(index)
            raise
        except (OSError, sqlite3.OperationalError) as error:
            raise storage.cannot_write(index, str(error)) from error
    storage.collect_vanished()
    report.seconds = time.monotonic() - started
    return report


def main() -> int:
    """What `Index.update_command` runs."""
    root, *limit = sys.argv[1:]
    try:
        Index(root).update(wait=_CHILD_LOCK_WAIT, max_files=int(limit[0]) if limit else None)
    except HooklineError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def _update_or_repair(
    index: Index, rebuild: bool, progress: Progress | None, max_files: int | None
) -> Report:
    try:
        return _Run(index, progress).update(rebuild, max_files)
    except (sqlite3.DatabaseError, zlib.error) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_UNWRITABLE):
            raise
    storage.discard(index)
    return _Run(index, progress).update(rebuild, max_files)


class _Run:
    def __init__(self, index: Index, progress: Progress | None) -> None:
        self._index = index
        self._progress = progress
        self._report = Report()
        self._pool: Pool | None = None

    def update(self, rebuild: bool, max_files: int | None) -> Report:
        with storage.writing(self._index) as db:
            # Before looking at the files, so that the mark of a later edit stays.
            Path(self._index.marks).unlink(missing_ok=True)
            try:
                self._store_facts(db, rebuild, max_files)
                self._replace_graph(db)
            finally:
                if self._pool is not None:
                    self._pool.close()
            self._report.files, self._report.with_errors = status.file_counts(db)
            self._report.skipped = status.skipped(db)
        return self._report

    def _store_facts(self, db: sqlite3.Connection, rebuild: bool, max_files: int | None) -> None:
        root = self._index.root
        db.execute("BEGIN IMMEDIATE")
        engine = {("version", __version__), ("missing grammars", " ".join(missing_grammars()))}
        if rebuild or not engine.issubset(db.execute("SELECT key, value FROM meta").fetchall()):
            forget_all(db)
            db.executemany("REPLACE INTO meta VALUES (?, ?)", engine)
        found = find_changes(db, root, max_files)
        facts = FactStore(db)
        for path in found.removed:
            facts.remove(path)
        is_small = _is_small(root, [path for path, _ in found.to_read])
        for (path, _), parsed in self._map("parse", "parsing", found.to_read, is_small):
            parsed = parsed or Parsed(path, stamps.stamp(os.path.join(root, path)), "unparsable")
            facts.store(parsed)
            self._report.parsed += parsed.state == "indexed"
            self._report.faults += parsed.faults
        facts.mark_dependents()
        db.execute("COMMIT")

    def _replace_graph(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        query = "SELECT id FROM files EXCEPT SELECT id FROM sources WHERE state = 'indexed'"
        gone = [file_id for (file_id,) in db.execute(query)]
        pending = dict(
            db.execute(
                "SELECT path, id FROM pending CROSS JOIN sources ON id = file_id ORDER BY path"
            )
        )
        present = {file_id for (file_id,) in db.execute("SELECT id FROM files")}
        changed = {*gone, *pending.values()}
        was_wired = _is_wired(db, changed)
        for file_id in present & changed:
            _delete_rows(db, file_id)
        # Sorting all the rows once is quicker than keeping them in order.
        query = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL"
        indexes = [] if present else db.execute(query).fetchall()
        for name, _ in indexes:
            db.execute(f"DROP INDEX {name}")
        self._insert_graph(db, list(pending))
        for _, definition in indexes:
            db.execute(definition)
        if was_wired or _is_wired(db, changed):
            from .linking import link

            link(db)
        _mark_scripts(db)
        db.execute("DELETE FROM pending")
        verb = "REPLACE" if gone or pending else "INSERT OR IGNORE"
        db.execute(f"{verb} INTO meta VALUES ('updated_at', ?)", (time.time(),))
        db.execute("COMMIT")
        self._report.removed, self._report.resolved = len(gone), len(pending)

    def _insert_graph(self, db: sqlite3.Connection, paths: list[str]) -> None:
        for path, resolved in self._map("resolve", "resolving", paths, len(paths) <= _FEW_FILES):
            if resolved is None:
                # It killed its worker, but other files' edges need its symbols.
                with closing(Worker(self._index.root, self._index.database)) as worker:
                    resolved = worker.resolve(path, with_edges=False)
            _insert_rows(db, resolved)
            self._report.faults += resolved.faults

    def _map(
        self, stage: str, label: str, tasks: Sequence[Any], is_small: bool
    ) -> Iterator[tuple[Any, Any]]:
        with closing(Worker(self._index.root, self._index.database)) as worker:
            if is_small:
                answers: Iterator[Any] = map(getattr(worker, stage), tasks)
            else:
                answers = self._workers().map(stage, tasks)
            for done, pair in enumerate(zip(tasks, answers, strict=True), 1):
                yield pair
                if self._progress is not None:
                    self._progress(label, done, len(tasks))

    def _workers(self) -> Pool:
        from .pool import Pool, cores

        if self._pool is None:
            self._pool = Pool(self._index.root, self._index.database, cores())
        return self._pool


def _is_small(root: str, paths: list[str]) -> bool:
    if len(paths) > _FEW_FILES:
        return False
    sizes = (stamps.stamp(os.path.join(root, path)).partition(" ")[0] for path in paths)
    return sum(int(size) for size in sizes if size != stamps.GONE) <= _FEW_BYTES


def _is_wired(db: sqlite3.Connection, file_ids: set[int]) -> bool:
    """Whether any of these files has a part in what `linking` works out."""
    query = """SELECT file_id FROM wiring UNION SELECT source_id >> 32 FROM linked
               UNION SELECT handler_id >> 32 FROM routes"""
    return any(file_id in file_ids for (file_id,) in db.execute(query))


def _mark_scripts(db: sqlite3.Connection) -> None:
    """The functions that a pyproject.toml names, as its scripts and plugins."""
    db.execute("DELETE FROM entry_points WHERE reason = 'python:script'")
    manifests = "SELECT text FROM configs JOIN sources ON id = file_id WHERE path GLOB '*.toml'"
    insert = """
        INSERT OR IGNORE INTO entry_points SELECT symbols.id, 'python:script'
        FROM symbols JOIN files ON files.id = file_id WHERE name = ?1 AND qualified_name = ?2
        AND '/' || replace(path, '/__init__.py', '.py') GLOB '*/' || ?3 || '.py'"""
    for (text,) in db.execute(manifests).fetchall():
        for module, name in _SCRIPT.findall(text):
            db.execute(insert, (name.rpartition(".")[2], name, module.replace(".", "/")))


def _delete_rows(db: sqlite3.Connection, file_id: int) -> None:
    ids = (file_id << 32, (file_id + 1 << 32) - 1)
    db.execute("DELETE FROM files WHERE id = ?", (file_id,))
    for table in ("imports", "lookups", "wiring"):
        db.execute(f"DELETE FROM {table} WHERE file_id = ?", (file_id,))
    db.execute("DELETE FROM entry_points WHERE symbol_id BETWEEN ? AND ?", ids)
    db.execute("DELETE FROM symbols WHERE id BETWEEN ? AND ?", ids)
    for table in ("edges", "unresolved", "mismatches"):
        db.execute(f"DELETE FROM {table} WHERE source_id BETWEEN ? AND ?", ids)


def _insert_rows(db: sqlite3.Connection, resolved: Resolved) -> None:
    for table, rows in resolved.rows.items():
        if rows:
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
