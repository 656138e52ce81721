"""Turns one file's uses, imports and classes into rows of the graph."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ..expressions import Expr
from ..facts import CLASS_KINDS, key_hash
from . import classes, inference, members, uses
from .evaluator import Evaluator
from .tables import Tables
from .uses import Arguments, Link, Target, definition_of, definitions_in
from .values import Instance, Missing, Namespace, Space, Type, Value, options

# An edge's kind and target, then its resolution and whether it is known.
_Edge = tuple[str, int, tuple[str, bool]]


@lru_cache(4096)
def symbol_id(file_id: int, key: str) -> int:
    return file_id << 32 | key_hash(key)


class FileEdges:
    def __init__(self, tables: Tables, path: str) -> None:
        tables.start(path)
        self._tables = tables
        self._ev = Evaluator(tables, path)
        self._path = path
        self._file_id = tables.file_ids[path]
        self._meanings: dict[tuple[str, int, int], tuple[list[_Edge], list[Value]]] = {}
        self.edges: dict[tuple[int, str, int, int], tuple[str, bool]] = {}
        self.imports: set[tuple[int, int, str, str | None, int | None]] = set()
        self.unresolved: dict[tuple[int, str, int, str], int | None] = {}

    def add_use(
        self, kind: str, source: str, line: int, name: str, expr: Expr, arguments: Arguments
    ) -> None:
        key = (kind, id(expr), id(arguments))
        meaning = self._meanings.get(key)
        if meaning is None:
            meaning = self._meanings[key] = self._meaning(kind, expr, arguments)
        edges, obstacles = meaning
        for edge in edges:
            self._add(source, line, edge)
        for obstacle in obstacles:
            if isinstance(obstacle, Missing):
                self._add_missing(source, line, obstacle)
            else:
                self.unresolved[symbol_id(self._file_id, source), name, line, "receiver"] = None

    def add_import(
        self, line: int, written: str, module: Expr, name: str | None, value: Expr | None
    ) -> None:
        source = self._ev.value(self._path, module)
        imported = source if value is None else self._ev.locate(self._path, value)
        targets = definitions_in(imported)
        for target in targets:
            self._add("", line, self._edge(Link("imports", target, "import")))
        if isinstance(imported, Missing) and imported.path is not None:
            self._add_missing("", line, imported)
        if isinstance(imported, (Namespace, Space)):
            paths = self._files_of(imported)
        elif isinstance(source, Namespace):
            paths = self._files_of(source)
        else:
            paths = [path for path, _ in targets]
        file_ids: list[int | None] = [self._tables.file_ids[path] for path in paths]
        for file_id in file_ids or [None]:
            if file_id != self._file_id:
                self.imports.add((self._file_id, line, written, name, file_id))

    def add_inheritance(self, key: str, kind: str, name: str, line: int, parent: str) -> None:
        if kind in CLASS_KINDS:
            for base in classes.bases(self._ev, self._path, key):
                if target := definition_of(Type(base)):
                    self._add(key, line, self._edge(Link("inherits", target, "inheritance")))
        elif kind in ("method", "property"):
            for target in self._overridden(key, name, parent):
                self._add(key, line, self._edge(Link("overrides", target, "inheritance")))

    def _overridden(self, key: str, name: str, parent: str) -> Iterator[Target]:
        """The method of that name nearest in each of the class's lines of descent."""
        ev = self._ev
        overloads = self._tables.language(self._path).overloads
        for owner in self._owners(key, parent):
            for base in classes.bases(ev, owner.path, owner.key):
                for inherited in options(members.member(ev, base, name)):
                    target = definition_of(inherited)
                    if target is None or target == (self._path, key):
                        continue
                    method = ev.locate(self._path, ("symbol", key))
                    if not overloads or inference.has_same_parameters(ev, method, inherited):
                        yield target

    def _owners(self, key: str, parent: str) -> list[Instance]:
        if parent and self._tables.definition(self._path, parent).kind in CLASS_KINDS:
            return [Instance(self._path, parent)]
        # A method written outside its class holds that class as its value.
        owner = self._ev.value(self._path, self._tables.definition(self._path, key).value)
        return [owner] if isinstance(owner, Instance) else []

    def _meaning(
        self, kind: str, expr: Expr, arguments: Arguments
    ) -> tuple[list[_Edge], list[Value]]:
        if kind == "calls":
            links, obstacles = uses.call(self._ev, self._path, expr, arguments)
        else:
            links, obstacles = uses.reference(self._ev, self._path, expr), []
        return [self._edge(link) for link in links], obstacles

    def _edge(self, link: Link) -> _Edge:
        path, key = link.target
        return link.kind, symbol_id(self._tables.file_ids[path], key), (link.resolution, link.known)

    def _add_missing(self, source: str, line: int, missing: Missing) -> None:
        if missing.name[:1] in ("", ":"):
            return
        owner = None
        if missing.path is not None and missing.path in self._tables.file_ids:
            owner = symbol_id(self._tables.file_ids[missing.path], missing.key)
        name = missing.name.rpartition(" ")[2]
        self.unresolved[symbol_id(self._file_id, source), name, line, "missing"] = owner

    def _add(self, source: str, line: int, edge: _Edge) -> None:
        kind, target_id, how = edge
        key = (symbol_id(self._file_id, source), kind, target_id, line)
        if how[1] or key not in self.edges:
            self.edges[key] = how

    def _files_of(self, source: Namespace | Space) -> list[str]:
        if isinstance(source, Space):
            return self._tables.publishers(source.family, source.name)
        # Neither a prelude nor a Python package without an `__init__.py` is a file.
        return [source.path] if source.path in self._tables.file_ids else []
