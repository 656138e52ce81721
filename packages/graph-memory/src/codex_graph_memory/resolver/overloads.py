"""Which of a function's overloads a call means.

Python's and TypeScript's overloads share one symbol, so the choice only settles what the call
returns, and `best_fits` may guess. Elsewhere each is a symbol, and `choose_overloads` calls one
the known callee only when what is known of the arguments rules the others out.
"""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..expressions import Signature
from ..facts import LABELS, TYPE, is_prelude
from ..languages.base import nearest
from . import classes
from .values import (
    NOTHING,
    UNKNOWN,
    Function,
    Instance,
    Outside,
    Type,
    Union,
    Value,
    Variable,
    functions_in,
    is_literal,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

_POOR_FIT = -100

# How far an argument is from a parameter. None stands for a distance that is not known.
_EXACT = 0
_NARROWING = 40
_GENERIC = 50
_ANYTHING = 60
MISMATCH = 100

_ARRAY = "type []"
_NUMBERS = [f"type {n}" for n in ("byte", "short", "char", "int", "long", "float", "double")]
_VALUES = frozenset({*_NUMBERS, "type bool", "type boolean"})
_TEXT = frozenset({"type string", "type String"})
# No other type can be passed as one of these, nor one of these as another.
_SEALED = _VALUES | _TEXT | {_ARRAY, "type *"}
_OBJECTS = ("type object", "type Object")


def parameter_at(ev: Evaluator, function: Function, signature: Signature, position: int) -> Value:
    parameters, _, variadic, _, _ = signature
    if position >= len(parameters):
        if not (variadic and parameters):
            return UNKNOWN
        position = -1
    return substitute(ev.value(function.path, parameters[position]), function.bindings)


def takes(function: Function, count: int) -> bool:
    if not function.signatures:  # a macro
        return True
    parameters, required, variadic, _, _ = function.signatures[0]
    return required <= count and (variadic or count <= len(parameters))


def with_type_parameters(callee: Value, count: int) -> Value:
    fitting = [f for f in functions_in(callee) if f.signatures and len(f.signatures[0][4]) == count]
    return union(fitting) if fitting else callee


def is_overloaded(ev: Evaluator, callee: Union) -> bool:
    return all(
        isinstance(part, Function) and ev.tables.language(part.path).overloads
        for part in callee.parts
    )


# Overloads that share one symbol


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


# Overriding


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
        (erased(parameter_at(ev, one, first, i)), erased(parameter_at(ev, other, second, i)))
        for i in range(len(first[0]))
    )
    return len(first[0]) == len(second[0]) and all(
        a == b or (not exactly and UNKNOWN in (a, b)) for a, b in pairs
    )


def _labels_of(ev: Evaluator, function: Function) -> list[str]:
    declared = ev.tables.entry(function.path, function.key or "", LABELS)
    return [label for label, _, _ in declared[1]] if declared else []


def erased(value: Value) -> Value:
    match value:
        case Instance():
            return Instance(value.path, value.key)
        case Outside():
            return Outside(value.name, tuple(map(erased, value.arguments)))
        case Union(parts):
            return union(map(erased, parts))
    return UNKNOWN


# Overloads that are symbols of their own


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
    viable = [each for each in candidates if MISMATCH not in each.distances]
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


def _candidate(ev: Evaluator, function: Function, arguments: Sequence[Value]) -> _Candidate:
    if not function.signatures:
        return _Candidate(function, list(arguments), [None] * len(arguments), 0)
    signature = function.signatures[0]
    parameters = [
        parameter_at(ev, function, signature, position) for position in range(len(arguments))
    ]
    distances = [distance(ev, *pair) for pair in zip(parameters, arguments, strict=True)]
    slack = 2 if signature[2] else int(len(signature[0]) > len(arguments))
    if signature[2] and len(arguments) == len(signature[0]) and _type_name(arguments[-1]) == _ARRAY:
        # An array can stand for all the remaining arguments.
        whole = Outside(_ARRAY, (parameters[-1],))
        if (gap := distance(ev, whole, arguments[-1])) != MISMATCH:
            parameters[-1], distances[-1], slack = whole, gap, 0
    for position, parameter in enumerate(parameters):
        # `f(T, T)` may not fit two arguments of different types.
        earlier = arguments[parameters.index(parameter)]
        differs = _type_name(earlier) != _type_name(arguments[position])
        if isinstance(parameter, Variable) and differs:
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


