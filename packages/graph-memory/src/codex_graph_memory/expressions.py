"""The language-neutral expressions in which a language module says what code means.

`repo.load(key).save()`, with `repo` declared as a `Repo`, calls

    member(call(member(instance(top("Repo")), "load")), "save")

Expressions are plain tuples without positions, so they store compactly and stay equal when code
only moves. A declared type is written as the value that it describes: `instance(top("Repo"))`.
Where a language keeps several sets of names apart, prefix one with a word: "type Repo".
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

Expr = tuple[Any, ...]
Signature = tuple[tuple[Expr, ...], int, bool, Expr, tuple[Expr, ...]]
# The names that a call can fill by position, how many of them it must fill, those that it can give
# by keyword, those that it must, whether it may give further positional and keyword arguments, and
# whether an instance comes before them all.
Parameters = tuple[tuple[str, ...], int, tuple[str, ...], tuple[str, ...], bool, bool, bool]
# How many positional arguments a call gives, and its keywords.
Shape = tuple[int, tuple[str, ...]]

UNKNOWN: Expr = ("unknown",)
OUTSIDE: Expr = ("outside",)  # known not to be the project's
NOTHING: Expr = ("nothing",)  # None, null, void

HOLE = "\x1a"  # in a string: a part that is not known
TRAILING = "{"  # the label of a closure that follows a call's brackets
GETTER = "getter "  # in `selected`: a Java method that is read like a property

_MAX_ALTERNATIVES = 24


def symbol(key: str) -> Expr:
    """A definition in this file."""
    return ("symbol", key)


@lru_cache(4096)  # one object for all the uses of a name, so that it is resolved once
def top(name: str) -> Expr:
    """A name at the top of this file, else in what the file opens, else in the prelude."""
    return ("top", name)


def module(spec: str) -> Expr:
    """What the language's `find_module` makes of `spec`."""
    return ("module", spec)


def space(name: str) -> Expr:
    """A set of names that many files publish into: a package, or a namespace."""
    return ("space", name)


def prelude(name: str) -> Expr:
    """A name in the language's prelude, or else something outside with that name."""
    return ("prelude", name)


def part(key: str, is_main: bool) -> Expr:
    """Published by each file that adds to a class. One stands for all: the main one, if any."""
    return ("part", key, is_main)


def generic(callee: Expr, count: int) -> Expr:
    """Those of `callee`'s overloads that have `count` type parameters."""
    return ("generic", callee, count)


def as_method(key: str) -> Expr:
    """A function in this file, called on its first argument."""
    return ("as_method", key)


def builtin(name: str, *arguments: Expr) -> Expr:
    """An instance of a class in the language's prelude."""
    return ("instance", prelude(name), arguments)


def member(owner: Expr, name: str) -> Expr:
    return ("member", owner, name)


def first_member(owner: Expr, *names: str) -> Expr:
    """The first of these members that `owner` has. `first` would repeat `owner` for each."""
    return ("first_member", owner, names)


def selected(owner: Expr, names: Sequence[str], extensions: Expr | None = None) -> Expr:
    """The first of these members that `owner` has, or else those of `extensions` that take it."""
    return ("member", owner, names[0], tuple(names), extensions)


def labelled(callee: Expr, labels: tuple[str, ...]) -> Expr:
    """Those of `callee`'s overloads that take arguments with these labels, in this order."""
    return ("labelled", callee, labels)


def call(callee: Expr, arguments: Sequence[Expr] = (), types: Sequence[Expr] = ()) -> Expr:
    """The result of a call. Calling a class gives an instance."""
    return ("call", callee, tuple(arguments), tuple(types))


def instance(named_type: Expr, arguments: Sequence[Expr] = ()) -> Expr:
    """A value of the class, alias or type variable that `named_type` names."""
    return ("instance", named_type, tuple(arguments))


def class_of(value: Expr) -> Expr:
    return ("class_of", value)


@lru_cache(256)
def this(class_key: str) -> Expr:
    """`self` or `this`. As a return type, it stands for the receiver."""
    return ("this", class_key)


def parent(class_key: str) -> Expr:
    """`super`: its members are those that the class inherits."""
    return ("parent", class_key)


def variable(name: str, bound: Expr = UNKNOWN, default: Expr = UNKNOWN) -> Expr:
    """A type parameter."""
    return ("variable", name, bound, default)


def alias(value: Expr, parameters: Sequence[Expr] = ()) -> Expr:
    """Another name for a type: `instance` of it gives `value`."""
    return ("alias", value, tuple(parameters))


