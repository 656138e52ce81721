"""C#. A namespace is a space, and so is a partial class."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import ClassVar

import tree_sitter_c_sharp
from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, UNKNOWN, Expr
from ..facts import BASES, CALL, CONSTRUCTOR, ELEMENT, ITEM, TYPE, Scope, Symbol, text
from .base import Language
from .syntax import child, field, has_word, kind_of, last_part, parse, part, parts
from .typed import TypedWalker, primitive
from .walker import ROOT, Parameter, array_of, class_named, local, signature_of

_DIRECTIVE = re.compile(rb"[ \t]*#[ \t]*(if|elif|else|endif)\b")
_NOT_CODE = re.compile(rb"""//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'""")
_MAX_DEPTH = 20


def with_every_branch(source: bytes) -> bytes:
    """`source` with its conditions blanked out.

    Branches that are only parts of a statement cannot follow one another, so of those the last
    alone is kept.
    """
    lines = source.split(b"\n")
    open_conditions: list[list[int]] = []
    for row, line in enumerate(lines):
        match = _DIRECTIVE.match(line)
        if match is None:
            continue
        lines[row] = b" " * len(line)
        if match[1] == b"if":
            open_conditions.append([row])
        elif open_conditions:
            open_conditions[-1].append(row)
            if match[1] == b"endif":
                rows = open_conditions.pop()
                if len(open_conditions) < _MAX_DEPTH:
                    _drop_fragments(lines, rows)
    return b"\n".join(lines)


def _drop_fragments(lines: list[bytes], directives: list[int]) -> None:
    for start, end in pairwise(directives[:-1]):
        if not _is_whole(b"\n".join(lines[start:end])):
            lines[start:end] = [b" " * len(line) for line in lines[start:end]]


def _is_whole(branch: bytes) -> bool:
    code = _NOT_CODE.sub(b"", branch).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and code.endswith((b";", b"}", b"]"))


_KEYWORDS = {
    "String": "string",
    "Object": "object",
    "Boolean": "bool",
    "Int32": "int",
    "Int64": "long",
    "Double": "double",
}
_MAX_TYPE_DEPTH = 20


def type_key(name: str, arity: int) -> str:
    """`Result` and `Result<T>` are different types."""
    return f"{TYPE}{name}`{arity}" if arity else TYPE + _KEYWORDS.get(name, name)


def word_of(name: Node | None) -> Node | None:
    return part(name) if kind_of(name) == "generic_name" else name


def type_arguments(name: Node | None) -> list[Node]:
    return parts(part(name, "type_argument_list"))


def key_of(name: Node | None) -> str:
    return type_key(text(word_of(name)), len(type_arguments(name)))


_RECEIVER = ":before the question mark"
_SUFFIXES = {"l": "long", "u": "uint", "f": "float", "m": "decimal", "d": "double"}


def _arguments(node: Node | None) -> list[Node]:
    """A named argument stays wrapped, and so of unknown type: its position says nothing."""
    given = parts(node, "argument")
    return [each if field(each, "name") else each.children[-1] for each in given if each.children]


_KINDS = {
    "interface_declaration": "interface",
    "struct_declaration": "struct",
    "enum_declaration": "enum",
}
# Holds a mark for each file that declares a namespace: those are what a `using` of it imports.
_FILES = "files of "
_GLOBAL = ":global usings"
_HAS_CONDITION = re.compile(rb"#[ \t]*if\b")
_MAX_NAMESPACE_DEPTH = 20


