"""Ruby. Any file may reopen a class or module, so each is a space."""

from __future__ import annotations

import posixpath
import re
from typing import ClassVar, NamedTuple

import tree_sitter_ruby
from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, OUTSIDE, UNKNOWN, Expr
from ..facts import BASES, CONSTRUCTOR, STATIC, TYPE, Facts, Scope, Symbol, text
from .base import Language, Project, nearest
from .dynamic import DynamicWalker, documented_type
from .syntax import comment_above, field, kind_of, part, parts
from .walker import Parameter, array_of, held

# A static member: an instance of each module that the class extends.
EXTENDED = ":extended"

_SAME_OBJECT = frozenset({"freeze", "dup", "clone", "tap"})
_ITERATORS = frozenset({"each", "each_with_index", "map", "flat_map", "select", "reject", "find"})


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


_PARAMETER = re.compile(r"@param +(?:(\w+) +)?\[([^\]\n]+)\](?: +(\w+))?")
_RETURN = re.compile(r"@return +\[([^\]\n]+)\]")
_ACCESSORS = {"attr_reader": [""], "attr_writer": ["="], "attr_accessor": ["", "="]}
_CLASS_MAKERS = frozenset({"Class.new", "Struct.new", "Data.define", "Module.new"})
_CONSTANTS = ("constant", "scope_resolution")
_MAX_NESTING = 20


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


class Ruby(DynamicWalker):
    blocks = frozenset({"when", "in_clause", "do", "if_modifier", "unless_modifier"})
    transparent = frozenset({"parenthesized_statements", "body_statement", "begin", "in"})
    literals: ClassVar[dict[str, Expr]] = {"nil": NOTHING} | dict.fromkeys(
        ["string", "simple_symbol", "integer", "float", "regex", "true", "false", "hash"], OUTSIDE
    )

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._places = {facts.scope: Place()}
        self._methods: dict[tuple[Symbol | None, str, bool], Expr] = {}
        # Modules in which a bare `module_function` has been seen.
        self._function_modules: set[Symbol] = set()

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

    def on_self(self, node: Node, scope: Scope) -> Expr:
        return self.place(scope).self_value

    def on_instance_variable(self, node: Node, scope: Scope) -> Expr:
        # One that is never assigned in sight is of unknown type, not missing.
        return ex.first(ex.member(self.place(scope).self_value, text(node)), UNKNOWN)

    def _assign_variable(self, node: Node, scope: Scope) -> Expr:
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

    def _plain_call(self, node: Node, scope: Scope) -> Expr:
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

    # Classes and modules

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
            return self._assign_variable(node, scope)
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
        if text(node) == "module_function":
            self._function_modules.add(scope.symbol)
            return UNKNOWN
        return held(scope, text(node)) or self.call(scope, node, self._own(text(node), scope), [])

    def on_call(self, node: Node, scope: Scope) -> Expr:
        name, arguments = text(field(node, "method")), parts(field(node, "arguments"))
        if field(node, "receiver") or not arguments:
            return self._plain_call(node, scope)
        owner = self.place(scope).owner
        if name in ("require", "require_relative", "autoload"):
            self._require(node, name, arguments[-1])
        elif owner is not scope.symbol or not self._declare(node, name, arguments, scope):
            return self._plain_call(node, scope)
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


_BUILTINS = """Array Float Hash Integer String abort at_exit binding block_given? caller catch
    define_method eval exit fail format freeze instance_variable_get instance_variable_set is_a?
    lambda loop p print private private_constant proc protected public public_send puts raise rand
    respond_to? send sleep sprintf system throw warn"""


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    """`require` searches a path that is set at run time. By custom it has `lib` and the tests."""
    name = spec.removesuffix(".rb") + ".rb"
    if name.startswith("./"):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        return path if project.has_file(path) else OUTSIDE
    endings = tuple(f"/{folder}/{name}" for folder in ("lib", "test", "spec"))
    named = project.files_named(posixpath.basename(name))
    found = nearest(importer, [p for p in named if p == name or f"/{p}".endswith(endings)])
    return found[0] if len(found) == 1 else OUTSIDE


LANGUAGE = Language(
    family="ruby",
    grammar=lambda path: tree_sitter_ruby.language(),
    extract=Ruby.extract,
    find_module=find_module,
    builtins=frozenset(_BUILTINS.split()),
    capitals_are_classes=False,
    statics_apart=True,
)
