"""What any Python program may do: names in strings, registries, templates, scripts and tests."""

from __future__ import annotations

import re

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import REGISTRY, Facts, Symbol, text
from ..languages.calls import SET_ITEM, Argument, Call
from ..languages.syntax import field, parts
from ..languages.template import CONTEXT, template_named
from ..wiring import EntryPoint, Registration
from .django_orm import model_named
from .rules import ANY, PYTHON, enter, strings_matching
from .tasks import TASKS

PYTHON.loads(
    "python:main", r"(__main__|setup|noxfile|fabfile|gunicorn\.conf|docs?/(\w+/)?conf)\.py", "setup"
)
PYTHON.loads("pytest:plugin", r"conftest\.py", r"pytest_\w+")
PYTHON.marks("pytest:fixture", "fixture")
PYTHON.calls_back("unittest:fixture", r"(async)?[sS]etUp\w* (async)?[tT]earDown\w*", in_tests=True)

_IN_STRING = re.compile(
    rb"""["'](?=[\w/-]*+[.:]\w)(?:([\w./-]+\.(?:html|jinja2?|j2))"""
    rb"""|([A-Za-z_]\w*+(?:\.\w++){0,9})(?::([A-Za-z_][\w.]{0,99}))?)["']"""
)
_MAIN = re.compile(rb"""^if __name__ *== *["']__main__""", re.MULTILINE)
# The words of decorators that hand a function over, rather than wrap it.
_REGISTERS = re.compile(
    r"regist|command|group|hook|listen|handler|event|subscribe|connect|callback|processor|loader"
    r"|^(on|before|after|pre|post)(_|$)|^(tool|resource|prompt|rule|action|display|step)$"
)
_STORES = "append add insert setdefault"


@PYTHON.file()
def _strings(facts: Facts, root: Node) -> None:
    for symbol, line, found in strings_matching(facts, root, _IN_STRING):
        template, dotted, name = map(bytes.decode, found.groups(b""))
        if template:
            facts.add_link(symbol, line, template_named(template), "template:name")
        elif name:  # as in an entry point. A package may leave its own name out.
            modules = (ex.module(start + dotted) for start in ("", ".", ".."))
            facts.add_link(
                symbol, line, ex.first(*(_within(m, name) for m in modules)), "python:string"
            )
        else:
            package, _, rest = dotted.partition(".")
            options = [_within(ex.module(package), rest), ex.member(ex.space(TASKS), dotted)]
            options += [model_named(dotted)] if rest[0].isupper() else []
            facts.add_link(symbol, line, ex.first(*options), "python:string")
    if b"__main__" in facts.source and _MAIN.search(facts.source):
        facts.wiring.append(EntryPoint("", "python:main"))


def _within(owner: Expr, dotted: str) -> Expr:
    for name in dotted.split("."):
        owner = ex.member(owner, name)
    return owner


@PYTHON.call("getattr")
def _getattr(call: Call) -> Expr | None:
    name = call.argument(1).literal
    if not name.isidentifier() or call.argument(0).value is UNKNOWN:
        return None
    found = ex.member(call.argument(0).value, name)
    call.link(found, "python:getattr")
    return ex.first(UNKNOWN, found, call.argument(2).value)


@PYTHON.call("render render_template render_to_string TemplateResponse", when=".html .j")
def _render(call: Call) -> None:
    """Tell a template what its variables hold."""
    given = [*call.arguments, *call.keywords.values()]
    name = next((each.literal for each in given if "." in each.literal), "")
    variables = dict(call.keywords)
    for argument in given if name else ():
        variables |= argument.entries or _entries_of_variable(call, argument)
    for variable, argument in variables.items() if name else ():
        if argument.value[0] not in ("unknown", "outside", "string"):
            call.facts.publish(CONTEXT + name, variable, argument.value)


def _entries_of_variable(call: Call, argument: Argument) -> dict[str, Argument]:
    """After `context = {...}` in the function's own block."""
    block = call.node.parent
    while block is not None and block.type != "function_definition":
        block = block.parent
    for statement in parts(field(block, "body")) if argument.written.isidentifier() else ():
        assignment = statement.named_child(0) if statement.named_child_count else None
        if text(field(assignment, "left")) == argument.written:
            return argument.within(field(assignment, "right")).entries
    return {}


# Registries: what is stored in a variable runs where that variable is used.


@PYTHON.decorator(ANY)
def _decorated(call: Call) -> None:
    if call.callee[0] != "member" and call.callee[0] not in ("top", "symbol"):
        return
    is_registering = _REGISTERS.search(call.name) is not None
    if is_registering:
        enter(call, "python:decorator")
    if is_registering or not call.facts.is_test:
        holder = call.receiver if is_registering else UNKNOWN
        call.facts.wiring.append(
            Registration(holder, call.source.expr, "python:registry", call.callee)
        )


@PYTHON.call(
    "register add_command add_handler add_listener subscribe register_error_handler add_middleware"
)
def _registered(call: Call) -> None:
    for argument in () if call.facts.is_test else (*call.arguments, *call.keywords.values()):
        if argument.value[0] in ("top", "symbol", "member"):
            registration = Registration(
                call.receiver, argument.value, "python:registry", call.callee
            )
            call.facts.wiring.append(registration)


@PYTHON.call(f"{SET_ITEM} {_STORES}")
def _stored(call: Call) -> None:
    holder = call.receiver
    while holder[0] in ("item", "call"):  # `table[key].append(f)`, `table.setdefault(...).add(f)`
        holder = holder[1][1] if holder[0] == "call" and holder[1][0] == "member" else holder[1]
    if holder[0] not in ("top", "symbol", "member") or not call.arguments or call.facts.is_test:
        return
    stored = call.arguments[-1]
    if call.source.kind == "file":
        call.facts.wiring.append(Registration(holder, stored.value, "python:registry"))
    elif _is_parameter(call.source, stored):
        function: Symbol | None = call.source
        while function is not None and function.kind in ("function", "method"):
            call.facts.add_member(function, REGISTRY, holder)
            function = function.parent


def _is_parameter(function: Symbol, argument: Argument) -> bool:
    """Whether it is one of the function's parameters, or is made of one."""
    names = function.parameters[0] if function.parameters else ()
    return len(argument.written) < 200 and any(
        w in names for w in re.findall(r"\w+", argument.written)
    )
