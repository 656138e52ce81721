"""The walk that Go, Rust, Java, C, C++, C#, Ruby and PHP share.

A language's walker has a method `on_TYPE` for each type of node that means something to it. The
method records what the node defines and uses, and returns the value that it stands for. A node
with no method has its children walked, so code inside unknown or broken syntax is still seen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr, Shape, Signature
from ..facts import TYPE, Facts, Scope, Symbol, text
from .syntax import field, last_part, parts

# The prelude's class with the methods that every object has.
ROOT = ex.builtin(TYPE + "Root")

# Below this many levels the walk goes on later from an empty stack, so it never overflows.
_LEVELS_AT_ONCE = 120
_MAX_LEVELS = 5000
_MAX_KEY = 1000
_MAX_ARGUMENT = 60

_NAMED = frozenset({"top", "symbol", "member", "first", "first_member"})


class Parameter(NamedTuple):
    name: str
    type: Expr = UNKNOWN
    optional: bool = False
    variadic: bool = False  # then `type` is that of each argument


class Walker:
    # Nodes that have local names of their own.
    blocks: ClassVar[frozenset[str]] = frozenset()
    # Nodes that stand for their last child, such as brackets.
    transparent: ClassVar[frozenset[str]] = frozenset()
    # Nodes whose type is known at sight.
    literals: ClassVar[dict[str, Expr]] = {}
    # Nameless functions, whose parameters take their types from the call they are passed to.
    lambdas: ClassVar[frozenset[str]] = frozenset()
    # Prefixes the names of variables, where a variable and a function may share a name.
    variable_prefix: ClassVar[str] = ""

    _handlers: ClassVar[dict[str, Callable[[Any, Node, Scope], Expr | None]]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {name[3:]: getattr(cls, name) for name in dir(cls) if name[:3] == "on_"}

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._expressions: dict[Expr, Expr] = {}
        self._level = 0
        self._pause_at = _LEVELS_AT_ONCE

    @classmethod
    def extract(cls, facts: Facts, root: Node) -> None:
        cls(facts).read_file(root)

    def read_file(self, root: Node) -> None:
        self.visit_all(parts(root), self.facts.scope)

    def visit(self, node: Node | None, scope: Scope) -> Expr:
        if node is None:
            return UNKNOWN
        if self._level >= self._pause_at:
            self.visit_later(node, scope)
            return UNKNOWN
        self._level += 1
        handler = self._handlers.get(node.type)
        value = handler(self, node, scope) if handler else self._visit_plain(node, scope)
        self._level -= 1
        return value or UNKNOWN

    def visit_all(self, nodes: Iterable[Node | None], scope: Scope) -> list[Expr]:
        return [self.visit(node, scope) for node in nodes]

    def visit_field(self, node: Node | None, name: str, scope: Scope) -> Expr:
        return self.visit(field(node, name), scope)

    def visit_last(self, node: Node | None, scope: Scope) -> Expr:
        """Walk all the children, and give the value of the last."""
        values = self.visit_all(parts(node), scope)
        return values[-1] if values else ex.NOTHING

    def visit_later(
        self, node: Node | None, scope: Scope, then: Callable[[Expr], None] | None = None
    ) -> None:
        """Put off a body until the names around it are bound. `then` is given its value."""
        if node is not None:
            self.facts.later(self._resume, node, scope, self._level, then)

    def _resume(
        self, node: Node, scope: Scope, level: int, then: Callable[[Expr], None] | None
    ) -> None:
        if level > _MAX_LEVELS or len(scope.symbol.key) > _MAX_KEY:
            raise RecursionError  # the file is counted as one that was not fully understood
        self._level, self._pause_at = level, level + _LEVELS_AT_ONCE
        value = self.visit(node, scope)
        if then:
            then(value)

    def _visit_plain(self, node: Node, scope: Scope) -> Expr:
        kind = node.type
        if kind in self.transparent:
            return self.visit_last(node, scope)
        if node.named_child_count:
            inner = scope.inner() if kind in self.blocks else scope
            for child in node.named_children:
                self.visit(child, inner)
        return self.literals.get(kind, UNKNOWN)

    def define(self, node: Node, kind: str, parent: Symbol, name: Node | None = None) -> Symbol:
        """Add the symbol that `node` defines. Its name is the field "name" unless given."""
        name = name or field(node, "name")
        return self.facts.define(text(name) or "<anonymous>", kind, parent, node, name)

    def refer(self, scope: Scope, node: Node | None, target: Expr) -> Expr:
        if node is not None and target[0] in _NAMED:
            self.facts.add_reference(scope, node, self._shared(target))
        return target

    def _shared(self, value: Expr) -> Expr:
        """One object for all equal expressions, since the resolver works each object out once."""
        try:
            return self._expressions.setdefault(value, value)
        except TypeError:  # it holds a record, which has no hash
            return value

    def use_name(self, scope: Scope, node: Node, name: str) -> Expr:
        """What `name` means here. Unless it is a local variable, this is a reference to it."""
        value = local(scope, name)
        if value is not None and value[0] != "symbol":
            return value
        return self.refer(scope, node, scope.lookup(name))

    def call(
        self,
        scope: Scope,
        name: Node | None,
        callee: Expr,
        arguments: Sequence[Node],
        types: Sequence[Expr] = (),
    ) -> Expr:
        """Record a call, walk its arguments, and give its result."""
        values = [self._argument(argument, scope) for argument in arguments]
        # The result is repeated wherever it is used, so it keeps only the simple arguments.
        simple = [ex.bounded(value, _MAX_ARGUMENT) for value in values]
        for position, argument in enumerate(arguments):
            if argument.type in self.lambdas:
                self._visit_callback(argument, scope, ex.expected(callee, simple, position))
        if name is not None:
            self.record_call(
                scope,
                name,
                self._shared(callee),
                self._shared(tuple(values)),
                self.shape(arguments),
            )
        return self._shared(ex.call(callee, simple, types))

    def record_call(
        self, scope: Scope, name: Node, callee: Expr, arguments: Sequence[Expr], shape: Shape | None
    ) -> None:
        self.facts.add_call(scope, name, callee, arguments, shape)

    def shape(self, arguments: Sequence[Node]) -> Shape | None:
        """For a language that `counts_arguments`: how many these are, if that is certain."""
        return None

    def _argument(self, node: Node, scope: Scope) -> Expr:
        return ex.function() if node.type in self.lambdas else self.visit(node, scope)

    def _visit_callback(self, node: Node, scope: Scope, expected: Expr) -> None:
        inner = scope.inner()
        inner.bind(_expectation(node), expected)
        self.visit(node, inner)

    def expected(self, lambda_node: Node, scope: Scope, position: int) -> Expr:
        """The type of a lambda's parameter, according to the call that it is passed to."""
        expected = scope.names.get(_expectation(lambda_node))
        return ex.parameter(expected, position) if expected else UNKNOWN

    def visit_lambda(self, node: Node, scope: Scope, parameters: Sequence[Parameter]) -> Expr:
        inner = scope.inner()
        for position, parameter in enumerate(parameters):
            if parameter.type is UNKNOWN:
                parameter = parameter._replace(type=self.expected(node, scope, position))
            self.bind_parameter(inner, parameter)
        returned = self.visit(field(node, "body") or last_part(node), inner)
        return ex.closure(returned)

    def bind_parameter(self, scope: Scope, parameter: Parameter) -> None:
        value = array_of(parameter.type) if parameter.variadic else parameter.type
        scope.bind(self.variable_prefix + parameter.name, value)

    def sign(
        self,
        scope: Scope,
        parameters: Sequence[Parameter],
        returns: Expr,
        type_parameters: Sequence[Expr] = (),
    ) -> None:
        """Give the function that `scope` belongs to its signature, and bind its parameters."""
        scope.symbol.signatures.append(signature_of(parameters, returns, type_parameters))
        for parameter in parameters:
            self.bind_parameter(scope, parameter)

    def bind_type_parameters(
        self,
        scope: Scope,
        bounds: dict[str, list[Node]],
        read: Callable[[Node, Scope], Expr] | None = None,
    ) -> list[Expr]:
        """Bind each name to a type variable with its bounds, which may mention any of them."""
        read = read or self.visit
        for name in bounds:
            scope.bind(TYPE + name, ex.variable(name))
        variables = [
            ex.variable(name, all_of([read(node, scope) for node in nodes]))
            for name, nodes in bounds.items()
        ]
        for name, variable in zip(bounds, variables, strict=True):
            scope.bind(TYPE + name, variable)
        return variables


