"""A call, decorator or annotation in any language, as the frameworks' rules see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import Facts, Symbol, line_of, text
from .syntax import field, parts

# The name of the call that stands for `receiver[key] = value`.
SET_ITEM = "[]="

_STRINGS = ("string", "string_literal", "template_string")
_INTERPOLATIONS = ("interpolation", "template_substitution")
_LISTS = ("list", "tuple", "set", "array", "element_value_array_initializer", "collection_literal")

# Evaluates a node that lies within an argument.
Reader = Callable[[Node], Expr]
# Returns the call's value, if it knows better than the language does.
CallRule = Callable[["Call"], Expr | None]


class Argument:
    """False if the call does not give it."""

    def __init__(self, node: Node | None, read: Reader, value: Expr | None = None) -> None:
        self.node = node
        self._read = read
        self._value = value

    def __bool__(self) -> bool:
        return self.node is not None

    @property
    def value(self) -> Expr:
        if self._value is None:
            self._value = ex.bounded(self._read(self.node)) if self.node else UNKNOWN
        return self._value

    @property
    def written(self) -> str:
        return text(self.node)

    @property
    def is_literal(self) -> bool:
        node = self.node
        return node is not None and node.type in _STRINGS and not parts(node, *_INTERPOLATIONS)

    @property
    def literal(self) -> str:
        """Its text if it is a plain string, and else empty."""
        return unquoted(self.written) if self.is_literal else ""

    @property
    def string(self) -> Expr:
        """Its value as a string, which is empty if it is not given."""
        return ex.string(self.literal if self.is_literal or not self else self.value)

    @property
    def is_list(self) -> bool:
        return self.node is not None and self.node.type in _LISTS

    @property
    def items(self) -> list[Argument]:
        """The items of a list. Anything else is a list of one."""
        return self.parts if self.is_list else [self] if self else []

    @property
    def parts(self) -> list[Argument]:
        return [Argument(part, self._read) for part in parts(self.node)]

    @property
    def entries(self) -> dict[str, Argument]:
        """The values of a dictionary or object, by key."""
        return {
            text(field(pair, "key")).strip("\"'"): Argument(field(pair, "value"), self._read)
            for pair in parts(self.node, "pair")
        }

    def within(self, node: Node | None) -> Argument:
        """Another node of the same function."""
        return Argument(node, self._read)


class Call:
    def __init__(
        self,
        facts: Facts,
        source: Symbol,
        node: Node,
        name: str,
        callee: Expr = UNKNOWN,
        arguments: Sequence[Argument] = (),
        keywords: dict[str, Argument] | None = None,
        result: Expr = UNKNOWN,
    ) -> None:
        self.facts = facts
        self.source = source  # for a decorator, what it decorates
        self.node = node
        self.name = name
        self.callee = callee
        self.arguments = arguments
        self.keywords = keywords or {}
        self.result = result

    @property
    def line(self) -> int:
        return line_of(self.node)

    @property
    def receiver(self) -> Expr:
        return self.callee[1] if self.callee[0] == "member" else UNKNOWN

    @property
    def written_receiver(self) -> str:
        target = field(self.node, "function") or self.node
        return text(field(target, "object") or field(target, "value"))

    def argument(self, position: int | None, *keywords: str) -> Argument:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[k] for k in keywords if k in self.keywords), _ABSENT)

    def keyword(self, *keywords: str) -> Argument:
        return self.argument(None, *keywords)

    def link(self, target: Expr, how: str, argument: Argument | None = None) -> None:
        line = line_of(argument.node) if argument and argument.node else self.line
        self.facts.add_link(self.source, line, target, how)

    def apply_rules(self) -> Expr:
        """The call's value, after each rule for its name has seen it."""
        results = [rule(self) for rule in self.facts.call_rules[self.name]]
        return next(filter(None, results), self.result)


def unquoted(written: str) -> str:
    return written.lstrip("rRbBuUfF").strip("\"'`")


_ABSENT = Argument(None, lambda node: UNKNOWN)
