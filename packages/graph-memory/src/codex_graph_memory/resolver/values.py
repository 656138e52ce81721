"""What an expression evaluates to. A definition is known by its file's path and its key."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..expressions import Expr, Signature
from ..languages.base import nearest

SELF = "Self"
_MAX_OPTIONS = 32


class Value:
    __slots__ = ()


# The values of type variables, by name.
Bindings = dict[str, Value]

UNKNOWN = Value()
NOTHING = Value()


@dataclass(slots=True)
class Outside(Value):
    name: str = ""
    arguments: tuple[Value, ...] = ()


OUTSIDE = Outside()


@dataclass(slots=True)
class Attribute(Outside):
    """A member of an outside object. It is not ours to call, but may hold one of our objects."""


@dataclass(slots=True)
class String(Outside):
    text: str = ""


@dataclass(slots=True)
class RouterMark(Outside):
    """The type argument by which a router is known. Its name is the router's identity."""


@dataclass(slots=True, unsafe_hash=True)
class Missing(Value):
    """A name that is not where the code expects it: in the file or class at `path` and `key`."""

    name: str
    path: str | None = None
    key: str = ""


# Stands for the answer to a lookup while that is being worked out.
ABSENT: Value = Missing("")


@dataclass(slots=True)
class Namespace(Value):
    """A module, or a namespace within one file."""

    path: str
    key: str


@dataclass(slots=True)
class Space(Value):
    family: str
    name: str


@dataclass(slots=True)
class Instance(Value):
    path: str
    key: str
    arguments: tuple[Value, ...] = ()


@dataclass(slots=True)
class Type(Value):
    """A class or alias itself, as opposed to a value of it."""

    of: Value
    parameters: tuple[Value, ...] = ()


@dataclass(slots=True)
class Construction(Type):
    """A class that is being called, with those of its constructors that the call fits."""

    constructors: Value = UNKNOWN


@dataclass(slots=True)
class Super(Value):
    of: Instance


@dataclass(slots=True)
class Function(Value):
    path: str
    key: str | None  # None for a function without a name, or a function type
    signatures: tuple[Signature, ...]
    bindings: Bindings


@dataclass(slots=True)
class Slot(Value):
    """A variable, property or type alias that has been found but not yet read."""

    path: str
    key: str
    bindings: Bindings


@dataclass(slots=True)
class Record(Value):
    path: str
    members: dict[str, Expr]
    bindings: Bindings


@dataclass(slots=True)
class Variable(Value):
    name: str
    bound: Value
    default: Value = UNKNOWN


@dataclass(slots=True)
class Predicate(Value):
    tested: Value


@dataclass(slots=True)
class Tuple(Value):
    parts: tuple[Value, ...]


@dataclass(slots=True)
class Union(Value):
    parts: tuple[Value, ...]


@dataclass(slots=True)
class Intersection(Value):
    parts: tuple[Value, ...]


def options(value: Value) -> tuple[Value, ...]:
    return value.parts if isinstance(value, Union) else (value,)


def union(values: Iterable[Value]) -> Value:
    """Any of `values`. A null has no members and calls nothing, so it is left out."""
    distinct: list[Value] = []
    for value in values:
        for option in options(value):
            if option is not NOTHING and option not in distinct:
                distinct.append(option)
    if len(distinct) == 1:
        return distinct[0]
    if len(distinct) > _MAX_OPTIONS:
        return UNKNOWN
    return Union(tuple(distinct)) if distinct else NOTHING


def is_found(value: Value) -> bool:
    if isinstance(value, Union):
        return any(is_found(part) for part in value.parts)
    return not (value is UNKNOWN or value is NOTHING or isinstance(value, (Missing, Outside)))


def first_found(candidates: Iterable[Value]) -> Value:
    """Failing that, the first that is not Missing."""
    best: Value | None = None
    for found in candidates:
        if is_found(found) or router_of(found):
            return found
        if best is None or (isinstance(best, Missing) and not isinstance(found, Missing)):
            best = found
    return best or UNKNOWN


def closest(path: str, value: Value) -> Value:
    """Those options of a union whose files are nearest to `path`."""
    if not isinstance(value, Union):
        return value
    found = value.parts
    paths = [getattr(each.of if isinstance(each, Type) else each, "path", "") for each in found]
    homes = nearest(path, paths)
    return union([each for each, home in zip(found, paths, strict=True) if home in homes])


def functions_in(callee: Value) -> list[Function]:
    return [each for each in options(callee) if isinstance(each, Function) and each.key]


def is_literal(value: Value) -> bool:
    return value is OUTSIDE or type(value) is String


def strings_in(value: Value) -> list[str]:
    return [option.text for option in options(value) if type(option) is String]


def router_of(value: Value) -> str | None:
    """The identity of the router that a value is."""
    mark = value.arguments[:1] if isinstance(value, (Instance, Outside)) else ()
    return mark[0].name if mark and type(mark[0]) is RouterMark else None


def upper_bound(value: Value) -> Value:
    while isinstance(value, Variable):
        value = value.bound
    return value


def substitute(value: Value, bindings: Bindings) -> Value:
    """`value` with its type variables replaced."""
    if not bindings:
        return value
    match value:
        case Variable():
            return bindings.get(value.name, value)
        case Instance() if value.arguments:
            return Instance(value.path, value.key, _each(value.arguments, bindings))
        case Function():
            combined = _combine(value.bindings, bindings)
            return Function(value.path, value.key, value.signatures, combined)
        case Slot():
            return Slot(value.path, value.key, _combine(value.bindings, bindings))
        case Record():
            return Record(value.path, value.members, _combine(value.bindings, bindings))
        case Union():
            return union(_each(value.parts, bindings))
        case Tuple() | Intersection():
            return type(value)(_each(value.parts, bindings))
        case Type():
            return Type(substitute(value.of, bindings), value.parameters)
        case Predicate():
            return Predicate(substitute(value.tested, bindings))
        case Outside() if value.arguments:
            return Outside(value.name, _each(value.arguments, bindings))
    return value


def _each(values: tuple[Value, ...], bindings: Bindings) -> tuple[Value, ...]:
    return tuple([substitute(value, bindings) for value in values])


def _combine(earlier: Bindings, later: Bindings) -> Bindings:
    if not earlier:
        return later
    return later | {name: substitute(value, later) for name, value in earlier.items()}


def bind(parameters: Iterable[Value], arguments: tuple[Value, ...]) -> Bindings:
    """Pair type parameters with their arguments, or else with their defaults."""
    bindings: Bindings = {}
    for position, parameter in enumerate(parameters):
        if not isinstance(parameter, Variable):
            continue
        if position < len(arguments):
            bindings[parameter.name] = arguments[position]
        elif parameter.default is not UNKNOWN:
            bindings[parameter.name] = substitute(parameter.default, bindings)
    return bindings