def _expectation(lambda_node: Node) -> str:
    return f":expected {lambda_node.start_byte}"


def signature_of(
    parameters: Sequence[Parameter], returns: Expr, type_parameters: Sequence[Expr] = ()
) -> Signature:
    return ex.signature(
        [parameter.type for parameter in parameters],
        returns,
        required=sum(not (parameter.optional or parameter.variadic) for parameter in parameters),
        variadic=any(parameter.variadic for parameter in parameters),
        type_parameters=type_parameters,
    )


def local(scope: Scope | None, name: str) -> Expr | None:
    """The value of a local name, unless a class's member may hide it."""
    while scope is not None:
        if name in scope.names:
            return scope.names[name]
        if scope.implicit is not None:
            return None
        scope = scope.outer
    return None


def held(scope: Scope | None, name: str) -> Expr | None:
    """The value of a name in the nearest scope that binds it."""
    while scope is not None and name not in scope.names:
        scope = scope.outer
    return scope.names[name] if scope else None


def array_of(element: Expr) -> Expr:
    return ex.builtin(TYPE + "[]", element)


def all_of(types: Sequence[Expr]) -> Expr:
    if len(types) > 1:
        return ex.intersection(types)
    return types[0] if types else UNKNOWN


def class_named(declared: Expr) -> Expr:
    """The class itself, given a value of it."""
    return declared[1] if declared[0] == "instance" else ex.class_of(declared)


def with_arguments(declared: Expr, arguments: Sequence[Expr]) -> Expr:
    return ex.instance(declared[1], arguments) if declared[0] == "instance" else declared