def distance(ev: Evaluator, declared: Value, given: Value) -> int | None:
    if isinstance(given, Union):
        distances = {distance(ev, declared, part) for part in given.parts}
        return distances.pop() if len(distances) == 1 else None
    given, wanted = upper_bound(given), _type_name(declared)
    if isinstance(declared, Function) and isinstance(given, Function) and given.key is None:
        counts = [len(signature[0]) for signature in declared.signatures]
        return None if not counts or any(takes(given, n) for n in counts) else MISMATCH
    if given is NOTHING or isinstance(given, Function):
        return MISMATCH if wanted in (_VALUES if given is NOTHING else _SEALED) else None
    if not _type_name(given):
        return None
    if wanted in _OBJECTS:
        return _EXACT if _type_name(given) in _OBJECTS else _ANYTHING
    if isinstance(declared, Variable):
        return _GENERIC
    if isinstance(declared, Function):
        return MISMATCH if _type_name(given) in _SEALED else None
    if not wanted:
        return None
    line = [given]
    if isinstance(given, Instance):
        line += [ancestor.value for ancestor in classes.lineage(ev, given)[1:]]
    for steps, base in enumerate(line):
        if _type_name(base) == wanted:
            return _between_contents(ev, declared, base, min(steps, _NARROWING - 1))
    return _conversion(ev, declared, given, line)


def _between_contents(ev: Evaluator, declared: Value, given: Value, steps: int) -> int | None:
    """Two arrays or pointers are as far apart as what they hold."""
    if isinstance(declared, Outside) and isinstance(given, Outside) and declared.name in _SEALED:
        for inner, held in zip(declared.arguments, given.arguments, strict=False):
            return None if _type_name(inner) == "type void" else distance(ev, inner, held)
    return steps


def _conversion(ev: Evaluator, declared: Value, given: Value, line: list[Value]) -> int | None:
    """The distance to a type that is not among the argument's ancestors, as far as they show."""
    wanted, name = _type_name(declared), _type_name(given)
    if wanted in _NUMBERS and name in _NUMBERS:
        steps = _NUMBERS.index(wanted) - _NUMBERS.index(name)
        return steps if steps > 0 else _NARROWING
    if isinstance(declared, Instance) and not is_prelude(declared.path):
        # In C++, a constructor converts whatever it takes.
        converts = ev.tables.language(declared.path).family == "c" and name not in _VALUES
        return None if converts and not isinstance(given, Instance) else MISMATCH
    if wanted in _SEALED:
        if name == "type *" and wanted == "type string":
            return 1
        return MISMATCH if name in _SEALED or isinstance(given, Instance) else None
    if name == _ARRAY and isinstance(declared, Instance):
        # Unlike C#'s, the JVM's arrays are no collections.
        return MISMATCH if ev.tables.language(declared.path).family == "java" else None
    if not all(isinstance(base, Instance) for base in line):
        return MISMATCH if name in _VALUES and _is_standard(declared) else None
    # The prelude leaves out most of what its classes implement.
    is_partly_seen = any(_is_standard(base) and _type_name(base) != "type Root" for base in line)
    return None if is_partly_seen and not _is_standard(declared) else MISMATCH


def _is_standard(value: Value) -> bool:
    return isinstance(value, Instance) and is_prelude(value.path)


def _type_name(value: Value) -> str:
    """What identifies a type. Empty for any other value, such as an outside object's field."""
    if isinstance(value, Instance):
        is_standard = is_prelude(value.path)
        return f"type {value.key[1:]}" if is_standard else f"{value.path} {value.key}"
    return value.name if isinstance(value, Outside) and value.name.startswith(TYPE) else ""
