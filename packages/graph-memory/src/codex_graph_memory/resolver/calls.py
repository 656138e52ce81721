"""What a call returns, and what it expects of its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..expressions import Expr, Signature
from ..facts import CALL, CONSTRUCTOR
from . import classes, inference, members, overloads
from .values import (
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Intersection,
    Outside,
    Predicate,
    Record,
    Type,
    Union,
    Value,
    bind,
    is_found,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator


def result_of_call(ev: Evaluator, path: str, expr: Expr) -> Value:
    _, callee, arguments, types = expr
    function = ev.value(path, callee)
    if isinstance(function, Outside) and not ev.tables.language(path).capitals_are_classes:
        return UNKNOWN
    if function is UNKNOWN or isinstance(function, Outside):
        return result(ev, function, (), ev.values(path, types))
    if not _depends_on_arguments(ev, function):
        arguments = ()
    given, type_arguments = ev.values(path, arguments), ev.values(path, types)
    if isinstance(function, Union) and is_overloaded(ev, function):
        return _agreed_result(ev, path, function, given, type_arguments)
    return result(ev, function, given, type_arguments)


def _agreed_result(
    ev: Evaluator, path: str, callee: Union, arguments: Sequence[Value], types: tuple[Value, ...]
) -> Value:
    """What the overloads that a call may mean all return."""
    functions = overloads.functions_in(callee)
    chosen = overloads.choose(ev, path, functions, arguments)[0] if functions else []
    results = [result(ev, function, arguments, types) for function in chosen]
    return results[0] if results and results.count(results[0]) == len(results) else UNKNOWN


def _depends_on_arguments(ev: Evaluator, callee: Value) -> bool:
    if isinstance(callee, Type) and isinstance(callee.of, Instance):
        return bool(classes.generic_instance(ev, callee.of.path, callee.of.key).arguments)
    if isinstance(callee, Function) and len(callee.signatures) == 1:
        parameters = callee.signatures[0][0]
        return any(parameter[0] != "unknown" for parameter in parameters)
    return True


def result(
    ev: Evaluator, callee: Value, arguments: Sequence[Value], types: tuple[Value, ...] = ()
) -> Value:
    if isinstance(callee, Type):
        return _constructed(ev, callee, arguments, types)
    if isinstance(callee, Outside):
        # An outside function may hand back one of the project's objects; a class does not.
        return Outside(callee.name, types) if callee.name[:1].isupper() else UNKNOWN
    if isinstance(callee, Union):
        return union([result(ev, part, arguments, types) for part in callee.parts])
    fits = inference.best_fits(ev, signatures(ev, callee), arguments)
    if not fits:
        return UNKNOWN
    function, signature = fits[0]
    returned = substitute(ev.value(function.path, signature[3]), function.bindings)
    if returned is UNKNOWN or (isinstance(returned, Instance) and not returned.arguments):
        return returned
    declared = ev.values(function.path, signature[4])
    defaults = {n: substitute(v, function.bindings) for n, v in bind(declared, ()).items()}
    bindings = defaults | inference.infer(ev, function, signature, arguments)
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
    constructors = signatures(ev, members.member(ev, generic, CONSTRUCTOR))
    for function, signature in inference.best_fits(ev, constructors, arguments)[:1]:
        bindings = inference.infer(ev, function, signature, arguments)
    return substitute(generic, bindings) if bindings else made


def signatures(ev: Evaluator, callee: Value) -> list[tuple[Function, Signature]]:
    """The ways to call a value."""
    callee = upper_bound(callee)
    if isinstance(callee, (Union, Intersection)):
        return [way for part in callee.parts for way in signatures(ev, part)]
    if isinstance(callee, (Instance, Record)):
        callee = ev.read(members.member(ev, callee, CALL))
    elif isinstance(callee, Type):
        callee = members.member(ev, callee.of, CONSTRUCTOR)
    functions = [option for option in options(callee) if isinstance(option, Function)]
    return [(function, signature) for function in functions for signature in function.signatures]


def expected_argument(ev: Evaluator, path: str, expr: Expr) -> Value:
    _, callee, given, position = expr
    ways = signatures(ev, ev.value(path, callee))
    if not ways:
        return UNKNOWN
    arguments = ev.values(path, given)
    expectations = [
        substitute(
            inference.parameter_at(ev, function, signature, position),
            inference.infer(ev, function, signature, arguments),
        )
        for function, signature in inference.best_fits(ev, ways, arguments)
    ]
    return union(filter(is_found, expectations[:3]))


def parameter(ev: Evaluator, function_type: Value, position: int) -> Value:
    for function, signature in signatures(ev, function_type):
        return inference.parameter_at(ev, function, signature, position)
    return UNKNOWN


def declared_result(ev: Evaluator, function_type: Value) -> Value:
    for function, signature in signatures(ev, function_type):
        return substitute(ev.value(function.path, signature[3]), function.bindings)
    return UNKNOWN


def guarded(ev: Evaluator, value: Value, answer: Value, outcome: bool) -> Value:
    if not isinstance(answer, Predicate) or answer.tested is UNKNOWN:
        return value
    return (classes.narrowed if outcome else classes.excluded)(ev, value, answer.tested)
