"""Evaluates expressions on behalf of one file.

For `repo.load(key).save`, it looks `repo` up, finds `load` among the members of its class, picks
the overload that fits `key`, fills in the type variables of what that returns, and looks `save` up
there. Each step may need any of the others.

Cycles and depth limits cut evaluation short, so a cache shared between files would make the
outcome depend on their order. What files do share is worked out by an evaluator of its own.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from ..expressions import GETTER, HOLE, Expr, Signature
from ..facts import (
    AWAITED,
    BASES,
    CALL,
    CLASS_KINDS,
    CONSTRUCTOR,
    ELEMENT,
    EXTENSION,
    EXTENSIONS,
    HIDDEN,
    ITEM,
    LABELS,
    STATIC,
)
from ..languages import language_name
from ..languages.base import nearest
from . import classes
from .labels import aligned
from .tables import Tables
from .values import (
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
    Predicate,
    Record,
    RouterMark,
    Slot,
    Space,
    String,
    Super,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    bind,
    is_found,
    is_literal,
    is_prelude,
    options,
    router_of,
    strings_in,
    substitute,
    union,
    upper_bound,
)

T = TypeVar("T")

_MAX_DEPTH = 60


class Evaluator:
    def __init__(self, tables: Tables, user: str | None) -> None:
        self.tables = tables
        self._user = user
        self._cache: dict[Hashable, Any] = {}
        self._members: dict[int, tuple[Value, Value]] = {}
        self._kept: list[object] = []
        self._depth = 0

    def memoized(self, key: Hashable, on_cycle: T, work: Callable[..., T], *arguments: Any) -> T:
        """`work(self, *arguments)`, cached. If it needs its own result, it gets `on_cycle`."""
        result: T | None = self._cache.get(key)
        if result is not None:
            return result
        if self._depth >= _MAX_DEPTH:
            return on_cycle
        self._cache[key] = on_cycle
        self._depth += 1
        try:
            result = self._cache[key] = work(self, *arguments)
        finally:
            self._depth -= 1
        return result

    def memoized_shared(self, path: str, on_cycle: T, work: Callable[..., T], *arguments: str) -> T:
        """Like `memoized` with `path` as the first argument, but shared with other files."""
        key = (work, path, *arguments)
        result: T | None = self._cache.get(key)
        if result is None:
            if self._user is None or path == self._user:
                return self.memoized(key, on_cycle, work, path, *arguments)
            result = self._cache[key] = self.tables.cached(_evaluate_alone, on_cycle, *key)
        return result

    def keep(self, held: object) -> None:
        """Hold on to an object whose id is in a cache key, so that no other gets that id."""
        self._kept.append(held)

    def value(self, path: str, expr: Expr) -> Value:
        found = _FORMS[expr[0]](self, path, expr)
        return self.read(found) if type(found) is Slot or type(found) is Union else found

    def values(self, path: str, exprs: Iterable[Expr]) -> tuple[Value, ...]:
        return tuple([self.value(path, expr) for expr in exprs])

    def locate(self, path: str, expr: Expr) -> Value:
        """Like `value`, but stops at a variable, property or alias instead of reading it."""
        return _FORMS[expr[0]](self, path, expr)

    def member_of(self, path: str, expr: Expr) -> tuple[Value, Value]:
        """The owner and the member that a `member` expression names."""
        found = self._members.get(id(expr))
        if found is None:
            owner = self.value(path, expr[1])
            is_plain = len(expr) == 3
            held = (
                member(self, owner, expr[2], path) if is_plain else select(self, path, owner, expr)
            )
            found = owner, held
            if not self._depth:  # or else a cycle may have cut it short
                self._kept.append(expr)
                self._members[id(expr)] = found
        return found

    def read(self, found: Value) -> Value:
        if isinstance(found, Slot):
            held = self.memoized(("slot", found.path, found.key), UNKNOWN, Evaluator._held, found)
            return substitute(held, found.bindings)
        if isinstance(found, Union):
            return union(self.read(part) for part in found.parts)
        return found

    def module(self, path: str) -> Value:
        path = self.tables.real(path)
        if language_name(path) is None:
            return OUTSIDE
        return Namespace(path, self.tables.language(path).exports)

    def _held(self, slot: Slot) -> Value:
        definition = self.tables.definition(slot.path, slot.key)
        if definition.signatures:
            return self.value(slot.path, definition.signatures[0][3])
        return self.value(slot.path, definition.value)

    def _symbol(self, path: str, expr: Expr) -> Value:
        key = expr[1]
        if not key:
            return Namespace(path, key)
        definition = self.tables.definition(path, key)
        if definition.kind == HIDDEN:
            if definition.signatures:
                return Function(path, None, definition.signatures, {})
            return self.read(Slot(path, key, {}))
        if definition.kind in CLASS_KINDS:
            return Type(Instance(path, key))
        if definition.kind == "namespace":
            if definition.space is not None:
                return Space(self.tables.language(path).family, definition.space)
            return Namespace(path, key)
        if definition.kind in ("variable", "property", "type"):
            return Slot(path, key, {})
        return Function(path, key, definition.signatures, {})

    def _as_method(self, path: str, expr: Expr) -> Value:
        whole = self.tables.definition(path, expr[1]).signatures[0]
        return Function(path, expr[1], ((whole[0][1:], whole[1] - 1, *whole[2:]),), {})

    def _module(self, path: str, expr: Expr) -> Value:
        key = ("module", path, expr[1])
        found: Value | None = self._cache.get(key)
        if found is None:
            place = self.tables.module(path, expr[1])
            if not isinstance(place, str):
                return self.locate(path, place)
            found = self._cache[key] = self.module(place)
        return found

    def _this(self, path: str, expr: Expr) -> Value:
        return Variable(SELF, classes.generic_instance(self, path, expr[1]))

    def _first(self, path: str, expr: Expr) -> Value:
        return _first_found(self.locate(path, option) for option in expr[1])

    def _first_member(self, path: str, expr: Expr) -> Value:
        owner = self.value(path, expr[1])
        return _first_found(member(self, owner, name, path) for name in expr[2])

    def _nearest(self, path: str, expr: Expr) -> Value:
        return _closest(path, self.locate(path, expr[1]))

    def _string(self, path: str, expr: Expr) -> Value:
        texts = [""]
        for part in expr[1]:
            found = [part] if type(part) is str else strings_in(self.value(path, part))
            texts = [start + end for start in texts for end in found or [HOLE]][:_MAX_STRINGS]
        return union([String(text=text[:_MAX_STRING]) for text in texts])

    def _router(self, path: str, expr: Expr) -> Value:
        made, mark = self.value(path, expr[1]), (RouterMark(expr[2]),)
        if isinstance(made, Instance):  # of the project's own subclass
            return Instance(made.path, made.key, made.arguments or mark)
        return Outside("Router", mark)

    def _class_of(self, path: str, expr: Expr) -> Value:
        of = self.value(path, expr[1])
        return of if of is UNKNOWN or isinstance(of, Outside) else Type(of)

    def _by_identity(
        self, path: str, expr: Expr, work: Callable[[Evaluator, str, Expr], Value]
    ) -> Value:
        # A local variable repeats its expression at every use, and hashing that would cost as
        # much as evaluating it.
        self.keep(expr)
        return self.memoized((path, id(expr)), UNKNOWN, work, path, expr)


def _evaluate_alone(
    tables: Tables, on_cycle: T, work: Callable[..., T], path: str, *arguments: str
) -> T:
    return Evaluator(tables, None).memoized_shared(path, on_cycle, work, *arguments)


def _closest(path: str, value: Value) -> Value:
    if not isinstance(value, Union):
        return value
    found = value.parts
    paths = [getattr(each.of if isinstance(each, Type) else each, "path", "") for each in found]
    closest = nearest(path, paths)
    return union([each for each, home in zip(found, paths, strict=True) if home in closest])


def _first_found(candidates: Iterable[Value]) -> Value:
    best: Value | None = None
    for found in candidates:
        if is_found(found) or router_of(found):
            return found
        if best is None or (isinstance(best, Missing) and not isinstance(found, Missing)):
            best = found
    return best or UNKNOWN


# Looking a name up in a file, a shared space or any other value

# Methods of a string whose result is still the same URL, as far as its route goes.
_KEEP_A_URL = frozenset({"format", "__add__", "__mod__", "strip", "rstrip", "replace"})
_MAX_STRING = 500
_MAX_STRINGS = 8

_ABSENT: Value = Missing("")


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
        return ev.memoized_shared(owner.path, _ABSENT, _in_namespace, owner.key, name)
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
                ("space", owner.family, owner.name, name), _ABSENT, _shared, owner, name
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
    return (
        found if found and found is not _ABSENT else Missing(name, path, "" if is_module else key)
    )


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
        is_object = owner.name.removeprefix("type ")[:1].isupper()
        return Attribute(name) if is_object else Outside(name)
    if language.extensions and (found := extension_member(ev, user, ("", owner.name), owner, name)):
        return substitute(found, {SELF: owner})
    if language.labels and is_found(added := _added_to(ev, language.family, owner, name)):
        return added
    if language.labels and name.startswith("type "):  # as its extensions spell it
        return Outside(f"{owner.name}.{name.removeprefix('type ')}")
    if owner.arguments and owner.name in language.wrappers:
        inner = member(ev, owner.arguments[0], name, user)
        if not isinstance(inner, Missing):
            return inner
    return Outside(name)


def _added_to(ev: Evaluator, family: str, owner: Outside, name: str) -> Value:
    """What the project's extensions add to a library's type, or to a protocol that they give it."""
    if not owner.name.startswith("type "):
        return _ABSENT
    found = member(ev, Space(family, owner.name), name)
    for path, expr in () if is_found(found) else ev.tables.published(family, owner.name, BASES):
        if isinstance(base := ev.value(path, expr), Instance) and not is_found(found):
            found = ev.memoized(
                ("added", owner.name, base.path, base.key, name), _ABSENT, member, base, name
            )
    return found


# Kotlin's and Swift's members, extensions and labels


def select(ev: Evaluator, path: str, owner: Value, expr: Expr) -> Value:
    _, _, name, names, extensions = expr
    if owner is _ABSENT:  # the receiver of a lambda that has none
        return Missing(name)
    if type(owner) is Missing or owner is NOTHING:
        owner = Outside(owner.name) if type(owner) is Missing else UNKNOWN
    if names[-1].startswith(GETTER):
        getters = functions_in(member(ev, owner, names[-1].removeprefix(GETTER), path))
        if slots := [Slot(f.path, f.key or "", f.bindings) for f in getters if takes(f, 0)]:
            return slots[0]
        names = names[:-1]
    found = _first_found(member(ev, owner, each, path) for each in names)
    own = functions_in(found)
    if extensions is None:
        family = ev.tables.language(path).family
        if type(found) is Missing:  # an optional value has the type of what it wraps
            found = _first_found([found, member(ev, Space(family, "type Optional"), name)])
        if not isinstance(found, Outside):
            return found if functions_in(found) else _closest(path, found)
        # The library's class may inherit from one that the project extends.
        return UNKNOWN if ev.tables.published(family, EXTENSIONS, name) else found
    if is_found(found) and not own:
        return found
    standard = from_prelude(ev, path, EXTENSION + name)
    added = _extensions_of(ev, owner, ev.locate(path, extensions), standard is not None)
    if standard and not added:
        added = [_on_receiver(ev, each, owner) for each in options(standard)]
    return union([*own, *(f for f in added if not is_overridden(ev, f, own))]) if added else found


def _extensions_of(ev: Evaluator, owner: Value, visible: Value, is_standard: bool) -> list[Value]:
    """Those of the project's extensions whose receiver is nearest to `owner`."""
    ranked = [
        (_distance(ev, receiver := _receiver_of(ev, each), owner), _erased(receiver), each)
        for each in options(visible)
        if isinstance(each, (Function, Slot)) and each.key and not is_prelude(each.path)
    ]
    if sure := [entry for entry in ranked if entry[0] not in (None, _MISMATCH)]:
        chosen = [entry for entry in sure if entry[0] == min(each[0] or 0 for each in sure)]
    else:
        # The type of `owner` is not known, but the name is in scope and only one type has it.
        chosen = [entry for entry in ranked if entry[0] is None and not is_standard]
        chosen = chosen if all(entry[1] == chosen[0][1] for entry in chosen) else []
    return [_on_receiver(ev, each, owner) for _, _, each in chosen]


