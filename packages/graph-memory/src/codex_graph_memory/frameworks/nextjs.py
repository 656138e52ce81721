"""Next.js: routes by the place of a file, and the exports that it calls."""

from __future__ import annotations

import re

from tree_sitter import Node

from .. import expressions as ex
from ..facts import Facts
from ..languages.typescript.context import EXPORTS
from ..wiring import HTTP_METHODS, EntryPoint
from .file_routes import add_route
from .rules import JAVASCRIPT

_SCRIPT = r"\.[jt]sx?"
_SPECIAL = "page|route|layout|template|loading|error|global-error|not-found|default"
_SPECIAL += "|sitemap|robots|manifest|(opengraph|twitter)-image|icon"
_LOADED = re.compile(
    rf"(?:^|/)(?:app/(?:.*/)?(?:{_SPECIAL})|pages/.*|middleware|proxy|instrumentation){_SCRIPT}$"
)
_ROUTE = re.compile(
    rf"(?:^|.*?/)(?:app/(?P<app>(?:.*/)?)(?P<kind>page|route)|pages/(?P<pages>[^_].*)){_SCRIPT}$"
)
_CALLED = re.compile(
    r"default|middleware|proxy|register|config|metadata|viewport|dynamic\w*|revalidate|runtime"
    rf"|maxDuration|generate[A-Z]\w+|get(Static|ServerSide)\w+|{'|'.join(HTTP_METHODS)}"
)
_SLOT = re.compile(r"@[^/]*/")  # which is no part of the URL


@JAVASCRIPT.file()
def _routes(facts: Facts, root: Node) -> None:
    if facts.is_test or not _LOADED.search(facts.path):
        return
    exports = facts.members.get(EXPORTS, {})
    called = [value for name, value in exports.items() if _CALLED.fullmatch(name)]
    used = [
        s
        for s in facts.symbols
        if s.parent is facts.file and (s.expr in called or ex.top(s.name) in called)
    ]
    facts.wiring += [EntryPoint(each.key, "nextjs:file", "next") for each in (facts.file, *used)]
    if (place := _ROUTE.match(facts.path)) is None:
        return
    path = _SLOT.sub("", place["pages"] or place["app"])
    if place["kind"] == "route":
        handlers = {method: method for method in HTTP_METHODS}
    else:
        handlers = {"default": "" if (place["pages"] or "").startswith("api/") else "GET"}
    for name, method in handlers.items():
        add_route(facts, "nextjs", "next", path, method, name)
