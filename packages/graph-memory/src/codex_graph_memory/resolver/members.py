"""Looking a name up in a file, a shared space, a class or any other value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..facts import CONSTRUCTOR, ELEMENT, ITEM, STATIC
from . import classes, inference
from .values import (
    NOTHING,
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Intersection,
    Missing,
    Namespace,
    Outside,
    Record,
    Space,
    Super,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    is_found,
    is_prelude,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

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
            return _in_class(ev, bound, owner, name)
        case Namespace():
            return ev.once_for_all(owner.path, _ABSENT, _in_namespace, owner.key, name)
        case Instance():
            return _in_class(ev, owner, owner, name)
        case Variable():
            return member(ev, owner.bound, name, user)
        case Outside():
            return _in_outside(ev, owner, name, user)
        case Type():
            return _in_type(ev, owner, name)
        case Super():
            return _in_parent(ev, owner.of, name)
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
            expr = ev.tables.entry(owner.path, key, STATIC + name)
            return UNKNOWN if expr is None else ev.locate(owner.path, expr)
        case Missing():
            return Outside(name)
    return UNKNOWN


def _in_record(ev: Evaluator, record: Record, name: str) -> Value:
    ev.keep(record.members)
    return ev.locate(record.path, record.members[name])


def _in_namespace(ev: Evaluator, path: str, key: str, name: str) -> Value:
    expr = ev.tables.entry(path, key, name)
    found = _in_opened(ev, path, key, name) if expr is None else ev.locate(path, expr)
    if found is not None and is_found(found):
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
    published = ev.tables.published(space.family, space.name, name)
    if not published:
        return Missing(name)
    if parts := [entry for entry in published if entry[1][0] == "part"]:
        published = [max(parts, key=lambda entry: entry[1][2])]
    return union([ev.locate(path, expr) for path, expr in published])


def _in_outside(ev: Evaluator, owner: Outside, name: str, user: str | None) -> Value:
    if user is not None and owner.name:
        if found := _extension(ev, user, ("", owner.name), owner, name):
            return substitute(found, {SELF: owner})
        if owner.arguments and owner.name in ev.tables.language(user).wrappers:
            inner = member(ev, owner.arguments[0], name, user)
            if not isinstance(inner, Missing):
                return inner
    return Outside(name)


def _in_type(ev: Evaluator, owner: Type, name: str) -> Value:
    found = []
    for receiver in options(owner.of):
        of = upper_bound(receiver)
        if isinstance(of, Instance):
            found.append(_in_class(ev, of, receiver, name, static=True))
        else:
            found.append(Outside(name) if isinstance(of, Outside) else UNKNOWN)
    return union(found)


def _in_parent(ev: Evaluator, of: Instance, name: str) -> Value:
    found = _in_class(ev, of, Variable(SELF, of), name, skip=1)
    if isinstance(found, Missing):
        found = _in_class(ev, of, Variable(SELF, of), name, static=True, skip=1)
    return OUTSIDE if len(classes.lineage(ev, of)) == 1 else found


def _in_class(
    ev: Evaluator, of: Instance, receiver: Value, name: str, static: bool = False, skip: int = 0
) -> Value:
    """The nearest member called `name` in a class and its ancestors, with its overloads."""
    fallback: Value | None = None
    overloads: list[Value] = []
    for ancestor in classes.lineage(ev, of)[skip:]:
        base = ancestor.value
        if ancestor.names is None:
            if isinstance(base, Record) and name in base.members:
                return _as_seen_from(ev, of, receiver, member(ev, base, name))
            fallback = fallback or (Outside(name) if isinstance(base, Outside) else UNKNOWN)
            # Every class has the special methods, so a base that we cannot see may well supply it.
            if name == CONSTRUCTOR or name.startswith("__"):
                break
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
    ev.tables.note(path, key, name)
    if name in ancestor.names:
        return ev.once(
            ("own", path, key, name), UNKNOWN, type(ev).locate, path, ancestor.names[name]
        )
    if ancestor.space is not None:
        found = member(ev, ancestor.space, name)
        if not isinstance(found, Missing):
            return found
    return _extension(ev, path, (path, key), owner, name) if ancestor.is_open else None


def _extension(
    ev: Evaluator, user: str, identity: tuple[str, str], owner: Value, name: str
) -> Value | None:
    found = []
    for path, extended, expr in classes.extensions(ev, user, name).get(identity, ()):
        bindings: Bindings = {}
        inference.unify(ev, extended, owner, bindings)
        found.append(substitute(ev.locate(path, expr), bindings))
    return union(found) if found else None


def element(ev: Evaluator, collection: Value) -> Value:
    return _content(ev, collection, ELEMENT, None)


def item(ev: Evaluator, collection: Value, position: int | None) -> Value:
    return _content(ev, collection, ITEM, position)


def _content(ev: Evaluator, collection: Value, name: str, position: int | None) -> Value:
    match upper_bound(collection):
        case Union(parts):
            return union([_content(ev, part, name, position) for part in parts])
        case Tuple(parts) if position is not None:
            return parts[position] if -len(parts) <= position < len(parts) else UNKNOWN
        case Tuple(parts):
            return union(parts)
        case Outside(arguments=arguments):
            return arguments[-1] if arguments else UNKNOWN
        case Type(of=Instance() as of) if name == ELEMENT:  # the members of an enumeration
            return of
        case Type() as generic:  # `Box[int]` is still Box
            return generic
    found = ev.read(member(ev, collection, name))
    if isinstance(found, Outside) and found.arguments:  # which may hold the project's objects
        return found
    return UNKNOWN if isinstance(found, (Missing, Outside)) else found


def unwrapped(ev: Evaluator, value: Value, name: str) -> Value:
    """What a promise or the like holds. Any other value stands for itself."""
    match upper_bound(value):
        case Union(parts):
            return union([unwrapped(ev, part, name) for part in parts])
        case Outside(arguments=arguments):
            return arguments[0] if arguments else UNKNOWN
        case Instance():
            found = ev.read(member(ev, value, name))
            return value if isinstance(found, (Missing, Outside)) else found
    return value
