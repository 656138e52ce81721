"""FastAPI and Starlette: routers, routes and dependencies."""

from __future__ import annotations

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..languages.calls import Argument, Call
from ..languages.syntax import field, part
from ..wiring import Middleware, Mount, Route
from .clients import VERBS
from .rules import PYTHON, http_methods, new_router

PYTHON.marks(
    "pydantic:validator",
    "validator root_validator field_validator model_validator "
    "field_serializer model_serializer computed_field",
)
PYTHON.calls_back("pydantic:callback", "model_post_init Config")


def _dependencies(call: Call) -> list[Expr]:
    """What `dependencies=[Depends(f)]` names."""
    listed = call.keyword("dependencies").items
    return [each.within(part(field(each.node, "arguments"))).value for each in listed]


def _guard(call: Call, router: Expr) -> Expr:
    for dependency in _dependencies(call):
        call.facts.wiring.append(Middleware(router, dependency, 0, "fastapi:depends"))
    return router


@PYTHON.call("FastAPI APIRouter Starlette")
def _router(call: Call) -> Expr:
    prefix = call.keyword("prefix").string
    return _guard(call, new_router(call, "fastapi", prefix, is_root=call.name != "APIRouter"))


@PYTHON.call("include_router")
def _include(call: Call) -> None:
    child = call.argument(0, "router").value
    call.facts.wiring.append(Mount(call.receiver, child, call.line, call.keyword("prefix").string))
    _guard(call, child)


@PYTHON.call("mount", when="fastapi starlette")
def _mount(call: Call) -> None:
    child, prefix = call.argument(1, "app").value, call.argument(0, "path").string
    call.facts.wiring.append(Mount(call.receiver, child, call.line, prefix))


@PYTHON.decorator(f"{VERBS} websocket api_route")
def _route(call: Call) -> None:
    """Flask, Django Ninja, Litestar and others spell it the same way."""
    path = call.argument(0, "path", "rule")
    is_path = not path.literal or path.literal.startswith(("/", "{"))
    if (
        path
        and is_path
        and not call.written_receiver.endswith("mock")
        and (call.written_receiver or call.name != "patch")
    ):
        _add_route(call, path, call.source.expr, call.source.name)


@PYTHON.call("add_api_route add_api_websocket_route add_route", when="fastapi starlette")
def _route_by_call(call: Call) -> None:
    endpoint = call.argument(1, "endpoint")
    _add_route(call, call.argument(0, "path"), endpoint.value, endpoint.written.rpartition(".")[2])


def _add_route(call: Call, path: Argument, handler: Expr, name: str) -> None:
    name = call.keyword("name", "endpoint").literal or name
    framework = "flask" if b"flask" in call.facts.source else "fastapi"
    default = call.name.upper() if call.name in VERBS.split() else "GET"
    for method in http_methods(call.keyword("methods"), default):
        route = Route(call.receiver, method, path.string, handler, call.line, framework, name)
        call.facts.wiring.append(route)


@PYTHON.call("Depends Security")
def _depends(call: Call) -> Expr:
    """Its value is that of the parameter which it fills."""
    dependency = call.argument(0, "dependency")
    if not dependency:
        return UNKNOWN
    call.link(dependency.value, "fastapi:depends", dependency)
    returned = ex.call(dependency.value)
    return ex.first(ex.call(ex.member(returned, "__next__")), ex.awaited(returned))
