"""Looking a name up: in a file, a shared space, a class with its ancestors, or any other value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..expressions import Expr
from ..facts import BASES, CONSTRUCTOR, ELEMENT, ITEM, STATIC, TYPE, is_prelude
from . import classes
from .overloads import is_overridden
from .tables import Tables
from .values import (
    ABSENT,
    NOTHING,
    OUTSIDE,
    SELF,
    UNKNOWN,
    Attribute,
    Bindings,
    Construction,
    Function,
    Instance,
    Intersection,
    Missing,
    Namespace,
    Outside,
    Record,
    Space,
    String,
    Super,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    functions_in,
    is_found,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

# Methods of a string whose result is still the same URL, as far as its route goes.
_KEEP_A_URL = frozenset({"format", "__add__", "__mod__", "strip", "rstrip", "replace"})


def top(ev: Evaluator, path: str, name: str) -> Value:
    return ev.memoized(("top", path, name), UNKNOWN, _top, path, name)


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
    prelude = "/" + prelude
    expr = ev.tables.entry(prelude, "", name)
    return None if expr is None else ev.locate(prelude, expr)


def member(ev: Evaluator, owner: Value, name: str, user: str | None = None) -> Value:
    """`owner.name`, as the file at `user` sees it."""
    if owner is UNKNOWN or owner is NOTHING:
        return owner
    if type(owner) is Variable and type(owner.bound) is Instance:
        return in_class(ev, owner.bound, owner, name)
    if type(owner) is Namespace:
        return ev.memoized_shared(owner.path, ABSENT, _in_namespace, owner.key, name)
    if type(owner) is Instance:
        return in_class(ev, owner, owner, name)
    match owner:
        case Variable():
            return member(ev, owner.bound, name, user)
        case Outside():
            return _in_outside(ev, owner, name, user)
        case Type():
            return in_type(ev, owner, name)
        case Super():
            return in_parent(ev, owner.of, name)
        case Space():
            return ev.memoized(
                ("space", owner.family, owner.name, name), ABSENT, _shared, owner, name
            )
        case Record():
            if name not in owner.members:
                is_entry = ITEM in owner.members and not name.startswith(":")
                return member(ev, owner, ITEM) if is_entry else UNKNOWN
            held = ev.memoized(
                ("record", id(owner.members), name), UNKNOWN, _in_record, owner, name
            )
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
    return found if found and found is not ABSENT else Missing(name, path, "" if is_module else key)


def _in_opened(ev: Evaluator, path: str, key: str, name: str) -> Value | None:
    none: tuple[Value, ...] = ()
    opened = ev.memoized_shared(path, none, _opened, key)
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
    if type(owner) is String and name in _KEEP_A_URL:
        return owner
    if user is None or not owner.name:
        return Outside(name)
    language = ev.tables.language(user)
    if language.capitals_are_classes:
        if type(owner) is Attribute:
            return UNKNOWN
        is_object = owner.name.removeprefix(TYPE)[:1].isupper()
        return Attribute(name) if is_object else Outside(name)
    if language.extensions and (found := extension_member(ev, user, ("", owner.name), owner, name)):
        return substitute(found, {SELF: owner})
    if language.labels and is_found(added := added_to(ev, language.family, owner, name)):
        return added
    if language.labels and name.startswith(TYPE):  # as its extensions spell it
        return Outside(f"{owner.name}.{name.removeprefix(TYPE)}")
    if owner.arguments and owner.name in language.wrappers:
        inner = member(ev, owner.arguments[0], name, user)
        if not isinstance(inner, Missing):
            return inner
    return Outside(name)


def added_to(ev: Evaluator, family: str, owner: Outside, name: str) -> Value:
    """What the project's extensions add to a library's type, or to a protocol that they give it."""
    if not owner.name.startswith(TYPE):
        return ABSENT
    found = member(ev, Space(family, owner.name), name)
    for path, expr in () if is_found(found) else ev.tables.published(family, owner.name, BASES):
        if isinstance(base := ev.value(path, expr), Instance) and not is_found(found):
            found = ev.memoized(
                ("added", owner.name, base.path, base.key, name), ABSENT, member, base, name
            )
    return found


def constructors_of(ev: Evaluator, called: Type) -> Value:
    return (
        called.constructors
        if isinstance(called, Construction)
        else member(ev, called.of, CONSTRUCTOR)
    )


# Looking a name up in a class, its ancestors and its extensions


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
    static = static and ev.tables.language(of.path).statics_apart
    for ancestor in classes.lineage(ev, of)[skip:]:
        base = ancestor.value
        if ancestor.names is None:
            if isinstance(base, Record) and name in base.members:
                return _as_seen_from(ev, of, receiver, member(ev, base, name))
            if isinstance(base, Outside) and (language := ev.tables.language(of.path)).labels:
                added = added_to(ev, language.family, base, name)
                if is_found(added) and not functions_in(added):
                    return union(overloads or [added])
                overloads += [f for f in functions_in(added) if not is_overridden(ev, f, overloads)]
            fallback = fallback or (Attribute(name) if isinstance(base, Outside) else UNKNOWN)
            # Every class has the special methods, so a base that we cannot see may well supply it.
            if name == CONSTRUCTOR or name.startswith("__"):
                break
            continue
        if ancestor.plain_key and not static and name not in ancestor.names:
            ev.tables.lookups.add((ancestor.plain_key, name))  # by far the commonest case
            continue
        found = _own(ev, ancestor, STATIC + name if static else name)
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
            overloads += [f for f in options(found) if not is_overridden(ev, f, overloads)]
    if overloads:
        return union(overloads)
    return fallback or Missing(name, of.path, of.key)


def _as_seen_from(
    ev: Evaluator, of: Instance, receiver: Value, found: Value, inherited: Bindings | None = None
) -> Value:
    """Fill in a member's type variables: first from the class's bases, then from the receiver."""
    if type(found) is Outside and not found.arguments:
        return found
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
        return ev.memoized(
            ("own", path, key, name), UNKNOWN, type(ev).locate, path, ancestor.names[name]
        )
    if ancestor.space is not None:
        found = member(ev, ancestor.space, name)
        if not isinstance(found, Missing):
            return found
    return extension_member(ev, path, (path, key), owner, name) if ancestor.is_open else None


def extension_member(
    ev: Evaluator, user: str, identity: tuple[str, str], owner: Value, name: str
) -> Value | None:
    found = [
        ev.applied_to(ev.locate(path, expr), extended, owner)
        for path, extended, expr in classes.extensions(ev, user, name).get(identity, ())
    ]
    return union(found) if found else None


# What a collection or a promise holds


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