def _receiver_of(ev: Evaluator, extension: Function | Slot) -> Value:
    signatures = ev.tables.definition(extension.path, extension.key or "").signatures
    parameters = signatures[0][0] if signatures else ()
    return ev.value(extension.path, parameters[0]) if parameters else UNKNOWN


def _on_receiver(ev: Evaluator, extension: Value, owner: Value) -> Value:
    bindings: Bindings = {}
    if isinstance(extension, (Function, Slot)):
        unify(ev, _receiver_of(ev, extension), owner, bindings)
    return substitute(extension, bindings)


def with_labels(ev: Evaluator, path: str, callee: Value, labels: Sequence[str]) -> Value:
    is_strict = ev.tables.language(path).labels
    if is_strict and isinstance(callee, (Missing, Outside)):  # an extension may add initializers
        added = member(ev, Space(ev.tables.language(path).family, callee.name), CONSTRUCTOR)
        fitting = with_labels(ev, path, added, labels) if is_found(added) else UNKNOWN
        return fitting if is_found(fitting) else callee
    kept: list[Value] = []
    for each in options(callee):
        if isinstance(each, Type) and not each.parameters:
            found = with_labels(ev, path, member(ev, each.of, CONSTRUCTOR, path), labels)
            kept.append(Construction(each.of, (), found))
        elif not (isinstance(each, Function) and each.key and each.signatures):
            kept.append(each)
        elif declared := ev.tables.entry(each.path, each.key, LABELS):
            if signature := aligned(each.signatures[0], declared[1], labels, is_strict):
                kept.append(Function(each.path, each.key, (signature,), each.bindings))
        elif takes(each, len(labels)):
            kept.append(each)
    if is_strict and len(kept) > 1:  # a protocol's requirement stands for its default
        own = [f for f in functions_in(union(kept)) if not _is_in_extension(ev, f)]
        kept = [f for f in kept if f in own or not is_overridden(ev, f, own)]
    return union(kept) if kept else UNKNOWN


