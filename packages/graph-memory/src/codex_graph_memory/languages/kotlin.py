"""Kotlin. It shares Java's spaces and prefixes, and each sees the other as the JVM does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import GETTER, NOTHING, TRAILING, UNKNOWN, Expr
from ..facts import (
    CALL,
    CONSTRUCTOR,
    ELEMENT,
    EXTENSION,
    ITEM,
    TYPE,
    VALUE,
    Scope,
    Symbol,
    line_of,
    text,
)
from .base import Language, load_grammar
from .calls import Argument, Call, unquoted
from .java import IN_PACKAGE, imported, in_package
from .labelled import Given, LabelledWalker, either, name_of
from .syntax import field, fields, has_word, kind_of, last_part, part, parts
from .typed import primitive
from .walker import ROOT, Parameter, array_of, class_named, held, signature_of

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_PRIMITIVES = ("Boolean", "Byte", "Char", "Double", "Float", "Int", "Long", "Short")
_AS_IN_JAVA = {
    **{name: primitive(name.lower()) for name in _PRIMITIVES},
    **{f"{name}Array": array_of(primitive(name.lower())) for name in _PRIMITIVES},
    "Any": primitive("Object"),
    "Unit": NOTHING,
}
_CONSTANTS = {"null": NOTHING, "true": primitive("boolean"), "false": primitive("boolean")}
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_OPERATORS |= dict.fromkeys(("<", ">", "<=", ">="), "compareTo")
_JUMPS = ("return_expression", "throw_expression")
_FILE_CLASS = re.compile(rb'@file:\s*JvmName\("(\w+)"\)')
_MAX_RECEIVER = 250
_THIS, _CONSTRUCTING = ":this", ":constructing"


def _after(node: Node, keyword: str) -> Node | None:
    """The part that follows a keyword or sign."""
    children = [each for each in node.children if not each.is_extra]
    return next((second for first, second in pairwise(children) if first.type == keyword), None)


def _has_modifier(node: Node, word: bytes) -> bool:
    return has_word(part(node, "modifiers"), word)


def _accessors(name: str) -> tuple[str, str]:
    """What Java calls a property's getter and setter."""
    if re.match("is[A-Z]", name):
        return name, f"set{name[2:]}"
    capital = name[:1].upper() + name[1:]
    return f"get{capital}", f"set{capital}"


