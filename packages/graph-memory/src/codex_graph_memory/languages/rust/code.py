"""Rust's statements, expressions and uses of macros."""

from __future__ import annotations

from typing import ClassVar

import tree_sitter_rust
from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, OUTSIDE, UNKNOWN, Expr
from ...facts import Scope, text
from ..syntax import field, kind_of, last_part, parse, part, parts
from ..walker import TYPE, Parameter, local
from .paths import FIELD, MACRO, segments_of, vector_of
from .patterns import RustPatterns

# `#[macro_use]` and `#[macro_export]` let a macro be used with no import.
MACROS = "macros"

_POINTERS = frozenset({"Box::new", "Box::pin", "Rc::new", "Rc::clone", "Arc::new", "Arc::clone"})
_MAX_MACRO_DEPTH = 12  # each level is parsed anew
_STANDARD_MACROS = frozenset(
    {"assert", "assert_eq", "assert_ne", "debug_assert", "eprintln", "format", "matches", "panic"}
    | {"print", "println", "todo", "unreachable", "vec", "write", "writeln"}
)
_QUOTING_MACROS = frozenset({"quote", "quote_spanned", "parse_quote", "stringify", "cfg"})


class RustCode(RustPatterns):
    transparent = frozenset(
        {"parenthesized_expression", "reference_expression", "unary_expression", "else_clause"}
        | {"await_expression", "unsafe_block", "async_block", "expression_statement"}
        | {"reference_type", "pointer_type", "dynamic_type", "abstract_type", "bracketed_type"}
        | {"type_cast_expression", "higher_ranked_trait_bound"}
    )
    lambdas = frozenset({"closure_expression"})
    literals: ClassVar[dict[str, Expr]] = {
        "string_literal": ex.builtin(TYPE + "str"),
        "char_literal": ex.builtin(TYPE + "char"),
        "boolean_literal": ex.builtin(TYPE + "bool"),
        "return_expression": NOTHING,
        "break_expression": NOTHING,
        "continue_expression": NOTHING,
    }

    _macro_depth = 0

    # Bindings

    def on_let_declaration(self, node: Node, scope: Scope) -> None:
        value, written = self.visit_field(node, "value", scope), field(node, "type")
        self.visit_field(node, "alternative", scope)
        if written:
            value = self.visit(written, scope)
        self.bind_pattern(field(node, "pattern"), value, scope)

    on_let_condition = on_let_declaration

    def on_for_expression(self, node: Node, scope: Scope) -> None:
        inner, element = scope.inner(), ex.element(self.visit_field(node, "value", scope))
        self.bind_pattern(field(node, "pattern"), element, inner)
        self.visit_field(node, "body", inner)

    def on_if_expression(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        self.visit_field(node, "condition", inner)
        value = self.visit(field(node, "consequence") or field(node, "body"), inner)
        return _either([value, self.visit_field(node, "alternative", scope)])

    on_while_expression = on_if_expression

    def on_match_expression(self, node: Node, scope: Scope) -> Expr:
        value, results = self.visit_field(node, "value", scope), []
        for arm in parts(field(node, "body")):
            inner, pattern = scope.inner(), field(arm, "pattern")
            guard = field(pattern, "condition")
            if part(pattern) != guard:
                self.bind_pattern(part(pattern), value, inner)
            self.visit(guard, inner)
            results.append(self.visit(field(arm, "value") or arm, inner))
        return _either(results)

    def on_closure_expression(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        written = [c for c in node.children_by_field_name("parameters") for c in c.children]
        places = [each for each in written if each.is_named or each.type == "_"]
        for position, each in enumerate(places):
            declared = field(each, "type") if each.type == "parameter" else None
            value = (
                self.visit(declared, scope) if declared else self.expected(node, scope, position)
            )
            self.bind_pattern(field(each, "pattern") if declared else each, value, inner)
        return self.visit_lambda(node, inner, [])

    def parameters(self, node: Node | None, scope: Scope) -> list[Parameter]:
        """Bind a function's parameters, and give them without `self`."""
        found = []
        for each in parts(node, "parameter"):
            declared = self.visit_field(each, "type", scope)
            if text(field(each, "pattern")) != "self":
                self.bind_pattern(field(each, "pattern"), declared, scope)
                # A trait and its implementations mean different types by `Self`.
                found.append(Parameter("", UNKNOWN if "Self" in text(each) else declared))
        return found

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.use_name(scope, node, text(node))

    on_self = on_identifier

    def on_scoped_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.refer(scope, node, self.follow(segments_of(node), scope, ""))

    def on_field_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self.visit_field(node, "value", scope), text(field(node, "field"))
        if name.isdecimal() and len(name) < 3:
            owner = ex.bounded(owner)  # it is about to be written twice
            return ex.first(ex.member(owner, FIELD + name), ex.item(owner, int(name)))
        return ex.member(owner, FIELD + name)

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), parts(field(node, "arguments"))
        types = self.visit_all(parts(field(function, "type_arguments")), scope)
        if kind_of(function) == "generic_function":
            function = field(function, "function")
        if kind_of(function) == "field_expression":
            name = field(function, "field")
            callee = ex.member(self.visit_field(function, "value", scope), text(name))
        elif kind_of(function) not in ("identifier", "scoped_identifier"):
            name, callee = None, self.visit(function, scope)
        elif text(function) in _POINTERS and arguments:  # its methods are those of what it holds
            return self.visit_all(arguments, scope)[0]
        else:
            name = field(function, "name") or function
            callee = self.follow(segments_of(function), scope, "")
        return self.call(scope, name, callee, arguments, types)

    def on_try_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.call(ex.member(self.visit_last(node, scope), "unwrap"))

    def on_index_expression(self, node: Node, scope: Scope) -> Expr:
        indexed = next(iter(self.visit_all(parts(node), scope)), UNKNOWN)
        return indexed if kind_of(last_part(node)) == "range_expression" else ex.item(indexed)

    def on_tuple_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.tuple_of(self.visit_all(parts(node), scope))

    def on_array_expression(self, node: Node, scope: Scope) -> Expr:
        return vector_of(next(iter(self.visit_all(parts(node), scope)), UNKNOWN))

    def on_struct_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "body", scope)
        name = field(node, "name")
        segments = segments_of(name)
        if len(segments) > 1 and text(segments[-2])[:1].isupper():  # an enum's variant
            return ex.call(self.refer(scope, name, self.follow(segments, scope, "")))
        return self.visit(name, scope)

    def on_attribute_item(self, node: Node, scope: Scope) -> None:
        """Its words are not code."""

    on_inner_attribute_item = on_lifetime = on_label = on_attribute_item

    def on_macro_invocation(self, node: Node, scope: Scope) -> Expr:
        path, tokens = field(node, "macro"), part(node, "token_tree")
        name = field(path, "name") or path
        options = [self.follow(segments_of(path), scope, MACRO)]
        is_ours = name == path or text(path).startswith(("crate::", "$crate::"))
        if is_ours and text(path) not in _STANDARD_MACROS:
            options.append(ex.member(ex.space(MACROS), text(name)))
        self.call(scope, name, local(scope, MACRO + text(path)) or ex.first(*options, OUTSIDE), [])
        if tokens is None or text(name) in _QUOTING_MACROS:
            return UNKNOWN
        value = self.visit_tokens(tokens, scope)
        return value if text(name) == "vec" else UNKNOWN

    def visit_tokens(self, tokens: Node, scope: Scope) -> Expr:
        """Read a macro's arguments as code: with their brackets, most make an expression."""
        if self._macro_depth >= _MAX_MACRO_DEPTH or not part(tokens, "identifier", "token_tree"):
            return UNKNOWN
        self._macro_depth += 1
        value = self._visit_parsed(
            parse(tree_sitter_rust.language, self.facts.source, tokens), scope
        )
        self._macro_depth -= 1
        return value

    def _visit_parsed(self, root: Node, scope: Scope) -> Expr:
        block = part(part(root), "block")
        if block and not block.has_error:  # items in it belong to the module around the macro
            return self.visit_statements(block, scope)
        return self.visit_last(root, scope.inner())

    def visit_statements(self, block: Node, scope: Scope) -> Expr:
        """Items come first, since code may use one that is written below it."""
        statements = parts(block)
        items = [each for each in statements if each.type.endswith(("_item", "use_declaration"))]
        self.visit_all(items, scope)
        known = set(items)
        values = self.visit_all([each for each in statements if each not in known], scope)
        return values[-1] if values else NOTHING

    def on_block(self, node: Node, scope: Scope) -> Expr:
        return self.visit_statements(node, scope.inner())


def _either(branches: list[Expr]) -> Expr:
    """All branches have one type, so any that is known will do."""
    known = [each for each in branches if each not in (UNKNOWN, NOTHING)]
    return ex.first(*known[:3]) if known else UNKNOWN
