"""Flask and its REST extensions: blueprints, routes, request hooks and Jinja's filters."""

from __future__ import annotations

import re

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import text
from ..languages.calls import SET_ITEM, Argument, Call
from ..languages.syntax import field, parts
from ..languages.template import FILTER, TAG, TEMPLATES
from ..wiring import Middleware, Mount, Route
from .rules import PYTHON, enter, http_methods, new_router

PYTHON.loads("flask:app", r"(app|wsgi)\.py", "app|application|create_app|make_app")

_VIEW_NAME = re.compile(r"""as_view\(\s*["'](\w+)""")


@PYTHON.call("Flask Quart")
def _application(call: Call) -> Expr:
    return new_router(call, "flask", is_root=True)


@PYTHON.call("Blueprint")
def _blueprint(call: Call) -> Expr:
    name = call.argument(0, "name").literal
    return new_router(call, "flask", call.keyword("url_prefix").string, name and name + ".")


@PYTHON.call("Api Namespace", when="flask_rest")
def _api(call: Call) -> Expr:
    if call.name == "Namespace":
        path = call.keyword("path") or call.argument(0, "name")
        return new_router(call, "flask", path.string)
    api = new_router(call, "flask", call.keyword("prefix").string)
    call.facts.wiring.append(Mount(call.argument(0, "app").value, api, call.line))
    return api


@PYTHON.call("register_blueprint add_namespace")
def _register(call: Call) -> None:
    prefix = call.argument(1, "url_prefix", "path")
    mount = Mount(call.receiver, call.argument(0).value, call.line, prefix.string)
    call.facts.wiring.append(mount._replace(replaces_prefix=bool(prefix)))


@PYTHON.decorator("route expose")
def _route(call: Call) -> None:
    path = call.argument(0, "rule", "path", "url")
    if not path:
        return enter(call, "flask:callback")
    default = "" if call.source.kind == "class" else "GET"
    return _add_routes(call, call.receiver, [path], call.source.expr, call.source.name, default)


@PYTHON.call("add_url_rule")
def _url_rule(call: Call) -> None:
    view = call.argument(2, "view_func")
    name = call.argument(1, "endpoint").literal or _name_of(view)
    if view:
        _add_routes(call, call.receiver, [call.argument(0, "rule")], view.value, name, "")


@PYTHON.call("as_view", when="flask")
def _view_for_helper(call: Call) -> None:
    """A project's own wrapper of `add_url_rule` is given a blueprint, paths and a view."""
    name, node = call.argument(0), call.node.parent
    listed = node.parent if node and node.type == "keyword_argument" else node
    if not name.literal or listed is None or listed.type != "argument_list":
        return
    if not text(field(listed.parent, "function")).endswith("add_url_rule"):
        given = [name.within(field(each, "value") or each) for each in parts(listed)]
        for path in (each for argument in given for each in argument.items):
            if path.literal.startswith("/"):
                route = Route(given[0].value, "", path.string, call.receiver, call.line, "flask")
                call.facts.wiring.append(route._replace(name=name.literal))


@PYTHON.call("add_resource")
def _resource(call: Call) -> None:
    view = call.argument(0)
    _add_routes(
        call, call.receiver, list(call.arguments[1:]), view.value, _name_of(view).lower(), ""
    )


def _name_of(view: Argument) -> str:
    named = _VIEW_NAME.search(view.written)
    return named[1] if named else view.written.rpartition(".")[2]


def _add_routes(
    call: Call, router: Expr, paths: list[Argument], handler: Expr, name: str, default: str
) -> None:
    name = call.keyword("endpoint").literal or name
    for path in paths:
        for method in http_methods(call.keyword("methods"), default):
            call.facts.wiring.append(
                Route(router, method, path.string, handler, call.line, "flask", name)
            )


@PYTHON.decorator("before_request after_request teardown_request url_value_preprocessor middleware")
def _hook(call: Call) -> None:
    how = "fastapi:middleware" if call.name == "middleware" else "flask:middleware"
    enter(call, how)
    if not call.facts.is_test:  # where each test adds its own to a new application
        call.facts.wiring.append(Middleware(call.receiver, call.source.expr, 0, how))


@PYTHON.decorator("template_filter app_template_filter template_global app_template_global")
def _template_function(call: Call) -> None:
    prefix = FILTER if call.name.endswith("filter") else TAG
    name = call.argument(0, "name").literal or call.source.name
    call.facts.publish(TEMPLATES, prefix + name, call.source.expr)
    enter(call, "flask:template")


@PYTHON.call("add_template_filter add_app_template_filter add_template_global")
def _template_function_by_call(call: Call) -> None:
    function, prefix = call.argument(0), FILTER if call.name.endswith("filter") else TAG
    name = call.argument(1, "name").literal or function.written.rpartition(".")[2]
    call.facts.publish(TEMPLATES, prefix + name, function.value)


@PYTHON.call(f"{SET_ITEM} update", when="filters .globals")
def _environment(call: Call) -> None:
    table = call.written_receiver.rpartition(".")[2]
    if not table.endswith(("filters", "globals")):
        return
    given = call.argument(0).entries | call.keywords
    if call.name == SET_ITEM:
        given = {call.argument(0).literal: call.argument(1)}
    for name, function in given.items():
        if name and function.value is not UNKNOWN and function.value is not ex.OUTSIDE:
            call.facts.publish(
                TEMPLATES, (TAG if table == "globals" else FILTER) + name, function.value
            )
