"""Turns one file's uses, imports and classes into rows of the graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .. import expressions as ex
from ..expressions import Expr
from ..facts import CALL, CLASS_KINDS, CONSTRUCTOR, key_hash
from ..languages.base import nearest
from . import classes
from .evaluator import Evaluator, choose_overloads, functions_in, has_same_parameters, member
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
    Value,
    is_found,
    is_prelude,
    options,
    upper_bound,
)

# A definition's path and key.
Target = tuple[str, str]
Arguments = tuple[Expr, ...] | None


class Link(NamedTuple):
    kind: str
    target: Target
    resolution: str
    known: bool = True


def definition_of(value: Value) -> Target | None:
    """The project's definition that a value is, if it is one."""
    if isinstance(value, Type):
        value = upper_bound(value.of)
        if not isinstance(value, Instance):
            return None
    elif not isinstance(value, (Function, Slot)):
        return None
    return None if value.key is None or is_prelude(value.path) else (value.path, value.key)


def definitions_in(value: Value) -> list[Target]:
    return [target for option in options(value) if (target := definition_of(option))]


def _reference_links(ev: Evaluator, path: str, expr: Expr) -> list[Link]:
    targets = definitions_in(ev.locate(path, expr))
    return [Link("references", target, _resolution(ev, path, expr, target)) for target in targets]


def _call_links(
    ev: Evaluator, path: str, expr: Expr, arguments: Arguments
) -> tuple[list[Link], list[Value]]:
    """A call's links, and without any, what stood in the way: a Missing name or UNKNOWN."""
    located = ev.locate(path, expr)
    if not is_found(located):
        if isinstance(located, Missing) and expr[0] == "member" and expr[1][0] == "this":
            return [], [located, UNKNOWN]  # as in a mixin, a subclass may supply it
        has_receiver = expr[0] in ("member", "first", "generic")
        return [], [
            option
            for option in options(located)
            if isinstance(option, Missing) or (option is UNKNOWN and has_receiver)
        ]
    links = list(_callees(ev, path, expr, ev.read(located), arguments))
    has_callee = bool(links)
    for slot in options(located):
        if isinstance(slot, Slot) and (target := definition_of(slot)):
            # After `send = wrap(...)`, all that is known of `send()` is that it calls `send`.
            is_callee = not has_callee and ev.tables.definition(*target).kind == "variable"
            kind = "calls" if is_callee else "references"
            links.append(Link(kind, target, _resolution(ev, path, expr, target)))
    if ev.tables.language(path).implicit_interfaces and _is_abstract(ev, links):
        return links, [UNKNOWN]  # any method of that name may be the one that runs
    return links, []


def _is_abstract(ev: Evaluator, links: list[Link]) -> bool:
    owners = [(link.target[0], link.target[1].rpartition(".")[0]) for link in links]
    return any(key and ev.tables.definition(path, key).kind == "interface" for path, key in owners)


def _callees(
    ev: Evaluator, path: str, expr: Expr, callee: Value, arguments: Arguments
) -> Iterator[Link]:
    chosen, known = _choose(ev, path, callee, arguments)
    for option in map(upper_bound, chosen):
        called = member(ev, option, CALL) if isinstance(option, Instance) else option
        if target := definition_of(called):
            resolution = _resolution(ev, path, expr, target) if known else "overload"
            yield Link("calls", target, resolution, known)
        if isinstance(option, Type):
            found = member(ev, option.of, CONSTRUCTOR)
            constructors, is_sure = _choose(ev, path, found, arguments)
            for target in filter(None, map(definition_of, constructors)):
                yield Link("references", target, "type" if is_sure else "overload", is_sure)


def _choose(
    ev: Evaluator, path: str, callee: Value, arguments: Arguments
) -> tuple[Sequence[Value], bool]:
    """The callees, and whether each is certain rather than one of several overloads."""
    found = options(callee)
    if not ev.tables.language(path).overloads:
        return found, True
    if functions := functions_in(callee):
        given = None if arguments is None else ev.values(path, arguments)
        return choose_overloads(ev, path, functions, given)
    # Of two classes with one full name, the caller is built with the nearer.
    paths = nearest(path, [target[0] for target in definitions_in(callee)])
    chosen = [each for each in found if (target := definition_of(each)) and target[0] in paths]
    return chosen or found, len(set(paths)) < 2


def _resolution(ev: Evaluator, path: str, expr: Expr, target: Target) -> str:
    expr = expr[1] if expr[0] == "generic" else expr
    while expr[0] == "first":
        expr = next((each for each in expr[1] if is_found(ev.locate(path, each))), ex.UNKNOWN)
    if expr[0] not in ("member", "first_member"):
        return "scope" if target[0] == path else "import"
    receiver = expr[1][1] if expr[1][0] == "class_of" else expr[1]
    if receiver[0] in ("this", "parent"):
        return "self"
    return "import" if isinstance(ev.value(path, receiver), (Namespace, Space)) else "type"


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
        self._resolved: dict[tuple[str, int, int], tuple[list[_Edge], list[Value]]] = {}
        self.edges: dict[tuple[int, str, int, int], tuple[str, bool]] = {}
        self.imports: set[tuple[int, int, str, str | None, int | None]] = set()
        self.unresolved: dict[tuple[int, str, int, str], int | None] = {}

    def add_use(
        self, kind: str, source: str, line: int, name: str, expr: Expr, arguments: Arguments
    ) -> None:
        key = (kind, id(expr), id(arguments))
        resolved = self._resolved.get(key)
        if resolved is None:
            resolved = self._resolved[key] = self._resolve(kind, expr, arguments)
        edges, failures = resolved
        for edge in edges:
            self._add(source, line, edge)
        for failure in failures:
            if isinstance(failure, Missing):
                self._add_missing(source, line, failure)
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
                for inherited in options(member(ev, base, name)):
                    target = definition_of(inherited)
                    if target is None or target == (self._path, key):
                        continue
                    method = ev.locate(self._path, ("symbol", key))
                    if not overloads or has_same_parameters(ev, method, inherited):
                        yield target

    def _owners(self, key: str, parent: str) -> list[Instance]:
        if parent and self._tables.definition(self._path, parent).kind in CLASS_KINDS:
            return [Instance(self._path, parent)]
        # A method written outside its class holds that class as its value.
        owner = self._ev.value(self._path, self._tables.definition(self._path, key).value)
        return [owner] if isinstance(owner, Instance) else []

    def _resolve(
        self, kind: str, expr: Expr, arguments: Arguments
    ) -> tuple[list[_Edge], list[Value]]:
        if kind == "calls":
            links, failures = _call_links(self._ev, self._path, expr, arguments)
        else:
            links, failures = _reference_links(self._ev, self._path, expr), []
        return [self._edge(link) for link in links], failures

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
