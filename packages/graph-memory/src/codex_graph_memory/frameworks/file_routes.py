"""SvelteKit and Astro: routes by the place of a file, and the exports that they call."""

from __future__ import annotations

import re

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN
from ..facts import Facts
from ..languages.typescript.context import EXPORTS
from ..wiring import HTTP_METHODS, Route
from .rules import JAVASCRIPT

_KIT = "@sveltejs/kit"
_KIT_FILE = re.compile(
    r"(?:^|.*?/)routes/(.*?)\+(page(?:@[^/]*)?\.svelte|page\.server\.[jt]s|server\.[jt]s)"
)
_ASTRO_PAGE = re.compile(r"(?:^|.*?/)pages/((?:[^_/][^/]*/)*[^_/][^/]*)\.(astro|[jt]s)")
# A group of routes is no part of the URL.
_NOT_IN_URL = re.compile(r"\([^/]*\)/|(?:^|/)index$")
_PARAMETER = re.compile(r"\[+(\.\.\.)?([\w-]+)(?:=\w+)?\]+")

JAVASCRIPT.loads(
    "sveltekit:file",
    r"routes/(?:.*/)?\+[^/]*|src/(?:hooks(?:\.\w+)?|service-worker|params/\w+)\.[jt]s",
    r"[A-Z]\w*|load|actions|entries|prerender|[cs]sr|trailingSlash|config|fallback|match|init"
    r"|handle\w*|reroute|transport",
    _KIT,
)
JAVASCRIPT.loads(
    "astro:file",
    r"pages/.*|src/(?:middleware|actions/index|content[./]config)\.[jt]s",
    r"[A-Z]\w*|getStaticPaths|prerender|partial|onRequest|server|collections",
    "astro",
)


def add_route(
    facts: Facts, framework: str, package: str, path: str, method: str, name: str
) -> None:
    """Make the export `name`, if there is one, the handler of a path such as `items/[id]`."""
    if handler := facts.members.get(EXPORTS, {}).get(name):
        path = _NOT_IN_URL.sub("", path).rstrip("/")
        url = _PARAMETER.sub(_placeholder, path)
        top = (each for each in facts.symbols if each.parent is facts.file)
        line = next((each.line for each in top if handler in (each.expr, ex.top(each.name))), 1)
        route = Route(UNKNOWN, method, ex.string("/" + url), handler, line, framework)
        facts.wiring.append(route._replace(actions=(), package=package))


def _placeholder(parameter: re.Match[str]) -> str:
    spans_slashes, name = parameter.groups()
    return "{" + name.replace("-", "_") + ("*}" if spans_slashes else "}")


@JAVASCRIPT.file()
def _routes(facts: Facts, root: Node) -> None:
    by_method = {method: method for method in HTTP_METHODS}
    if found := _KIT_FILE.fullmatch(facts.path):
        framework, package = "sveltekit", _KIT
        handlers = by_method | {"default": "GET", "load": "GET", "actions": "POST"}
    elif not facts.is_test and (found := _ASTRO_PAGE.fullmatch(facts.path)):
        framework = package = "astro"
        handlers = {"default": "GET"} if found[2] == "astro" else by_method | {"ALL": ""}
    else:
        return
    for name, method in handlers.items():
        add_route(facts, framework, package, found[1], method, name)
