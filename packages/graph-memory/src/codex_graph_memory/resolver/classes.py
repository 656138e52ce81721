"""Classes: their instances, their ancestors, and narrowing one to another."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..expressions import Expr
from ..facts import BASES, EXTENSIBLE, EXTENSIONS, SUBCLASSES, is_prelude
from .values import (
    OUTSIDE,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Intersection,
    Missing,
    Outside,
    Predicate,
    Record,
    Space,
    Tuple,
    Type,
    Union,
    Value,
    Variable,
    bind,
    is_found,
    options,
    substitute,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

# For each extended type: the file that extends it, the type as written there, and the member.
Extensions = dict[tuple[str, str], list[tuple[str, Value, Expr]]]


# A prelude's class with the methods of every object. Unlike the others, it lists them all.
ROOT_KEY = ".Root"


class Ancestor(NamedTuple):
    """A class in a line of descent. Type arguments are in terms of the line's first class."""

    value: Value
    bindings: Bindings
    names: dict[str, Expr] | None = None  # None if it is no class of ours
    space: Space | None = None
    is_open: bool = False  # to extensions
    is_builtin: bool = False
    plain_key: str = ""  # the key of a project's class that has no members but `names`
    depth: int = 0  # of an embedded type


def instance(ev: Evaluator, named: Value, arguments: tuple[Value, ...]) -> Value:
    match named:
        case Type(of=Instance(arguments=()) as of, parameters=()):
            return Instance(of.path, of.key, arguments) if arguments else of
        case Type():
            parameters = named.parameters or tuple(variables_in(named.of))
            return substitute(named.of, bind(parameters, arguments))
        case Variable():
            return named
        case Outside() | Missing():
            return Outside(named.name, arguments)
        case Union():
            return union(instance(ev, part, arguments) for part in named.parts)
        case Function(key=str(key)):  # a JavaScript constructor function
            return Instance(named.path, key)
    return UNKNOWN


def variables_in(value: Value) -> list[Value]:
    """The type variables in a type, in the order of their first appearance."""
    match value:
        case Variable():
            return [value]
        case Instance(arguments=parts) | Outside(arguments=parts) | Union(parts) | Tuple(parts):
            found = [variable for part in parts for variable in variables_in(part)]
            return [variable for i, variable in enumerate(found) if variable not in found[:i]]
    return []


def generic_instance(ev: Evaluator, path: str, key: str) -> Instance:
    """The class as its own methods see it, with its type parameters as arguments."""
    return ev.memoized_shared(path, None, _generic_instance, key) or Instance(path, key)


def _generic_instance(ev: Evaluator, path: str, key: str) -> Instance | None:
    declared = ev.values(path, ev.tables.definition(path, key).type_parameters)
    return Instance(path, key, tuple(variables_in(Tuple(declared))) if declared else ())


def bindings_of(ev: Evaluator, value: Instance) -> Bindings:
    parameters = generic_instance(ev, value.path, value.key).arguments
    return bind(parameters, value.arguments) if parameters else {}


def lineage(ev: Evaluator, value: Instance) -> tuple[Ancestor, ...]:
    """The class and its bases, in the order in which members are looked up."""
    none: tuple[Ancestor, ...] = ()
    line = ev.memoized_shared(value.path, none, _lineage, value.key)
    return line or (_ancestor(ev, value.path, value.key),)


def _ancestor(ev: Evaluator, path: str, key: str) -> Ancestor:
    language, space = ev.tables.language(path), ev.tables.definition(path, key).space
    is_open = language.extensions or ev.tables.entry(path, key, EXTENSIBLE) is not None
    return Ancestor(
        Instance(path, key),
        {},
        ev.tables.interface(path).members.get(key, {}),
        None if space is None else Space(language.family, space),
        is_open,
        is_prelude(path) and key != ROOT_KEY,
        "" if space or is_open or is_prelude(path) else key,
    )


def _lineage(ev: Evaluator, path: str, key: str) -> tuple[Ancestor, ...]:
    line: list[Ancestor] = []
    for base in bases(ev, path, key):
        if not isinstance(base, Instance):
            line.append(Ancestor(base, {}))
            continue
        nearest, *further = lineage(ev, base)
        if bindings := bindings_of(ev, base):
            nearest = nearest._replace(value=base, bindings=bindings)
            further = [_specialized(ancestor, bindings) for ancestor in further]
        line += [nearest, *further]
    if ev.tables.language(path).embeds:
        line = sorted((a._replace(depth=a.depth + 1) for a in line), key=lambda a: a.depth)
        positions = list(enumerate(line))[::-1]  # of each repeat, the first is kept
    else:
        # Keeping the last of each repeat puts a shared base after all that inherit it, as C3 does.
        positions = list(enumerate(line))
    kept = {_identity(a.value) or position: position for position, a in positions}
    kept.pop((path, key), None)
    return (_ancestor(ev, path, key), *(line[position] for position in sorted(kept.values())))


