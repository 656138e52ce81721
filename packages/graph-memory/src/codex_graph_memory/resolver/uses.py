"""What one call or reference leads to, wherever in its file it stands."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..expressions import Expr
from ..facts import CALL, CONSTRUCTOR
from . import calls, inference, members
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
    Union,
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
        has_receiver = expr[0] in ("member", "first")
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
    return links, []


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
) -> tuple[tuple[Value, ...], bool]:
    """The callees, and whether each is certain rather than one of several overloads."""
    if not (isinstance(callee, Union) and calls.is_overloaded(ev, callee)):
        return options(callee), True
    if arguments is None:
        return callee.parts, False
    fits = inference.best_fits(ev, calls.signatures(ev, callee), ev.values(path, arguments))
    chosen = tuple(part for part in callee.parts if any(part is function for function, _ in fits))
    return chosen or callee.parts, len(chosen) == 1


def _resolution(ev: Evaluator, path: str, expr: Expr, target: Target) -> str:
    if expr[0] != "member":
        return "scope" if target[0] == path else "import"
    receiver = expr[1][1] if expr[1][0] == "class_of" else expr[1]
    if receiver[0] in ("this", "parent"):
        return "self"
    return "import" if isinstance(ev.value(path, receiver), (Namespace, Space)) else "type"