def _is_in_extension(ev: Evaluator, function: Function) -> bool:
    return ev.tables.definition(function.path, function.key or "").value != ("unknown",)


def constructors_of(ev: Evaluator, called: Type) -> Value:
    return (
        called.constructors
        if isinstance(called, Construction)
        else member(ev, called.of, CONSTRUCTOR)
    )


def lambda_receiver(ev: Evaluator, function_type: Value) -> Value:
    function = next(iter(options(function_type)))
    if isinstance(function, Function) and function.key is None and len(function.signatures) == 2:
        return parameter_at(ev, function, function.signatures[1], 0)
    return _ABSENT


def _implicit_parameter(ev: Evaluator, path: str, expr: Expr) -> Value:
    function_type = ev.value(path, expr[1])
    ways = signatures_of(ev, function_type)
    has_none = ways and not ways[0][1][0]
    return ev.value(path, expr[2]) if has_none else parameter_type(ev, function_type, 0)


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
                added = _added_to(ev, language.family, base, name)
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
    found = []
    for path, extended, expr in classes.extensions(ev, user, name).get(identity, ()):
        bindings: Bindings = {}
        unify(ev, extended, owner, bindings)
        found.append(substitute(ev.locate(path, expr), bindings))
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


# What a call returns, and what it expects of its arguments