class CSharp(TypedWalker):
    blocks = frozenset(
        {"block", "for_statement", "using_statement", "catch_clause", "switch_expression_arm"}
        | {"switch_body", "query_expression"}
    )
    transparent = frozenset(
        {"parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression"}
        | {"checked_expression", "arrow_expression_clause"}
    )
    lambdas = frozenset({"lambda_expression"})
    string = primitive("string")
    boolean = primitive("bool")
    literals: ClassVar[dict[str, Expr]] = {
        "string_literal": string,
        "verbatim_string_literal": string,
        "raw_string_literal": string,
        "interpolated_string_expression": string,
        "character_literal": primitive("char"),
        "boolean_literal": boolean,
        "null_literal": NOTHING,
    }
    namespace = ""

    # Types and qualified names

    def type_of(self, node: Node | None, scope: Scope, depth: int = 0) -> Expr:
        if node is None or node.type == "implicit_type" or depth > _MAX_TYPE_DEPTH:
            return UNKNOWN
        if node.type == "predefined_type":
            return primitive(text(node))
        if inner := field(node, "type"):
            declared = self.type_of(inner, scope, depth + 1)
            return array_of(declared) if node.type == "array_type" else declared
        if node.type == "tuple_type":
            return ex.tuple_of(self.type_of(each, scope, depth + 1) for each in parts(node))
        name = field(node, "name") or node
        arguments = [self.type_of(each, scope, depth + 1) for each in type_arguments(name)]
        if text(word_of(name)) == "Func" and arguments:
            return ex.function(ex.signature(arguments[:-1], arguments[-1]))
        if text(word_of(name)) in ("Action", "Predicate"):
            return ex.function(ex.signature(arguments, NOTHING))
        return ex.instance(self.refer(scope, node, self.named(node, scope)), arguments)

    def named(self, node: Node | None, scope: Scope) -> Expr:
        """The type or namespace with a name that may be qualified."""
        names = []
        while node and node.type in ("qualified_name", "alias_qualified_name"):
            names.append(field(node, "name"))
            node = field(node, "qualifier") or field(node, "alias")
        found = ex.space("") if text(node) == "global" else scope.lookup(key_of(node))
        for name in reversed(names[:_MAX_TYPE_DEPTH]):
            found = ex.member(found, key_of(name))
        is_standard = names and text(node) == "System"
        return ex.first(found, ex.prelude(key_of(names[0]))) if is_standard else found

    # Variables

    def on_variable_declaration(self, node: Node, scope: Scope) -> None:
        declared = self.type_of(field(node, "type"), scope)
        for declarator in parts(node, "variable_declarator"):
            value = self.initial_value(declarator, declared, scope)
            self.bind_variable(scope, field(declarator, "name"), declared, value)
            self._unpack(part(declarator, "tuple_pattern"), value, scope)

    def initial_value(self, declarator: Node, declared: Expr, scope: Scope) -> Expr:
        value = last_part(declarator)
        if value is None or value == field(declarator, "name"):
            return UNKNOWN
        if value.type == "implicit_object_creation_expression":
            return self._create(value, child(value, 0), declared, scope)
        return self.visit(value, scope)

    def _unpack(self, pattern: Node | None, value: Expr, scope: Scope) -> None:
        for position, name in enumerate(parts(pattern)):
            scope.bind(text(name), ex.item(value, position))

    def on_foreach_statement(self, node: Node, scope: Scope) -> None:
        inner, element = scope.inner(), ex.element(self.visit_field(node, "right", scope))
        declared = self.type_of(field(node, "type"), scope)
        self.bind_variable(inner, field(node, "left"), declared, element)
        self._unpack(field(node, "left"), element, inner)
        self.visit_field(node, "body", inner)

    def on_declaration_expression(self, node: Node, scope: Scope) -> Expr:
        declared = self.type_of(field(node, "type"), scope)
        self.bind_variable(scope, field(node, "name"), declared)
        self._unpack(part(node, "parenthesized_variable_designation"), UNKNOWN, scope)
        return declared

    on_declaration_pattern = on_catch_declaration = on_declaration_expression
    on_recursive_pattern = on_default_expression = on_declaration_expression

    def on_from_clause(self, node: Node, scope: Scope) -> None:
        element = ex.element(self.visit(last_part(node), scope))
        declared = self.type_of(field(node, "type"), scope)
        self.bind_variable(scope, field(node, "name"), declared, element)

    def parameters(self, node: Node | None, scope: Scope) -> list[Parameter]:
        found = []
        for each in parts(node, "parameter"):
            declared = self.type_of(field(each, "type"), scope)
            found.append(Parameter(text(field(each, "name")), declared, has_word(each, b"=")))
        if rest := field(node, "name"):  # `params` has no node of its own
            element = ex.element(self.type_of(field(node, "type"), scope))
            found.append(Parameter(text(rest), element, variadic=True))
        return found

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        name = text(node)
        if local(scope, name) is not None:
            return scope.lookup(name)
        if not name[:1].isupper():
            return self.refer(scope, node, scope.lookup(name))
        return self.refer(scope, node, ex.first(scope.lookup(name), self.named(node, scope)))

    def on_generic_name(self, node: Node, scope: Scope) -> Expr:
        return ex.class_of(self.type_of(node, scope))

    on_predefined_type = on_qualified_name = on_alias_qualified_name = on_generic_name

    def on_integer_literal(self, node: Node, scope: Scope) -> Expr:
        suffix = text(node)[-1:].lower()
        return primitive(_SUFFIXES[suffix] if suffix in ("l", "u") else "int")

    def on_real_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive(_SUFFIXES.get(text(node)[-1:].lower(), "double"))

    def on_member_access_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self._owner(node, scope), field(node, "name")
        return self.refer(scope, name, ex.first_member(owner, text(word_of(name)), key_of(name)))

    on_member_binding_expression = on_member_access_expression

    def _owner(self, access: Node, scope: Scope) -> Expr:
        if access.type == "member_binding_expression":
            return local(scope, _RECEIVER) or UNKNOWN
        return self.visit(child(access, 0), scope)

    def on_this(self, node: Node, scope: Scope) -> Expr:
        return self.this(scope)

    def on_base(self, node: Node, scope: Scope) -> Expr:
        return self.base(scope)

    def on_conditional_access_expression(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        inner.bind(_RECEIVER, self.visit_field(node, "condition", scope))
        value = self.visit(last_part(node), inner)
        scope.names |= {name: held for name, held in inner.names.items() if name != _RECEIVER}
        return value

    def on_invocation_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), _arguments(field(node, "arguments"))
        name = field(function, "name") or function
        if kind_of(function) in ("identifier", "generic_name"):
            callee = scope.lookup(text(word_of(name)))
        elif function and function.type.startswith("member_"):
            callee = ex.member(self._owner(function, scope), text(word_of(name)))
        else:
            return self.call(scope, None, self.visit(function, scope), arguments)
        types = [self.type_of(each, scope) for each in type_arguments(name)]
        callee = ex.generic(callee, len(types)) if types else callee
        result = self.call(scope, word_of(name), callee, arguments, types)
        return self.string if text(name) == "ToString" else result

    def on_argument(self, node: Node, scope: Scope) -> None:
        self.visit(last_part(node), scope)

    def on_object_creation_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "type")
        name = word_of(field(written, "name") or written)
        return self._create(node, name, self.type_of(written, scope), scope)

    def _create(self, node: Node, name: Node | None, made: Expr, scope: Scope) -> Expr:
        self.call(scope, name, class_named(made), _arguments(part(node, "argument_list")))
        self.visit(part(node, "initializer_expression"), scope)
        return made

    def on_initializer_expression(self, node: Node, scope: Scope) -> None:
        for each in parts(node):  # in `{ Name = ... }`, the name is not one of this scope
            self.visit(
                field(each, "right") if each.type == "assignment_expression" else each, scope
            )

    def on_constructor_initializer(self, node: Node, scope: Scope) -> None:
        keyword = child(node, 1)
        callee = ex.member(self.visit(keyword, scope), CONSTRUCTOR)
        self.call(scope, keyword, callee, _arguments(part(node, "argument_list")))

    def on_array_creation_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_all([field(field(node, "type"), "rank"), *parts(node)[1:]], scope)
        return self.type_of(field(node, "type"), scope)

    def on_lambda_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "parameters")
        if kind_of(written) == "implicit_parameter":
            return self.visit_lambda(node, scope, [Parameter(text(written))])
        return self.visit_lambda(node, scope, self.parameters(written, scope))

    on_anonymous_method_expression = on_lambda_expression

    def on_as_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "left", scope)
        return self.type_of(field(node, "right"), scope)

    def on_typeof_expression(self, node: Node, scope: Scope) -> Expr:
        self.type_of(field(node, "type"), scope)
        return primitive("Type")

    def on_await_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.awaited(self.visit_last(node, scope))

    def on_element_access_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "subscript", scope)
        return ex.item(self.visit(child(node, 0), scope))

    def on_attribute(self, node: Node, scope: Scope) -> None:
        name = text(field(node, "name"))
        either = ex.first(scope.lookup(f"{TYPE}{name}Attribute"), scope.lookup(TYPE + name))
        self.refer(scope, node, either)

    # Namespaces, using directives, classes and members

    def read_file(self, root: Node) -> None:
        if _HAS_CONDITION.search(self.facts.source):
            root = parse(tree_sitter_c_sharp.language, with_every_branch(self.facts.source))
            self.facts.has_errors = root.has_error
        super().read_file(root)
        self.facts.open(self.facts.file, ex.space(""))
        everywhere = ex.member(ex.space(_GLOBAL), "opened")
        self.facts.later(self.facts.open, self.facts.file, ex.first(everywhere, ex.space(_GLOBAL)))

    def on_namespace_declaration(self, node: Node, scope: Scope) -> None:
        outer, name = self.namespace, field(node, "name")
        enclosing = []
        for word in text(name).split(".")[:_MAX_NAMESPACE_DEPTH]:
            inner = f"{self.namespace}.{word}".lstrip(".")
            self.facts.publish(self.namespace, TYPE + word, ex.space(inner))
            self.namespace = inner
            enclosing.append(ex.space(inner))
        self.facts.publish(_FILES + self.namespace, "", NOTHING)
        body = parts(field(node, "body")) or [each for each in parts(node) if each != name]
        self.visit_all(body, scope)
        for space in reversed(enclosing):
            self.facts.open(self.facts.file, space)
        self.namespace = outer

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node, scope: Scope) -> None:
        target, alias, file = last_part(node), field(node, "name"), self.facts.file
        written = text(target).removeprefix("global::")
        if alias or has_word(node, b"static"):
            owner, _, name = written.partition("<")[0].rpartition(".")
            key = type_key(name, written.count(",") + 1 if "<" in written else 0)
            source = ex.first(ex.member(ex.space(owner), key), self.named(target, scope))
            self.facts.add_import(node, owner, ex.space(_FILES + owner), name, source)
        else:
            source = ex.space(written)
            self.facts.add_import(node, written, ex.space(_FILES + written))
        if alias:
            self.facts.add_member(file, TYPE + text(alias), source)
        elif has_word(node, b"global"):
            self.facts.publish(_GLOBAL, "opened", source)
        else:  # later, since the namespaces around the code hide what it imports
            self.facts.later(self.facts.open, file, source)

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        symbol, head = self._type(node, _KINDS.get(node.type, "class"), scope)
        written = [each for each in parts(part(node, "base_list")) if each.type != "argument_list"]
        symbol.bases = [self.type_of(each, head) for each in written]
        if symbol.space:
            for base in symbol.bases:
                self.facts.publish(symbol.space, BASES, base)
            symbol.bases = []
        symbol.bases.append(ROOT)
        for parameter in self.parameters(part(node, "parameter_list"), head):
            self.facts.add_member(symbol, parameter.name, parameter.type)
        self.visit_later(field(node, "body"), self.class_scope(head, symbol))

    on_interface_declaration = on_struct_declaration = on_class_declaration
    on_record_declaration = on_enum_declaration = on_class_declaration

    def on_delegate_declaration(self, node: Node, scope: Scope) -> None:
        symbol, head = self._type(node, "class", scope)
        parameters = self.parameters(field(node, "parameters"), head)
        function = ex.function(signature_of(parameters, self.type_of(field(node, "type"), head)))
        self.facts.add_member(symbol, CALL, function)
        self.facts.add_member(symbol, "Invoke", function)

    def _type(self, node: Node, kind: str, scope: Scope) -> tuple[Symbol, Scope]:
        symbol = self.define(node, kind, scope.symbol)
        head = scope.inner(symbol)
        self.visit_all(parts(node, "attribute_list"), head)
        symbol.type_parameters = self._type_parameters(node, head)
        key, value = type_key(symbol.name, len(symbol.type_parameters)), symbol.expr
        if has_word(node, b"partial"):
            symbol.space = f"{scope.symbol.space or self.namespace} {key}"
            is_main = self.facts.file.name == f"{symbol.name}.cs"
            value = ex.part(symbol.key, is_main)
        self.declare(scope, key, value)
        if scope.outer is None:
            self.facts.publish(self.namespace, key, value)
        return symbol, head

    def _type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        declared = parts(part(node, "type_parameter_list"))
        bounds: dict[str, list[Node]] = {text(field(each, "name")): [] for each in declared}
        for clause in parts(node, "type_parameter_constraints_clause"):
            written = [field(each, "type") for each in parts(clause, "type_parameter_constraint")]
            bounds.get(text(part(clause)), []).extend(filter(None, written))
        return self.bind_type_parameters(scope, bounds, self.type_of)

    def on_enum_member_declaration(self, node: Node, scope: Scope) -> None:
        self.add_field(scope, node, field(node, "name"), ex.instance(scope.symbol.expr), True)

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        declaration = part(node, "variable_declaration")
        declared = self.type_of(field(declaration, "type"), scope)
        is_constant = has_word(node, b"const", b"static")
        for declarator in parts(declaration, "variable_declarator"):
            inner = self.add_field(scope, node, field(declarator, "name"), declared, is_constant)
            self.initial_value(declarator, declared, inner)

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        name = text(field(node, "name")) or "this[]"
        symbol = self.facts.define(name, "property", scope.symbol, node, field(node, "name"))
        inner = scope.inner(symbol)
        self.visit_all(parts(node, "attribute_list"), inner)
        symbol.value = self.type_of(field(node, "type"), inner)
        if not part(node, "explicit_interface_specifier"):
            self.declare(scope, ITEM if name == "this[]" else name, symbol.expr)
        inner.bind("value", symbol.value)
        for parameter in self.parameters(field(node, "parameters"), inner):
            self.bind_parameter(inner, parameter)
        self.visit_later(field(node, "accessors"), inner)
        self.visit_later(field(node, "value"), inner)

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "method", scope.symbol)
        # An explicit implementation can be called only through its interface.
        if not part(node, "explicit_interface_specifier"):
            self.declare(scope, symbol.name, symbol.expr)
        self._function(node, scope, symbol)
        if symbol.name == "GetEnumerator":
            self.declare(scope, ELEMENT, ex.member(symbol.signatures[0][3], "Current"))
        if has_word(part(field(node, "parameters"), "parameter"), b"this"):
            extended = symbol.signatures[0][0][0]
            self.facts.extend(extended, symbol.name, ex.as_method(symbol.key))

    def on_constructor_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self.define_constructor(node, scope.symbol, field(node, "name"))
        if not has_word(node, b"static"):
            self.declare(scope, CONSTRUCTOR, symbol.expr)
        self.visit(part(node, "constructor_initializer"), self._function(node, scope, symbol))

    def on_operator_declaration(self, node: Node, scope: Scope) -> None:
        sign = field(node, "operator") or field(node, "type")
        name = f"operator {text(sign)}"
        if node.type == "destructor_declaration":
            name = "~" + text(field(node, "name"))
        self._function(node, scope, self.facts.define(name, "method", scope.symbol, node, sign))

    on_conversion_operator_declaration = on_destructor_declaration = on_operator_declaration

    def on_local_function_statement(self, node: Node, scope: Scope) -> None:
        """Already read, by the block around it."""

    def on_block(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        self._local_functions(parts(node), inner)
        self.visit_all(parts(node), inner)

    def on_global_statement(self, node: Node, scope: Scope) -> None:
        self._local_functions(parts(node), scope)
        self.visit_all(parts(node), scope)

    def _local_functions(self, statements: list[Node], scope: Scope) -> None:
        for node in statements:
            if node.type == "local_function_statement":
                symbol = self.define(node, "function", scope.symbol)
                self.declare(scope, symbol.name, symbol.expr)
                self._function(node, scope, symbol)

    def _function(self, node: Node, scope: Scope, symbol: Symbol) -> Scope:
        inner = scope.inner(symbol)
        self.visit_all(parts(node, "attribute_list"), inner)
        variables = self._type_parameters(node, inner)
        returns = self.type_of(field(node, "returns") or field(node, "type"), inner)
        self.sign(inner, self.parameters(field(node, "parameters"), inner), returns, variables)
        self.visit_later(field(node, "body"), inner)
        return inner


LANGUAGE = Language(
    family="csharp",
    grammar=lambda path: tree_sitter_c_sharp.language(),
    extract=CSharp.extract,
    overloads=True,
    extensions=True,
    builtins=frozenset({"nameof"}),
    prelude="csharp.cs",
    capitals_are_classes=False,
)
