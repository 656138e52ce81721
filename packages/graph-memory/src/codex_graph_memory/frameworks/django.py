"""Django and its REST framework: URLs, views, template tags, and what it loads by itself."""

from __future__ import annotations

import re

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import Expr
from ..facts import Facts, text
from ..languages.calls import Argument, Call
from ..languages.syntax import field, kind_of
from ..languages.template import FILTER, LIBRARY, TAG, TEMPLATES
from ..wiring import PATTERN, VIEW, Mount, Route, Router
from .rules import PYTHON, enter, http_methods, new_router

PYTHON.loads("django:migration", r"migrations/\w+\.py", "Migration")
PYTHON.loads("django:command", r"management/commands/\w+\.py", "Command")
PYTHON.loads("django:tags", r"templatetags/\w+\.py", "register")
PYTHON.loads(
    "django:settings", r"\w*settings\.py|settings/\w+\.py|locale/\w+/formats\.py", "[A-Z_0-9]+"
)
PYTHON.loads("django:urls", r"urls\.py", r"urlpatterns|app_name|handler\d+")
PYTHON.loads("django:app", r"(apps|admin|manage|[aw]sgi)\.py", r"\w+Config|application")
PYTHON.calls_back(
    "library:callback",
    r"""get post put patch delete head options dispatch setup get_\w+ form_(in)?valid test_func
    render_to_response clean(_\w+)? save(_\w+)? handle add_arguments ready has_\w+ process_\w+
    list create retrieve update partial_update destroy perform_\w+ validate(_\w+)? to_\w+
    filter_\w+ from_db_value pre_save deconstruct authenticate Media""",
    in_data=False,
)
PYTHON.calls_back(
    "library:callback",
    "save delete clean full_clean get_absolute_url get_queryset (get_by_)?natural_key from_db Meta",
)

_COMMANDS = "commands"  # the space of the management commands
_APP_NAME = re.compile(rb"""^app_name\s*=\s*["']([\w-]+)""", re.MULTILINE)
_LIST_ACTIONS = (("GET", "list"), ("POST", "create"))
_DETAIL_ACTIONS = (
    ("GET", "retrieve"),
    ("PUT", "update"),
    ("PATCH", "partial_update"),
    ("DELETE", "destroy"),
)


def _identity(call: Call, name: str) -> Expr:
    return ex.string(f"{call.facts.path}:{'' if name == 'urlpatterns' else name}")


def _list_around(call: Call) -> Expr:
    """The list of URLs that a call stands in: an `include`'s, a variable's, or else the file's."""
    node, name = call.node.parent, "urlpatterns"
    while node is not None and node.type not in ("block", "module"):
        function = text(field(node, "function"))
        if function == "include":
            return _identity(call, str(node.start_byte))
        if node.type.endswith("assignment") or function.endswith((".append", ".extend")):
            name = text(field(node, "left")) or function.rpartition(".")[0]
            break
        node = node.parent
    if name != "urlpatterns":
        _mount_by_default(call, _identity(call, name))
    return _identity(call, name)


def _mount_by_default(call: Call, child: Expr) -> None:
    """As after `urlpatterns += child`, which has too many spellings to follow."""
    call.facts.wiring.append(Mount(_identity(call, ""), child, call.line, is_default=True))


@PYTHON.call("path re_path url", when="django.urls django.conf.urls")
def _path(call: Call) -> None:
    route, view = call.argument(0, "route"), call.argument(1, "view")
    if not view or call.written_receiver not in ("", "urls", "django.urls"):
        return
    path = route.string if call.name == "path" else ex.string(PATTERN, route.string)
    router, name = _list_around(call), call.argument(3, "name").literal
    if text(field(view.node, "function")) == "include":
        _include(call, router, path, view)
    elif view.written.endswith(".urls"):
        call.facts.wiring.append(Mount(router, _owner_of_urls(view), call.line, path))
    else:
        route_fact = Route(router, "", path, view.value, call.line, "django", name)
        # `ViewSet.as_view({"get": "list"})`
        listed = field(view.node, "arguments")
        actions = view.within(
            listed.named_child(0) if listed and listed.named_child_count else None
        )
        if mapped := tuple((verb.upper(), each.literal) for verb, each in actions.entries.items()):
            route_fact = route_fact._replace(actions=mapped)
        call.facts.wiring.append(route_fact)


