"""Looking a name up in a class, its ancestors and its extensions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..facts import CONSTRUCTOR, STATIC
from . import classes, inference, members
from .values import (
    NOTHING,
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Missing,
    Outside,
    Record,
    Type,
    Value,
    Variable,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator


def in_type(ev: Evaluator, owner: Type, name: str) -> Value:
    found = []
    for receiver in options(owner.of):
        of = upper_bound(receiver)
        if isinstance(of, Instance):
            found.append(in_class(ev, of, receiver, name, static=True))
        else:
            found.append(Outside(name) if isinstance(of, Outside) else UNKNOWN)
    return union(found)


def in_parent(ev: Evaluator, of: Instance, name: str) -> Value:
    found = in_class(ev, of, Variable(SELF, of), name, skip=1)
    if isinstance(found, Missing):
        found = in_class(ev, of, Variable(SELF, of), name, static=True, skip=1)
    return OUTSIDE if len(classes.lineage(ev, of)) == 1 else found


def in_class(
    ev: Evaluator, of: Instance, receiver: Value, name: str, static: bool = False, skip: int = 0
) -> Value:
    """The nearest member called `name` in a class and its ancestors, with its overloads."""
    fallback: Value | None = None
    overloads: list[Value] = []
    for ancestor in classes.lineage(ev, of)[skip:]:
        base = ancestor.value
        if ancestor.names is None:
            if isinstance(base, Record) and name in base.members:
                return _as_seen_from(ev, of, receiver, members.member(ev, base, name))
            fallback = fallback or (Outside(name) if isinstance(base, Outside) else UNKNOWN)
            # Every class has the special methods, so a base that we cannot see may well supply it.
            if name == CONSTRUCTOR or name.startswith("__"):
                break
            continue
        if ancestor.plain_key and not static and name not in ancestor.names:
            ev.tables.lookups.add((ancestor.plain_key, name))  # by far the commonest case
            continue
        found = _own(ev, ancestor, STATIC + name) if static else None
        if not found and not (static and ev.tables.language(of.path).statics_apart):
            found = _own(ev, ancestor, name)
        if not found:
            if ancestor.is_builtin:
                fallback = fallback or Outside(name)
        elif found is UNKNOWN or found is NOTHING:
            fallback = UNKNOWN  # assigned here, but perhaps declared further up
        else:
            found = _as_seen_from(ev, of, receiver, found, ancestor.bindings)
            if name == CONSTRUCTOR or not ev.tables.language(of.path).overloads:
                return found
            if not all(isinstance(option, Function) for option in options(found)):
                return union(overloads or [found])
            overloads += [
                f for f in options(found) if not inference.is_overridden(ev, f, overloads)
            ]
    if overloads:
        return union(overloads)
    return fallback or Missing(name, of.path, of.key)


def _as_seen_from(
    ev: Evaluator, of: Instance, receiver: Value, found: Value, inherited: Bindings | None = None
) -> Value:
    """Fill in a member's type variables: first from the class's bases, then from the receiver."""
    own = classes.bindings_of(ev, of)
    if inherited:
        own |= {name: substitute(value, own) for name, value in inherited.items()}
    own[SELF] = receiver
    return substitute(found, own)


def _own(ev: Evaluator, ancestor: classes.Ancestor, name: str) -> Value | None:
    """What the class itself, or an extension of it, defines as `name`."""
    owner = ancestor.value
    assert ancestor.names is not None and type(owner) is Instance
    path, key = owner.path, owner.key
    ev.tables.note(path, key, name, name in ancestor.names)
    if name in ancestor.names:
        return ev.once(
            ("own", path, key, name), UNKNOWN, type(ev).locate, path, ancestor.names[name]
        )
    if ancestor.space is not None:
        found = members.member(ev, ancestor.space, name)
        if not isinstance(found, Missing):
            return found
    return extension(ev, path, (path, key), owner, name) if ancestor.is_open else None


def extension(
    ev: Evaluator, user: str, identity: tuple[str, str], owner: Value, name: str
) -> Value | None:
    found = []
    for path, extended, expr in classes.extensions(ev, user, name).get(identity, ()):
        bindings: Bindings = {}
        inference.unify(ev, extended, owner, bindings)
        found.append(substitute(ev.locate(path, expr), bindings))
    return union(found) if found else None