def result_of_call(ev: Evaluator, path: str, expr: Expr) -> Value:
    _, callee, arguments, types = expr
    function = ev.value(path, callee)
    if isinstance(function, Outside) and not ev.tables.language(path).capitals_are_classes:
        return UNKNOWN
    if function is UNKNOWN or isinstance(function, Outside):
        return call_result(ev, function, (), ev.values(path, types))
    if not _depends_on_arguments(ev, function):
        arguments = ()
    given, type_arguments = ev.values(path, arguments), ev.values(path, types)
    if isinstance(function, Union) and is_overloaded(ev, function):
        return _agreed_result(ev, path, function, given, type_arguments)
    return call_result(ev, function, given, type_arguments)


def _agreed_result(
    ev: Evaluator, path: str, callee: Union, arguments: Sequence[Value], types: tuple[Value, ...]
) -> Value:
    """What the overloads that a call may mean all return."""
    functions = functions_in(callee)
    chosen = choose_overloads(ev, path, functions, arguments)[0] if functions else []
    results = [call_result(ev, function, arguments, types) for function in chosen]
    return results[0] if results and results.count(results[0]) == len(results) else UNKNOWN


def _depends_on_arguments(ev: Evaluator, callee: Value) -> bool:
    if isinstance(callee, Type) and isinstance(callee.of, Instance):
        return bool(classes.generic_instance(ev, callee.of.path, callee.of.key).arguments)
    if isinstance(callee, Function) and len(callee.signatures) == 1:
        parameters = callee.signatures[0][0]
        return any(parameter[0] != "unknown" for parameter in parameters)
    return True


def call_result(
    ev: Evaluator, callee: Value, arguments: Sequence[Value], types: tuple[Value, ...] = ()
) -> Value:
    if isinstance(callee, Type):
        return _constructed(ev, callee, arguments, types)
    if isinstance(callee, String):  # one of `_KEEP_A_URL`
        return callee
    if isinstance(callee, Outside):
        # An outside function may hand back one of the project's objects; a class does not.
        return Outside(callee.name, types) if callee.name[:1].isupper() else UNKNOWN
    if isinstance(callee, Union):
        return union([call_result(ev, part, arguments, types) for part in callee.parts])
    fits = best_fits(ev, signatures_of(ev, callee), arguments)
    if not fits:
        return UNKNOWN
    function, signature = fits[0]
    returned = substitute(ev.value(function.path, signature[3]), function.bindings)
    if returned is UNKNOWN or (isinstance(returned, Instance) and not returned.arguments):
        return returned
    declared = ev.values(function.path, signature[4])
    defaults = {n: substitute(v, function.bindings) for n, v in bind(declared, ()).items()}
    bindings = defaults | infer(ev, function, signature, arguments)
    return substitute(returned, bindings | bind(declared[: len(types)], types))


def is_overloaded(ev: Evaluator, callee: Union) -> bool:
    return all(
        isinstance(part, Function) and ev.tables.language(part.path).overloads
        for part in callee.parts
    )


def _constructed(
    ev: Evaluator, callee: Type, arguments: Sequence[Value], types: tuple[Value, ...]
) -> Value:
    made = callee.of
    if not isinstance(made, Instance) or made.arguments:
        return made
    generic = classes.generic_instance(ev, made.path, made.key)
    if types or not generic.arguments:
        return Instance(made.path, made.key, types)
    bindings: Bindings = {}
    constructors = signatures_of(ev, member(ev, generic, CONSTRUCTOR))
    for function, signature in best_fits(ev, constructors, arguments)[:1]:
        bindings = infer(ev, function, signature, arguments)
    return substitute(generic, bindings) if bindings else made


def signatures_of(ev: Evaluator, callee: Value) -> list[tuple[Function, Signature]]:
    """The ways to call a value."""
    callee = upper_bound(callee)
    if isinstance(callee, (Union, Intersection)):
        return [way for part in callee.parts for way in signatures_of(ev, part)]
    if isinstance(callee, (Instance, Record)):
        callee = ev.read(member(ev, callee, CALL))
    elif isinstance(callee, Type):
        callee = constructors_of(ev, callee)
    functions = [option for option in options(callee) if isinstance(option, Function)]
    return [(function, signature) for function in functions for signature in function.signatures]


def expected_argument(ev: Evaluator, path: str, expr: Expr) -> Value:
    _, callee, given, position = expr
    ways = signatures_of(ev, ev.value(path, callee))
    if not ways:
        return UNKNOWN
    arguments = ev.values(path, given)
    expectations = [
        substitute(
            parameter_at(ev, function, signature, position),
            infer(ev, function, signature, arguments),
        )
        for function, signature in best_fits(ev, ways, arguments)
    ]
    return union(filter(is_found, expectations[:3]))


