"""Express, and the routers that copy it: Koa's, Fastify's and Hono's."""

from __future__ import annotations

import re
from functools import lru_cache

from ..expressions import Expr
from ..languages.calls import Argument, Call
from ..languages.syntax import kind_of
from ..wiring import EMPTY, Middleware, Mount, Route
from .clients import VERBS, add_request
from .rules import JAVASCRIPT, named_callback, new_router

_LIBRARIES = "express koa fastify hono restify"
_ROUTER = re.compile(r"(?:app|router|routes?|fastify)$|\.route\(", re.IGNORECASE)
_CHAINED = re.compile(rf"(?:app|router)\s*\.(?:use|{VERBS.replace(' ', '|')})\(", re.IGNORECASE)
_IMPORTS = re.compile(rf"""["']@?(?:{_LIBRARIES.replace(" ", "|")})\b""".encode())


@lru_cache(1)
def _is_server(source: bytes) -> bool:
    return _IMPORTS.search(source) is not None


@JAVASCRIPT.call("express Router Koa Hono fastify Fastify", when=_LIBRARIES)
def _router(call: Call) -> Expr:
    prefix = call.argument(0).entries.get("prefix")
    return new_router(
        call, "express", prefix.string if prefix else EMPTY, is_root=call.name != "Router"
    )


@JAVASCRIPT.call(f"{VERBS} all del")
def _route(call: Call) -> Expr | None:
    receiver, method = (
        call.written_receiver,
        {"all": "", "del": "DELETE"}.get(call.name, call.name.upper()),
    )
    is_below_route = ".route(" in receiver
    handlers = call.arguments if is_below_route else call.arguments[1:]
    is_router = bool(_ROUTER.search(receiver) or _CHAINED.match(receiver))
    path = call.argument(0)
    if path.literal.startswith("/") and not call.facts.is_test:
        is_router |= _is_server(call.facts.source)
    is_path = is_below_route or not path.literal or path.literal.startswith(("/", "*"))
    if not (is_router and is_path and handlers) or kind_of(handlers[-1].node) == "object":
        if receiver:
            add_request(call, method, path)
        return None
    *middleware, handler = [each for argument in handlers for each in argument.items] or handlers
    written = re.search(r"""route\(\s*["'`]([^"'`]*)""", receiver) if is_below_route else None
    title = f"{method or 'ALL'} {written[1] if written else path.literal or path.written[:60]}"
    inline = named_callback(call, handler.value, title, "function")
    guards = tuple(each.value for each in middleware)
    for each in [EMPTY] if is_below_route else map(_path, path.items):
        target = inline.expr if inline else handler.value
        route = Route(call.receiver, method, each, target, call.line, "express", "", guards, ())
        call.facts.wiring.append(route)
    return call.receiver


def _path(argument: Argument) -> Expr:
    return EMPTY if argument.literal == "/" else argument.string


@JAVASCRIPT.call("route")
def _below(call: Call) -> Expr | None:
    if not call.argument(0).literal.startswith("/"):
        return None
    child = call.argument(1).value if call.argument(1) else new_router(call, "express")
    call.facts.wiring.append(Mount(call.receiver, child, call.line, _path(call.argument(0))))
    return call.receiver if call.argument(1) else child


@JAVASCRIPT.call("use")
def _use(call: Call) -> Expr | None:
    receiver, first = call.written_receiver, call.argument(0)
    if not (_ROUTER.search(receiver) or _CHAINED.match(receiver) or _is_server(call.facts.source)):
        return None
    is_path = first.is_literal or first.value[0] == "string" or first.written.isupper()
    is_path |= (
        len(call.arguments) > 1
        and re.search(r"(?i)(path|prefix|url|base)$", first.written) is not None
    )
    # Only its value tells whether another first argument is a path or a function.
    prefix = first.string if is_path else first.value if call.arguments[1:] else EMPTY
    for used in (each for argument in call.arguments[is_path:] for each in argument.items):
        value = used.value
        if used.written.endswith(".routes()") and value[0] == "call":  # Koa
            value = value[1][1]
        call.facts.wiring.append(Mount(call.receiver, value, call.line, prefix))
        call.facts.wiring.append(
            Middleware(call.receiver, value, call.line, "express:middleware", prefix)
        )
    return call.receiver
