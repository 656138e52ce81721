"""Vue: global components, Pinia's stores, Vue Router, and what Nuxt finds by a file's place."""

from __future__ import annotations

import re

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import Facts, line_of, text
from ..languages.calls import Argument, Call
from ..languages.components import GLOBALS
from ..languages.components.script import pascal_case
from ..languages.syntax import parts
from ..languages.typescript.context import EXPORTS
from ..languages.typescript.modules import AUTO_IMPORTS
from ..wiring import Route
from .file_routes import add_route
from .rules import JAVASCRIPT

_LOADED_COMPONENT = re.compile(rb"""import\(\s*(?:/\*.*?\*/\s*)?["']([^"'\n]+\.(vue|svelte))["']""")
_IMPORTED = re.compile(r"""import\(\s*(?:/\*.*?\*/\s*)?["']([^"'\n]+)["']""")
_SHARED_BY_NUXT = re.compile(r"(?:^|/)(?:composables|utils|stores)/[^/]+$")
_RUN_BY_NUXT = re.compile(r"(?:^|/)(?:composables|utils|stores|middleware|plugins|server)/")
_NUXT_PAGE = re.compile(r"(?:^|.*?/)pages/(.*)\.vue")
_NUXT_HANDLER = re.compile(
    r"(?:^|.*?/)server/(?:routes/|(?=api/))(.*?)(?:\.(get|post|put|patch|delete))?\.[jt]s"
)

JAVASCRIPT.loads(
    "nuxt:file",
    r"(?:app|error|(?:layouts|pages)/.*)\.vue|(?:middleware|plugins|server)/.*\.[jt]s",
    r"default|[A-Z]\w*",
    "nuxt",
)


@JAVASCRIPT.call("component directive", when=".component( .directive(")
def _register(call: Call) -> None:
    if (name := call.argument(0).literal) and call.argument(1):
        prefix = "V" if call.name == "directive" else ""
        call.facts.publish(GLOBALS, prefix + pascal_case(name), call.argument(1).value)


@JAVASCRIPT.call("defineStore")
def _store(call: Call) -> Expr | None:
    if not call.arguments:
        return None
    given = call.arguments[-1].value
    groups = [ex.member(given, "actions"), ex.member(given, "getters")]
    store = ex.intersection([*groups, ex.call(ex.member(given, "state")), ex.call(given)])
    return ex.closure(store)


@JAVASCRIPT.call("storeToRefs")
def _refs(call: Call) -> Expr:
    return call.argument(0).value


@JAVASCRIPT.file(when=".vue .svelte")
def _loaded_lazily(facts: Facts, root: Node) -> None:
    for found in _LOADED_COMPONENT.finditer(facts.source):
        node = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if node and node.type == "import":
            component = ex.member(ex.module(found[1].decode()), "default")
            line = line_of(node)
            facts.add_link(facts.symbol_at(line), line, component, f"{found[2].decode()}:lazy")


@JAVASCRIPT.file(when="component:")
def _routes(facts: Facts, root: Node) -> None:
    """Routes are plain objects, which are often far from the call that takes them."""
    waiting = [("", root)]
    for prefix, node in waiting:
        given = Argument(node, lambda _: UNKNOWN).entries if node.type == "object" else {}
        if "path" in given and given["path"].is_literal:
            own = given["path"].literal
            prefix = own if own.startswith("/") else f"{prefix}/{own}"
            if (shown := given.get("component")) and shown.node:
                lazy = _IMPORTED.search(shown.written)
                page = (
                    ex.member(ex.module(lazy[1]), "default") if lazy else ex.top(text(shown.node))
                )
                route = Route(UNKNOWN, "GET", ex.string(prefix), page, line_of(shown.node), "vue")
                facts.wiring.append(route._replace(actions=(), package="vue-router"))
        waiting += [(prefix, child) for child in parts(node)]


@JAVASCRIPT.file()
def _nuxt(facts: Facts, root: Node) -> None:
    if facts.is_test:
        return
    exports = facts.members.get(EXPORTS, {})
    if _RUN_BY_NUXT.search(facts.path) and not facts.path.endswith(".vue"):
        facts.open(facts.file, ex.module(AUTO_IMPORTS))
    if _SHARED_BY_NUXT.search(facts.path):
        stem = pascal_case(facts.path.rpartition("/")[2].partition(".")[0])
        for name, value in exports.items():
            if name != "*":
                name = stem[:1].lower() + stem[1:] if name == "default" else name
                facts.publish(AUTO_IMPORTS, name, value)
    if page := _NUXT_PAGE.fullmatch(facts.path):
        add_route(facts, "nuxt", "nuxt", page[1], "GET", "default")
    elif handler := _NUXT_HANDLER.fullmatch(facts.path):
        add_route(facts, "nuxt", "nuxt", handler[1], (handler[2] or "").upper(), "default")