def parameter_type(ev: Evaluator, function_type: Value, position: int) -> Value:
    for function, signature in signatures_of(ev, function_type):
        return parameter_at(ev, function, signature, position)
    return UNKNOWN


def declared_result(ev: Evaluator, function_type: Value) -> Value:
    for function, signature in signatures_of(ev, function_type):
        return substitute(ev.value(function.path, signature[3]), function.bindings)
    return UNKNOWN


def guarded(ev: Evaluator, value: Value, answer: Value, outcome: bool) -> Value:
    if not isinstance(answer, Predicate) or answer.tested is UNKNOWN:
        return value
    return (classes.narrowed if outcome else classes.excluded)(ev, value, answer.tested)


# Matching arguments against parameters

_MAX_NESTING = 4
_POOR_FIT = -100


def parameter_at(ev: Evaluator, function: Function, signature: Signature, position: int) -> Value:
    parameters, _, variadic, _, _ = signature
    if position >= len(parameters):
        if not (variadic and parameters):
            return UNKNOWN
        position = -1
    return substitute(ev.value(function.path, parameters[position]), function.bindings)


def infer(
    ev: Evaluator, function: Function, signature: Signature, arguments: Sequence[Value]
) -> Bindings:
    """The type variables that a call's arguments settle."""
    bindings: Bindings = {}
    for position, argument in enumerate(arguments):
        if argument is not UNKNOWN:
            unify(ev, parameter_at(ev, function, signature, position), argument, bindings)
    return bindings


def unify(ev: Evaluator, declared: Value, given: Value, found: Bindings, depth: int = 0) -> None:
    if given is UNKNOWN or given is NOTHING or isinstance(given, Missing) or depth > _MAX_NESTING:
        return
    if isinstance(declared, Variable):
        # A closure says less of its parameters than the bound `F: Fn(A)` does.
        if declared.name != SELF and not (type(declared.bound) is type(given) is Function):
            found.setdefault(declared.name, given)
        return
    for pair in _corresponding_parts(ev, declared, given):
        unify(ev, *pair, found, depth + 1)


def _corresponding_parts(ev: Evaluator, declared: Value, given: Value) -> list[tuple[Value, Value]]:
    match declared, upper_bound(given):
        case Union(parts), _:
            # In `T | list[T]`, a list is better explained by the second.
            ordered = sorted(parts, key=lambda part: isinstance(part, Variable))
            return [(part, given) for part in ordered]
        case _, Union(parts):
            return [(declared, part) for part in parts]
        case Type(of), Type(given_of):
            return [(of, given_of)]
        case Predicate(tested), Predicate(given_tested):
            return [(tested, given_tested)]
        case Tuple(parts), Tuple(given_parts):
            return list(zip(parts, given_parts, strict=False))
        case Function(), Function() | Type():
            return [(declared_result(ev, declared), call_result(ev, given, ()))]
        case Record(), Record() as record:
            names = [name for name in declared.members if name in record.members]
            return [
                (ev.read(member(ev, declared, n)), ev.read(member(ev, record, n))) for n in names
            ]
        case Instance(arguments=wanted) | Outside(arguments=wanted), _ if wanted:
            viewed = classes.view_as(ev, given, declared)
            if isinstance(viewed, (Instance, Outside)):
                return list(zip(wanted, viewed.arguments, strict=False))
            if isinstance(declared, Instance) and is_prelude(declared.path):
                return [(element(ev, declared), element(ev, given))]
    return []


def best_fits(
    ev: Evaluator, candidates: list[tuple[Function, Signature]], arguments: Sequence[Value]
) -> list[tuple[Function, Signature]]:
    """Those of the overloads that fit the arguments equally well, in their order."""
    if len(candidates) < 2:
        return candidates
    count = len(arguments)
    fitting = [(f, s) for f, s in candidates if s[1] <= count and (s[2] or count <= len(s[0]))]
    if len(fitting) < 2:
        return fitting or candidates
    scores = [_score(ev, function, signature, arguments) for function, signature in fitting]
    return [fit for fit, score in zip(fitting, scores, strict=True) if score == max(scores)]


def _score(
    ev: Evaluator, function: Function, signature: Signature, arguments: Sequence[Value]
) -> int:
    fits = (
        _fit(ev, parameter_at(ev, function, signature, position), argument)
        for position, argument in enumerate(arguments)
    )
    return 2 * sum(fits) - signature[2]


def _fit(ev: Evaluator, declared: Value, given: Value) -> int:
    given = upper_bound(given)
    if isinstance(declared, Union) or isinstance(given, Union):
        return max(_fit(ev, d, g) for d in options(declared) for g in options(given))
    if isinstance(declared, (Function, Type)):
        if isinstance(given, (Function, Type)):
            return 2
        return _POOR_FIT if isinstance(given, Instance) or is_literal(given) else 0
    if not isinstance(declared, (Instance, Outside)):
        return 0
    viewed = classes.view_as(ev, given, declared)
    if viewed is not None:
        return 3 if viewed is given else 2
    if isinstance(declared, Outside) or not isinstance(given, (Instance, Outside)):
        return 0
    if ev.tables.definition(declared.path, declared.key).kind == "interface":
        return -1  # it may still fit by its shape
    return _POOR_FIT if isinstance(given, Instance) or given.name else 0


