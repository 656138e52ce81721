"""One snapshot of an index, and the symbols in it."""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from ..index import Index

    Data = dict[str, Any]

TYPE_KINDS = ("class", "interface", "struct", "enum", "trait")
CALLABLE_KINDS = ("function", "method", "constructor", "property", "macro")
KINDS = ("file", "namespace", *TYPE_KINDS, "type", *CALLABLE_KINDS, "variable", "field", "test")

BYTES_PER_TOKEN = 4

_FAMILIES = (
    ("javascript", "typescript", "vue", "svelte", "astro"),
    ("python", "notebook"),
    ("java", "kotlin"),
    ("c", "c++"),
)
_METHODS_STAND_ALONE = ("go", "rust", "c", "c++", "swift")
_VENDOR_FOLDERS = frozenset(
    {"vendor", "vendored", "_vendor", "_vendored", "bower_components", "web_modules"}
    | {"third_party", "third-party", "thirdparty", "3rdparty", "3rd_party", "3rd-party"}
)

# Stands for a list of ids of any length, which `id_list` turns into one parameter.
IDS = "(SELECT value FROM json_each(?))"

_SELECT = """
    SELECT s.id, s.parent_id, s.kind, s.name, s.qualified_name, s.line, s.start_line, s.end_line,
           s.signature, f.path, f.language, f.is_test
    FROM symbols s JOIN files f ON f.id = s.file_id
    WHERE {} ORDER BY f.is_test, f.path, s.start_line, s.parent_id NOT NULL, s.qualified_name
"""


def id_list(ids: Iterable[int | str]) -> str:
    return json.dumps(list(ids))


def is_vendored(path: str) -> bool:
    """Whether a file is a copy of someone else's code."""
    return not _VENDOR_FOLDERS.isdisjoint(path.lower().split("/")[:-1]) or ".min." in path


def family_of(language: str) -> tuple[str, ...]:
    """The languages whose code can call this one's."""
    return next((family for family in _FAMILIES if language in family), (language,))


def module_path(path: str) -> str:
    """What an import calls a file: `a/b` for `a/b.py`, `a/b/__init__.py` and `a/b/index.ts`."""
    stem = os.path.splitext(path)[0]
    folder, _, name = stem.rpartition("/")
    return folder if folder and name in ("__init__", "index", "mod") else stem


def file_symbol_id(symbol_id: int) -> int:
    return symbol_id >> 32 << 32


class Listing(list["Any"]):
    """The shown part of a list that has `total` items."""

    def __init__(self, shown: Iterable[Any] = (), total: int | None = None) -> None:
        super().__init__(shown)
        self.total = len(self) if total is None else total


def first(items: Sequence[Any], limit: int, offset: int = 0) -> Listing:
    return Listing(items[offset : offset + limit], len(items))


class Symbol:
    """A definition, or a file."""

    def __init__(self, row: Sequence[Any]) -> None:
        self.id: int = row[0]
        self.parent_id: int | None = row[1]
        self.kind: str = row[2]
        self.name: str = row[3]
        self.qualified_name: str = row[4]
        self.line: int = row[5]
        self.start_line: int = row[6]
        self.end_line: int = row[7]
        self.signature: str = row[8]
        self.path: str = row[9]
        self.language: str = row[10]
        self.is_test = bool(row[11])

    @property
    def file_id(self) -> int:
        return self.id >> 32

    @property
    def is_file(self) -> bool:
        return self.kind == "file"

    def record(self, **more: object) -> Data:
        """How answers show a symbol. Its `id` can be given back as a target."""
        return {
            "name": self.name,
            "qualifiedName": self.qualified_name,
            "kind": self.kind,
            "id": self.path if self.is_file else f"{self.path}::{self.qualified_name}",
            "path": self.path,
            "line": self.line,
            **more,
        }


def records(symbols: Sequence[Symbol], limit: int, offset: int = 0) -> Listing:
    return Listing((symbol.record() for symbol in symbols[offset : offset + limit]), len(symbols))


