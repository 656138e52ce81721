"""Joins the wiring of all files: whole URLs, the requests that reach them, and registries.

Its rows are a function of the `wiring` table alone, and all are replaced when any of that changes.
"""

from __future__ import annotations

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..expressions import HOLE
from ..languages.base import nearest
from ..resolver.interface import unpack
from ..wiring import NAMED
from . import urls

_MAX_MOUNTS = 8  # places for one router
_MAX_CANDIDATES = 6  # routes that one request may mean
_NAME = re.compile(rf"{NAMED}([\w:.-]+)(?![\w:.{HOLE}-])")


class _Place(NamedTuple):
    file_id: int
    path: str


class _Router(NamedTuple):
    place: _Place
    identity: str
    framework: str
    prefix: str
    namespace: str
    is_root: bool


class _Mount(NamedTuple):
    place: _Place
    parent: str
    child: str
    line: int
    prefix: str
    namespace: str
    replaces_prefix: bool
    is_default: bool


class _Middleware(NamedTuple):
    place: _Place
    router: str
    handler: int
    line: int
    how: str
    prefix: str


class _Route(NamedTuple):
    place: _Place
    router: str
    method: str
    path: str
    handler: int
    line: int
    framework: str
    name: str
    middleware: tuple[int, ...]
    is_listed: bool


class _Request(NamedTuple):
    place: _Place
    source: int
    line: int
    method: str
    url: str
    means: str


class _Base(NamedTuple):
    """One place at which a router is served."""

    prefix: str = ""
    namespace: str = ""
    framework: str = ""
    is_root: bool = False
    # Each with the URL below which it runs.
    middleware: tuple[tuple[_Middleware, str], ...] = ()


class _Endpoint(NamedTuple):
    route: _Route
    pattern: urls.Pattern
    name: str
    framework: str


def link(db: sqlite3.Connection) -> None:
    db.execute(
        """DELETE FROM edges WHERE (source_id, kind, target_id, line, resolution) IN
           (SELECT source_id, 'references', target_id, line, resolution FROM linked)"""
    )
    db.execute("DELETE FROM linked")
    db.execute("DELETE FROM routes")
    db.execute("DELETE FROM entry_points WHERE reason GLOB '*:route'")
    linker = _Linker(db)
    db.executemany("INSERT INTO routes VALUES (?, ?, ?, ?, ?, ?, ?)", linker.routes)
    db.executemany("INSERT OR IGNORE INTO entry_points VALUES (?, ?)", linker.entry_points)
    # An edge that no line of its source makes goes by the line of that definition.
    db.executemany(
        """INSERT OR IGNORE INTO linked
           SELECT id, ?2, coalesce(?3, line), ?4, ?5 FROM symbols WHERE id = ?1 AND id != ?2""",
        sorted(linker.edges, key=lambda edge: (not edge[4], edge[3])),
    )
    db.execute(
        """INSERT OR IGNORE INTO edges
           SELECT source_id, 'references', target_id, line, resolution, known FROM linked"""
    )