def is_overridden(ev: Evaluator, inherited: Value, nearer: Sequence[Value]) -> bool:
    return any(has_same_parameters(ev, inherited, function) for function in nearer)


def has_same_parameters(ev: Evaluator, one: Value, other: Value, exactly: bool = False) -> bool:
    """Unless `exactly`, a type variable or a type that is not known matches any other."""
    if not (isinstance(one, Function) and isinstance(other, Function)):
        return False
    if not (one.signatures and other.signatures):
        return True
    if ev.tables.language(one.path).labels and _labels_of(ev, one) != _labels_of(ev, other):
        return False
    first, second = one.signatures[0], other.signatures[0]
    pairs = (
        (_erased(parameter_at(ev, one, first, i)), _erased(parameter_at(ev, other, second, i)))
        for i in range(len(first[0]))
    )
    return len(first[0]) == len(second[0]) and all(
        a == b or (not exactly and UNKNOWN in (a, b)) for a, b in pairs
    )


def _labels_of(ev: Evaluator, function: Function) -> list[str]:
    declared = ev.tables.entry(function.path, function.key or "", LABELS)
    return [label for label, _, _ in declared[1]] if declared else []


def _erased(value: Value) -> Value:
    match value:
        case Instance():
            return Instance(value.path, value.key)
        case Outside():
            return Outside(value.name, tuple(map(_erased, value.arguments)))
        case Union(parts):
            return union(map(_erased, parts))
    return UNKNOWN


# Choosing among overloads that are symbols of their own. One is the known callee only when what
# is known of the arguments rules the others out

# How far an argument is from a parameter. None stands for a distance that is not known.
_EXACT = 0
_NARROWING = 40
_GENERIC = 50
_ANYTHING = 60
_MISMATCH = 100

_ARRAY = "type []"
_NUMBERS = [f"type {n}" for n in ("byte", "short", "char", "int", "long", "float", "double")]
_VALUES = frozenset({*_NUMBERS, "type bool", "type boolean"})
_TEXT = frozenset({"type string", "type String"})
# No other type can be passed as one of these, nor one of these as another.
_SEALED = _VALUES | _TEXT | {_ARRAY, "type *"}
_OBJECTS = ("type object", "type Object")


class _Candidate(NamedTuple):
    function: Function
    parameters: list[Value]  # one for each argument
    distances: list[int | None]
    slack: int  # 0 if the arguments just fill the parameters, 1 with defaults, 2 if variadic
    is_generic: bool = False


def choose_overloads(
    ev: Evaluator, caller: str, functions: Sequence[Function], arguments: Sequence[Value] | None
) -> tuple[list[Function], bool]:
    """The functions that the call may mean, and whether it is known to call each of them."""
    distinct = list({(function.path, function.key): function for function in functions}.values())
    if arguments is not None:
        distinct, fits = _best(ev, distinct, arguments)
        if not fits:
            return distinct, False
    first, *others = distinct
    if not all(_are_twins(ev, first, other) for other in others):
        return distinct, False
    paths = nearest(caller, [function.path for function in distinct])
    distinct = [function for function in distinct if function.path in paths]
    return distinct, _is_each_called(ev, caller, distinct, arguments is not None)


def _is_each_called(ev: Evaluator, caller: str, twins: list[Function], is_plain: bool) -> bool:
    """Whether every one of a function's nearest definitions is the callee in some build.

    A plain call is one that stands in no macro and under no `#if`.
    """
    path, key = twins[0].path, twins[0].key or ""
    language = ev.tables.language(path)
    if key[1:] in language.builtins and path != caller:
        return False  # a stand-in, for the platforms whose library lacks it
    if len(twins) == 1:
        return True
    if all(twin.path == path for twin in twins):  # the branches of an `#if`
        return ev.tables.definition(path, key).kind in ("function", "macro")
    # A folder for each platform. Files side by side say nothing of which go with the caller.
    folders = {posixpath.dirname(each) for each in {caller, *(twin.path for twin in twins)}}
    is_apart = len(folders) == len({twin.path for twin in twins}) + 1
    return is_apart and is_plain and language.family == "c"


def functions_in(callee: Value) -> list[Function]:
    return [each for each in options(callee) if isinstance(each, Function) and each.key]


def _with_type_parameters(callee: Value, count: int) -> Value:
    fitting = [f for f in functions_in(callee) if f.signatures and len(f.signatures[0][4]) == count]
    return union(fitting) if fitting else callee


def _are_twins(ev: Evaluator, one: Function, other: Function) -> bool:
    if one.path == other.path and ev.tables.entry(one.path, one.key or "", LABELS):
        return False  # they differ in what the call leaves out, or in their results
    is_c = one.path.endswith(".c") and other.path.endswith(".c")
    return is_c or has_same_parameters(ev, one, other, exactly=True)


