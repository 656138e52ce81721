"""Looking a name up in a file, a shared space, a class or any other value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..expressions import Expr
from ..facts import ITEM, STATIC
from . import class_members
from .values import (
    NOTHING,
    SELF,
    UNKNOWN,
    Function,
    Instance,
    Intersection,
    Missing,
    Namespace,
    Outside,
    Record,
    Space,
    Super,
    Type,
    Union,
    Value,
    Variable,
    is_found,
    is_prelude,
    substitute,
    union,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator
    from .tables import Tables

_ABSENT: Value = Missing("")


def top(ev: Evaluator, path: str, name: str) -> Value:
    return ev.once(("top", path, name), UNKNOWN, _top, path, name)


def _top(ev: Evaluator, path: str, name: str) -> Value:
    expr = ev.tables.entry(path, "", name)
    if expr is not None:
        return ev.locate(path, expr)
    found = _in_opened(ev, path, "", name)
    if found is not None and is_found(found):
        return found
    if name in ev.tables.language(path).builtins:
        found = Outside(name)
    return from_prelude(ev, path, name) or found or Missing(name, path)


def from_prelude(ev: Evaluator, path: str, name: str) -> Value | None:
    prelude = ev.tables.language(path).prelude
    if prelude is None:
        return None
    prelude = "/" + prelude.removesuffix(".txt")
    expr = ev.tables.entry(prelude, "", name)
    return None if expr is None else ev.locate(prelude, expr)


def member(ev: Evaluator, owner: Value, name: str, user: str | None = None) -> Value:
    """`owner.name`, as the file at `user` sees it."""
    if owner is UNKNOWN or owner is NOTHING:
        return owner
    match owner:
        case Variable(bound=Instance() as bound):
            return class_members.in_class(ev, bound, owner, name)
        case Namespace():
            return ev.once_for_all(owner.path, _ABSENT, _in_namespace, owner.key, name)
        case Instance():
            return class_members.in_class(ev, owner, owner, name)
        case Variable():
            return member(ev, owner.bound, name, user)
        case Outside():
            return _in_outside(ev, owner, name, user)
        case Type():
            return class_members.in_type(ev, owner, name)
        case Super():
            return class_members.in_parent(ev, owner.of, name)
        case Space():
            return ev.once(("space", owner.family, owner.name, name), _ABSENT, _shared, owner, name)
        case Record():
            if name not in owner.members:
                is_entry = ITEM in owner.members and not name.startswith(":")
                return member(ev, owner, ITEM) if is_entry else UNKNOWN
            held = ev.once(("record", id(owner.members), name), UNKNOWN, _in_record, owner, name)
            return substitute(held, owner.bindings)
        case Union():
            return union([member(ev, part, name, user) for part in owner.parts])
        case Intersection():
            results = (member(ev, part, name, user) for part in owner.parts)
            return next(filter(is_found, results), UNKNOWN)
        case Function(key=str(key)):
            return _in_function(ev, owner.path, key, name)
        case Missing():
            return Outside(name)
    return UNKNOWN


def _in_function(ev: Evaluator, path: str, key: str, name: str) -> Value:
    if expr := ev.tables.entry(path, key, STATIC + name):
        return ev.locate(path, expr)
    definition = ev.tables.definition(path, key)
    decorated = ev.value(path, definition.value) if definition.kind == "function" else UNKNOWN
    return member(ev, decorated, name) if isinstance(decorated, Instance) else UNKNOWN


def _in_record(ev: Evaluator, record: Record, name: str) -> Value:
    ev.keep(record.members)
    return ev.locate(record.path, record.members[name])


def _in_namespace(ev: Evaluator, path: str, key: str, name: str) -> Value:
    expr = ev.tables.entry(path, key, name)
    found = _in_opened(ev, path, key, name) if expr is None else ev.locate(path, expr)
    # A package's own submodule beats another package's, which a wildcard import has brought in.
    is_opened_module = expr is None and isinstance(found, Namespace)
    if found is not None and is_found(found) and not is_opened_module:
        return found
    if is_prelude(path):
        return Outside(name)
    language = ev.tables.language(path)
    is_module = key == language.exports
    if is_module and (submodule := language.find_submodule(ev.tables, path, name)):
        return ev.module(submodule)
    return (
        found if found and found is not _ABSENT else Missing(name, path, "" if is_module else key)
    )


def _in_opened(ev: Evaluator, path: str, key: str, name: str) -> Value | None:
    none: tuple[Value, ...] = ()
    opened = ev.once_for_all(path, none, _opened, key)
    if not opened or not ev.tables.language(path).opens_name(name):
        return None
    elsewhere = None
    for source in opened:
        found = member(ev, source, name)
        if is_found(found):
            return found
        if not isinstance(found, Missing):
            elsewhere = found
    return elsewhere


def _opened(ev: Evaluator, path: str, key: str) -> tuple[Value, ...]:
    return ev.values(path, ev.tables.opens(path, key))


def _shared(ev: Evaluator, space: Space, name: str) -> Value:
    published = ev.tables.cached(_distinct, space.family, space.name, name)
    if not published:
        return Missing(name)
    return union([ev.locate(path, expr) for path, expr in published])


def _distinct(tables: Tables, family: str, space: str, name: str) -> list[tuple[str, Expr]]:
    """What is published as `name`. Every file of a project may repeat its namespace or module."""
    published = tables.published(family, space, name)
    if parts := [entry for entry in published if entry[1][0] == "part"]:
        return [max(parts, key=lambda entry: entry[1][2])]
    if published and all(expr[0] == "space" and expr == published[0][1] for _, expr in published):
        return published[:1]
    return published


def _in_outside(ev: Evaluator, owner: Outside, name: str, user: str | None) -> Value:
    if user is not None and owner.name:
        if found := class_members.extension(ev, user, ("", owner.name), owner, name):
            return substitute(found, {SELF: owner})
        if owner.arguments and owner.name in ev.tables.language(user).wrappers:
            inner = member(ev, owner.arguments[0], name, user)
            if not isinstance(inner, Missing):
                return inner
    return Outside(name)
