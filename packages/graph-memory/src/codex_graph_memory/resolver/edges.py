"""Turns one file's uses, imports and classes into rows of the graph."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..expressions import Expr
from ..facts import CALL, CLASS_KINDS, CONSTRUCTOR, key_hash
from . import calls, classes, inference, members
from .evaluator import Evaluator
from .tables import Tables
from .values import (
    UNKNOWN,
    Function,
    Instance,
    Missing,
    Namespace,
    Slot,
    Space,
    Type,
    Union,
    Value,
    is_found,
    is_prelude,
    options,
    upper_bound,
)

# A definition's path and key.
Target = tuple[str, str]


def symbol_id(file_id: int, key: str) -> int:
    return file_id << 32 | key_hash(key)


def definition_of(value: Value) -> Target | None:
    """The project's definition that a value is, if it is one."""
    if isinstance(value, Type):
        value = upper_bound(value.of)
        if not isinstance(value, Instance):
            return None
    elif not isinstance(value, (Function, Slot)):
        return None
    return None if value.key is None or is_prelude(value.path) else (value.path, value.key)


class FileEdges:
    def __init__(self, tables: Tables, path: str) -> None:
        tables.start(path)
        self._tables = tables
        self._ev = Evaluator(tables)
        self._path = path
        self._file_id = tables.file_ids[path]
        self.edges: dict[tuple[int, str, int, int], tuple[str, bool]] = {}
        self.imports: set[tuple[int, int, str, str | None, int | None]] = set()
        self.unresolved: dict[tuple[int, str, int, str], int | None] = {}

    def add_use(
        self,
        kind: str,
        source: str,
        line: int,
        name: str,
        expr: Expr,
        arguments: tuple[Expr, ...] | None,
    ) -> None:
        located = self._ev.locate(self._path, expr)
        if kind == "calls":
            self._add_call(source, line, name, expr, located, arguments)
            return
        for target in filter(None, map(definition_of, options(located))):
            self._add(source, kind, target, line, self._resolution(expr, target))

    def add_import(
        self, line: int, written: str, module: Expr, name: str | None, value: Expr | None
    ) -> None:
        source = self._ev.value(self._path, module)
        imported = source if value is None else self._ev.locate(self._path, value)
        targets = list(filter(None, map(definition_of, options(imported))))
        for target in targets:
            self._add("", "imports", target, line, "import")
        if isinstance(imported, Missing) and imported.path is not None:
            self._add_missing("", line, imported)
        if isinstance(imported, (Namespace, Space)):
            paths = self._files_of(imported)
        elif isinstance(source, Namespace):
            paths = self._files_of(source)
        else:
            paths = [path for path, _ in targets]
        for file_id in [self._tables.file_ids[path] for path in paths] or [None]:
            if file_id != self._file_id:
                self.imports.add((self._file_id, line, written, name, file_id))

    def add_inheritance(self, key: str, kind: str, name: str, line: int, parent: str) -> None:
        if kind in CLASS_KINDS:
            for base in classes.bases(self._ev, self._path, key):
                if target := definition_of(Type(base)):
                    self._add(key, "inherits", target, line, "inheritance")
        elif kind in ("method", "property"):
            for target in self._overridden(key, name, parent):
                self._add(key, "overrides", target, line, "inheritance")

    def _overridden(self, key: str, name: str, parent: str) -> Iterator[Target]:
        """The method of that name nearest in each of the class's lines of descent."""
        ev = self._ev
        method = ev.locate(self._path, ("symbol", key))
        overloads = self._tables.language(self._path).overloads
        for owner in self._owners(key, name, parent):
            for base in classes.bases(ev, owner.path, owner.key):
                for inherited in options(members.member(ev, base, name)):
                    target = definition_of(inherited)
                    if target is None or target == (self._path, key):
                        continue
                    if not overloads or inference.has_same_parameters(ev, method, inherited):
                        yield target

    def _owners(self, key: str, name: str, parent: str) -> list[Instance]:
        if parent and self._tables.definition(self._path, parent).kind in CLASS_KINDS:
            return [Instance(self._path, parent)]
        return [
            extended
            for added in classes.extensions(self._ev, self._path, name).values()
            for path, extended, expr in added
            if (path, expr) == (self._path, ("symbol", key)) and isinstance(extended, Instance)
        ]

    def _add_call(
        self,
        source: str,
        line: int,
        name: str,
        expr: Expr,
        located: Value,
        arguments: tuple[Expr, ...] | None,
    ) -> None:
        callee = self._ev.read(located)
        callees, known = self._choose(callee, arguments)
        targets = []
        for option in map(upper_bound, callees):
            if isinstance(option, Instance):
                option = members.member(self._ev, option, CALL)
            if target := definition_of(option):
                targets.append(target)
                how = self._resolution(expr, target) if known else "overload"
                self._add(source, "calls", target, line, how, known)
            if isinstance(option, Type):
                self._add_constructor(source, line, option, arguments)
        for slot in options(located):
            if isinstance(slot, Slot) and (target := definition_of(slot)):
                # `send = wrap(...)`: all that is known of `send()` is that it calls `send`.
                is_callee = not targets and self._tables.definition(*target).kind == "variable"
                kind = "calls" if is_callee else "references"
                self._add(source, kind, target, line, self._resolution(expr, target))
        if not is_found(located):
            self._add_unresolved(source, line, name, expr, located)

    def _choose(
        self, callee: Value, arguments: tuple[Expr, ...] | None
    ) -> tuple[tuple[Value, ...], bool]:
        """The callees, and whether each is certain rather than one of several overloads."""
        if not (isinstance(callee, Union) and calls.is_overloaded(self._ev, callee)):
            return options(callee), True
        if arguments is None:
            return callee.parts, False
        ways = calls.signatures(self._ev, callee)
        fits = inference.best_fits(self._ev, ways, self._ev.values(self._path, arguments))
        chosen = tuple(part for part in callee.parts if any(part is f for f, _ in fits))
        return chosen or callee.parts, len(chosen) == 1

    def _add_constructor(
        self, source: str, line: int, made: Type, arguments: tuple[Expr, ...] | None
    ) -> None:
        constructors, known = self._choose(
            members.member(self._ev, made.of, CONSTRUCTOR), arguments
        )
        for target in filter(None, map(definition_of, constructors)):
            self._add(source, "references", target, line, "type" if known else "overload", known)

    def _add_unresolved(self, source: str, line: int, name: str, expr: Expr, found: Value) -> None:
        for option in options(found):
            if isinstance(option, Missing) and option.name:
                self._add_missing(source, line, option)
            elif option is UNKNOWN and expr[0] in ("member", "first"):
                self.unresolved[symbol_id(self._file_id, source), name, line, "receiver"] = None

    def _add_missing(self, source: str, line: int, missing: Missing) -> None:
        if missing.name.startswith(":"):
            return
        owner = None
        if missing.path is not None and missing.path in self._tables.file_ids:
            owner = symbol_id(self._tables.file_ids[missing.path], missing.key)
        name = missing.name.rpartition(" ")[2]
        self.unresolved[symbol_id(self._file_id, source), name, line, "missing"] = owner

    def _add(
        self, source: str, kind: str, target: Target, line: int, how: str, known: bool = True
    ) -> None:
        target_id = symbol_id(self._tables.file_ids[target[0]], target[1])
        key = (symbol_id(self._file_id, source), kind, target_id, line)
        if known or key not in self.edges:
            self.edges[key] = (how, known)

    def _resolution(self, expr: Expr, target: Target) -> str:
        if expr[0] != "member":
            return "scope" if target[0] == self._path else "import"
        receiver: Any = expr[1]
        if receiver[0] in ("this", "parent") or (
            receiver[0] == "class_of" and receiver[1][0] == "this"
        ):
            return "self"
        is_module = isinstance(self._ev.value(self._path, receiver), (Namespace, Space))
        return "import" if is_module else "type"

    def _files_of(self, source: Namespace | Space) -> list[str]:
        if isinstance(source, Space):
            return self._tables.publishers(source.family, source.name)
        # Neither a prelude nor a Python package without an `__init__.py` is a file.
        return [source.path] if source.path in self._tables.file_ids else []
