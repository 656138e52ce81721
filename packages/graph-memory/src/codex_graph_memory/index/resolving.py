"""The second stage of an update, for one file: turn its stored facts into rows of the graph."""

from __future__ import annotations

import sqlite3
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..languages import language_name
from ..resolver import interface
from ..resolver.edges import FileEdges, symbol_id
from ..resolver.tables import Tables
from .parsing import is_test

Row = tuple[Any, ...]


@dataclass
class Resolved:
    file_id: int
    rows: dict[str, list[Row]]  # by table
    faults: list[str] = field(default_factory=list)


def resolve(db: sqlite3.Connection, tables: Tables, path: str, with_edges: bool) -> Resolved:
    file_id = tables.file_ids[path]
    (body,) = db.execute("SELECT data FROM bodies WHERE file_id = ?", (file_id,)).fetchone()
    lines, has_errors, symbols, uses, imports = interface.unpack(body)
    found = FileEdges(tables, path)
    faults = []
    if with_edges:
        definitions = [(key, row[0], row[1], row[3], parent) for key, parent, row in symbols]
        faults += _each(found.add_import, imports) + _each(found.add_use, uses)
        faults += _each(found.add_inheritance, definitions)
    is_partial = has_errors or not with_edges
    rows: dict[str, list[Row]] = {
        "files": [(file_id, path, language_name(path), lines, is_test(path), is_partial)],
        "symbols": sorted(
            (symbol_id(file_id, key), file_id, _parent_id(file_id, parent), *row)
            for key, parent, row in symbols
        ),
        "edges": sorted((*key, *how) for key, how in found.edges.items()),
        "imports": list(found.imports),
        "unresolved": sorted((*key, owner) for key, owner in found.unresolved.items()),
        "lookups": [(file_id, array("I", interface.hashes(tables.lookups)).tobytes())],
    }
    return Resolved(file_id, rows, [f"{path}: {fault}" for fault in faults])


def _parent_id(file_id: int, key: str | None) -> int | None:
    return None if key is None else symbol_id(file_id, key)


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
