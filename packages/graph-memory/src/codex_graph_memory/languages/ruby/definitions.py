"""Ruby's classes, modules and methods, and the calls that define things."""

from __future__ import annotations

import re

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import BASES, CONSTRUCTOR, STATIC, Facts, Scope, Symbol, text
from ..dynamic import documented_type
from ..syntax import comment_above, field, kind_of, part, parts
from ..walker import TYPE, Parameter
from .code import EXTENDED, Place, RubyCode, parameter_names

_PARAMETER = re.compile(r"@param +(?:(\w+) +)?\[([^\]\n]+)\](?: +(\w+))?")
_RETURN = re.compile(r"@return +\[([^\]\n]+)\]")
_ACCESSORS = {"attr_reader": [""], "attr_writer": ["="], "attr_accessor": ["", "="]}
_CLASS_MAKERS = frozenset({"Class.new", "Struct.new", "Data.define", "Module.new"})
_CONSTANTS = ("constant", "scope_resolution")
_MAX_NESTING = 20


class Ruby(RubyCode):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._methods: dict[tuple[Symbol | None, str, bool], Expr] = {}
        # Modules in which a bare `module_function` has been seen.
        self._function_modules: set[Symbol] = set()

    def on_class(self, node: Node, scope: Scope) -> None:
        self._class(node, field(node, "name"), part(field(node, "superclass")), node, scope)

    on_module = on_class

    def _class(
        self, node: Node, name: Node | None, base: Node | None, body: Node | None, scope: Scope
    ) -> None:
        place = self.place(scope)
        if len(place.nesting) >= _MAX_NESTING:
            return
        outer, _, last = text(name).rpartition("::")
        home = _home(place, text(name), outer)
        symbol = self.facts.define(last, "class", scope.symbol, node, name)
        if outer.strip(":"):
            symbol.qualified_name = f"{home}::{last}".strip(":").replace("::", ".")
        symbol.space = f"{home}::{last}"
        is_main = self.facts.file.name.replace("_", "") == f"{last.lower()}.rb"
        self.facts.publish(home, STATIC + TYPE + last, ex.part(symbol.key, is_main))
        inner = self.enter(symbol, Place((symbol, *place.nesting), is_static=True))
        self.visit_field(body, "body", inner)
        if base:  # after the modules that the body includes, which hide it
            self.facts.publish(symbol.space, BASES, self._base(base, scope, place))

    def _base(self, node: Node, scope: Scope, place: Place) -> Expr:
        if node.type in _CONSTANTS:
            return ex.instance(self.constant(text(node), place, inherited=False))
        self.visit(node, scope)
        return UNKNOWN

    def on_singleton_class(self, node: Node, scope: Scope) -> None:
        place = self.place(scope) if text(field(node, "value")) == "self" else Place()
        inner = self.enter(scope.symbol, place._replace(is_static=True, defines_static=True))
        self.visit_field(node, "body", inner)

    def on_assignment(self, node: Node, scope: Scope) -> Expr:
        name, right = field(node, "left"), field(node, "right")
        if kind_of(name) != "constant":
            return super().on_assignment(node, scope)
        maker = f"{text(field(right, 'receiver'))}.{text(field(right, 'method'))}"
        if maker in _CLASS_MAKERS:
            arguments = field(right, "arguments")
            base = part(arguments) if maker == "Class.new" else arguments
            self._class(node, name, base, field(right, "block"), scope)
            return UNKNOWN
        symbol = self.define(node, "variable", scope.symbol, name)
        symbol.value = ex.bounded(self.visit(right, scope.inner(symbol)))
        owner = self.place(scope).owner
        self.facts.publish(_space(owner), STATIC + TYPE + symbol.name, symbol.expr)
        return symbol.value

    # Methods

    def on_method(self, node: Node, scope: Scope) -> None:
        place, receiver = self.place(scope), field(node, "object")
        # In a block or a method, `def` adds to whichever class the code is run for.
        is_loose = _is_in_block(node, scope) or scope.symbol.kind == "method"
        if receiver and text(receiver) not in ("self", place.owner and place.owner.name):
            is_loose = True
        symbol = self._define_method(node, field(node, "name"), scope)
        is_static = bool(receiver) or place.defines_static
        if not is_loose:
            self._add_method(place, symbol.name, symbol.expr, is_static)
        inner = self.enter(symbol, Place(place.nesting, is_static))
        comment = comment_above(node)
        documented = {a or b: written for a, written, b in _PARAMETER.findall(comment)}
        parameters = [
            Parameter(name, self._documented(documented.get(name, ""), place))
            for name in parameter_names(field(node, "parameters"))
        ]
        returned = _RETURN.search(comment)
        declared = self._documented(returned[1], place) if returned else UNKNOWN
        self.read_function(node, inner, parameters, declared)
        self.visit_all([field(each, "value") for each in parts(field(node, "parameters"))], inner)

    on_singleton_method = on_method

    def _define_method(
        self, node: Node, name: Node | None, scope: Scope, suffix: str = ""
    ) -> Symbol:
        word = text(name).lstrip(":") + suffix
        kind = "constructor" if word == "initialize" else "method"
        kind = kind if self.place(scope).owner else "function"
        return self.facts.define(word, kind, scope.symbol, node, name)

    def _add_method(self, place: Place, name: str, value: Expr, is_static: bool) -> None:
        if place.owner is None:
            self.facts.add_member(self.facts.file, name, value)
            self.facts.publish("", name, value)
            return
        self._methods[place.owner, name, is_static] = value
        if is_static or place.owner in self._function_modules:
            self.facts.add_member(place.owner, STATIC + name, value)
        if not is_static:
            self.facts.add_member(place.owner, CONSTRUCTOR if name == "initialize" else name, value)

    def _documented(self, written: str, place: Place) -> Expr:
        def named(name: str) -> Expr:
            if name == "self":
                return place._replace(is_static=False).self_value
            return ex.NOTHING if name == "nil" else ex.instance(self.constant(name, place))

        return documented_type(written, named)

    def on_alias(self, node: Node, scope: Scope) -> None:
        self._alias(parts(node), self.place(scope))

    def _alias(self, names: list[Node], place: Place) -> None:
        if place.owner and len(names) == 2:
            new, old = (text(each).strip(":'\"") for each in names)
            earlier = self._methods.get((place.owner, old, place.defines_static))
            self.facts.later(self._add_alias, place, new, old, earlier)

    def _add_alias(self, place: Place, new: str, old: str, earlier: Expr | None) -> None:
        """An alias keeps the method that it was made from, even if that is then replaced."""
        is_replaced = (place.owner, old, place.defines_static) in self._methods
        value = earlier or (UNKNOWN if is_replaced else ex.member(place.holder, old))
        self._add_method(place, new, value, place.defines_static)

    # Calls that define

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        if text(node) != "module_function":
            return super().on_identifier(node, scope)
        self._function_modules.add(scope.symbol)
        return UNKNOWN

    def on_call(self, node: Node, scope: Scope) -> Expr:
        name, arguments = text(field(node, "method")), parts(field(node, "arguments"))
        if field(node, "receiver") or not arguments:
            return super().on_call(node, scope)
        owner = self.place(scope).owner
        if name in ("require", "require_relative", "autoload"):
            self._require(node, name, arguments[-1])
        elif owner is not scope.symbol or not self._declare(node, name, arguments, scope):
            return super().on_call(node, scope)
        return UNKNOWN

    def _require(self, node: Node, function: str, argument: Node) -> None:
        if argument.type == "string" and not part(argument, "interpolation"):
            path = text(argument)[1:-1]
            spec = f"./{path}" if function == "require_relative" else path
            self.facts.add_import(node, path, ex.module(spec))

    def _declare(self, node: Node, function: str, arguments: list[Node], scope: Scope) -> bool:
        """Act on a call in a class's body, if it is one that gives the class methods."""
        place, owner = self.place(scope), scope.symbol
        names = [each for each in arguments if each.type == "simple_symbol"]
        if function in _ACCESSORS:
            for name in names:
                self._accessors(node, name, _ACCESSORS[function], scope)
        elif function in ("include", "prepend", "extend"):
            is_static = function == "extend" or place.defines_static
            for each in arguments:
                module = ex.instance(owner.expr) if each.type == "self" else None
                key = STATIC + EXTENDED if is_static else BASES
                self.facts.add_member(owner, key, module or self._base(each, scope, place))
        elif function == "alias_method":
            self._alias(arguments, place)
        elif function == "module_function" and names:
            for word in (text(name)[1:] for name in names):
                self._add_method(place, word, ex.member(ex.this(owner.key), word), True)
        else:
            return False
        return True

    def _accessors(self, node: Node, name: Node, suffixes: list[str], scope: Scope) -> None:
        place = self.place(scope)
        value = ex.first(ex.member(place.holder, "@" + text(name)[1:]), UNKNOWN)
        for suffix in suffixes:
            symbol = self._define_method(node, name, scope, suffix)
            symbol.signatures = [ex.signature([], value)]
            self._add_method(place, symbol.name, symbol.expr, place.defines_static)


def _space(module: Symbol | None) -> str:
    return module.space or "" if module else ""


def _home(place: Place, written: str, qualifier: str) -> str:
    """The space in which `class A::B` puts B. A is taken to be here, unless it is around here."""
    if written.startswith("::"):
        return qualifier
    first, *rest = qualifier.split("::")
    around = next((module for module in place.nesting if module.name == first), None)
    if around:
        return "::".join([_space(around), *rest])
    return f"{_space(place.owner)}::{qualifier}" if qualifier else _space(place.owner)


def _is_in_block(node: Node, scope: Scope) -> bool:
    if scope.outer is None or node.parent is None:
        return False
    return kind_of(node.parent.parent) in ("block", "do_block")