class _Expressions(LabelledWalker):
    transparent = frozenset(
        {"parenthesized_expression", "unary_expression", "annotated_expression", "function_body"}
        | {"spread_expression", "labeled_expression", "nullable_type", "parenthesized_type"}
        | {"type_projection", "non_nullable_type"}
    )
    lambdas = frozenset({"lambda_literal"})
    literals: ClassVar[dict[str, Expr]] = {"character_literal": primitive("char")}
    literals |= dict.fromkeys(_JUMPS, NOTHING)
    string = primitive("String")
    boolean = primitive("boolean")

    # Types

    def declared_type(self, node: Node | None, scope: Scope) -> Expr:
        return self.visit(part(node, *_TYPES), scope)

    def on_user_type(self, node: Node, scope: Scope) -> Expr:
        names = [name_of(each) for each in parts(node, "identifier")][:20] or [""]
        arguments = self.visit_all(parts(last_part(node, "type_arguments")), scope)
        if names[0] in _AS_IN_JAVA:
            return _AS_IN_JAVA[names[0]]
        if names == ["Array"]:
            return array_of(arguments[0] if arguments else UNKNOWN)
        if names[0][:1].islower() and len(names) > 1:
            named = imported(".".join(names))
        else:
            classes = [each for each in self.receivers(scope) if each[0] == "this"]
            options = [
                *(ex.member(each, TYPE + names[0]) for each in classes),
                ex.top(TYPE + names[0]),
            ]
            named = held(scope, TYPE + names[0]) or either(options)
            for name in names[1:]:
                named = ex.member(self.refer(scope, node, named), TYPE + name)
        return ex.instance(self.refer(scope, node, named), arguments)

    def on_function_type(self, node: Node, scope: Scope) -> Expr:
        listed = parts(part(node, "function_type_parameters"))
        given = [self.visit(last_part(p) if p.type == "parameter" else p, scope) for p in listed]
        *receiver, result = self.visit_all(parts(node, *_TYPES), scope) or [UNKNOWN]
        ways = [given, *([each, *given] for each in receiver)]
        return ex.function(*(ex.signature(each, result) for each in ways))

    # Names

    def selection(self, scope: Scope, owner: Expr, names: Sequence[str]) -> Expr:
        """A member of `owner`, or else an extension of it that is in scope."""
        name = EXTENSION + names[0]
        classes = [each for each in self.receivers(scope) if each[0] == "this"]
        options = [*(ex.member(each, name) for each in classes), ex.top(name)]
        return ex.selected(owner, names, held(scope, name) or either(options))

    def unqualified(self, scope: Scope, names: Sequence[str]) -> list[Expr]:
        members = [self.selection(scope, each, names) for each in self.receivers(scope)]
        tops = [ex.top(name) for name in names if not name.startswith(GETTER)]
        # A library's lambda has a receiver that is not known.
        return [*members, *tops, *([self.selection(scope, UNKNOWN, names)] if members else [])]

    def _value_names(self, name: str) -> list[str]:
        if name[:1].isupper():
            return [VALUE + name, TYPE + name]
        return [VALUE + name, GETTER + _accessors(name)[0]]

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        name = name_of(node)
        known = _CONSTANTS.get(name) or self.local_value(scope, (VALUE + name, TYPE + name))
        if known or name in ("break", "continue"):
            return known or NOTHING
        return self.refer(scope, node, either(self.unqualified(scope, self._value_names(name))))

    def on_this_expression(self, node: Node, scope: Scope) -> Expr:
        return held(scope, _THIS + text(part(node))) or held(scope, _THIS) or UNKNOWN

    def on_super_expression(self, node: Node, scope: Scope) -> Expr:
        return self.declared_type(node, scope) if part(node, "user_type") else self.base(scope)

    def on_navigation_expression(self, node: Node, scope: Scope) -> Expr:
        last = last_part(node)
        match = IN_PACKAGE.fullmatch(text(node)[:200])
        if match and match[1].count(".") > 1 and not held(scope, VALUE + match[1].split(".")[0]):
            return self.refer(scope, last, in_package(match[1][:-1], match[2]))
        owner, name = self.visit(part(node), scope), name_of(last)
        if not has_word(node, b"::"):
            return self.refer(scope, last, self.selection(scope, owner, self._value_names(name)))
        if name == "class":
            return primitive("Class")
        self.refer(scope, last, self.selection(scope, owner, (name, VALUE + name)))
        return ex.function()

    def on_callable_reference(self, node: Node, scope: Scope) -> Expr:
        name = name_of(last_part(node))
        names = (name, VALUE + name, TYPE + name)
        if part(node, *_TYPES):
            found = self.selection(scope, self.declared_type(node, scope), names)
        else:
            found = self.local_value(scope, names) or either(self.unqualified(scope, names))
        self.refer(scope, node, found)
        return ex.function()

    def on_string_literal(self, node: Node, scope: Scope) -> Expr:
        self.visit_all(parts(node, "interpolation"), scope)
        own = text(node) if "$" in text(node) else ""
        for name in dict.fromkeys(re.findall(r"(?<!\\)\$([^\W\d]\w*)", own)):
            if held(scope, VALUE + name) is None and name != "this":
                self.refer(scope, node, either(self.unqualified(scope, self._value_names(name))))
        return self.string

    on_multiline_string_literal = on_string_literal

    def on_number_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive("long" if text(node).endswith("L") else "int")

    def on_float_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive("float" if text(node).endswith(("f", "F")) else "double")

    # Calls

    def arguments_of(self, node: Node | None) -> list[Given]:
        found = []
        for each in parts(part(node, "value_arguments"), "value_argument"):
            label = name_of(part(each)) if _after(each, "=") else ""
            found.append(Given(label, last_part(each) or each))
        if trailing := part(part(node, "annotated_lambda"), "lambda_literal"):
            found.append(Given(TRAILING, trailing))
        return found

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        callee, given = part(node), self.arguments_of(node)
        is_first_half = kind_of(callee) == "call_expression" and not part(
            callee, "annotated_lambda"
        )
        if callee and is_first_half and not part(node, "value_arguments"):
            node, callee, given = callee, part(callee), self.arguments_of(callee) + given
        types = self.visit_all(parts(part(node, "type_arguments")), scope)
        return self._call(scope, callee, given, types)

    def _call(
        self, scope: Scope, callee: Node | None, given: list[Given], types: list[Expr]
    ) -> Expr:
        # The grammar reads `a + f<T>()` and `!f()` as calls of `a + f` and `!f`.
        while callee and callee.type.endswith(("nary_expression", "infix_expression")):
            self.visit_all(parts(callee)[:1] if len(parts(callee)) > 1 else [], scope)
            callee = last_part(callee)
        written = last_part(callee) if kind_of(callee) == "navigation_expression" else callee
        if callee is None or written is None or written.type != "identifier":
            return self.invoke(scope, None, [self.visit(callee, scope)], given, types)
        name = name_of(written)
        names = (name, TYPE + name) if name[:1].isupper() else (name, VALUE + name)
        if written != callee:
            owner = self.visit(part(callee), scope)
            options = [self.selection(scope, owner, names)]
            if match := IN_PACKAGE.fullmatch(text(callee)[:200]):
                options.append(in_package(match[1][:-1], name))
            elif name == "invoke":
                return self.invoke(scope, None, [owner], given, types)
        else:
            options = self.unqualified(scope, names)
            if local := self.local_value(scope, names):
                is_callable = local[0] in ("function", "symbol", "union")
                options = [local] if is_callable else [*options, local]
        result = self.invoke(scope, written, options, given, types)
        if name in self.facts.call_rules:
            seen = [Argument(each.node, _literal) for each in given]
            Call(self.facts, scope.symbol, callee, name, options[0], seen).apply_rules()
        if name[:1].isupper() and written == callee:  # perhaps a library's class
            return ex.narrowed(result, ex.instance(ex.top(TYPE + name), types))
        return self.string if name == "toString" else result

    def on_infix_expression(self, node: Node, scope: Scope) -> Expr:
        left, name, *right = parts(node)
        callee = self.selection(scope, self.visit(left, scope), [name_of(name)])
        return self.invoke(scope, name, [callee], [Given("", each) for each in right])

    def outline(self, closure: Node) -> Expr:
        count = len(parts(part(closure, "lambda_parameters")))
        return ex.function(ex.signature([UNKNOWN] * (count or 1), UNKNOWN, required=count))

    def on_lambda_literal(self, node: Node, scope: Scope) -> Expr:
        wanted = self.wanted.pop(node.id, UNKNOWN)
        receiver = ex.bounded(ex.receiver(wanted), _MAX_RECEIVER)
        inner = scope.inner()
        if UNKNOWN not in (wanted, receiver):
            inner = scope.inner(implicit=receiver).inner()
            inner.bind(_THIS, ex.first(receiver, held(scope, _THIS) or UNKNOWN))
        listed = part(node, "lambda_parameters")
        for position, each in enumerate(parts(listed)):
            self.bind_pattern(inner, each, ex.parameter(wanted, position))
        if listed is None:  # a lambda without parameters still sees the `it` around it
            own, outer = ex.parameter(wanted, 0), held(scope, VALUE + "it")
            inner.bind(VALUE + "it", ex.implicit_parameter(wanted, outer) if outer else own)
        return ex.closure(self._statements([each for each in parts(node) if each != listed], inner))

    # Operators and control flow

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        left, right = field(node, "left"), field(node, "right")
        operator = text(field(node, "operator"))
        if left and right and operator == ">" and text(field(left, "operator")) == "<":
            # How the grammar reads `f<T>(x)` and `f<T> { }`.
            named = self.visit_field(left, "right", scope)
            is_lambda = right.type == "lambda_literal"
            if is_lambda or right.type == "parenthesized_expression":
                given = Given(TRAILING, right) if is_lambda else Given("", part(right) or right)
                return self._call(scope, field(left, "left"), [given], [ex.instance(named)])
        first = self.visit(left, scope)
        is_test = operator in ("&&", "||")
        second = self.visit(
            right, self._knowing(left, operator == "&&", scope) if is_test else scope
        )
        if operator in _OPERATORS:
            self.facts.add_protocol(scope, node, first, _OPERATORS[operator])
        if operator == "?:":
            return first if second is NOTHING else ex.first(first, second)
        return first if operator in "+-*/%" else self.boolean

    def on_index_expression(self, node: Node, scope: Scope) -> Expr:
        owner = self.visit_all(parts(node), scope)[0]
        is_written = field(node.parent, "left") == node and kind_of(node.parent) == "assignment"
        self.facts.add_protocol(scope, node, owner, "set" if is_written else "get")
        return ex.item(owner)

    def on_assignment(self, node: Node, scope: Scope) -> Expr:
        left = field(node, "left")
        target = self.visit(left, scope)
        self.visit_wanting(field(node, "right"), scope, target)
        if target[0] == "member":
            setter = ex.member(target[1], _accessors(name_of(last_part(left)))[1])
            self.facts.add_link(scope.symbol, line_of(node), setter, "kotlin:setter")
        return NOTHING

    def on_as_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "left", scope)
        return self.visit_field(node, "right", scope)

    def on_return_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_all([each for each in parts(node) if each != field(node, "label")], scope)
        return NOTHING

    def on_block(self, node: Node, scope: Scope) -> Expr:
        return self._statements(parts(node), scope.inner())

    def _statements(self, nodes: list[Node], scope: Scope) -> Expr:
        value = NOTHING
        for node in nodes:
            value = self.visit(node, scope)
            if node.type == "if_expression" and len(branches := parts(node)) == 2:
                end = last_part(branches[1]) if branches[1].type == "block" else branches[1]
                if kind_of(end) in _JUMPS or text(end) in ("continue", "break"):
                    scope = self._knowing(branches[0], False, scope)
        return value

    def on_if_expression(self, node: Node, scope: Scope) -> Expr:
        test, *branches = parts(node)
        self.visit(test, scope)
        pairs = zip(branches, (True, False), strict=False)
        return _common(
            [self.visit(each, self._knowing(test, is_so, scope)) for each, is_so in pairs]
        )

    def on_when_expression(self, node: Node, scope: Scope) -> Expr:
        subject, inner = part(node, "when_subject"), scope.inner()
        value, variable = (
            self.visit(last_part(subject), inner),
            part(subject, "variable_declaration"),
        )
        self.bind_pattern(inner, variable, value)
        results = []
        for entry in parts(node, "when_entry"):
            tests, branch = fields(entry, "condition"), inner
            self.visit_all(tests, inner)
            if len(tests) == 1 and subject is None:
                branch = self._knowing(tests[0], True, inner)
            elif len(tests) == 1 and tests[0].type == "type_test" and has_word(tests[0], b"is"):
                tested = self.declared_type(tests[0], inner)
                branch = self._cast(part(variable or subject), tested, inner)
            results.append(self.visit(last_part(entry), branch))
        return _common(results)

    def _knowing(self, test: Node | None, outcome: bool, scope: Scope, depth: int = 4) -> Scope:
        """A scope with the smart casts that follow from a test's outcome."""
        left, right = field(test, "left"), field(test, "right")
        if kind_of(test) == "is_expression" and has_word(test, b"is") == outcome:
            return self._cast(left, self.visit(right, scope), scope)
        if depth and text(field(test, "operator")) == ("&&" if outcome else "||"):
            scope = self._knowing(left, outcome, scope, depth - 1)
            return self._knowing(right, outcome, scope, depth - 1)
        return scope

    def _cast(self, node: Node | None, tested: Expr, scope: Scope) -> Scope:
        if kind_of(node) not in ("identifier", "this_expression"):
            return scope
        inner = scope.inner(implicit=tested).inner() if text(node) == "this" else scope.inner()
        name = _THIS if text(node) == "this" else VALUE + name_of(node)
        inner.bind(name, ex.narrowed(self.visit(node, scope), tested))
        return inner

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        source, inner = _after(node, "in"), scope.inner()
        items = self.visit(source, scope)
        self.facts.add_protocol(scope, node, items, "iterator")
        pattern = part(node, "variable_declaration", "multi_variable_declaration")
        self.bind_pattern(inner, pattern, ex.element(items))
        self.visit_all([each for each in parts(node) if each not in (pattern, source)], inner)

    def on_try_expression(self, node: Node, scope: Scope) -> Expr:
        return _common(self.visit_all(parts(node), scope)[:1])

    def on_catch_block(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        inner.bind(VALUE + name_of(part(node, "identifier")), self.declared_type(node, scope))
        self.visit(part(node, "block"), inner)

    def bind_pattern(self, scope: Scope, node: Node | None, value: Expr) -> None:
        if kind_of(node) == "multi_variable_declaration":
            for position, each in enumerate(parts(node), 1):
                self.bind_pattern(scope, each, ex.call(ex.member(value, f"component{position}")))
        elif node is not None:
            declared = self.declared_type(node, scope)
            name = VALUE + name_of(part(node, "identifier"))
            scope.bind(name, value if declared is UNKNOWN else declared)


def _common(branches: list[Expr]) -> Expr:
    known = [each for each in branches if each not in (UNKNOWN, NOTHING)]
    return ex.bounded(either(known[:2])) if known else UNKNOWN


def _literal(node: Node) -> Expr:
    if node.type != "string_literal":
        return UNKNOWN
    return ex.string(re.sub(r"\$\w+|\$\{[^}]*\}", ex.HOLE, unquoted(text(node))))


class Kotlin(_Expressions):
    package = ""
    file_class = ""  # the space of the class as which Java sees the top of this file

    def read_file(self, root: Node) -> None:
        header = part(root, "package_header")
        self.package = text(part(header)).replace("`", "")
        stem, named = self.facts.file.name.partition(".")[0], _FILE_CLASS.search(self.facts.source)
        name = named[1].decode() if named else f"{stem[:1].upper()}{stem[1:]}Kt"
        self.file_class = f"{self.package}:{name}"
        self.facts.publish(self.package, TYPE + name, ex.space(self.file_class))
        self.facts.open(self.facts.file, ex.space(self.package))
        if self.facts.path.endswith(".kt") and part(
            root, "annotated_expression", "infix_expression"
        ):
            self.facts.has_errors = True  # a declaration that the grammar has misread
        self.visit_all([node for node in parts(root) if node != header], self.facts.scope)

    def on_import(self, node: Node, scope: Scope) -> None:
        written, file = text(part(node)).replace("`", ""), self.facts.file
        if has_word(node, b"*"):
            self.facts.open(file, imported(written))
            self.facts.add_import(node, f"{written}.*", imported(written))
            return
        owner, _, name = written.rpartition(".")
        source, alias = imported(owner), name_of(_after(node, "as")) or name
        prefixes = (TYPE, "", VALUE, EXTENSION, EXTENSION + VALUE)
        values = {prefix: ex.member(source, prefix + name) for prefix in prefixes}
        self.facts.add_import(node, owner, source, name, ex.first(*values.values()))
        if name[:1].isupper():
            values[TYPE] = imported(written)
        for prefix, value in values.items():
            self.facts.add_member(file, prefix + alias, value)

    def _declare(self, node: Node, scope: Scope, name: str, value: Expr) -> None:
        if scope.outer is None and not (_has_modifier(node, b"private") or self.facts.is_prelude):
            self.facts.publish(self.package, name, value)
        elif scope.implicit is None and scope.outer is not None:
            scope.widen(name, value)
        else:
            self.facts.add_member(scope.symbol, name, value)
            if "companion object" in scope.symbol.head and scope.symbol.parent:
                self.facts.add_member(scope.symbol.parent, name, value)

    def _declare_for_java(self, node: Node, scope: Scope, name: str, value: Expr) -> None:
        if scope.outer is None:
            self.facts.publish(self.file_class, name, value)
        elif scope.implicit is not None:
            self._declare(node, scope, name, value)

    def _define(
        self, node: Node, kind: str, scope: Scope, name: Node | None, default: str
    ) -> Symbol:
        symbol = self.facts.define(name_of(name) or default, kind, scope.symbol, node, name)
        modifiers = part(node, "modifiers")
        body = part(node, "class_body", "enum_class_body", "function_body", "block", "getter")
        annotated = parts(modifiers, "annotation")
        start = annotated[-1].end_byte if annotated else node.start_byte
        end = min(body.start_byte if body else node.end_byte, start + 800)
        head = (node.text or b"")[start - node.start_byte : end - node.start_byte]
        symbol.head = " ".join(re.sub(r"\s//.*", "", head.decode(errors="ignore")).split())[:200]
        if kind in ("property", "variable"):
            symbol.head = re.split(" =| by ", symbol.head)[0]
        self.visit(modifiers, scope.inner(symbol))
        symbol.decorators = [self._annotation(each, symbol) for each in annotated]
        return symbol

    def _annotation(self, node: Node, symbol: Symbol) -> Call:
        made = part(node, "constructor_invocation")
        name = text(part(made or node, "user_type")).rpartition(".")[2]
        given = [(label, Argument(each, _literal)) for label, each in self.arguments_of(made)]
        plain = [each for label, each in given if not label]
        return Call(self.facts, symbol, node, name, UNKNOWN, plain, dict(given))

    def on_constructor_invocation(self, node: Node, scope: Scope) -> Expr:
        made = self.declared_type(node, scope)
        name = last_part(part(node), "identifier")
        self.invoke(scope, name, [class_named(made)], self.arguments_of(node))
        return made

    def _type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        bounds: dict[str, list[Node]] = {}
        for each in parts(part(node, "type_parameters")) + parts(part(node, "type_constraints")):
            bounds.setdefault(name_of(part(each, "identifier")), []).extend(parts(each, *_TYPES))
        return self.bind_type_parameters(scope, bounds)

    def on_type_alias(self, node: Node, scope: Scope) -> None:
        symbol = self._define(node, "type", scope, field(node, "type"), "<anonymous>")
        inner = scope.inner(symbol)
        variables = self._type_parameters(node, inner)
        symbol.value = ex.alias(self.visit(last_part(node), inner), variables)
        self._declare(node, scope, TYPE + symbol.name, symbol.expr)

    # Classes

    def on_class_declaration(self, node: Node, scope: Scope) -> Expr:
        kind = "enum" if _has_modifier(node, b"enum") else "class"
        kind = "interface" if has_word(node, b"interface") else kind
        default = "Companion" if node.type == "companion_object" else "<anonymous>"
        symbol = self._define(node, kind, scope, field(node, "name"), default)
        if node.type != "object_literal":
            self._declare(node, scope, TYPE + symbol.name, symbol.expr)
        if node.type == "object_declaration":
            self.facts.add_member(symbol, VALUE + "INSTANCE", ex.instance(symbol.expr))
        head = scope.inner(symbol)
        symbol.type_parameters = self._type_parameters(node, head)
        body = self._body_scope(head, symbol)
        # The parameters of the primary constructor are visible to the initial values.
        constructing = body.inner()
        self._primary_constructor(node, body, constructing)
        head.names |= {f"{_CONSTRUCTING}{n}": value for n, value in constructing.names.items()}
        for base in parts(part(node, "delegation_specifiers")):
            symbol.bases.append(self._base(last_part(base), head, constructing))
        symbol.bases.append(ex.builtin(TYPE + "Enum") if kind == "enum" else ROOT)
        self.visit_later(part(node, "class_body", "enum_class_body"), body)
        return ex.instance(symbol.expr)

    on_object_declaration = on_companion_object = on_object_literal = on_class_declaration

    def _body_scope(self, head: Scope, symbol: Symbol) -> Scope:
        body = self.class_scope(head, symbol)
        body.names[_THIS] = body.names[_THIS + symbol.name] = ex.this(symbol.key)
        return body

    def _base(self, node: Node | None, head: Scope, constructing: Scope) -> Expr:
        if node is None or node.type in _TYPES:
            return self.visit(node, head)
        base = self.declared_type(node, head)
        if node.type == "explicit_delegation":
            self.visit(last_part(node), constructing)
        else:
            name = last_part(part(node), "identifier")
            self.invoke(constructing, name, [class_named(base)], self.arguments_of(node))
        return base

    def _constructing(self, scope: Scope, symbol: Symbol) -> Scope:
        inner = scope.inner(symbol)
        for name, value in scope.outer.names.items() if scope.outer else ():
            if name.startswith(_CONSTRUCTING):
                inner.names[name.removeprefix(_CONSTRUCTING)] = value
        return inner

    def _primary_constructor(self, node: Node, body: Scope, constructing: Scope) -> None:
        owner, written = body.symbol, part(node, "primary_constructor")
        if written is None:
            return
        symbol = self._define(written, "constructor", body, None, "constructor")
        self.facts.add_member(owner, CONSTRUCTOR, symbol.expr)
        listed = parts(part(written, "class_parameters"), "class_parameter")
        inner = body.inner(symbol)
        parameters = [self._parameter(each, _after(each, "="), each, inner) for each in listed]
        self.sign(inner, parameters, NOTHING)
        self.add_labels(symbol, [each.name for each in parameters], parameters)
        for position, (each, parameter) in enumerate(zip(listed, parameters, strict=True), 1):
            value = inner.names.get(VALUE + parameter.name, UNKNOWN)
            if not has_word(each, b"val", b"var"):
                constructing.bind(VALUE + parameter.name, value)
                continue
            held_as = self._define(each, "property", body, part(each, "identifier"), "")
            self._add_property(each, body, held_as, value)
            if _has_modifier(node, b"data"):
                self.facts.add_member(owner, f"component{position}", ex.closure(value))
        if _has_modifier(node, b"data"):
            self.facts.add_member(owner, "copy", ex.closure(ex.this(owner.key)))

    def on_class_body(self, node: Node, scope: Scope) -> None:
        members = parts(node)
        values = self.visit_all(members, scope)
        if has_word(node.parent, b"fun"):  # a lambda can stand for it
            for member, value in zip(members, values, strict=True):
                if member.type == "function_declaration" and not part(member, "function_body"):
                    self.facts.add_member(scope.symbol, CALL, value)

    def on_anonymous_initializer(self, node: Node, scope: Scope) -> None:
        self.visit_later(part(node, "block"), self._constructing(scope, scope.symbol))

    def on_enum_entry(self, node: Node, scope: Scope) -> None:
        enum, body = scope.symbol, part(node, "class_body")
        kind = "class" if body else "variable"
        symbol = self._define(node, kind, scope, part(node, "identifier"), "")
        symbol.value = ex.instance(enum.expr)
        value = ex.instance(symbol.expr) if body else symbol.expr
        self.facts.add_member(enum, VALUE + symbol.name, value)
        self.invoke(scope.inner(symbol), None, [enum.expr], self.arguments_of(node))
        if body:
            symbol.bases = [symbol.value]
            self.visit_later(body, self._body_scope(scope.inner(symbol), symbol))

    # Functions and properties

    def _parameter(
        self, node: Node, default: Node | None, modified: Node | None, scope: Scope
    ) -> Parameter:
        declared = self.declared_type(node, scope)
        if default:
            self.wanted[default.id] = declared
            self.visit_later(default, scope)
        is_variadic = any("vararg" in text(each) for each in parts(modified, *_MODIFIERS))
        is_variadic |= kind_of(modified) in _MODIFIERS and "vararg" in text(modified)
        return Parameter(name_of(part(node, "identifier")), declared, bool(default), is_variadic)

    def _parameters(self, node: Node, scope: Scope) -> list[Parameter]:
        listed, found = part(node, "function_value_parameters"), []
        children = [each for each in listed.children if not each.is_extra] if listed else []
        for position, each in enumerate(children):
            if each.type == "parameter":
                sign, default, *_ = [*children[position + 1 : position + 3], None, None]
                default = default if kind_of(sign) == "=" else None
                found.append(self._parameter(each, default, children[position - 1], scope))
        return found

    def _with_receiver(self, node: Node, scope: Scope) -> tuple[Scope, list[Parameter]]:
        """The scope of an extension's body, and its receiver as a first parameter."""
        written = part(node, *_TYPES)
        if written is None or kind_of(written.next_sibling) != ".":
            return scope, []
        receiver = self.visit(written, scope)
        inner = scope.inner(implicit=receiver).inner()
        inner.names[_THIS] = inner.names[_THIS + scope.symbol.name] = receiver
        return inner, [Parameter("", receiver)]

    def on_function_declaration(self, node: Node, scope: Scope) -> Expr:
        kind = "function" if scope.implicit is None else "method"
        symbol = self._define(node, kind, scope, field(node, "name"), "<anonymous>")
        inner = scope.inner(symbol)
        variables = self._type_parameters(node, inner)
        inner, receiver = self._with_receiver(node, inner)
        parameters, body = self._parameters(node, inner), part(node, "function_body")
        written = parts(node, *_TYPES)[len(receiver) :]
        result = self.visit(written[0], inner) if written else NOTHING
        self.sign(inner, receiver + parameters, result, variables)
        self.add_labels(symbol, [each.name for each in parameters], parameters)
        if receiver:
            self._declare(node, scope, EXTENSION + symbol.name, ex.as_method(symbol.key))
        else:
            self._declare(node, scope, symbol.name, symbol.expr)
        if _has_modifier(node, b"suspend"):  # to Java, it has one more parameter
            scope.symbol.parameters = () if scope.implicit else scope.symbol.parameters
        elif scope.outer is None:
            self._declare_for_java(node, scope, symbol.name, symbol.expr)
        if scope.implicit is not None and not receiver:
            self._add_operator(scope.symbol, symbol, result)
        self.visit_body(body, inner, not written and has_word(body, b"="))
        return symbol.expr

    def _add_operator(self, owner: Symbol, method: Symbol, result: Expr) -> None:
        if method.name == "iterator":
            self.facts.add_member(owner, ELEMENT, ex.call(ex.member(result, "next")))
        elif method.name == "get":
            self.facts.add_member(owner, ITEM, result)
        elif method.name == "invoke":
            self.facts.add_member(owner, CALL, method.expr)

    def on_anonymous_function(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        for each in self._parameters(node, inner):
            self.bind_parameter(inner, each)
        return ex.closure(self.visit(part(node, "function_body"), inner))

    def on_secondary_constructor(self, node: Node, scope: Scope) -> None:
        symbol = self._define(node, "constructor", scope, None, "constructor")
        self.facts.add_member(scope.symbol, CONSTRUCTOR, symbol.expr)
        inner = scope.inner(symbol)
        parameters = self._parameters(node, inner)
        self.sign(inner, parameters, NOTHING)
        self.add_labels(symbol, [each.name for each in parameters], parameters)
        if other := part(node, "constructor_delegation_call"):
            owner = self.this(scope) if has_word(other, b"this") else self.base(scope)
            callee = ex.member(owner, CONSTRUCTOR)
            self.invoke(inner, other.child(0), [callee], self.arguments_of(other))
        self.visit_later(part(node, "block"), inner)

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        variable = part(node, "variable_declaration", "multi_variable_declaration")
        given = _after(node, "=") or part(node, "property_delegate")
        if scope.implicit is None and scope.outer is not None:
            wanted = self.declared_type(variable, scope)
            self.bind_pattern(scope, variable, self.visit_wanting(given, scope, wanted))
            return
        kind = "variable" if scope.outer is None else "property"
        symbol = self._define(node, kind, scope, part(variable, "identifier"), "<anonymous>")
        inner = self._constructing(scope, symbol)
        self._type_parameters(node, inner)
        inner, receiver = self._with_receiver(node, inner)
        declared = self.declared_type(variable, inner)
        if receiver:
            symbol.signatures = [signature_of(receiver, declared)]
            self._declare(node, scope, EXTENSION + VALUE + symbol.name, symbol.expr)
        else:
            self._add_property(node, scope, symbol, declared)
        if given:
            self.wanted[given.id] = declared
        getter = part(part(node, "getter"), "function_body")
        inner.names[VALUE + "field"] = declared
        self.visit_body(given, inner, declared is UNKNOWN)
        self.visit_body(getter, inner, declared is UNKNOWN and not given)
        if setter := part(node, "setter"):
            setting = inner.inner()
            setting.bind(
                VALUE + name_of(part(setter, "identifier")), ex.first(declared, symbol.expr)
            )
            self.visit_later(part(setter, "function_body"), setting)

    def on_property_delegate(self, node: Node, scope: Scope) -> Expr:
        delegate = self.visit(last_part(node), scope)
        self.facts.add_protocol(scope, node, delegate, "getValue setValue")
        return ex.call(ex.member(delegate, "getValue"))

    def _add_property(self, node: Node, scope: Scope, symbol: Symbol, declared: Expr) -> None:
        symbol.signatures = [ex.signature([], declared)]
        self._declare(node, scope, VALUE + symbol.name, symbol.expr)
        if not (_has_modifier(node, b"private") or self.facts.is_prelude):
            accessor = ex.union([symbol.expr, ex.closure(symbol.expr)])
            for name in _accessors(symbol.name)[: 1 + has_word(node, b"var")]:
                self._declare_for_java(node, scope, name, accessor)
            if scope.outer is None:
                self._declare_for_java(node, scope, VALUE + symbol.name, symbol.expr)


_MODIFIERS = ("modifiers", "parameter_modifiers")

# Valid code that the grammar cannot read, and what to give it instead.
_REWRITES = (
    (
        rb"(?<=[\s(])(open|dynamic|suspend|inline|final|external|internal|override|by|where)"
        rb"(?=\??\.|[,)]| = )",
        rb"`\1`",
    ),
    (rb"(?m)^([ \t]*)get(?=\([^)])", rb"\1`get`"),
    (rb"(?m)^([ \t]*!?is [\w.]+) if .*?(?= ->)", rb"\1"),
    (rb"(?m)(?<=\)): [\w.<>]+(?= ->$)|\$\$+(?=\")", rb""),
)
_ONE_LINE_CLASS = re.compile(rb"(?m)\b(?:class|object|interface)\b.{0,500}\}")


def _preprocess(source: bytes) -> bytes:
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    return _ONE_LINE_CLASS.sub(lambda line: re.sub(rb"(?<![{;]) \}", b";}", line[0]), source)


def _decode(data: bytes) -> str:
    """Without a modifier before it, the grammar may take `@A("a") class B {}` for an expression."""
    return re.sub(r"(?m)^(?=@(?!file:)\w)", "final ", data.decode("utf-8-sig", errors="replace"))


LANGUAGE = Language(
    family="java",
    grammar=lambda path: load_grammar("kotlin"),
    extract=Kotlin.extract,
    overloads=True,
    prelude="kotlin.kt",
    capitals_are_classes=False,
    preprocess=_preprocess,
    decode=_decode,
)
