"""Swift. Files need no imports to see each other, so the whole project is one space.

A type's members are in a space named after it, to which its extensions add. Of two definitions
with one name, as in two modules, the nearer is taken.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, OUTSIDE, TRAILING, UNKNOWN, Expr
from ..facts import (
    BASES,
    CALL,
    CONSTRUCTOR,
    ELEMENT,
    EXTENSIONS,
    ITEM,
    TYPE,
    VALUE,
    Scope,
    Symbol,
    text,
)
from .base import Language, load_grammar
from .labelled import Given, LabelledWalker, either, name_of
from .syntax import field, fields, has_word, kind_of, last_part, part, parts
from .typed import primitive
from .walker import Parameter, all_of, class_named, held

_KINDS = {"struct": "struct", "enum": "enum", "protocol": "interface"}
# By the names under which the resolver knows that no other type converts to them.
_PLAIN_TYPES = {"Any": primitive("Object"), "Void": NOTHING}
# The grammar reads `a + b.f()` and `try f()` as calls of `a + b.f` and `try f`.
_OPERATION_KINDS = """additive multiplicative comparison equality conjunction disjunction infix
    range nil_coalescing bitwise ternary try await open_start_range"""
_OPERATIONS = frozenset(f"{kind}_expression" for kind in _OPERATION_KINDS.split())
_PASS_THROUGH = ("call_expression", "navigation_expression", "postfix_expression")
_SELF, _SPACE, _RESULT = ":self", ":space", ":result"
_PREPROCESSED = re.compile(rb"(?m)^[ \t]*#(?:if|elseif|else|endif)\b.*|@_\w+(?:\([^()\n]*\))?")


def _types_in(node: Node | None) -> list[Node]:
    return [each for each in parts(node) if each.type.endswith("_type") or each.type == "metatype"]


def _array(element: Expr) -> Expr:
    return ex.builtin(TYPE + "Array", element)


def _is_shorthand(node: Node | None) -> bool:
    """As in `.red`, whose type is the one that is expected."""
    return kind_of(node) == "prefix_expression" and text(field(node, "operation")) == "."


def _head_of(node: Node) -> Node:
    while node.type in _PASS_THROUGH and (inner := part(node)):
        node = inner
    return node


class _Expressions(LabelledWalker):
    transparent = frozenset(
        {"try_expression", "await_expression", "directly_assignable_expression", "type_annotation"}
        | {"opaque_type", "existential_type", "function_body"}
    )
    lambdas = frozenset({"lambda_literal"})
    string = primitive("String")
    boolean = primitive("Bool")
    literals: ClassVar[dict[str, Expr]] = {
        "line_string_literal": string,
        "multi_line_string_literal": string,
        "boolean_literal": boolean,
        "nil_literal": NOTHING,
    }

    # Types

    def type_named(self, scope: Scope, name: str) -> Expr:
        if name == "Self":
            return ex.class_of(held(scope, _SELF) or UNKNOWN)
        members = [ex.member(each, TYPE + name) for each in self.receivers(scope)]
        return held(scope, TYPE + name) or either([*members, ex.nearest(ex.top(TYPE + name))])

    def declared_type(self, node: Node | None, scope: Scope) -> Expr:
        return self.visit(next(iter(_types_in(node)), None), scope)

    on_type_annotation = on_optional_type = on_tuple_type_item = declared_type

    def on_user_type(self, node: Node, scope: Scope) -> Expr:
        first, *names = [name_of(each) for each in parts(node, "type_identifier")][:20] or [""]
        arguments = self.visit_all(parts(last_part(node, "type_arguments")), scope)
        if not names and first in (*_PLAIN_TYPES, "Self", "Optional"):
            return _PLAIN_TYPES.get(first) or (arguments or [held(scope, _SELF) or UNKNOWN])[0]
        named = self.refer(scope, node, self.type_named(scope, first))
        for name in names:
            if name == "Type":
                return ex.class_of(ex.instance(named))
            named = self.refer(scope, node, ex.selected(named, [TYPE + name]))
        return ex.instance(named, arguments)

    def on_array_type(self, node: Node, scope: Scope) -> Expr:
        return _array(self.declared_type(node, scope))

    def on_dictionary_type(self, node: Node, scope: Scope) -> Expr:
        return ex.builtin(TYPE + "Dictionary", *self.visit_all(_types_in(node), scope))

    def on_tuple_type(self, node: Node, scope: Scope) -> Expr:
        items = self.visit_all(parts(node), scope)
        return items[0] if len(items) == 1 else ex.tuple_of(items)

    def on_protocol_composition_type(self, node: Node, scope: Scope) -> Expr:
        return all_of(self.visit_all(parts(node), scope))

    def on_function_type(self, node: Node, scope: Scope) -> Expr:
        listed = field(node, "params")
        given = self.visit_all(
            parts(listed) if kind_of(listed) == "tuple_type" else [listed], scope
        )
        return ex.function(ex.signature(given, self.visit(last_part(node), scope)))

    # Names

    def unqualified(self, scope: Scope, names: Sequence[str]) -> list[Expr]:
        tops = [ex.nearest(ex.top(name)) if " " in name else ex.top(name) for name in names]
        return [*(ex.selected(each, names) for each in self.receivers(scope)), *tops]

    def on_simple_identifier(self, node: Node, scope: Scope) -> Expr:
        name = name_of(node)
        if name == "Self":
            return self.type_named(scope, name)
        # `$text` and `_text` belong to the wrapper of the property `text`.
        plain = name[1:] if name[:1] == "$" and name[1:2].isalpha() else name
        names = (TYPE + plain, VALUE + plain) if name[:1].isupper() else (VALUE + plain, plain)
        known = self.local_value(scope, names)
        if known and known[0] != "symbol":
            return ex.class_of(known) if known[0] == "variable" else known
        return self.refer(scope, node, known or ex.first(*self.unqualified(scope, names)))

    def on_self_expression(self, node: Node, scope: Scope) -> Expr:
        return held(scope, _SELF) or UNKNOWN

    def on_super_expression(self, node: Node, scope: Scope) -> Expr:
        own = held(scope, _SELF) or UNKNOWN
        return ex.parent(own[1]) if own[0] == "this" else UNKNOWN

    def _owner_and_name(self, node: Node, scope: Scope) -> tuple[Expr, Node | None]:
        if _is_shorthand(node):
            return self.wanted.get(node.id, UNKNOWN), field(node, "target")
        return self.visit(part(node), scope), field(field(node, "suffix"), "suffix")

    def on_navigation_expression(self, node: Node, scope: Scope) -> Expr:
        owner, written = self._owner_and_name(node, scope)
        name = name_of(written)
        if name == "self" or name.isdigit():
            return owner if name == "self" else ex.item(owner, int(name[:3]))
        names = (TYPE + name, VALUE + name) if name[:1].isupper() else (VALUE + name, name)
        found = ex.selected(owner, names)
        if owner is UNKNOWN and written and _is_shorthand(node):
            return UNKNOWN
        return self.refer(scope, written, found)

    def on_prefix_expression(self, node: Node, scope: Scope) -> Expr:
        if _is_shorthand(node):
            return self.on_navigation_expression(node, scope)
        return self.visit(last_part(node), scope)

    def on_postfix_expression(self, node: Node, scope: Scope) -> Expr:
        return self.visit(part(node), scope)

    def on_key_path_expression(self, node: Node, scope: Scope) -> Expr:
        root = part(node, "type_identifier")
        return ex.instance(self.type_named(scope, name_of(root))) if root else UNKNOWN

    def on_selector_expression(self, node: Node, scope: Scope) -> None:
        named = last_part(node)
        self.visit(part(named) if kind_of(named) == "call_expression" else named, scope)

    # Calls

    def takes_its_type(self, node: Node) -> bool:
        if node.type == "array_literal":
            return any(_is_shorthand(_head_of(each)) for each in parts(node))
        return node.type in self.lambdas or _is_shorthand(_head_of(node))

    def visit_wanting(self, node: Node | None, scope: Scope, wanted: Expr) -> Expr:
        self.want(node, wanted)
        return self.visit(node, scope)

    def want(self, node: Node | None, wanted: Expr) -> None:
        if node is not None and wanted is not UNKNOWN:
            self.wanted[_head_of(node).id] = self.wanted[node.id] = ex.bounded(wanted)

    def expectation(self, callee: Expr, label: str, declared: Expr) -> Expr:
        """A struct's labels name its properties, unless it has an initializer."""
        last = callee[1][-1] if callee[0] == "first" else callee
        if last[1][0] != "nearest" or label in ("", TRAILING):
            return declared
        return ex.first(declared, ex.member(ex.instance(last[1]), VALUE + label))

    def _arguments(self, suffix: Node | None) -> list[Given]:
        found, label = [], TRAILING
        for each in parts(suffix):
            if each.type == "value_arguments":
                listed = parts(each, "value_argument")
                found += [Given(name_of(field(p, "name")), last_part(p) or p) for p in listed]
            elif each.type == "lambda_literal":
                found.append(Given(label, each))
            else:
                label = name_of(each)
        return found

    def _callee_in(self, node: Node | None, scope: Scope) -> Node | None:
        while node and (node.type in _OPERATIONS or kind_of(node) == "prefix_expression"):
            if _is_shorthand(node):
                break
            self.visit_all([p for p in parts(node)[:-1] if p.type != "try_operator"], scope)
            node = last_part(node)
        return node

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        suffix = last_part(node)
        callee, given = self._callee_in(part(node), scope), self._arguments(suffix)
        if kind_of(callee) == "call_expression" and not part(suffix, "value_arguments"):
            suffix = last_part(callee)  # a trailing closure, which belongs to the call before it
            callee, given = self._callee_in(part(callee), scope), self._arguments(suffix) + given
        if has_word(part(suffix, "value_arguments"), b"["):
            owner = self.visit(callee, scope)
            self.visit_all([each.node for each in given], scope)
            self.facts.add_protocol(scope, node, owner, "subscript")
            return ex.item(owner)
        if callee is None:
            return UNKNOWN
        if callee.type == "simple_identifier":
            return self._call_by_name(callee, given, scope)
        if callee.type in ("array_literal", "dictionary_literal"):
            named = [ex.instance(each) for each in self.visit_all(parts(callee), scope)]
            self.visit_all([each.node for each in given], scope)
            return ex.builtin(TYPE + ("Array" if len(named) == 1 else "Dictionary"), *named)
        if callee.type != "navigation_expression" and not _is_shorthand(callee):
            return self.invoke(scope, None, [self.visit(callee, scope)], given)
        owner, written = self._owner_and_name(callee, scope)
        if (name := name_of(written)) != "init":
            found = ex.selected(owner, (name, VALUE + name, TYPE + name))
        elif kind_of(part(callee)) in ("self_expression", "super_expression"):
            found = ex.selected(owner, [CONSTRUCTOR])
        else:
            found = ex.class_of(owner) if _is_shorthand(callee) else owner
        return self.invoke(scope, written, [found], given)

    def _call_by_name(self, written: Node, given: list[Given], scope: Scope) -> Expr:
        name = name_of(written)
        if name == "type" and [each.label for each in given] == ["of"]:
            return ex.class_of(self.visit(given[0].node, scope))
        names = (name, TYPE + name) if name.lstrip("_")[:1].isupper() else (name, VALUE + name)
        options = self.unqualified(scope, names)
        local = self.local_value(scope, names)
        if name == "Self":
            options = [self.type_named(scope, name)]
        elif local:
            is_labelled = any(each.label not in ("", TRAILING) for each in given)
            is_function = local[0] in ("symbol", "union")
            options = [local, *options] if is_function else options if is_labelled else [local]
        result = self.invoke(scope, written, options, given)
        if name[:1].isupper() and not local:  # perhaps a library's type
            return ex.narrowed(result, ex.instance(self.type_named(scope, name)))
        return result

    def on_constructor_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "constructed_type")
        made = self.visit(written, scope)
        name = last_part(written, "type_identifier")
        self.invoke(scope, name, [class_named(made)], self._arguments(last_part(node)))
        return made

    def outline(self, closure: Node) -> Expr:
        count = len(parts(part(field(closure, "type"), "lambda_function_type_parameters")))
        # Several parameters may also take one tuple apart.
        listed = [ex.signature([UNKNOWN] * count, UNKNOWN, required=1)] if count else []
        return ex.function(*listed)

    def on_lambda_literal(self, node: Node, scope: Scope) -> Expr:
        wanted, inner = self.wanted.pop(node.id, UNKNOWN), scope.inner()
        for each in parts(field(node, "captures")):
            if given := field(each, "value"):
                inner.bind(VALUE + name_of(field(each, "name")), self.visit(given, scope))
        head = field(node, "type")
        listed = parts(part(head, "lambda_function_type_parameters"))
        names = [name_of(part(each, "simple_identifier")) for each in listed] or ["$0", "$1", "$2"]
        for position, name in enumerate(names):
            declared = self.declared_type(listed[position], scope) if listed else UNKNOWN
            inner.bind(
                VALUE + name, ex.parameter(wanted, position) if declared is UNKNOWN else declared
            )
        declared = self.declared_type(head, scope)
        inner.bind(_RESULT, ex.result(wanted) if declared is UNKNOWN else declared)
        result = self.visit(part(node, "statements"), inner)
        return ex.closure(result if declared is UNKNOWN else declared)

    # Operators and control flow

    def on_statements(self, node: Node, scope: Scope) -> Expr:
        nodes = parts(node)
        if len(nodes) == 1 and kind_of(node.parent) != "if_statement":
            self.want(nodes[0], held(scope, _RESULT) or UNKNOWN)
        return self.visit_last(node, scope.inner())

    def on_control_transfer_statement(self, node: Node, scope: Scope) -> Expr:
        wanted = held(scope, _RESULT) if has_word(node, b"return") else None
        return self.visit_wanting(last_part(node), scope, wanted or UNKNOWN)

    def on_assignment(self, node: Node, scope: Scope) -> Expr:
        first = self.visit(part(node), scope)
        self.visit_wanting(last_part(node), scope, first)
        return self.boolean

    on_equality_expression = on_assignment

    def on_additive_expression(self, node: Node, scope: Scope) -> Expr:
        operands = self.visit_all([part(node), last_part(node)], scope)
        return next((each for each in operands if each is not UNKNOWN), UNKNOWN)

    on_multiplicative_expression = on_additive_expression

    def on_nil_coalescing_expression(self, node: Node, scope: Scope) -> Expr:
        first = self.visit(part(node), scope)
        return ex.bounded(ex.first(first, self.visit_wanting(last_part(node), scope, first)))

    def on_ternary_expression(self, node: Node, scope: Scope) -> Expr:
        wanted = self.wanted.get(node.id, UNKNOWN)
        self.visit_field(node, "condition", scope)
        branches = [field(node, "if_true"), field(node, "if_false")]
        return ex.bounded(ex.first(*(self.visit_wanting(each, scope, wanted) for each in branches)))

    def on_as_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit(part(node), scope)
        return self.visit(last_part(node), scope)

    def on_tuple_expression(self, node: Node, scope: Scope) -> Expr:
        items = self.visit_all(fields(node, "value"), scope)
        return items[0] if len(items) == 1 else ex.tuple_of(items)

    def on_array_literal(self, node: Node, scope: Scope) -> Expr:
        wanted = self.wanted.get(node.id)
        each = ex.first(ex.element(wanted), wanted) if wanted else UNKNOWN  # or an option set
        items = [self.visit_wanting(item, scope, each) for item in parts(node)]
        return _array(ex.bounded(items[0]) if items else UNKNOWN)

    def on_if_statement(self, node: Node, scope: Scope) -> None:
        inner = scope if node.type == "guard_statement" else scope.inner()
        children = [each for each in node.children[1:] if not each.is_extra]
        ends = (i for i, each in enumerate(children) if each.type in ("{", "else"))
        end = next(ends, len(children))
        for clause in _clauses(children[:end]):
            self._condition(clause, inner)
        for each in children[end:]:
            inner = scope if each.type == "else" else inner
            self.visit(each, inner)

    on_guard_statement = on_while_statement = on_if_statement

    def _condition(self, clause: list[Node], scope: Scope) -> None:
        kinds = [each.type for each in clause]
        if kinds[0] not in ("case", "value_binding_pattern"):
            self.visit_all(clause, scope)
            return
        end = kinds.index("=") if "=" in kinds else len(clause)
        given = clause[end + 1 :] or [each for each in clause if each.type == "simple_identifier"]
        self.bind_pattern(
            clause[:end], (self.visit_all(given, scope) or [UNKNOWN])[0], scope, False
        )

    def bind_pattern(self, nodes: list[Node], value: Expr, scope: Scope, binds: bool) -> None:
        """With `binds`, a bare name is a new variable and not a value to compare with."""
        kinds = [each.type for each in nodes]
        binds |= "value_binding_pattern" in kinds
        for each in nodes:
            if each.type == "type_annotation" or ("as" in kinds and each.type.endswith("_type")):
                value = self.visit(each, scope)
        inner = [each for each in nodes if each.type == "pattern"]
        if "." in kinds and (dot := kinds.index(".") + 1) < len(nodes):
            owner = next((each for each in nodes[:dot] if each.type == "user_type"), None)
            owned = self.visit(owner, scope) if owner else value
            case = self.refer(scope, nodes[dot], ex.selected(owned, [VALUE + name_of(nodes[dot])]))
            is_optional = text(nodes[dot]) == "some"
            values = [value if is_optional else ex.parameter(case, i) for i in range(len(inner))]
        else:
            values = [ex.item(value, i) if len(inner) > 1 else value for i in range(len(inner))]
            for each in nodes:
                if each.type == "simple_identifier" and binds and not inner:
                    scope.bind(VALUE + name_of(each), value)
                elif each.is_named and each.type not in ("pattern", "simple_identifier"):
                    self.visit_wanting(each, scope, value)
        for each, held_there in zip(inner, values, strict=True):
            self.bind_pattern(each.children, ex.bounded(held_there), scope, binds)

    def on_switch_statement(self, node: Node, scope: Scope) -> None:
        subject = self.visit_field(node, "expr", scope)
        for entry in parts(node, "switch_entry"):
            inner = scope.inner()
            for each in parts(entry):
                if each.type == "switch_pattern":
                    self.bind_pattern(each.children, subject, inner, False)
                else:
                    self.visit(each, inner)

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        item, source, inner = field(node, "item"), field(node, "collection"), scope.inner()
        items = self.visit(source, scope)
        self.facts.add_protocol(scope, node, items, "makeIterator")
        self.bind_pattern(item.children if item else [], ex.element(items), inner, True)
        self.visit_all([each for each in parts(node) if each not in (item, source)], inner)

    def on_catch_block(self, node: Node, scope: Scope) -> None:
        inner, caught = scope.inner(), field(node, "error")
        inner.bind(VALUE + "error", UNKNOWN)
        self.bind_pattern(caught.children if caught else [], UNKNOWN, inner, False)
        self.visit_all([each for each in parts(node) if each != caught], inner)


