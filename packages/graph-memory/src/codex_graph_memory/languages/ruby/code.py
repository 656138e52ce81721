"""Ruby's constants, variables and calls."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, OUTSIDE, UNKNOWN, Expr
from ...facts import CONSTRUCTOR, STATIC, Facts, Scope, Symbol, text
from ..dynamic import DynamicWalker
from ..syntax import field, kind_of, part, parts
from ..walker import TYPE, array_of, held

# A static member: an instance of each module that the class extends.
EXTENDED = ":extended"

_SAME_OBJECT = frozenset({"freeze", "dup", "clone", "tap"})
_ITERATORS = frozenset({"each", "each_with_index", "map", "flat_map", "select", "reject", "find"})
_MAX_NESTING = 20


class Place(NamedTuple):
    """Where code stands: in which modules, innermost first, and with what as `self`."""

    nesting: tuple[Symbol, ...] = ()
    is_static: bool = False  # `self` is the class, not an instance
    defines_static: bool = False  # inside `class << self`

    @property
    def owner(self) -> Symbol | None:
        return self.nesting[0] if self.nesting else None

    @property
    def self_value(self) -> Expr:
        if self.owner is None:
            return UNKNOWN
        return ex.class_of(ex.this(self.owner.key)) if self.is_static else ex.this(self.owner.key)

    @property
    def holder(self) -> Expr:
        """The `self` of a method that is defined here."""
        return self._replace(is_static=self.defines_static).self_value


class RubyCode(DynamicWalker):
    blocks = frozenset({"when", "in_clause", "do", "if_modifier", "unless_modifier"})
    transparent = frozenset({"parenthesized_statements", "body_statement", "begin", "in"})
    literals: ClassVar[dict[str, Expr]] = {"nil": NOTHING} | dict.fromkeys(
        ["string", "simple_symbol", "integer", "float", "regex", "true", "false", "hash"], OUTSIDE
    )

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._places = {facts.scope: Place()}

    def enter(self, symbol: Symbol, place: Place) -> Scope:
        """The scope of a class or method, which sees no local variable from outside."""
        scope = Scope(symbol, None)
        self._places[scope] = place
        return scope

    def place(self, scope: Scope) -> Place:
        while scope.outer is not None:
            scope = scope.outer
        return self._places[scope]

    # Constants

    def constant(self, written: str, place: Place, inherited: bool = True) -> Expr:
        """`A::B`: the modules around the code are searched, then its ancestors, then the top."""
        first, *rest = written.split("::")[:_MAX_NESTING]
        key = STATIC + TYPE + first
        options = [ex.member(ex.space(module.space or ""), key) for module in place.nesting]
        if inherited and place.owner:
            options.append(ex.member(place.owner.expr, TYPE + first))
        if not first and rest:
            options, key = [], STATIC + TYPE + rest.pop(0)
        found = ex.first(*options, ex.member(ex.space(""), key), OUTSIDE)
        for name in rest:
            found = ex.member(found, TYPE + name)
        return found

    def on_constant(self, node: Node, scope: Scope) -> Expr:
        return self.refer(scope, node, self.constant(text(node), self.place(scope)))

    def on_scope_resolution(self, node: Node, scope: Scope) -> Expr:
        if field(node, "scope") is None:
            return self.on_constant(node, scope)
        outer = self.visit_field(node, "scope", scope)
        return self.refer(scope, node, ex.member(outer, TYPE + text(field(node, "name"))))

    # Variables

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        return held(scope, text(node)) or self.call(scope, node, self._own(text(node), scope), [])

    def on_self(self, node: Node, scope: Scope) -> Expr:
        return self.place(scope).self_value

    def on_instance_variable(self, node: Node, scope: Scope) -> Expr:
        # One that is never assigned in sight is of unknown type, not missing.
        return ex.first(ex.member(self.place(scope).self_value, text(node)), UNKNOWN)

    def on_assignment(self, node: Node, scope: Scope) -> Expr:
        left = field(node, "left")
        if kind_of(left) == "identifier" and held(scope, text(left)) is None:
            self.assign(scope, text(left), NOTHING)
        return self.store(left, self.visit_field(node, "right", scope), scope)

    def on_operator_assignment(self, node: Node, scope: Scope) -> Expr:
        left, value = field(node, "left"), self.visit_field(node, "right", scope)
        if text(field(node, "operator")) != "||=":
            return self.store(left, UNKNOWN, scope)
        earlier = held(scope, text(left))
        return self.store(left, ex.union([earlier, value]) if earlier else value, scope)

    def store(self, target: Node | None, value: Expr, scope: Scope) -> Expr:
        place, kind = self.place(scope), kind_of(target)
        if kind == "identifier":
            self.assign(scope, text(target), value)
        elif kind == "instance_variable" and place.owner:
            prefix = STATIC if place.is_static else ""
            self.facts.add_member(place.owner, prefix + text(target), ex.bounded(value, 100))
        elif kind == "call":
            name = field(target, "method")
            receiver = self.visit_field(target, "receiver", scope)
            self.call(scope, name, ex.member(receiver, f"{text(name)}="), [])
        elif kind == "left_assignment_list":
            self.forget(target, scope)
        else:
            self.visit(target, scope)
        return value

    def forget(self, pattern: Node | None, scope: Scope) -> None:
        """Make each name in a pattern a variable of unknown type."""
        waiting = [pattern] if pattern else []
        for node in waiting:
            if node.type == "identifier" or (node.type == "hash_key_symbol"):
                self.assign(scope, text(node), UNKNOWN)
            elif node.type in ("call", "element_reference", "constant", "scope_resolution"):
                self.visit(node, scope)
            else:
                waiting += parts(node)

    def on_for(self, node: Node, scope: Scope) -> None:
        pattern = field(node, "pattern")
        self.forget(pattern, scope)
        self.visit_all([each for each in parts(node) if each != pattern], scope.inner())

    on_in_clause = on_match_pattern = on_test_pattern = on_for

    def on_rescue(self, node: Node, scope: Scope) -> Expr:
        inner, classes = scope.inner(), self.visit_all(parts(field(node, "exceptions")), scope)
        caught = ex.union(map(ex.instance, classes)) if classes else OUTSIDE
        self.store(part(field(node, "variable")), caught, inner)
        self.visit_field(node, "body", inner)
        return UNKNOWN

    def on_block(self, node: Node, scope: Scope, first: Expr = UNKNOWN) -> None:
        inner = scope.inner()
        names = parameter_names(field(node, "parameters"))
        inner.names |= dict.fromkeys(names or ["it", "_1", "_2"], UNKNOWN)
        if len(names) == 1:
            inner.bind(names[0], first)
        self.visit_field(node, "body", inner)

    on_do_block = on_lambda = on_block

    # Branches

    def on_if(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "condition", scope)
        branches = [field(node, "consequence"), field(node, "alternative")]
        return ex.union(self.visit(each, scope.inner()) for each in branches if each)

    on_unless = on_elsif = on_conditional = on_if

    def on_then(self, node: Node, scope: Scope) -> Expr:
        return self.visit_last(node, scope.inner())

    on_else = on_then

    def on_if_modifier(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "condition", scope)
        return self.visit_field(node, "body", scope.inner())

    on_unless_modifier = on_if_modifier

    def on_binary(self, node: Node, scope: Scope) -> Expr:
        sides = self.visit_all(parts(node), scope)
        return ex.union(sides) if text(field(node, "operator")) == "||" else UNKNOWN

    def on_return(self, node: Node, scope: Scope) -> Expr:
        values = self.visit_all(parts(part(node)), scope)
        return self.returns(scope, values[0] if len(values) == 1 else NOTHING)

    def on_array(self, node: Node, scope: Scope) -> Expr:
        values = self.visit_all(parts(node), scope)
        return array_of(ex.union(values[:4]) if values else UNKNOWN)

    # Calls

    def on_call(self, node: Node, scope: Scope) -> Expr:
        written, method = field(node, "receiver"), field(node, "method")
        name, arguments = text(method), parts(field(node, "arguments"))
        receiver = self.visit(written, scope) if written else self.on_self(node, scope)
        if name == "class" and written:
            return ex.class_of(receiver)
        if kind_of(method) == "super":
            callee = self._super(scope)
        elif written is None:
            callee = self._own(name, scope)
        else:
            callee = _method(receiver, name)
        result = self.call(scope, method, callee, arguments)
        if block := field(node, "block"):
            yielded = ex.element(receiver) if name in _ITERATORS and written else UNKNOWN
            self.on_block(block, scope, receiver if name == "tap" else yielded)
        if name in ("raise", "fail") and not written:
            return NOTHING
        return receiver if name in _SAME_OBJECT else result

    def on_super(self, node: Node, scope: Scope) -> Expr:
        return self.call(scope, node, self._super(scope), [])

    def _super(self, scope: Scope) -> Expr:
        place, name = self.place(scope), scope.symbol.name
        if place.owner is None:
            return UNKNOWN
        name = CONSTRUCTOR if name == "initialize" else STATIC * place.is_static + name
        return ex.first(ex.member(ex.parent(place.owner.key), name), OUTSIDE)

    def _own(self, name: str, scope: Scope) -> Expr:
        """A method called with no receiver."""
        place = self.place(scope)
        if place.owner is None:
            return ex.first(ex.top(name), ex.member(ex.space(""), name))
        if name == "new" and place.is_static:
            return place.self_value
        own = _method(place.self_value, name) if place.is_static else None
        options = [own or ex.member(place.self_value, name), ex.top(name)]
        if place.owner.head.startswith("module"):  # whatever includes it may have the method
            options.append(UNKNOWN)
        return ex.first(*options)


def _method(receiver: Expr, name: str) -> Expr:
    if name == "new":
        return receiver
    found = ex.member(receiver, name)
    if receiver[0] not in ("first", "member", "class_of"):
        return found
    return ex.first(
        found, ex.member(ex.first(ex.member(receiver, EXTENDED), ex.space(":none")), name)
    )


def parameter_names(parameters: Node | None) -> list[str]:
    names = []
    waiting = parts(parameters)
    for node in waiting:
        if node.type == "destructured_parameter":
            waiting += parts(node)
        else:
            names.append(text(field(node, "name") or node))
    return names
