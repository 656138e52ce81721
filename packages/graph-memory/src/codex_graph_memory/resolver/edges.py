"""Turns one file's uses, imports and classes into rows of the graph."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ..expressions import Expr, Shape
from ..facts import CLASS_KINDS, is_test, key_hash
from ..wiring import OVERRIDE
from . import classes, uses
from .evaluator import Evaluator
from .members import member
from .overloads import has_same_parameters
from .tables import Tables
from .uses import Arguments, Link, Name, Outcome, Target, Unresolved, definition_of, definitions_in
from .values import Instance, Missing, Namespace, Outside, Space, Type, options

# Bases from libraries that call none of a subclass's methods but those that a framework lists.
_DATA_BASES = (
    *("Model", "Base", "Settings", "User", "Enum", "Flag", "Choices", "Manager", "QuerySet"),
    *("Exception", "Error", "Warning", "NamedTuple", "TypedDict", "Component"),
)


@lru_cache(4096)
def symbol_id(file_id: int, key: str) -> int:
    return file_id << 32 | key_hash(key)


class FileEdges:
    def __init__(self, tables: Tables, path: str, own_ids: dict[str, int]) -> None:
        tables.start(path)
        self.ev = Evaluator(tables, path)
        self.path = path
        self._tables = tables
        self._is_test = is_test(path)
        self._file_id = tables.file_ids[path]
        self._own_ids = own_ids
        self.edges: dict[tuple[int, str, int, int], tuple[int, str, int, int, str, bool]] = {}
        self.imports: set[tuple[int, int, str, str | None, int | None]] = set()
        self.unresolved: dict[tuple[int, str, int, str], int | None] = {}
        self.mismatches: dict[tuple[int, int, int], str] = {}
        self.overriding: set[str] = set()
        self.entry_points: set[tuple[int, str]] = set()

    def id_of(self, target: Target) -> int:
        return symbol_id(self._tables.file_ids[target[0]], target[1])

    def add_use(
        self,
        kind: str,
        name: str,
        expr: Expr,
        arguments: Arguments,
        shape: Shape | None,
        sources: list[str],
        lines: list[int],
    ) -> None:
        """One use, in all the places where the file has it."""
        links, unresolved, mismatch = self._resolve(kind, name, expr, arguments, shape)
        if not (links or unresolved):
            return
        ids = self._own_ids
        places = list(zip(map(ids.__getitem__, sources), lines, strict=True))
        for link in links:
            self._add_edges(places, link)
        for each in unresolved:
            self._add_unresolved(places, name, each)
        if mismatch:
            self.mismatches |= {(*at, self.id_of(mismatch[0])): mismatch[1] for at in places}

    def add_link(self, source: str, line: int, link: Link) -> None:
        self._add_edges([(self._own_ids[source], line)], link)

    def _add_edges(self, places: list[tuple[int, int]], link: Link) -> None:
        kind, (path, target), resolution, known = link
        edges, target_id = self.edges, symbol_id(self._tables.file_ids[path], target)
        for source_id, line in places:
            earlier = edges.get(key := (source_id, kind, target_id, line))
            # A framework says more about a use than the language does.
            if earlier is None or (known and not (earlier[5] and ":" in earlier[4])):
                edges[key] = (source_id, kind, target_id, line, resolution, known)

    def add_import(
        self, line: int, written: str, module: Expr, name: str | None, value: Expr | None
    ) -> None:
        source = self.ev.value(self.path, module)
        imported = source if value is None else self.ev.locate(self.path, value)
        targets = definitions_in(imported)
        for target in targets:
            self.add_link("", line, Link("imports", target, "import"))
        if isinstance(imported, Missing) and imported.path is not None:
            for each in uses.missing(imported):
                self._add_unresolved([(self._own_ids[""], line)], "", each)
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
            for base in classes.bases(self.ev, self.path, key):
                if target := definition_of(Type(base)):
                    self.add_link(key, line, Link("inherits", target, "inheritance"))
        elif kind in ("method", "property", "field"):
            if kind == "field":
                bases = classes.bases(self.ev, self.path, parent)
                name = key[len(parent) + 1 :]
                overridden = [f for base in bases for f in uses.fields_of(self.ev, base, name)]
            else:
                overridden = list(self._overridden(key, name, parent))
            for target in overridden:
                self.overriding.add(key)
                self.add_link(key, line, Link("overrides", target, "inheritance"))
            if not overridden and name[:1] != "_" and self._is_driven_by_library(parent):
                self.entry_points.add((self._own_ids[key], OVERRIDE))

    def has_library_base(self, key: str, counts_data: bool) -> bool:
        return any(
            isinstance(base := ancestor.value, Outside)
            and (counts_data or not base.name.endswith(_DATA_BASES))
            for ancestor in classes.lineage(self.ev, Instance(self.path, key))
        )

    def _is_driven_by_library(self, key: str) -> bool:
        if self._is_test or not key or not self._tables.language(self.path).capitals_are_classes:
            return False
        if self._tables.definition(self.path, key).kind != "class":
            return False
        return self.has_library_base(key, counts_data=False)

    def _overridden(self, key: str, name: str, parent: str) -> Iterator[Target]:
        """The method of that name nearest in each of the class's lines of descent."""
        ev = self.ev
        overloads = self._tables.language(self.path).overloads
        for owner in self._owners(key, parent):
            for base in classes.bases(ev, owner.path, owner.key):
                for inherited in options(member(ev, base, name)):
                    target = definition_of(inherited)
                    if target is None or target == (self.path, key):
                        continue
                    method = ev.locate(self.path, ("symbol", key))
                    if not overloads or has_same_parameters(ev, method, inherited):
                        yield target

    def _owners(self, key: str, parent: str) -> list[Instance]:
        if parent and self._tables.definition(self.path, parent).kind in CLASS_KINDS:
            return [Instance(self.path, parent)]
        # A method written outside its class holds that class as its value.
        owner = self.ev.value(self.path, self._tables.definition(self.path, key).value)
        return [owner] if isinstance(owner, Instance) else []

    def _resolve(
        self, kind: str, name: str, expr: Expr, arguments: Arguments, shape: Shape | None
    ) -> Outcome:
        if kind == "protocol":
            return uses.protocol(self.ev, self.path, expr, name)
        used = Name(self.ev, self.path, expr)
        if kind == "calls":
            return used.call(arguments, shape)
        if kind in ("references", "writes"):
            return used.reference(kind == "writes")
        return used.framework_link(kind, is_possible=bool(name))

    def _add_unresolved(self, places: list[tuple[int, int]], written: str, use: Unresolved) -> None:
        is_ours = use.owner is not None and use.owner[0] in self._tables.file_ids
        owner_id = self.id_of(use.owner) if use.owner and is_ours else None
        for source_id, line in places:
            self.unresolved[source_id, use.name or written, line, use.reason] = owner_id

    def _files_of(self, source: Namespace | Space) -> list[str]:
        if isinstance(source, Space):
            return self._tables.publishers(source.family, source.name)
        # Neither a prelude nor a Python package without an `__init__.py` is a file.
        return [source.path] if source.path in self._tables.file_ids else []