class _Linker:
    def __init__(self, db: sqlite3.Connection) -> None:
        rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        query = "SELECT id, path, data FROM wiring JOIN files ON id = file_id ORDER BY path"
        for file_id, path, data in db.execute(query):
            place = _Place(file_id, path)
            for kind, found in unpack(data)[0].items():
                rows[kind] += [(place, *row) for row in found]
        self.routes: set[tuple[int, str, str, str, str, int, int]] = set()
        self.entry_points: set[tuple[int, str]] = set()
        self.edges: set[tuple[int, int, int | None, str, bool]] = {
            (holder, target, None, how, True) for _, holder, target, how in rows["registrations"]
        }
        self._routers = {row[1]: _Router(*row) for row in rows["routers"]}
        self._mounts: dict[str, list[_Mount]] = defaultdict(list)
        for mount in map(_Mount._make, rows["mounts"]):
            self._mounts[mount.child].append(mount)
        self._middleware: dict[str, list[_Middleware]] = defaultdict(list)
        for middleware in map(_Middleware._make, rows["middleware"]):
            self._middleware[middleware.router].append(middleware)
        self._bases: dict[str, list[_Base]] = {}
        self._by_name: dict[str, list[_Endpoint]] = defaultdict(list)
        self._by_word: dict[str, list[_Endpoint]] = defaultdict(list)
        self._matches: dict[tuple[str, str], tuple[list[_Endpoint], bool]] = {}
        for route in map(_Route._make, rows["routes"]):
            for base in self._below(route.router, route.place, route.line):
                self._add_route(route, base)
        if self.routes:
            self._add_requests(list(map(_Request._make, rows["requests"])))

    def _below(self, router: str, place: _Place, line: int) -> Iterator[_Base]:
        """Where something is served that is added to a router at this place."""
        own = [m for m in self._middleware[router] if m.place != place or m.line <= line]
        for base in self._bases_of(router):
            added = [(each, urls.join(base.prefix, each.prefix)) for each in own]
            yield base._replace(middleware=(*base.middleware, *added)) if added else base

    def _bases_of(self, identity: str) -> list[_Base]:
        if identity in self._bases:
            return self._bases[identity]
        self._bases[identity] = []  # for a router that includes itself
        router = self._routers.get(identity) or _Router(_Place(0, ""), "", "", "", "", False)
        mounts = [m for m in self._mounts[identity] if not m.is_default] or self._mounts[identity]
        bases = [
            outer._replace(
                prefix=urls.join(
                    outer.prefix, mount.prefix, "" if mount.replaces_prefix else router.prefix
                ),
                namespace=outer.namespace + (mount.namespace or router.namespace),
                framework=router.framework or outer.framework,
            )
            for mount in mounts
            for outer in self._below(mount.parent, mount.place, mount.line)
        ]
        alone = _Base(urls.join(router.prefix), router.namespace, router.framework, router.is_root)
        # Tests mount a router in small applications of their own, often under the same prefix.
        distinct = {base[:2]: base for base in sorted(bases, key=lambda b: len(b.middleware))}
        self._bases[identity] = list(distinct.values())[:_MAX_MOUNTS] or [alone]
        return self._bases[identity]

    def _add_route(self, route: _Route, base: _Base) -> None:
        path = urls.join(base.prefix, route.path) or "/"
        name, framework = (
            route.name and base.namespace + route.name,
            base.framework or route.framework,
        )
        endpoint = _Endpoint(route, urls.Pattern(path, base.is_root), name, framework)
        self._by_word[endpoint.pattern.word].append(endpoint)
        if name:
            self._by_name[_last_part(name)].append(endpoint)
        if route.is_listed:
            file_id = route.place.file_id
            row = (route.method, urls.shown(path), name, framework, file_id, route.line)
            self.routes.add((route.handler or file_id << 32, *row))
        if not route.handler:
            return
        self.entry_points.add((route.handler, f"{framework}:route"))
        for handler in route.middleware:
            self.edges.add((route.handler, handler, None, f"{framework}:middleware", True))
        for middleware, prefix in base.middleware:
            if f"{path}/".startswith(prefix.rstrip("/") + "/"):
                self.edges.add((route.handler, middleware.handler, None, middleware.how, True))

    def _add_requests(self, requests: list[_Request]) -> None:
        # Where a test sends a URL, that says more than where it spells it out.
        sent: set[tuple[int, str, str]] = set()
        for request in sorted(requests, key=lambda each: each.means != "request"):
            endpoints, known = self._reached_by(request)
            for endpoint in endpoints:
                route = endpoint.route
                if request.means == "request":
                    sent.add((request.source, route.place.path, endpoint.pattern.path))
                elif (request.source, route.place.path, endpoint.pattern.path) in sent:
                    continue
                if route.handler:
                    how = f"{endpoint.framework}:{request.means}"
                    self.edges.add((request.source, route.handler, request.line, how, known))

    def _reached_by(self, request: _Request) -> tuple[list[_Endpoint], bool]:
        key = request.method, request.url
        if key not in self._matches:
            self._matches[key] = self._match(*key)
        endpoints, known = self._matches[key]
        places = sorted({(each.route.place.path, each.route.line) for each in endpoints})
        if len({each.route.handler for each in endpoints}) > 1 and len(places) > 1:
            paths = nearest(request.place.path, [path for path, _ in places])
            places = [place for place in places if place[0] in paths]
            if request.place.path in paths and request.method:
                # Each test of a file may build an application of its own.
                places = [place for place in places if place[1] <= request.line][-1:] or places
            endpoints = [e for e in endpoints if (e.route.place.path, e.route.line) in places]
            known &= len({each.route.place for each in endpoints}) == 1 and (
                len({each.pattern.path for each in endpoints}) == 1 or NAMED in request.url
            )
        if len(places) > _MAX_CANDIDATES:
            return [], False
        return endpoints, known and request.means != "url"

    def _match(self, method: str, url: str) -> tuple[list[_Endpoint], bool]:
        """The endpoints that fit a request best, and whether they surely fit."""
        methods = ("", method, "GET") if method == "HEAD" else ("", method)
        if NAMED in url:
            name = found[1] if (found := _NAME.search(url)) else ""
            named = [
                e
                for e in self._by_name[_last_part(name)]
                if not method or e.route.method in methods
            ]
            if exact := [each for each in named if each.name == name]:
                return exact, True
            # The namespace may be set where we cannot see it, or be left to the current request.
            return [e for e in named if e.name.endswith(name) or name.endswith(e.name)], True
        if (address := urls.address_of(url)) is None:
            return [], False
        fits = [
            (fit, endpoint)
            for word in dict.fromkeys(("", *address.segments))
            for endpoint in self._by_word[word]
            if not method or endpoint.route.method in methods
            if (fit := endpoint.pattern.fit(address))
        ]
        best = max((fit for fit, _ in fits), default=None)
        return [
            endpoint for fit, endpoint in fits if fit == best
        ], best is not None and best.is_sure


def _last_part(name: str) -> str:
    return name.rpartition(":")[2].rpartition(".")[2]
