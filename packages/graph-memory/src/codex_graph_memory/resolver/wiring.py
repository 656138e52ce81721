"""Evaluates a file's wiring. What comes out holds only text and the ids of symbols."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import dirname, join
from typing import Any

from .. import wiring
from ..expressions import HOLE, Expr
from ..facts import REGISTRY
from ..wiring import EntryPoint, Middleware, Mount, Registration, Request, Route, Router
from .edges import FileEdges
from .members import member
from .tables import Tables
from .uses import Link, Name, Target, definition_of, definitions_in, fields_of
from .values import (
    Function,
    Instance,
    Namespace,
    Outside,
    Slot,
    String,
    Type,
    Value,
    options,
    router_of,
    strings_in,
    upper_bound,
)

_MAX_WRAPPERS = 5


class FileWiring:
    def __init__(self, edges: FileEdges) -> None:
        self._edges = edges
        self._ev, self._path = edges.ev, edges.path
        # By kind, in the order of the fields of that kind's class in `index/linking.py`.
        self.rows: dict[str, list[tuple[Any, ...]]] = {}

    def add(self, kind: int, fields: tuple[Any, ...]) -> None:
        match fact := wiring.restored(kind, fields):
            case Router():
                self._add(
                    "routers", fact.identity, fact.framework, self._text(fact.prefix), *fact[3:]
                )
            case Mount():
                for parent in self._routers(fact.parent) or [""]:
                    for child in self._routers(fact.child):
                        self._add(
                            "mounts", parent, child, fact.line, self._text(fact.prefix), *fact[4:]
                        )
            case Middleware() if not self._marks(self._ev.value(self._path, fact.handler)):
                for router in self._routers(fact.router):
                    for handler in self._ids(fact.handler):
                        self._add(
                            "middleware",
                            router,
                            handler,
                            fact.line,
                            fact.how,
                            self._text(fact.prefix),
                        )
            case Route() if self._has_package(fact.package):
                self._add_route(fact)
            case Request():
                source = self._edges.id_of((self._path, fact.source))
                for url in strings_in(self._ev.value(self._path, fact.url)):
                    if "/" in url or wiring.NAMED in url:
                        self._add("requests", source, fact.line, fact.method, url, fact.means)
            case Registration():
                self._add_registration(fact)
            case EntryPoint() if self._has_package(fact.package):
                self._add_entry_point(fact)

    def _add(self, kind: str, *row: Any) -> None:
        self.rows.setdefault(kind, []).append(row)

    def _add_route(self, route: Route) -> None:
        ev, id_of = self._ev, self._edges.id_of
        middleware = tuple(each for expr in route.middleware for each in self._ids(expr))
        # Each with its HTTP method, and whether to list it. A library's handler has no id.
        handlers: list[tuple[int, str, bool]] = []
        for handler in self._handlers(self._path, route.handler):
            actions = [
                (id_of(target), method, True)
                for method, name in (route.actions if isinstance(handler, Type) else ())
                if route.method in ("", method)
                for target in definitions_in(member(ev, handler, name))
            ]
            if target := definition_of(handler):
                handlers += [*actions, (id_of(target), route.method, not actions)]
        for router in self._routers(route.router) or [""]:
            for path in strings_in(ev.value(self._path, route.path)) or [HOLE]:
                for handler_id, method, is_listed in handlers or [(0, route.method, True)]:
                    row = (method, path, handler_id, route.line, route.framework, route.name)
                    self._add("routes", router, *row, middleware, is_listed)

    def _add_registration(self, fact: Registration) -> None:
        ev, path = self._ev, self._path
        holders = self._holders(path, fact.holder)
        for function in options(ev.value(path, fact.through)):
            if isinstance(function, Function) and (target := definition_of(function)):
                registry = ev.tables.entry(*target, REGISTRY)
                for option in _alternatives(registry) if registry and not holders else ():
                    holders += self._holders(function.path, option)
        for target in definitions_in(ev.locate(path, fact.target)) if holders else ():
            for holder in holders:
                ids = self._edges.id_of(holder), self._edges.id_of(target)
                self._add("registrations", *ids, fact.how)

    def _holders(self, path: str, expr: Expr) -> list[Target]:
        name = Name(self._ev, path, expr)
        fields = [] if name.owner is None else fields_of(self._ev, name.owner, name.name)
        return fields or definitions_in(name.located)

    def _add_entry_point(self, fact: EntryPoint) -> None:
        if fact.how == wiring.OVERRIDE and fact.key in self._edges.overriding:
            return
        if fact.owner:
            if not self._edges.has_library_base(fact.owner, fact.in_data):
                return
            self._edges.add_link(
                fact.owner, fact.line, Link("references", (self._path, fact.key), fact.how)
            )
        self._edges.entry_points.add((self._edges.id_of((self._path, fact.key)), fact.how))

    def _text(self, expr: Expr) -> str:
        return next(iter(strings_in(self._ev.value(self._path, expr))), "")

    def _marks(self, value: Value) -> list[str]:
        return list(filter(None, map(router_of, options(value))))

    def _routers(self, expr: Expr) -> list[str]:
        """The identities of the routers that an expression may be."""
        located = self._ev.locate(self._path, expr)
        if marks := self._marks(self._ev.read(located)):
            return marks
        identities = [f"{path}:{key[1:]}" for path, key in definitions_in(located)]
        for option in options(located):
            if isinstance(option, (String, Namespace)):
                identities.append(option.text if isinstance(option, String) else f"{option.path}:")
        return identities

    def _ids(self, expr: Expr) -> list[int]:
        targets = map(definition_of, self._handlers(self._path, expr))
        return [self._edges.id_of(target) for target in targets if target]

    def _handlers(self, path: str, expr: Expr, depth: int = 0) -> list[Value]:
        """The functions or classes behind wrappers such as `login_required(view)`."""
        if depth > _MAX_WRAPPERS:
            return []
        found: list[Value] = []
        if expr[0] == "call":
            wrapped = (self._handlers(path, argument, depth + 1) for argument in expr[2])
            found = next((each for each in wrapped if each and type(each[0]) is not Slot), [])
            if found:
                return found
        for option in options(self._ev.locate(path, expr)):
            if isinstance(option, Slot):
                held = self._ev.tables.definition(option.path, option.key).value
                found += self._handlers(option.path, held, depth + 1) or [option]
            elif isinstance(option, Outside) and option.name == wiring.VIEW:
                return list(options(option.arguments[0]))  # even a library's, to end the search
            elif isinstance(instance := upper_bound(option), Instance):
                found.append(Type(instance))
            else:
                found.append(option)
        found = [each for each in found if definition_of(each)]
        if expr[0] == "call" and not found:  # a factory, whose result has no name
            return self._handlers(path, expr[1], depth + 1)
        return found

    def _has_package(self, name: str) -> bool:
        return not name or self._ev.tables.cached(_depends_on, dirname(self._path), name)


def _alternatives(expr: Expr) -> Iterator[Expr]:
    yield from expr[1] if expr[0] == "union" else [expr]


def _depends_on(tables: Tables, folder: str, package: str) -> bool:
    manifest = tables.config(join(folder, "package.json")) or ""
    if re.search(rf'"{re.escape(package)}"\s*:', manifest):
        return True
    return bool(folder) and not manifest and tables.cached(_depends_on, dirname(folder), package)