class Graph:
    """Use it in a `with` block, one answer long. It does not check that the index is fresh.

    Relative paths in targets are tried from `cwd` first, then from the project's root.
    """

    def __init__(self, index: Index, cwd: str | None = None) -> None:
        self.index = index
        self.root = index.root
        self.cwd = cwd or index.root
        self.db = index.open()

    def __enter__(self) -> Graph:
        return self

    def __exit__(self, *error: object) -> None:
        self.db.close()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.db.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, parameters)]

    def symbols(self, where: str, *parameters: object) -> list[Symbol]:
        """The symbols `s`, in files `f`, that meet a condition: by path and line, tests last."""
        return [Symbol(row) for row in self.db.execute(_SELECT.format(where), parameters)]

    def by_id(self, ids: Iterable[int]) -> dict[int, Symbol]:
        return {symbol.id: symbol for symbol in self.symbols(f"s.id IN {IDS}", id_list(ids))}

    def file(self, path: str) -> Symbol | None:
        """The file with this path, as the index spells it."""
        return next(iter(self.symbols("f.path = ? AND s.id = f.id << 32", path)), None)

    def file_of(self, symbol: Symbol) -> Symbol:
        return self.symbols("s.id = ?", file_symbol_id(symbol.id))[0]

    def parent(self, symbol: Symbol) -> Symbol | None:
        return next(iter(self.symbols("s.id = ?", symbol.parent_id)), None)

    def children(self, symbol: Symbol) -> list[Symbol]:
        here = self.symbols("s.file_id = ? AND s.parent_id = ?", symbol.file_id, symbol.id)
        return here + self._methods_elsewhere(symbol)

    def subtree(self, symbol: Symbol) -> list[int]:
        """The ids of a symbol and of all that belongs to it."""
        children: dict[int, list[int]] = {}
        sql = "SELECT id, parent_id FROM symbols WHERE file_id = ? AND start_line BETWEEN ? AND ?"
        # A type's methods may stand outside its own lines, as in Go.
        is_compact = symbol.kind in CALLABLE_KINDS
        lines = (symbol.start_line, symbol.end_line) if is_compact else (0, sys.maxsize)
        for child, parent in self.rows(sql, symbol.file_id, *lines):
            children.setdefault(parent, []).append(child)
        ids = [symbol.id]
        for known in ids:
            ids += children.get(known, ())
        return ids + [method.id for method in self._methods_elsewhere(symbol)]

    def _methods_elsewhere(self, owner: Symbol) -> list[Symbol]:
        """A type's methods in other files. Among types of one name, the folder decides."""
        if owner.kind not in TYPE_KINDS or owner.language not in _METHODS_STAND_ALONE:
            return []
        family = family_of(owner.language)
        where = f"""f.language IN ({", ".join("?" * len(family))}) AND s.parent_id = f.id << 32
                   AND s.qualified_name = ? || '.' || s.name"""
        found = self.symbols(where, *family, owner.qualified_name)
        if len(self.symbols(f"s.name = ? AND s.kind IN {TYPE_KINDS}", owner.name)) == 1:
            return found
        return [s for s in found if os.path.dirname(s.path) == os.path.dirname(owner.path)]

    def around(self, path: str, line: int) -> list[Symbol]:
        """The definitions that hold a line, innermost first, without the file."""
        where = "f.path = ? AND s.kind != 'file' AND ? BETWEEN s.start_line AND s.end_line"
        return innermost_first(self.symbols(where, path, line))

    def unread_files(self) -> dict[str, str]:
        """The source files that are not indexed, each with the cause."""
        sql = """SELECT path, state FROM sources
                 WHERE state NOT IN ('indexed', 'config', 'ignore', 'linked')"""
        return dict(self.rows(sql))

    def source(self, path: str) -> list[str]:
        """A file's lines as they are on disk now, counted as the index counts them."""
        from .grep import decode

        with open(os.path.join(self.root, path), "rb") as file:
            return decode(file.read()).removesuffix("\n").split("\n")


def innermost_first(around: list[Symbol]) -> list[Symbol]:
    """Of the definitions around a line. `self.size = 0` is a line of its method, not a field's."""
    if any(symbol.kind in CALLABLE_KINDS for symbol in around):
        around = [symbol for symbol in around if symbol.kind != "field"]
    return sorted(around, key=nesting)


def nesting(symbol: Symbol) -> tuple[int, int]:
    """Sorts a definition before those around it."""
    return symbol.end_line - symbol.start_line, -len(symbol.qualified_name)
