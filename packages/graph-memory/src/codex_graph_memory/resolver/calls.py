"""What a call returns, and what it expects of its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..expressions import Expr, Signature
from ..facts import CALL, CONSTRUCTOR, is_prelude
from . import classes
from .members import constructors_of, element, member
from .overloads import best_fits, choose_overloads, is_overloaded, parameter_at
from .values import (
    NOTHING,
    SELF,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Intersection,
    Missing,
    Outside,
    Predicate,
    Record,
    String,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    bind,
    functions_in,
    is_found,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

_MAX_NESTING = 4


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
    if isinstance(callee, String):  # a method that leaves a URL as it is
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


# Inferring type variables from arguments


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