def _include(call: Call, parent: Expr, prefix: Expr, include: Argument) -> None:
    assert include.node
    given = [n for n in include.within(field(include.node, "arguments")).parts if n.node]
    keywords = [
        n.within(field(n.node, "value")) for n in given if n.written.startswith("namespace")
    ]
    if not given:
        return
    is_tuple = kind_of(given[0].node) == "tuple"
    included, *named = (given[0].items if is_tuple else []) or given[:1]
    namespace = next((each.literal for each in (*keywords, *given[1:], *named) if each.literal), "")
    if included.literal:
        child = ex.module(included.literal)
    elif included.is_list:
        child = _identity(call, str(include.node.start_byte))
    elif included.written.isidentifier() and included.value[0] not in ("member", "top", "module"):
        child = _identity(call, included.written)
    else:
        child = _owner_of_urls(included)
    call.facts.wiring.append(Mount(parent, child, call.line, prefix, namespace and namespace + ":"))


def _owner_of_urls(urls: Argument) -> Expr:
    """The router or module in `router.urls` and `module.urlpatterns`."""
    value = urls.value
    is_attribute = value[0] == "member" and value[2] in ("urls", "urlpatterns")
    return (
        ex.union([value, value[1]])
        if is_attribute and value[1][0] != "module"
        else (value[1] if is_attribute and value[2] == "urlpatterns" else value)
    )


@PYTHON.file(when="app_name")
def _app_name(facts: Facts, root: Node) -> None:
    if found := _APP_NAME.search(facts.source):
        facts.wiring.append(Router(f"{facts.path}:", "django", namespace=found[1].decode() + ":"))


@PYTHON.call("as_view")
def _as_view(call: Call) -> Expr:
    return ex.builtin(VIEW, call.receiver)


@PYTHON.call(
    "DefaultRouter SimpleRouter NestedSimpleRouter NestedDefaultRouter ExtendedSimpleRouter"
)
def _router(call: Call) -> Expr:
    router = new_router(call, "django")
    _mount_by_default(call, router)
    return router


@PYTHON.call("register", when="Router router")
def _view_set(call: Call) -> None:
    prefix, views = call.argument(0, "prefix"), call.argument(1, "viewset")
    if not (prefix.is_literal and views and "router" in call.written_receiver.lower()):
        return
    guessed = views.written.rpartition(".")[2].lower().removesuffix("viewset")
    name, path = (
        call.argument(2, "basename", "base_name").literal or guessed,
        PATTERN + prefix.literal,
    )
    for end, suffix, actions in (
        ("/", "-list", _LIST_ACTIONS),
        ("/(?P<pk>[^/]+)/", "-detail", _DETAIL_ACTIONS),
    ):
        route = Route(call.receiver, "", ex.string(path + end), views.value, call.line, "django")
        call.facts.wiring.append(route._replace(name=name + suffix, actions=actions))
    call.facts.wiring.append(
        Mount(call.receiver, views.value, call.line, ex.string(path), name + "-")
    )


@PYTHON.decorator("action", when="rest_framework")
def _action(call: Call) -> None:
    method = call.source
    if method.parent is None or not call.keyword("detail"):
        return enter(call, "django:action")
    start = "<pk>/" if call.keyword("detail").written == "True" else ""
    path = ex.string(
        PATTERN,
        start.replace("<pk>", "(?P<pk>[^/]+)"),
        call.keyword("url_path").literal or method.name,
        "/",
    )
    name = call.keyword("url_name").literal or method.name.replace("_", "-")
    for verb in http_methods(call.keyword("methods"), "GET"):
        call.facts.wiring.append(
            Route(method.parent.expr, verb, path, method.expr, call.line, "django", name)
        )
    return None


@PYTHON.decorator("filter simple_tag simple_block_tag inclusion_tag tag", when="Library register")
def _tag(call: Call) -> None:
    position = 0 if call.name in ("filter", "tag") else None
    _publish(call, call.argument(position, "name").literal or call.source.name, call.source.expr)
    enter(call, "django:tag")


@PYTHON.call("filter simple_tag tag", when="Library")
def _tag_by_call(call: Call) -> None:
    if call.written_receiver == "register" and call.arguments:
        function = call.arguments[-1]
        name = call.argument(0).literal or call.keyword("name").literal or function.written
        _publish(call, name, function.value)


def _publish(call: Call, name: str, function: Expr) -> None:
    call.facts.publish(TEMPLATES, (FILTER if call.name == "filter" else TAG) + name, function)


@PYTHON.file(when="Library")
def _library(facts: Facts, root: Node) -> None:
    folder, _, name = facts.path.rpartition("/")
    if folder.endswith("templatetags"):
        facts.publish(TEMPLATES, LIBRARY + name.removesuffix(".py"), facts.file.expr)


@PYTHON.file(when="Command")
def _command(facts: Facts, root: Node) -> None:
    folder, _, name = facts.path.rpartition("/")
    if folder.endswith("management/commands"):
        facts.publish(_COMMANDS, name.removesuffix(".py"), ex.top("Command"))


@PYTHON.call("call_command")
def _call_command(call: Call) -> None:
    if name := call.argument(0).literal:
        call.link(ex.nearest(ex.member(ex.space(_COMMANDS), name)), "django:command")
