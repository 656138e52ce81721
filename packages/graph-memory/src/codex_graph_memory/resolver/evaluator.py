"""Evaluates expressions on behalf of one file.

Cycles and depth limits cut evaluation short, so a memory shared between files would make the
outcome depend on their order. What files do share is worked out by an evaluator of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from ..expressions import Expr
from ..facts import AWAITED, CLASS_KINDS, HIDDEN
from ..languages import language_name
from . import calls, classes, contents, members, overloads
from .tables import Tables
from .values import (
    NOTHING,
    OUTSIDE,
    SELF,
    UNKNOWN,
    Function,
    Instance,
    Intersection,
    Missing,
    Namespace,
    Outside,
    Predicate,
    Record,
    Slot,
    Space,
    Super,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    is_found,
    substitute,
    union,
)

T = TypeVar("T")

_MAX_DEPTH = 60


class Evaluator:
    def __init__(self, tables: Tables, user: str | None) -> None:
        self.tables = tables
        self._user = user
        self._memory: dict[Hashable, Any] = {}
        self._kept: list[object] = []
        self._depth = 0

    def once(self, key: Hashable, cut: T, work: Callable[..., T], *arguments: Any) -> T:
        """`work(self, *arguments)`, remembered. Where it needs its own result, that is `cut`."""
        result: T | None = self._memory.get(key)
        if result is not None:
            return result
        if self._depth >= _MAX_DEPTH:
            return cut
        self._memory[key] = cut
        self._depth += 1
        try:
            result = self._memory[key] = work(self, *arguments)
        finally:
            self._depth -= 1
        return result

    def once_for_all(self, path: str, cut: T, work: Callable[..., T], *arguments: str) -> T:
        """Like `once` with `path` as the first argument, but shared with other files."""
        key = (work, path, *arguments)
        result: T | None = self._memory.get(key)
        if result is None:
            if self._user is None or path == self._user:
                return self.once(key, cut, work, path, *arguments)
            result = self._memory[key] = self.tables.cached(_afresh, cut, *key)
        return result

    def keep(self, remembered: object) -> None:
        """Hold on to an object whose id is in a key of `once`, so that no other gets that id."""
        self._kept.append(remembered)

    def value(self, path: str, expr: Expr) -> Value:
        found = _FORMS[expr[0]](self, path, expr)
        return self.read(found) if type(found) is Slot or type(found) is Union else found

    def values(self, path: str, exprs: Iterable[Expr]) -> tuple[Value, ...]:
        return tuple([self.value(path, expr) for expr in exprs])

    def locate(self, path: str, expr: Expr) -> Value:
        """Like `value`, but stops at a variable, property or alias instead of reading it."""
        return _FORMS[expr[0]](self, path, expr)

    def read(self, found: Value) -> Value:
        if isinstance(found, Slot):
            held = self.once(("slot", found.path, found.key), UNKNOWN, Evaluator._held, found)
            return substitute(held, found.bindings)
        if isinstance(found, Union):
            return union(self.read(part) for part in found.parts)
        return found

    def module(self, path: str) -> Value:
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
        found = self.tables.module(path, expr[1])
        return self.module(found) if isinstance(found, str) else self.locate(path, found)

    def _this(self, path: str, expr: Expr) -> Value:
        return Variable(SELF, classes.generic_instance(self, path, expr[1]))

    def _first(self, path: str, expr: Expr) -> Value:
        return _first_found(self.locate(path, option) for option in expr[1])

    def _first_member(self, path: str, expr: Expr) -> Value:
        owner = self.value(path, expr[1])
        return _first_found(members.member(self, owner, name, path) for name in expr[2])

    def _class_of(self, path: str, expr: Expr) -> Value:
        of = self.value(path, expr[1])
        return of if of is UNKNOWN or isinstance(of, Outside) else Type(of)

    def _by_identity(
        self, path: str, expr: Expr, work: Callable[[Evaluator, str, Expr], Value]
    ) -> Value:
        # A local variable repeats its expression at every use, and hashing that would cost as
        # much as evaluating it.
        self.keep(expr)
        return self.once((path, id(expr)), UNKNOWN, work, path, expr)


def _afresh(tables: Tables, cut: T, work: Callable[..., T], path: str, *arguments: str) -> T:
    return Evaluator(tables, None).once_for_all(path, cut, work, *arguments)


def _first_found(candidates: Iterable[Value]) -> Value:
    best: Value | None = None
    for found in candidates:
        if is_found(found):
            return found
        if best is None or (isinstance(best, Missing) and not isinstance(found, Missing)):
            best = found
    return best or UNKNOWN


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
    "generic": lambda ev, path, e: overloads.generic(ev.locate(path, e[1]), e[2]),
    "as_method": Evaluator._as_method,
    "module": Evaluator._module,
    "this": Evaluator._this,
    "first": Evaluator._first,
    "first_member": Evaluator._first_member,
    "class_of": Evaluator._class_of,
    "top": lambda ev, path, e: members.top(ev, path, e[1]),
    "prelude": lambda ev, path, e: members.from_prelude(ev, path, e[1]) or Outside(e[1]),
    "space": lambda ev, path, e: Space(ev.tables.language(path).family, e[1]),
    "member": lambda ev, path, e: members.member(ev, ev.value(path, e[1]), e[2], path),
    "call": lambda ev, path, e: ev._by_identity(path, e, calls.result_of_call),
    "expected": lambda ev, path, e: ev._by_identity(path, e, calls.expected_argument),
    "parameter": lambda ev, path, e: calls.parameter(ev, ev.value(path, e[1]), e[2]),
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
    "guarded": lambda ev, path, e: calls.guarded(
        ev, ev.value(path, e[1]), ev.value(path, e[2]), e[3]
    ),
    "element": _one(contents.element),
    "item": lambda ev, path, e: contents.item(ev, ev.value(path, e[1]), e[2]),
    "awaited": _one(lambda ev, value: contents.unwrapped(ev, value, AWAITED)),
}
