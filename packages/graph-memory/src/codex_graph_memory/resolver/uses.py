"""What one call or reference leads to, wherever in its file it stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .. import expressions as ex
from ..expressions import Expr
from ..facts import CALL, CONSTRUCTOR
from ..languages.base import nearest
from . import members, overloads
from .evaluator import Evaluator
from .values import (
    UNKNOWN,
    Function,
    Instance,
    Missing,
    Namespace,
    Slot,
    Space,
    Type,
    Value,
    is_found,
    is_prelude,
    options,
    upper_bound,
)

# A definition's path and key.
Target = tuple[str, str]
Arguments = tuple[Expr, ...] | None


class Link(NamedTuple):
    kind: str
    target: Target
    resolution: str
    known: bool = True


def definition_of(value: Value) -> Target | None:
    """The project's definition that a value is, if it is one."""
    if isinstance(value, Type):
        value = upper_bound(value.of)
        if not isinstance(value, Instance):
            return None
    elif not isinstance(value, (Function, Slot)):
        return None
    return None if value.key is None or is_prelude(value.path) else (value.path, value.key)


def definitions_in(value: Value) -> list[Target]:
    return [target for option in options(value) if (target := definition_of(option))]


def reference(ev: Evaluator, path: str, expr: Expr) -> list[Link]:
    targets = definitions_in(ev.locate(path, expr))
    return [Link("references", target, _resolution(ev, path, expr, target)) for target in targets]


def call(
    ev: Evaluator, path: str, expr: Expr, arguments: Arguments
) -> tuple[list[Link], list[Value]]:
    """A call's links, and without any, what stood in the way: a Missing name or UNKNOWN."""
    located = ev.locate(path, expr)
    if not is_found(located):
        if isinstance(located, Missing) and expr[0] == "member" and expr[1][0] == "this":
            return [], [located, UNKNOWN]  # as in a mixin, a subclass may supply it
        has_receiver = expr[0] in ("member", "first", "generic")
        return [], [
            option
            for option in options(located)
            if isinstance(option, Missing) or (option is UNKNOWN and has_receiver)
        ]
    links = list(_callees(ev, path, expr, ev.read(located), arguments))
    has_callee = bool(links)
    for slot in options(located):
        if isinstance(slot, Slot) and (target := definition_of(slot)):
            # After `send = wrap(...)`, all that is known of `send()` is that it calls `send`.
            is_callee = not has_callee and ev.tables.definition(*target).kind == "variable"
            kind = "calls" if is_callee else "references"
            links.append(Link(kind, target, _resolution(ev, path, expr, target)))
    if ev.tables.language(path).implicit_interfaces and _is_abstract(ev, links):
        return links, [UNKNOWN]  # any method of that name may be the one that runs
    return links, []


def _is_abstract(ev: Evaluator, links: list[Link]) -> bool:
    owners = [(link.target[0], link.target[1].rpartition(".")[0]) for link in links]
    return any(key and ev.tables.definition(path, key).kind == "interface" for path, key in owners)


def _callees(
    ev: Evaluator, path: str, expr: Expr, callee: Value, arguments: Arguments
) -> Iterator[Link]:
    chosen, known = _choose(ev, path, callee, arguments)
    for option in map(upper_bound, chosen):
        called = members.member(ev, option, CALL) if isinstance(option, Instance) else option
        if target := definition_of(called):
            resolution = _resolution(ev, path, expr, target) if known else "overload"
            yield Link("calls", target, resolution, known)
        if isinstance(option, Type):
            found = members.member(ev, option.of, CONSTRUCTOR)
            constructors, is_sure = _choose(ev, path, found, arguments)
            for target in filter(None, map(definition_of, constructors)):
                yield Link("references", target, "type" if is_sure else "overload", is_sure)


def _choose(
    ev: Evaluator, path: str, callee: Value, arguments: Arguments
) -> tuple[Sequence[Value], bool]:
    """The callees, and whether each is certain rather than one of several overloads."""
    found = options(callee)
    if not ev.tables.language(path).overloads:
        return found, True
    if functions := overloads.functions_in(callee):
        given = None if arguments is None else ev.values(path, arguments)
        return overloads.choose(ev, path, functions, given)
    # Of two classes with one full name, the caller is built with the nearer.
    paths = nearest(path, [target[0] for target in definitions_in(callee)])
    chosen = [each for each in found if (target := definition_of(each)) and target[0] in paths]
    return chosen or found, len(set(paths)) < 2


def _resolution(ev: Evaluator, path: str, expr: Expr, target: Target) -> str:
    expr = expr[1] if expr[0] == "generic" else expr
    while expr[0] == "first":
        expr = next((each for each in expr[1] if is_found(ev.locate(path, each))), ex.UNKNOWN)
    if expr[0] not in ("member", "first_member"):
        return "scope" if target[0] == path else "import"
    receiver = expr[1][1] if expr[1][0] == "class_of" else expr[1]
    if receiver[0] in ("this", "parent"):
        return "self"
    return "import" if isinstance(ev.value(path, receiver), (Namespace, Space)) else "type"
