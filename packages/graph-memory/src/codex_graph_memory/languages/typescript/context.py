"""Where in a TypeScript file the walk is."""

from __future__ import annotations

from dataclasses import dataclass, field

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import TYPE, Facts, Scope, Symbol, text

EXPORTS = "exports"
WHOLE = ":module"  # the export that `module.exports = ...` makes


@dataclass
class File:
    facts: Facts
    exports: Symbol = field(default_factory=lambda: Symbol(EXPORTS, EXPORTS, "namespace", None))
    # The symbols that were defined ahead of their statements, by the id of their node.
    hoisted: dict[int, Symbol] = field(default_factory=dict)
    # Those to which an assignment may add members, by key, and the file's own by name.
    functions: dict[str, Symbol] = field(default_factory=dict)
    top: dict[str, Symbol] = field(default_factory=dict)
    # The last names of the dotted paths that a test has narrowed somewhere.
    narrowed: set[str] = field(default_factory=set)

    @property
    def is_typed(self) -> bool:
        """In JavaScript, any number of arguments fits."""
        return self.facts.path.endswith((".ts", ".tsx", ".mts", ".cts"))


@dataclass
class Body:
    """What is known about the function being walked."""

    wanted: Expr | None = None  # its return type, declared or expected
    returned: list[Expr] = field(default_factory=list)
    yielded: list[Expr] = field(default_factory=list)
    # The class or constructor function to which `this.name = ...` adds a field.
    fields_of: Symbol | None = None


class Context:
    __slots__ = ("body", "container", "facts", "file", "scope")

    def __init__(self, file: File, scope: Scope, body: Body, container: Symbol | None) -> None:
        self.file = file
        self.facts = file.facts
        self.scope = scope
        self.body = body
        # The file or namespace, where this is its top level.
        self.container = container

    def block(self, symbol: Symbol | None = None, body: Body | None = None) -> Context:
        return Context(self.file, self.scope.inner(symbol), body or self.body, None)

    def knowing(self, known: dict[str, Expr]) -> Context:
        if not known:
            return self
        inner = self.block()
        for path, value in known.items():
            inner.scope.bind(path, value)
            if "." in path:
                self.file.narrowed.add(path.rpartition(".")[2])
        return inner

    def declare(self, name: str, value: Expr) -> None:
        if self.container is not None:
            self.facts.add_member(self.container, name, value)
        if self.container is not self.facts.file:
            self.scope.bind(name, value)

    def local(self, name: str) -> Scope | None:
        """The scope that binds `name`, unless it is the file's."""
        scope: Scope | None = self.scope
        while scope is not None and name not in scope.names:
            scope = scope.outer
        return scope


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def property_name(node: Node | None) -> str:
    """A member's name, without quotes."""
    return text(node)[1:-1] if node is not None and node.type == "string" else text(node)


def array_of(element: Expr) -> Expr:
    return ex.builtin(TYPE + "Array", element)
