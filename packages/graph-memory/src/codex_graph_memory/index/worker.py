"""Does the two stages' work, either in the updating process or as one of its workers."""

from __future__ import annotations

import gc
import pickle
import signal
import sqlite3
import sys
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .._hookline.core.sqlite import connect_read_only
from ..facts import is_test, key_hash
from ..languages import SUFFIXES
from ..resolver import interface
from ..resolver.edges import FileEdges
from ..resolver.tables import Tables
from ..resolver.wiring import FileWiring
from .parsing import Parsed, parse

_RECURSION_LIMIT = 3000

Row = tuple[Any, ...]


@dataclass
class Resolved:
    file_id: int
    rows: dict[str, list[Row]]  # by table
    faults: list[str] = field(default_factory=list)


def resolve(db: sqlite3.Connection, tables: Tables, path: str, with_edges: bool) -> Resolved:
    file_id = tables.file_ids[path]
    (body,) = db.execute("SELECT data FROM bodies WHERE file_id = ?", (file_id,)).fetchone()
    lines, has_errors, symbols, uses, imports, wiring = interface.unpack(body)
    ids = {key: file_id << 32 | key_hash(key) for key, _, _ in symbols}
    found = FileEdges(tables, path, ids)
    wired = FileWiring(found)
    faults = []
    if with_edges:
        definitions = [(key, row[0], row[1], row[3], parent) for key, parent, row in symbols]
        faults += _each(found.add_import, imports) + _each(found.add_use, uses)
        faults += _each(found.add_inheritance, definitions) + _each(wired.add, wiring)
    language = SUFFIXES[tables.suffix(path)][0]
    is_partial = has_errors or not with_edges
    rows: dict[str, list[Row]] = {
        "files": [(file_id, path, language, lines, is_test(path), is_partial)],
        "symbols": sorted(
            (ids[key], file_id, ids.get(parent), *row) for key, parent, row in symbols
        ),
        "edges": sorted(found.edges.values()),
        "imports": list(found.imports),
        "unresolved": sorted((*key, owner) for key, owner in found.unresolved.items()),
        "mismatches": sorted((*key, problem) for key, problem in found.mismatches.items()),
        "entry_points": sorted(found.entry_points),
        "wiring": [(file_id, interface.pack((wired.rows,)))] if wired.rows else [],
        "lookups": [(file_id, array("I", tables.lookup_hashes()).tobytes())],
    }
    return Resolved(file_id, rows, [f"{path}: {fault}" for fault in faults])


def _each(add: Callable[..., None], facts: list[Row]) -> list[str]:
    faults = []
    for fact in facts:
        try:
            add(*fact)
        except RecursionError:
            continue
        except sqlite3.Error:
            raise
        except Exception as fault:  # one odd expression must not cost the project its index
            faults.append(repr(fault))
    return faults


class Worker:
    def __init__(self, root: str, database: str) -> None:
        self._root = root
        self._database = database
        self._stored: tuple[sqlite3.Connection, Tables] | None = None
        self._callers_limit = sys.getrecursionlimit()
        sys.setrecursionlimit(_RECURSION_LIMIT)

    def parse(self, task: tuple[str, bytes]) -> Parsed:
        return parse(self._root, *task)

    def resolve(self, path: str, with_edges: bool = True) -> Resolved:
        if self._stored is None:
            db = connect_read_only(self._database)
            db.execute("BEGIN")
            self._stored = (db, Tables(db))
        return resolve(*self._stored, path, with_edges)

    def close(self) -> None:
        sys.setrecursionlimit(self._callers_limit)
        if self._stored is not None:
            self._stored[0].close()


def main() -> None:
    """Answer batches of tasks until the parent closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Nearly all that we allocate is freed by its count, so frequent collections find nothing.
    gc.disable()
    worker = Worker(*sys.argv[1:])
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        stage, tasks = pickle.load(sys.stdin.buffer)
        answer: Any
        try:
            answer = [getattr(worker, stage)(task) for task in tasks]
        except sqlite3.Error as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        if stage == "parse":  # a walk may leave cycles; what a resolver keeps is its caches
            gc.collect(0)
