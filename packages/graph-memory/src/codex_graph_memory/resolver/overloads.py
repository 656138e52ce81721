"""Choosing among functions of one name, in the languages where each is a symbol of its own.

A function is the known callee only when what is known of the arguments rules its rivals out.
"""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..languages.base import nearest
from . import classes, inference
from .values import (
    NOTHING,
    Function,
    Instance,
    Outside,
    Union,
    Value,
    Variable,
    is_prelude,
    options,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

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


def choose(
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


def generic(callee: Value, count: int) -> Value:
    fitting = [f for f in functions_in(callee) if f.signatures and len(f.signatures[0][4]) == count]
    return union(fitting) if fitting else callee


def _are_twins(ev: Evaluator, one: Function, other: Function) -> bool:
    is_c = one.path.endswith(".c") and other.path.endswith(".c")
    return is_c or inference.has_same_parameters(ev, one, other, exactly=True)


def _best(
    ev: Evaluator, functions: list[Function], arguments: Sequence[Value]
) -> tuple[list[Function], bool]:
    fitting = [function for function in functions if _takes(function, len(arguments))]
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
        _name(argument) in _TEXT
        and _name(inference.parameter_at(ev, function, signature, position)) in _VALUES
        for signature in function.signatures
        for position, argument in enumerate(arguments)
    )


def _takes(function: Function, count: int) -> bool:
    if not function.signatures:  # a macro
        return True
    parameters, required, variadic, _, _ = function.signatures[0]
    return required <= count and (variadic or count <= len(parameters))


def _candidate(ev: Evaluator, function: Function, arguments: Sequence[Value]) -> _Candidate:
    if not function.signatures:
        return _Candidate(function, list(arguments), [None] * len(arguments), 0)
    signature = function.signatures[0]
    parameters = [
        inference.parameter_at(ev, function, signature, position)
        for position in range(len(arguments))
    ]
    distances = [_distance(ev, *pair) for pair in zip(parameters, arguments, strict=True)]
    if signature[2] and len(arguments) == len(signature[0]) and _name(arguments[-1]) == _ARRAY:
        distances[-1] = None  # an array can stand for all the remaining arguments
    for position, parameter in enumerate(parameters):
        # `f(T, T)` may not fit two arguments of different types.
        earlier = arguments[parameters.index(parameter)]
        if isinstance(parameter, Variable) and _name(earlier) != _name(arguments[position]):
            distances[position] = None
    slack = 2 if signature[2] else int(len(signature[0]) > len(arguments))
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
    given, wanted = upper_bound(given), _name(declared)
    if given is NOTHING or isinstance(given, Function):
        return _MISMATCH if wanted in (_VALUES if given is NOTHING else _SEALED) else None
    if not _name(given):
        return None
    if wanted in _OBJECTS:
        return _EXACT if _name(given) in _OBJECTS else _ANYTHING
    if isinstance(declared, Variable):
        return _GENERIC
    if isinstance(declared, Function):
        return _MISMATCH if _name(given) in _SEALED else None
    if not wanted:
        return None
    line = [given]
    if isinstance(given, Instance):
        line += [ancestor.value for ancestor in classes.lineage(ev, given)[1:]]
    for steps, base in enumerate(line):
        if _name(base) == wanted:
            return _between_contents(ev, declared, base, min(steps, _NARROWING - 1))
    return _conversion(ev, declared, given, line)


def _between_contents(ev: Evaluator, declared: Value, given: Value, distance: int) -> int | None:
    """Two arrays or pointers are as far apart as what they hold."""
    if isinstance(declared, Outside) and isinstance(given, Outside) and declared.name in _SEALED:
        for inner, held in zip(declared.arguments, given.arguments, strict=False):
            return None if _name(inner) == "type void" else _distance(ev, inner, held)
    return distance


def _conversion(ev: Evaluator, declared: Value, given: Value, line: list[Value]) -> int | None:
    """The distance to a type that is not among the argument's ancestors, as far as they show."""
    wanted, name = _name(declared), _name(given)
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
    if not all(isinstance(base, Instance) for base in line):
        return _MISMATCH if name in _VALUES and _is_standard(declared) else None
    # The prelude leaves out most of what its classes implement.
    is_partly_seen = any(_is_standard(base) and _name(base) != "type Root" for base in line)
    return None if is_partly_seen and not _is_standard(declared) else _MISMATCH


def _is_standard(value: Value) -> bool:
    return isinstance(value, Instance) and is_prelude(value.path)


def _name(value: Value) -> str:
    """What identifies a type. Empty for any other value, such as an outside object's field."""
    if isinstance(value, Instance):
        is_standard = is_prelude(value.path)
        return f"type {value.key[1:]}" if is_standard else f"{value.path} {value.key}"
    return value.name if isinstance(value, Outside) and value.name.startswith("type ") else ""
