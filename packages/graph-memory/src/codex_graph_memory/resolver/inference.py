"""Matching arguments against parameters: type variables, and the choice between overloads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..expressions import Signature
from . import calls, classes, contents, members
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
    Predicate,
    Record,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    is_prelude,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

_MAX_NESTING = 4
_MISMATCH = -100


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
        if declared.name != SELF:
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
            return [(calls.declared_result(ev, declared), calls.result(ev, given, ()))]
        case Record(), Record() as record:
            names = [name for name in declared.members if name in record.members]
            return [
                (ev.read(members.member(ev, declared, n)), ev.read(members.member(ev, record, n)))
                for n in names
            ]
        case Instance(arguments=wanted) | Outside(arguments=wanted), _ if wanted:
            viewed = classes.view_as(ev, given, declared)
            if isinstance(viewed, (Instance, Outside)):
                return list(zip(wanted, viewed.arguments, strict=False))
            if isinstance(declared, Instance) and is_prelude(declared.path):
                return [(contents.element(ev, declared), contents.element(ev, given))]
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
        return _MISMATCH if isinstance(given, Instance) or given is OUTSIDE else 0
    if not isinstance(declared, (Instance, Outside)):
        return 0
    viewed = classes.view_as(ev, given, declared)
    if viewed is not None:
        return 3 if viewed is given else 2
    if isinstance(declared, Outside) or not isinstance(given, (Instance, Outside)):
        return 0
    if ev.tables.definition(declared.path, declared.key).kind == "interface":
        return -1  # it may still fit by its shape
    return _MISMATCH if isinstance(given, Instance) or given.name else 0


def is_overridden(ev: Evaluator, inherited: Value, nearer: Sequence[Value]) -> bool:
    return any(has_same_parameters(ev, inherited, function) for function in nearer)


def has_same_parameters(ev: Evaluator, one: Value, other: Value, exactly: bool = False) -> bool:
    """Unless `exactly`, a type variable or a type that is not known matches any other."""
    if not (isinstance(one, Function) and isinstance(other, Function)):
        return False
    if not (one.signatures and other.signatures):
        return True
    first, second = one.signatures[0], other.signatures[0]
    pairs = (
        (_erased(parameter_at(ev, one, first, i)), _erased(parameter_at(ev, other, second, i)))
        for i in range(len(first[0]))
    )
    return len(first[0]) == len(second[0]) and all(
        a == b or (not exactly and UNKNOWN in (a, b)) for a, b in pairs
    )


def _erased(value: Value) -> Value:
    match value:
        case Instance():
            return Instance(value.path, value.key)
        case Outside():
            return Outside(value.name, tuple(map(_erased, value.arguments)))
        case Union(parts):
            return union(map(_erased, parts))
    return UNKNOWN