def _clauses(nodes: list[Node]) -> Iterator[list[Node]]:
    """The conditions between the commas. The grammar leaves those of a pattern among them."""
    clause: list[Node] = []
    depth = 0
    for node in nodes:
        depth += (node.type == "(") - (node.type == ")")
        if node.type != "," or depth:
            clause.append(node)
        elif clause:
            yield clause
            clause = []
    if clause:
        yield clause


class Swift(_Expressions):
    def read_file(self, root: Node) -> None:
        self.facts.open(self.facts.file, ex.space(""))
        self._private = {
            name_of(field(node, "name"))
            for node in parts(root, "class_declaration", "protocol_declaration")
            if _is_private(node) and not has_word(node, b"extension")
        }
        super().read_file(root)

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        self.facts.add_import(node, text(last_part(node)), OUTSIDE)

    def _space_of(self, name: str) -> str:
        is_private = name.partition(".")[0] in self._private
        return f"{TYPE}{name} in {self.facts.path}" if is_private else TYPE + name

    def _define(
        self, node: Node, kind: str, scope: Scope, name: Node | None, called: str = ""
    ) -> Symbol:
        """What an extension defines goes by the name of the type that it extends."""
        called = called or name_of(name) or "<anonymous>"
        is_extension = _SPACE in scope.names and scope.symbol.kind == "file"
        owner = scope.names[_SPACE][1].split()[1] + "." if is_extension else ""
        symbol = self.facts.define(owner + called, kind, scope.symbol, node, name)
        symbol.name = called
        if is_extension and kind in ("method", "property", "constructor"):
            symbol.value = scope.names[_SELF]
        if kind in ("property", "variable"):
            symbol.head = re.split(" =| {", symbol.head)[0]
        for attribute in parts(part(node, "modifiers"), "attribute"):
            self.visit(part(attribute, "user_type"), scope.inner(symbol))
        return symbol

    def _declare(self, node: Node, scope: Scope, name: str, value: Expr) -> None:
        if self.facts.is_prelude or (scope.outer is None and _is_private(node)):
            names = self.facts.members.setdefault(scope.symbol.key, {})
            names[name] = ex.union([names[name], value]) if name in names else value
        elif _SPACE in scope.names or scope.outer is None:
            if scope.outer and scope.symbol.kind == "file":
                self.facts.publish(EXTENSIONS, name, OUTSIDE)
            self.facts.publish(scope.names[_SPACE][1] if scope.outer else "", name, value)
        else:
            scope.widen(name, value)

    def _type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        bounds = {
            name_of(part(each, "type_identifier")): _types_in(each)
            for each in parts(part(node, "type_parameters"), "type_parameter")
        }
        for each in parts(part(node, "type_constraints"), "type_constraint"):
            constraint = part(each)
            bounds.get(text(field(constraint, "constrained_type")), []).extend(
                _types_in(constraint)
            )
        return self.bind_type_parameters(scope, bounds)

    def on_typealias_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self._define(node, "type", scope, part(node, "type_identifier"))
        inner = scope.inner(symbol)
        variables = self._type_parameters(node, inner)
        symbol.value = ex.alias(self.declared_type(node, inner), variables)
        self._declare(node, scope, TYPE + symbol.name, symbol.expr)

    on_associatedtype_declaration = on_typealias_declaration

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        keyword = text(field(node, "declaration_kind"))
        bases = [part(each) for each in parts(node, "inheritance_specifier")]
        if keyword == "extension":
            written = field(node, "name")
            name = ".".join(map(name_of, parts(written, "type_identifier"))) or "Array"
            own, space = self.visit(written, scope), self._space_of(name)
            for base in self.visit_all(bases, scope):
                self.facts.publish(space, BASES, base)
            head, own = scope.inner(), self._constrained(node, own, scope)
        else:
            symbol = self._define(node, _KINDS.get(keyword, "class"), scope, field(node, "name"))
            self._declare(node, scope, TYPE + symbol.name, symbol.expr)
            head = scope.inner(symbol)
            symbol.type_parameters = self._type_parameters(node, head)
            symbol.bases = self.visit_all(bases, head)
            own = ex.this(symbol.key)
            space = symbol.space = self._space_of(symbol.qualified_name)
        body = head.inner(implicit=own)
        body.names |= {_SELF: own, _SPACE: ex.space(space), _RESULT: UNKNOWN}
        self.visit_later(field(node, "body"), body)

    on_protocol_declaration = on_class_declaration

    def _constrained(self, node: Node, own: Expr, scope: Scope) -> Expr:
        """`self` in an extension, given `where Self: View` or `where Element == Item`."""
        for constraint in map(part, parts(part(node, "type_constraints"), "type_constraint")):
            name, bound = (
                text(field(constraint, "constrained_type")),
                self.declared_type(constraint, scope),
            )
            if name == "Self":
                return ex.intersection([own, bound])
            if name == "Element" and own[0] == "instance":
                return ex.instance(own[1], [bound])
        return own

    def on_enum_entry(self, node: Node, scope: Scope) -> None:
        own = scope.names.get(_SELF, UNKNOWN)
        made = ex.instance(scope.symbol.expr) if own[0] == "this" else own
        for name in parts(node, "simple_identifier"):
            if kind_of(name.prev_sibling) == "=":
                continue
            symbol = self._define(node, "variable", scope, name)
            payload = name.next_named_sibling
            symbol.value = made
            if kind_of(payload) == "enum_type_parameters":
                types = self.visit_all(_types_in(payload), scope.inner(symbol))
                symbol.value = ex.function(ex.signature(types, made))
            self._declare(node, scope, VALUE + symbol.name, symbol.expr)

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        name, is_member = field(node, "name"), _SPACE in scope.names
        keyword = node.type.partition("_")[0]
        if keyword == "init":
            symbol = self._define(node, "constructor", scope, name, "init")
        elif keyword in ("deinit", "subscript"):
            symbol = self._define(node, "method", scope, None, keyword)
        else:
            symbol = self._define(node, "method" if is_member else "function", scope, name)
        self._declare(node, scope, CONSTRUCTOR if keyword == "init" else symbol.name, symbol.expr)
        inner = scope.inner(symbol)
        variables = self._type_parameters(node, inner)
        labels, parameters = self._parameters(node, inner)
        result = self.declared_type(node, inner) if _types_in(node) else NOTHING
        result = scope.names.get(_SELF, UNKNOWN) if keyword == "init" else result
        self.sign(inner, parameters, result, variables)
        self.add_labels(symbol, labels, parameters)
        for each in parameters:
            inner.bind(VALUE + each.name, _array(each.type) if each.variadic else each.type)
        if keyword == "subscript" or symbol.name == "callAsFunction":
            pair = (ITEM, result) if keyword == "subscript" else (CALL, symbol.expr)
            self._declare(node, scope, *pair)
        if symbol.name == "makeIterator":
            element = result if self.facts.is_prelude else ex.call(ex.member(result, "next"))
            self._declare(node, scope, ELEMENT, element)
        inner.bind(_RESULT, result)
        self.visit_later(field(node, "body") or part(node, "computed_property"), inner)

    on_protocol_function_declaration = on_init_declaration = on_function_declaration
    on_deinit_declaration = on_subscript_declaration = on_function_declaration

    def _parameters(self, node: Node, scope: Scope) -> tuple[list[str], list[Parameter]]:
        labels, parameters = [], []
        for each in parts(node, "parameter"):
            names = [name_of(name) for name in parts(each, "simple_identifier")] or ["_"]
            declared, sign = self.declared_type(each, scope), each.next_sibling
            default = sign.next_sibling if sign and sign.type == "=" else None
            self.want(default, declared)
            self.visit_later(default, scope)
            labels.append("" if names[0] == "_" else names[0])
            parameters.append(Parameter(names[-1], declared, bool(default), has_word(each, b"...")))
        return labels, parameters

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        groups: list[list[Node]] = []
        for each in parts(node):
            if each.type == "pattern":
                groups.append([each])
            elif groups:
                groups[-1].append(each)
        for pattern, *rest in groups:
            annotation = next((each for each in rest if each.type == "type_annotation"), None)
            rest = [each for each in rest if each != annotation]
            name = field(pattern, "bound_identifier")
            if name and (_SPACE in scope.names or scope.outer is None):
                self._property(node, name, annotation, rest, scope)
                continue
            declared = self.visit(annotation, scope)
            values = [self.visit_wanting(each, scope, declared) for each in rest]
            value = values[0] if values and declared is UNKNOWN else declared
            self.bind_pattern(pattern.children, value, scope, True)

    on_protocol_property_declaration = on_property_declaration

    def _property(
        self, node: Node, name: Node, annotation: Node | None, code: list[Node], scope: Scope
    ) -> None:
        symbol = self._define(node, "property" if scope.outer else "variable", scope, name)
        inner = scope.inner(symbol)
        declared = self.visit(annotation, inner)
        symbol.signatures = [ex.signature([], declared)]
        self._declare(node, scope, VALUE + symbol.name, symbol.expr)
        inner.names[_RESULT] = declared
        inner.names |= dict.fromkeys((VALUE + "newValue", VALUE + "oldValue"), declared)
        for position, each in enumerate(code):
            self.want(each, declared)
            self.visit_body(each, inner, declared is UNKNOWN and not position)


def _is_private(node: Node) -> bool:
    modifiers = parts(part(node, "modifiers"), "visibility_modifier")
    return any(text(each) in ("private", "fileprivate") for each in modifiers)


def _preprocess(source: bytes) -> bytes:
    """The grammar lacks directives within an expression or a `switch`, and some attributes."""
    return _PREPROCESSED.sub(lambda found: b" " * len(found[0]), source)


LANGUAGE = Language(
    family="swift",
    grammar=lambda path: load_grammar("swift"),
    extract=Swift.extract,
    overloads=True,
    labels=True,
    prelude="swift.swift",
    capitals_are_classes=False,
    preprocess=_preprocess,
)