def union(options: Iterable[Expr]) -> Expr:
    """Any one of `options`."""
    distinct: list[Expr] = []
    for option in options:
        for part in option[1] if option[0] == "union" else (option,):
            if part not in distinct and len(distinct) < _MAX_ALTERNATIVES:
                distinct.append(part)
    if len(distinct) == 1:
        return distinct[0]
    return ("union", tuple(distinct)) if distinct else NOTHING


def intersection(parts: Iterable[Expr]) -> Expr:
    """All of `parts` at once: a member comes from the first that has it."""
    return ("intersection", tuple(parts))


def first(*options: Expr) -> Expr:
    """The first of `options` that is found in the project."""
    return ("first", options)


def nearest(options: Expr) -> Expr:
    """Those of a union's definitions whose files are closest to this one."""
    return ("nearest", options)


def string(*parts: str | Expr) -> Expr:
    """Text and values, joined. Only strings that may be URLs are worth describing."""
    return ("string", parts)


def router(made: Expr, identity: str) -> Expr:
    """`made`, which from here on can be told from the project's other routers."""
    return ("router", made, identity)


def outlives_annotation(value: Expr) -> bool:
    """Whether this value says more about a variable or a result than its declared type does."""
    return value[0] in ("string", "router")


def narrowed(value: Expr, tested: Expr) -> Expr:
    """`value`, which a test has shown to be a `tested`."""
    return ("narrowed", value, tested)


def excluded(value: Expr, tested: Expr) -> Expr:
    """`value`, which a test has shown not to be a `tested`."""
    return ("excluded", value, tested)


def guarded(value: Expr, test: Expr, outcome: bool = True) -> Expr:
    """`value`, for which the call `test` has returned `outcome`."""
    return ("guarded", value, test, outcome)


def predicate(tested: Expr) -> Expr:
    """The return type of a function that tells whether its argument is a `tested`."""
    return ("predicate", tested)


def assigned(declared: Expr, value: Expr) -> Expr:
    """A variable of a declared type just after `value` was assigned to it."""
    return ("assigned", declared, value)


def element(collection: Expr) -> Expr:
    """What a loop over `collection` yields. For an outside type, its last type argument."""
    return ("element", collection)


def item(collection: Expr, position: int | None = None) -> Expr:
    """`collection[...]`, or one part of a tuple."""
    return ("item", collection, position)


def awaited(value: Expr) -> Expr:
    return ("awaited", value)


def tuple_of(parts: Iterable[Expr]) -> Expr:
    return ("tuple", tuple(parts))


def record(members: dict[str, Expr]) -> Expr:
    """An object literal, or the type of one."""
    return ("record", members)


def signature(
    parameters: Sequence[Expr],
    returns: Expr,
    *,
    required: int | None = None,
    variadic: bool = False,
    type_parameters: Sequence[Expr] = (),
) -> Signature:
    """One way to call a function. The receiver is not among `parameters`."""
    needed = len(parameters) - variadic if required is None else required
    return (tuple(parameters), needed, variadic, returns, tuple(type_parameters))


def returning(declared: Signature, returns: Expr) -> Signature:
    """`declared` with the result that its function's body has shown."""
    parameters, required, variadic, _, type_parameters = declared
    return (parameters, required, variadic, bounded(returns), type_parameters)


def function(*signatures: Signature) -> Expr:
    """A function with no name, or a function type."""
    return ("function", signatures)


def closure(returns: Expr) -> Expr:
    """A function of which only the result is known."""
    return function(signature([], returns, required=0, variadic=True))


def expected(callee: Expr, arguments: Sequence[Expr], position: int) -> Expr:
    """The type that `callee` declares for the argument at `position`, given the `arguments`."""
    return ("expected", callee, tuple(arguments), position)


def parameter(function_type: Expr, position: int) -> Expr:
    """A parameter's type. With `expected`, this types the parameters of a callback."""
    return ("parameter", function_type, position)


def implicit_parameter(function_type: Expr, outer: Expr) -> Expr:
    """Kotlin's `it`: the first parameter, or `outer` if the function is known to have none."""
    return ("implicit_parameter", function_type, outer)


def receiver(function_type: Expr) -> Expr:
    """The `this` of a lambda, whose type then has a second signature that begins with it."""
    return ("receiver", function_type)


def result(function_type: Expr) -> Expr:
    """What a function type is declared to return."""
    return ("result", function_type)


def bounded(value: Expr, limit: int = 400) -> Expr:
    """`value`, unless it is too large: `x = x.f(x)` doubles it on every line."""
    if len(value) < 3 and type(value[-1]) is str:
        return value
    waiting: list[Any] = [value]
    for node in waiting:
        for part in node:
            kind = type(part)
            if kind is tuple:
                waiting.append(part)
            elif kind is dict:
                waiting.append(part.values())
        if len(waiting) > limit:
            return UNKNOWN
    return value
