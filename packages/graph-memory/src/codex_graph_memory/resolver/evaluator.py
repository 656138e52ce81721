"""Evaluates expressions on behalf of one file.

For `repo.load(key).save`, it looks `repo` up and finds `load` in its class (`members.py`), picks
the overload that fits `key` (`overloads.py`), fills in the type variables of what that returns
(`calls.py`), and looks `save` up there. Each step evaluates further expressions, so each takes the
evaluator.

Cycles and depth limits cut evaluation short, so a cache shared between files would make the
outcome depend on their order. What files do share is worked out by an evaluator of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from ..expressions import HOLE, Expr
from ..facts import AWAITED, CLASS_KINDS, HIDDEN
from ..languages import language_name
from . import calls, classes, labels, members, overloads
from .tables import Tables
from .values import (
    NOTHING,
    OUTSIDE,
    SELF,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Intersection,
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
    closest,
    first_found,
    strings_in,
    substitute,
    union,
)

T = TypeVar("T")

_MAX_DEPTH = 60
_MAX_STRING = 500
_MAX_STRINGS = 8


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
            if len(expr) == 3:
                found = owner, members.member(self, owner, expr[2], path)
            else:  # made by `expressions.selected`
                found = owner, labels.select(self, path, owner, expr)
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

    def applied_to(self, extension: Value, extended: Value, owner: Value) -> Value:
        """An extension of the type `extended`, with the type variables that `owner` settles."""
        bindings: Bindings = {}
        calls.unify(self, extended, owner, bindings)
        return substitute(extension, bindings)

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
        return first_found(self.locate(path, option) for option in expr[1])

    def _first_member(self, path: str, expr: Expr) -> Value:
        owner = self.value(path, expr[1])
        return first_found(members.member(self, owner, name, path) for name in expr[2])

    def _nearest(self, path: str, expr: Expr) -> Value:
        return closest(path, self.locate(path, expr[1]))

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
    "generic": lambda ev, path, e: overloads.with_type_parameters(ev.locate(path, e[1]), e[2]),
    "labelled": lambda ev, path, e: labels.with_labels(ev, path, ev.locate(path, e[1]), e[2]),
    "receiver": _one(labels.lambda_receiver),
    "implicit_parameter": labels.implicit_parameter,
    "as_method": Evaluator._as_method,
    "module": Evaluator._module,
    "this": Evaluator._this,
    "first": Evaluator._first,
    "first_member": Evaluator._first_member,
    "class_of": Evaluator._class_of,
    "nearest": Evaluator._nearest,
    "string": Evaluator._string,
    "router": Evaluator._router,
    "top": lambda ev, path, e: members.top(ev, path, e[1]),
    "prelude": lambda ev, path, e: members.from_prelude(ev, path, e[1]) or Outside(e[1]),
    "space": lambda ev, path, e: Space(ev.tables.language(path).family, e[1]),
    "member": lambda ev, path, e: ev.member_of(path, e)[1],
    "call": lambda ev, path, e: ev._by_identity(path, e, calls.result_of_call),
    "expected": lambda ev, path, e: ev._by_identity(path, e, calls.expected_argument),
    "parameter": lambda ev, path, e: calls.parameter_type(ev, ev.value(path, e[1]), e[2]),
    "result": _one(calls.declared_result),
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
    "guarded": lambda ev, path, e: classes.guarded(
        ev, ev.value(path, e[1]), ev.value(path, e[2]), e[3]
    ),
    "element": _one(members.element),
    "item": lambda ev, path, e: members.item(ev, ev.value(path, e[1]), e[2]),
    "awaited": _one(lambda ev, value: members.unwrapped(ev, value, AWAITED)),
}