def _best(
    ev: Evaluator, functions: list[Function], arguments: Sequence[Value]
) -> tuple[list[Function], bool]:
    fitting = [function for function in functions if takes(function, len(arguments))]
    if len(fitting) < 2:
        return fitting or functions, bool(fitting) and not _refuses(ev, fitting[0], arguments)
    candidates = [_candidate(ev, function, arguments) for function in fitting]
    viable = [each for each in candidates if _MISMATCH not in each.distances]
    if not viable:
        return fitting, len(fitting) == 1
    if any(each.slack == 0 for each in viable):
        viable = [each for each in viable if each.slack != 1]
    best = [each for each in viable if not any(_beats(other, each) for other in viable)]
    return [each.function for each in best or viable], True


def _refuses(ev: Evaluator, function: Function, arguments: Sequence[Value]) -> bool:
    """Whether text is given for a number, so that the call is to an overload that is not ours."""
    return any(
        _type_name(argument) in _TEXT
        and _type_name(parameter_at(ev, function, signature, position)) in _VALUES
        for signature in function.signatures
        for position, argument in enumerate(arguments)
    )


def takes(function: Function, count: int) -> bool:
    if not function.signatures:  # a macro
        return True
    parameters, required, variadic, _, _ = function.signatures[0]
    return required <= count and (variadic or count <= len(parameters))


def _candidate(ev: Evaluator, function: Function, arguments: Sequence[Value]) -> _Candidate:
    if not function.signatures:
        return _Candidate(function, list(arguments), [None] * len(arguments), 0)
    signature = function.signatures[0]
    parameters = [
        parameter_at(ev, function, signature, position) for position in range(len(arguments))
    ]
    distances = [_distance(ev, *pair) for pair in zip(parameters, arguments, strict=True)]
    slack = 2 if signature[2] else int(len(signature[0]) > len(arguments))
    if signature[2] and len(arguments) == len(signature[0]) and _type_name(arguments[-1]) == _ARRAY:
        # An array can stand for all the remaining arguments.
        whole = Outside(_ARRAY, (parameters[-1],))
        if (distance := _distance(ev, whole, arguments[-1])) != _MISMATCH:
            parameters[-1], distances[-1], slack = whole, distance, 0
    for position, parameter in enumerate(parameters):
        # `f(T, T)` may not fit two arguments of different types.
        earlier = arguments[parameters.index(parameter)]
        if isinstance(parameter, Variable) and _type_name(earlier) != _type_name(
            arguments[position]
        ):
            distances[position] = None
    return _Candidate(function, parameters, distances, slack, bool(signature[4]))


def _beats(one: _Candidate, other: _Candidate) -> bool:
    is_closer = (one.slack, one.is_generic) < (other.slack, other.is_generic)
    for position, mine in enumerate(one.distances):
        theirs = other.distances[position]
        if one.parameters[position] == other.parameters[position]:
            continue
        if mine is None or (mine != _EXACT if theirs is None else mine > theirs):
            return False
        is_closer |= mine != theirs
    return is_closer


def _distance(ev: Evaluator, declared: Value, given: Value) -> int | None:
    if isinstance(given, Union):
        distances = {_distance(ev, declared, part) for part in given.parts}
        return distances.pop() if len(distances) == 1 else None
    given, wanted = upper_bound(given), _type_name(declared)
    if isinstance(declared, Function) and isinstance(given, Function) and given.key is None:
        counts = [len(signature[0]) for signature in declared.signatures]
        return None if not counts or any(takes(given, n) for n in counts) else _MISMATCH
    if given is NOTHING or isinstance(given, Function):
        return _MISMATCH if wanted in (_VALUES if given is NOTHING else _SEALED) else None
    if not _type_name(given):
        return None
    if wanted in _OBJECTS:
        return _EXACT if _type_name(given) in _OBJECTS else _ANYTHING
    if isinstance(declared, Variable):
        return _GENERIC
    if isinstance(declared, Function):
        return _MISMATCH if _type_name(given) in _SEALED else None
    if not wanted:
        return None
    line = [given]
    if isinstance(given, Instance):
        line += [ancestor.value for ancestor in classes.lineage(ev, given)[1:]]
    for steps, base in enumerate(line):
        if _type_name(base) == wanted:
            return _between_contents(ev, declared, base, min(steps, _NARROWING - 1))
    return _conversion(ev, declared, given, line)


def _between_contents(ev: Evaluator, declared: Value, given: Value, distance: int) -> int | None:
    """Two arrays or pointers are as far apart as what they hold."""
    if isinstance(declared, Outside) and isinstance(given, Outside) and declared.name in _SEALED:
        for inner, held in zip(declared.arguments, given.arguments, strict=False):
            return None if _type_name(inner) == "type void" else _distance(ev, inner, held)
    return distance