def _specialized(ancestor: Ancestor, bindings: Bindings) -> Ancestor:
    return ancestor._replace(
        value=substitute(ancestor.value, bindings),
        bindings={name: substitute(value, bindings) for name, value in ancestor.bindings.items()},
    )


def bases(ev: Evaluator, path: str, key: str) -> list[Value]:
    none: list[Value] = []
    return ev.memoized(("bases", path, key), none, _bases, path, key)


def _bases(ev: Evaluator, path: str, key: str) -> list[Value]:
    definition = ev.tables.definition(path, key)
    found = list(ev.values(path, definition.bases))
    if definition.space is not None:  # each part of the class may name some
        shared = ev.tables.published(ev.tables.language(path).family, definition.space, BASES)
        found[:0] = [ev.value(part, expr) for part, expr in shared]
    if ev.tables.language(path).extensions:
        added = extensions(ev, path, BASES).get((path, key), ())
        found += [ev.value(extender, expr) for extender, _, expr in added]
    flat: list[Value] = []
    for base in map(upper_bound, found):
        flat += base.parts if isinstance(base, (Union, Intersection)) else [base]
    return [base if isinstance(base, (Instance, Outside, Record)) else UNKNOWN for base in flat]


def subclasses(ev: Evaluator, base: Instance) -> list[Instance]:
    """The project's classes below `base`, in a language that publishes SUBCLASSES."""
    family, found = ev.tables.language(base.path).family, [base]
    for above in found:
        name = above.key.rpartition(".")[2].partition("#")[0]
        for path, (_, key) in ev.tables.published(family, SUBCLASSES, name):
            if (below := Instance(path, key)) not in found and view_as(ev, below, base):
                found.append(below)
    return found[1:]


def extensions(ev: Evaluator, path: str, name: str) -> Extensions:
    """The members called `name` that files in `path`'s language add to types from outside them."""
    language = ev.tables.language(path)
    none: Extensions = {}
    return ev.memoized(
        ("extensions", language.family, name), none, _extensions, language.family, name
    )


def _extensions(ev: Evaluator, family: str, name: str) -> Extensions:
    found: Extensions = {}
    for path, (_, (extended, member)) in ev.tables.published(family, EXTENSIONS, name):
        for option in options(ev.value(path, extended)):
            target = upper_bound(option.of if isinstance(option, Type) else option)
            if identity := _identity(target):
                found.setdefault(identity, []).append((path, target, member))
    return found


def _identity(value: Value) -> tuple[str, str] | None:
    if isinstance(value, Instance):
        return (value.path, value.key)
    return ("", value.name) if isinstance(value, Outside) and value.name else None


def view_as(ev: Evaluator, value: Value, wanted: Value) -> Value | None:
    """`value` as an instance of `wanted`'s class, if it is one."""
    value, identity = upper_bound(value), _identity(wanted)
    if identity is None:
        return None
    if _identity(value) == identity:
        return value
    if isinstance(value, Instance):
        for ancestor in lineage(ev, value):
            if _identity(ancestor.value) == identity:
                return substitute(ancestor.value, bindings_of(ev, value))
    return None


def narrowed(ev: Evaluator, value: Value, tested: Value) -> Value:
    kept: list[Value] = []
    for wanted in options(tested):
        fitting = [option for option in options(value) if view_as(ev, option, wanted)]
        if fitting:
            kept += fitting
        elif isinstance(wanted, Instance) or not is_found(value) or isinstance(value, Union):
            kept.append(wanted)
        else:
            kept.append(Intersection((wanted, value)))
    return union(kept)


def excluded(ev: Evaluator, value: Value, tested: Value) -> Value:
    kept = [
        option
        for option in options(value)
        if not any(view_as(ev, option, unwanted) for unwanted in options(tested))
    ]
    return union(kept) if kept else OUTSIDE


def assigned(ev: Evaluator, declared: Value, value: Value) -> Value:
    parts = [upper_bound(option) for option in options(value)]
    if not all(isinstance(part, Instance) and not is_prelude(part.path) for part in parts):
        return declared
    # The declaration knows the type arguments, where it names the same class.
    same = [o for o in options(declared) if _identity(o) in map(_identity, parts)]
    return union(same) if len(same) == len(parts) else value


def guarded(ev: Evaluator, value: Value, answer: Value, outcome: bool) -> Value:
    if not isinstance(answer, Predicate) or answer.tested is UNKNOWN:
        return value
    return (narrowed if outcome else excluded)(ev, value, answer.tested)
