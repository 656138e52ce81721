"""React: components behind wrappers or loaded lazily, their life cycle, and React Router."""

from __future__ import annotations

import re

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import text
from ..languages.calls import Argument, Call
from ..languages.syntax import field, part
from ..wiring import Route
from .rules import JAVASCRIPT

JAVASCRIPT.calls_back(
    "react:lifecycle",
    r"render (UNSAFE_)?component[A-Z]\w+ shouldComponentUpdate "
    r"getDerived\w+ getSnapshotBeforeUpdate",
)


@JAVASCRIPT.call("memo forwardRef observer useCallback", when="react")
def _wrapper(call: Call) -> Expr:
    return ex.first(call.result, call.argument(0).value)


@JAVASCRIPT.call("lazy dynamic loadable defineAsyncComponent", when="import(")
def _lazy(call: Call) -> Expr | None:
    if "import(" not in call.argument(0).written:
        return None
    loaded = ex.awaited(ex.call(call.argument(0).value))
    component = ex.first(ex.member(loaded, "default"), loaded)
    call.link(component, "react:lazy")
    return component


@JAVASCRIPT.call("<Route>", when="react-router")
def _route_element(call: Call) -> None:
    prefix, outer = "", call.node.parent
    while outer is not None:
        opening = field(outer, "open_tag")
        written = text(opening) if opening != call.node else ""
        if found := re.match(r"""<Route\s[^>]*?\bpath=["']([^"'*]*)""", written):
            prefix = f"{found[1]}/{prefix}"
        outer = outer.parent
    _add_route(call, prefix, call.keywords)


@JAVASCRIPT.call("createBrowserRouter createHashRouter createMemoryRouter useRoutes")
def _route_objects(call: Call) -> None:
    waiting = [("", each) for each in call.argument(0).items]
    for prefix, route in waiting:
        entries = route.entries
        path = _add_route(call, prefix, entries)
        waiting += (
            [(path, child) for child in entries["children"].items] if "children" in entries else []
        )


def _add_route(call: Call, prefix: str, given: dict[str, Argument]) -> str:
    own = given["path"].literal if "path" in given else ""
    path = own if own.startswith("/") else f"{prefix}/{own}"
    shown = given.get("element") or given.get("Component") or given.get("component")
    if shown and shown.node and (own or "path" not in given):
        node = shown.node
        while inner := part(node, "jsx_element", "jsx_self_closing_element"):  # inside its guards
            node = inner
        name = field(field(node, "open_tag") or node, "name") or node
        route = Route(
            UNKNOWN,
            "GET",
            ex.string(path),
            shown.within(name).value,
            name.start_point[0] + 1,
            "react",
        )
        call.facts.wiring.append(route._replace(actions=()))
    return path