def _conversion(ev: Evaluator, declared: Value, given: Value, line: list[Value]) -> int | None:
    """The distance to a type that is not among the argument's ancestors, as far as they show."""
    wanted, name = _type_name(declared), _type_name(given)
    if wanted in _NUMBERS and name in _NUMBERS:
        steps = _NUMBERS.index(wanted) - _NUMBERS.index(name)
        return steps if steps > 0 else _NARROWING
    if isinstance(declared, Instance) and not is_prelude(declared.path):
        # In C++, a constructor converts whatever it takes.
        converts = ev.tables.language(declared.path).family == "c" and name not in _VALUES
        return None if converts and not isinstance(given, Instance) else _MISMATCH
    if wanted in _SEALED:
        if name == "type *" and wanted == "type string":
            return 1
        return _MISMATCH if name in _SEALED or isinstance(given, Instance) else None
    if name == _ARRAY and isinstance(declared, Instance):
        # Unlike C#'s, the JVM's arrays are no collections.
        return _MISMATCH if ev.tables.language(declared.path).family == "java" else None
    if not all(isinstance(base, Instance) for base in line):
        return _MISMATCH if name in _VALUES and _is_standard(declared) else None
    # The prelude leaves out most of what its classes implement.
    is_partly_seen = any(_is_standard(base) and _type_name(base) != "type Root" for base in line)
    return None if is_partly_seen and not _is_standard(declared) else _MISMATCH


def _is_standard(value: Value) -> bool:
    return isinstance(value, Instance) and is_prelude(value.path)


def _type_name(value: Value) -> str:
    """What identifies a type. Empty for any other value, such as an outside object's field."""
    if isinstance(value, Instance):
        is_standard = is_prelude(value.path)
        return f"type {value.key[1:]}" if is_standard else f"{value.path} {value.key}"
    return value.name if isinstance(value, Outside) and value.name.startswith("type ") else ""


def _one(apply: Callable[[Evaluator, Value], Value]) -> Callable[[Evaluator, str, Expr], Value]:
    return lambda ev, path, expr: apply(ev, ev.value(path, expr[1]))


def _two(
    apply: Callable[[Evaluator, Value, Value], Value],
) -> Callable[[Evaluator, str, Expr], Value]:
    return lambda ev, path, expr: apply(ev, ev.value(path, expr[1]), ev.value(path, expr[2]))


_FORMS: dict[str, Callable[[Evaluator, str, Expr], Value]] = {
    "unknown": lambda ev, path, e: UNKNOWN,
    "outside": lambda ev, path, e: OUTSIDE,
    "nothing": lambda ev, path, e: NOTHING,
    "symbol": Evaluator._symbol,
    "part": Evaluator._symbol,
    "generic": lambda ev, path, e: _with_type_parameters(ev.locate(path, e[1]), e[2]),
    "labelled": lambda ev, path, e: with_labels(ev, path, ev.locate(path, e[1]), e[2]),
    "receiver": _one(lambda_receiver),
    "implicit_parameter": _implicit_parameter,
    "as_method": Evaluator._as_method,
    "module": Evaluator._module,
    "this": Evaluator._this,
    "first": Evaluator._first,
    "first_member": Evaluator._first_member,
    "class_of": Evaluator._class_of,
    "nearest": Evaluator._nearest,
    "string": Evaluator._string,
    "router": Evaluator._router,
    "top": lambda ev, path, e: top(ev, path, e[1]),
    "prelude": lambda ev, path, e: from_prelude(ev, path, e[1]) or Outside(e[1]),
    "space": lambda ev, path, e: Space(ev.tables.language(path).family, e[1]),
    "member": lambda ev, path, e: ev.member_of(path, e)[1],
    "call": lambda ev, path, e: ev._by_identity(path, e, result_of_call),
    "expected": lambda ev, path, e: ev._by_identity(path, e, expected_argument),
    "parameter": lambda ev, path, e: parameter_type(ev, ev.value(path, e[1]), e[2]),
    "result": _one(declared_result),
    "instance": lambda ev, path, e: classes.instance(
        ev, ev.value(path, e[1]), ev.values(path, e[2])
    ),
    "parent": lambda ev, path, e: Super(classes.generic_instance(ev, path, e[1])),
    "variable": lambda ev, path, e: Variable(e[1], ev.value(path, e[2]), ev.value(path, e[3])),
    "alias": lambda ev, path, e: Type(ev.value(path, e[1]), ev.values(path, e[2])),
    "union": lambda ev, path, e: union([ev.locate(path, option) for option in e[1]]),
    "intersection": lambda ev, path, e: Intersection(ev.values(path, e[1])),
    "tuple": lambda ev, path, e: Tuple(ev.values(path, e[1])),
    "record": lambda ev, path, e: Record(path, e[1], {}),
    "function": lambda ev, path, e: Function(path, None, e[1], {}),
    "predicate": lambda ev, path, e: Predicate(ev.value(path, e[1])),
    "narrowed": _two(classes.narrowed),
    "excluded": _two(classes.excluded),
    "assigned": _two(classes.assigned),
    "guarded": lambda ev, path, e: guarded(ev, ev.value(path, e[1]), ev.value(path, e[2]), e[3]),
    "element": _one(element),
    "item": lambda ev, path, e: item(ev, ev.value(path, e[1]), e[2]),
    "awaited": _one(lambda ev, value: unwrapped(ev, value, AWAITED)),
}
