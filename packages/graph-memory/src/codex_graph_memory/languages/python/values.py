"""Python's expressions: what each evaluates to, and the calls and references within it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import tree_sitter_python
from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr, Shape
from ...facts import Symbol, line_of, text
from ..calls import SET_ITEM, Argument, Call, unquoted
from ..syntax import operands, parse
from .context import Attributes, Context

_LITERALS = {
    "integer": ex.OUTSIDE,
    "float": ex.OUTSIDE,
    "true": ex.OUTSIDE,
    "false": ex.OUTSIDE,
    "ellipsis": ex.NOTHING,
    "none": ex.NOTHING,
    "comment": UNKNOWN,
}
_COLLECTIONS = {"list": "list", "set": "set"}
_COMPREHENSIONS = {
    "list_comprehension": "list",
    "set_comprehension": "set",
    "generator_expression": "Iterator",
    "dictionary_comprehension": "dict",
}
_OPERATORS = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__"}
_OPERATORS |= {"|": "__or__", "&": "__and__", "%": "__mod__", "@": "__matmul__"}
_ITERATION = "__iter__ __next__ __aiter__ __anext__"
_COMPARISONS = {"==": "__eq__", "!=": "__ne__ __eq__", "<": "__lt__", "<=": "__le__"}
_COMPARISONS |= {">": "__gt__", ">=": "__ge__", "in": "__contains__", "not in": "__contains__"}
_BUILTIN_PROTOCOLS = {
    name: f"__{name}__" for name in ("len", "str", "repr", "bool", "hash", "next")
}
_BUILTIN_PROTOCOLS |= dict.fromkeys(
    ("iter", "list", "tuple", "set", "sorted", "enumerate"), _ITERATION
)
_UNPACKING = ("list_splat", "dictionary_splat", "ERROR")
_CONSTANTS = ("None", "True", "False")
_ONLY_LITERALS = re.compile(
    rb"""(?:[\s\d,:.()\[\]{}-]++|"[^"\\\n]*+"|'[^'\\\n]*+'|None\b|True\b|False\b|\w++=)*+"""
)
_ONLY_PLAIN_LITERALS = re.compile(_ONLY_LITERALS.pattern.replace(rb"|\w++=", b""))
# With a slash or a query, and no space outside braces.
_URL = re.compile(rb"(?:[^\s/?{]++|\{[^{}]*+\})*+[/?](?:[^\s{]++|\{[^{}]*+\})*+")
_MAX_URL = 300
_SAMPLED_ITEMS = 4


def value(cx: Context, node: Node | None) -> Expr:
    if node is None:
        return UNKNOWN
    kind = node.type
    return _LITERALS.get(kind) or _READERS.get(kind, _other)(cx, node)


def is_constant(cx: Context, node: Node) -> bool:
    """Whether there is nothing but literals in `node`. Tests and data are full of such."""
    return _ONLY_LITERALS.fullmatch(cx.facts.source, node.start_byte, node.end_byte) is not None


def _other(cx: Context, node: Node) -> Expr:
    for child in node.named_children:
        value(cx, child)
    return UNKNOWN


def _used(cx: Context, node: Node) -> Expr:
    """A name or attribute whose value is used for something other than calling it."""
    return path(cx, node, is_used=True)[0]


def _refer_to_name(cx: Context, node: Node, found: Expr) -> None:
    form = found[0]
    # A local variable that holds an object's member has made its reference already.
    if form == "top" or form == "symbol" or (form == "member" and found[1][0] == "module"):
        _refer(cx, node, found)


def _refer(cx: Context, node: Node, found: Expr, kind: str = "references") -> None:
    if found[0] != "member" or found[1] is not UNKNOWN:
        cx.facts.uses.append((kind, cx.scope.symbol.key, last_line(node), "", found, None, None))


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def path(cx: Context, node: Node, is_used: bool = False) -> tuple[Expr, str]:
    """The value of a name or attribute, with its last name. If `is_used`, that is a reference."""
    # Most of a file's nodes are in plain dotted names, and text is cheaper to split than a tree.
    written = cx.facts.source[node.start_byte : node.end_byte].decode()
    if written.isidentifier() and written not in _CONSTANTS:
        found = cx.scope.lookup(written)
        if is_used:
            _refer_to_name(cx, node, found)
        return found, written
    if node.type != "attribute":
        return value(cx, node), ""
    first, *names = written.split(".")
    if first.isidentifier() and all(map(str.isidentifier, names)):
        found, so_far = cx.scope.lookup(first), first
        _refer_to_name(cx, node, found)
    else:
        names, so_far = [text(node.child_by_field_name("attribute"))], "()"
        found = value(cx, node.child_by_field_name("object"))
    for position, name in enumerate(names, 1):
        found = ex.class_of(found) if name == "__class__" else cx.facts.member(found, name)
        if (is_used or position < len(names)) and name != "__class__":
            _refer(cx, node, found)
        so_far = f"{so_far}.{name}"
        found = cx.scope.names.get(so_far) or found
    return found, names[-1]


def _string(cx: Context, node: Node) -> Expr:
    source, start, end = cx.facts.source, node.start_byte, node.end_byte
    is_url = end - start < _MAX_URL and _URL.fullmatch(source, start, end) is not None
    if source[start] in b"\"'":  # with a prefix, it may be an f-string
        return ex.string(unquoted(text(node))) if is_url else ex.OUTSIDE
    parts: list[str | Expr] = []
    for child in node.named_children:
        if child.type == "interpolation":
            parts += [value(cx, part) for part in child.named_children][:1]
        elif is_url and child.type == "string_content":
            parts.append(text(child))
    return ex.bounded(ex.string(*parts)) if is_url else ex.OUTSIDE


def _concatenated(cx: Context, node: Node) -> Expr:
    parts = [value(cx, child) for child in operands(node)]
    return ex.string(*parts) if parts and parts[0][0] == "string" else ex.OUTSIDE


def _subscript(cx: Context, node: Node) -> Expr:
    collection, *keys = operands(node)
    owner = value(cx, collection)
    for key in keys:
        value(cx, key)
    cx.facts.add_protocol(cx.scope, node, owner, "__getitem__")
    if owner is UNKNOWN or not keys or keys[0].type == "slice":
        return owner
    key_text = text(keys[0]) if keys[0].type in ("integer", "unary_operator") else ""
    is_position = key_text.removeprefix("-").isdecimal() and len(key_text) < 4
    return ex.item(owner, int(key_text) if is_position else None)


def _collection(cx: Context, node: Node) -> Expr:
    if is_constant(cx, node):
        return ex.OUTSIDE
    items = [value(cx, child) for child in operands(node)]
    return ex.builtin(_COLLECTIONS[node.type], _common(items))


def _common(items: list[Expr]) -> Expr:
    return ex.union(items[:_SAMPLED_ITEMS]) if items else UNKNOWN


def _tuple(cx: Context, node: Node) -> Expr:
    return ex.tuple_of([value(cx, child) for child in operands(node)][: 2 * _SAMPLED_ITEMS])


def _dictionary(cx: Context, node: Node) -> Expr:
    if is_constant(cx, node):
        return ex.OUTSIDE
    pairs = [pair for child in node.named_children if (pair := value(cx, child))[0] == "tuple"]
    keys, items = ([pair[1][side] for pair in pairs if len(pair[1]) == 2] for side in (0, 1))
    return ex.builtin("dict", _common(keys), _common(items))


def _comprehension(cx: Context, node: Node) -> Expr:
    before = cx.fork()
    body, *clauses = operands(node)
    for clause in clauses:
        if clause.type == "for_in_clause":
            each = iterated(cx, clause.child_by_field_name("right"))
            bind_local(cx, clause.child_by_field_name("left"), each)
        elif conditions := operands(clause):
            assume(cx, narrow(cx, conditions[0])[0])
    made = value(cx, body)
    cx.scope.names = before
    return ex.builtin(_COMPREHENSIONS[node.type], *(made[1] if body.type == "pair" else [made]))


def lambda_value(cx: Context, node: Node, wanted: Expr | None = None) -> Expr:
    before = cx.fork()
    listed = node.child_by_field_name("parameters")
    for position, parameter in enumerate(operands(listed)):
        value(cx, parameter.child_by_field_name("value"))
        name = text(parameter.child_by_field_name("name") or parameter).lstrip("*")
        cx.bind(name, UNKNOWN if wanted is None else ex.parameter(wanted, position))
    returned = value(cx, node.child_by_field_name("body"))
    cx.scope.names = before
    return ex.function(ex.signature([], ex.bounded(returned)))


def _conditional(cx: Context, node: Node) -> Expr:
    parts = operands(node)
    if len(parts) != 3:
        return _other(cx, node)
    if_true, if_false = narrow(cx, parts[1])
    return ex.union([_given(cx, if_true, parts[0]), _given(cx, if_false, parts[2])])


def _boolean(cx: Context, node: Node) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return _other(cx, node)
    if text(node.child_by_field_name("operator")) == "and":
        return _given(cx, narrow(cx, left)[0], right)
    if left.type == "not_operator":
        return _given(cx, narrow(cx, left)[1], right)
    return ex.union([value(cx, left), value(cx, right)])


def _given(cx: Context, known: Known, node: Node) -> Expr:
    with assuming(cx, known):
        return value(cx, node)


def _binary(cx: Context, node: Node) -> Expr:
    left = value(cx, node.child_by_field_name("left"))
    right = value(cx, node.child_by_field_name("right"))
    operator = text(node.child_by_field_name("operator"))
    if operator == "+" and "string" in (left[0], right[0]):
        return ex.bounded(ex.string(left, right))
    if left is ex.OUTSIDE or left is UNKNOWN or left[0] == "string":
        return left
    if (method := _OPERATORS.get(operator)) is None:
        return UNKNOWN
    cx.facts.add_protocol(cx.scope, node, left, method)
    return ex.bounded(ex.call(ex.member(left, method), [UNKNOWN]))


def _comparison(cx: Context, node: Node) -> Expr:
    sides = [value(cx, child) for child in node.named_children]
    operator = node.child(1) if len(sides) == 2 else None
    if operator and (methods := _COMPARISONS.get(operator.type)):
        cx.facts.add_protocol(cx.scope, node, sides[operator.type.endswith("in")], methods)
    return UNKNOWN


def iterated(cx: Context, node: Node | None) -> Expr:
    """Walk what a loop runs over, and give what that yields."""
    source = value(cx, node)
    if node is None or source is UNKNOWN:
        return UNKNOWN
    cx.facts.add_protocol(cx.scope, node, source, _ITERATION)
    return ex.element(source)


def _await(cx: Context, node: Node) -> Expr:
    awaitable = _inner(cx, node)
    cx.facts.add_protocol(cx.scope, node, awaitable, "__await__")
    return ex.awaited(awaitable)


def _walrus(cx: Context, node: Node) -> Expr:
    held = value(cx, node.child_by_field_name("value"))
    assign(cx, node.child_by_field_name("name"), held)
    return held


def _inner(cx: Context, node: Node) -> Expr:
    values = [value(cx, child) for child in operands(node)]
    return values[0] if values else ex.NOTHING


def _yield(cx: Context, node: Node) -> Expr:
    given = _inner(cx, node)
    is_delegation = any(child.type == "from" for child in node.children)
    cx.yielded.append(ex.element(given) if is_delegation else given)
    declared = cx.scope.symbol.signatures[-1][3] if cx.scope.symbol.signatures else UNKNOWN
    return UNKNOWN if is_delegation else ex.call(ex.member(declared, "_sent"))


# Calls, and the few that mean something to a type checker, such as `super()`


def call(cx: Context, node: Node, decorators: list[Call] | None = None) -> Expr:
    """A call that is a decorator is added to `decorators`."""
    function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function is None or given is None:
        return UNKNOWN
    callee, name = path(cx, function)
    if name in _SPECIAL_CALLS and (special := _SPECIAL_CALLS[name](cx, function, operands(given))):
        return special
    if not name and function.type == "subscript":  # `Box[int]()`
        function = function.named_children[0]
        name = last_name(function) if last_name(function)[:1].isupper() else ""
    is_ruled = decorators is not None or name in cx.facts.call_rules
    shape: Shape | None
    if not is_ruled and _ONLY_PLAIN_LITERALS.fullmatch(
        cx.facts.source, given.start_byte, given.end_byte
    ):
        arguments, shape = [ex.OUTSIDE] * given.named_child_count, (given.named_child_count, ())
    else:
        nodes = given.named_children if given.type == "argument_list" else [given]
        arguments, shape, walked = _arguments(cx, callee, nodes, is_ruled)
    if name and name != "__class__":
        record_call(cx, function, callee, name, shape)
    if name in _BUILTIN_PROTOCOLS and arguments and callee[0] == "top":
        cx.facts.add_protocol(cx.scope, node, arguments[0], _BUILTIN_PROTOCOLS[name])
    result = UNKNOWN if callee is UNKNOWN else ex.call(callee, arguments)
    if not is_ruled:
        return result
    read = partial(value, cx)
    positional = [Argument(each, read, held) for keyword, each, held in walked if not keyword]
    keywords = {keyword: Argument(each, read, held) for keyword, each, held in walked if keyword}
    seen = Call(cx.facts, cx.scope.symbol, node, name, callee, positional, keywords, result)
    if decorators is None:
        return seen.apply_rules()
    decorators.append(seen)
    return result


def record_call(
    cx: Context, function: Node, callee: Expr, name: str, shape: Shape | None = None
) -> None:
    use = ("calls", cx.scope.symbol.key, last_line(function), name, callee, None, shape)
    cx.facts.uses.append(use)


def _arguments(
    cx: Context, callee: Expr, nodes: list[Node], is_ruled: bool
) -> tuple[list[Expr], Shape | None, list[tuple[str, Node | None, Expr]]]:
    """The values that choose an overload, the shape, and each keyword with its node and value."""
    arguments: list[Expr] = []
    walked: list[tuple[str, Node | None, Expr]] = []
    keywords, is_unpacked = [], False
    for node in nodes:
        kind = node.type
        if kind == "keyword_argument":
            written = cx.facts.source[node.start_byte : node.end_byte]
            keyword, _, rest = written.partition(b"=")
            keywords.append(keyword.decode().rstrip("\\\n\t "))
            if is_ruled or not _ONLY_PLAIN_LITERALS.fullmatch(rest):
                given = node.child_by_field_name("value")
                walked.append((keywords[-1], given, value(cx, given)))
            arguments.append(ex.OUTSIDE)
        elif kind != "comment" and kind != "line_continuation":
            is_unpacked |= kind in _UNPACKING
            if kind == "lambda":
                wanted = ex.expected(callee, arguments, len(arguments))
                arguments.append(lambda_value(cx, node, wanted))
            else:
                arguments.append(value(cx, node))
            walked.append(("", node, arguments[-1]))
    shape = None if is_unpacked else (len(arguments) - len(keywords), tuple(keywords))
    return arguments, shape, walked


def _super(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    attributes = cx.enclosing_class()
    if function.type != "identifier" or attributes is None:
        return None
    if nodes and last_name(nodes[0]) != attributes.owner.name:
        return UNKNOWN
    return ex.parent(attributes.owner.key)


def _type(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    if function.type == "identifier" and len(nodes) == 1:
        return ex.class_of(value(cx, nodes[0]))
    return None


def _is_from_typing(cx: Context, function: Node) -> bool:
    found = cx.scope.lookup(text(function).partition(".")[0])
    if found[0] == "top":
        found = cx.facts.members[""].get(found[1], found)
    while found[0] in ("member", "union"):
        found = found[1] if found[0] == "member" else found[1][0]
    return found in (ex.module("typing"), ex.module("typing_extensions"))


def _cast(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    if len(nodes) != 2 or not _is_from_typing(cx, function):
        return None
    value(cx, nodes[1])
    return annotation(cx, nodes[0])


def _type_variable(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    if not nodes or nodes[0].type != "string":
        return None
    keywords = {
        text(node.child_by_field_name("name")): node.child_by_field_name("value")
        for node in nodes
        if node.type == "keyword_argument"
    }
    bound, default = (annotation(cx, keywords.get(name)) for name in ("bound", "default"))
    return ex.variable(text(nodes[0])[1:-1], bound, default)


def _new_type(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    return ex.alias(annotation(cx, nodes[1])) if len(nodes) == 2 else None


_SPECIAL_CALLS: dict[str, Callable[[Context, Node, list[Node]], Expr | None]] = {
    "super": _super,
    "type": _type,
    "cast": _cast,
    "TypeVar": _type_variable,
    "NewType": _new_type,
}


# Narrowing: what a condition shows about the names in it

# By name or dotted path.
Known = dict[str, Expr]


def narrow(cx: Context, node: Node | None) -> tuple[Known, Known]:
    """Walk a condition. Returns what is known where it holds, and where it does not."""
    if node is None:
        return {}, {}
    kind = node.type
    if kind in ("parenthesized_expression", "not_operator") and (parts := operands(node)):
        if_true, if_false = narrow(cx, parts[0])
        return (if_false, if_true) if kind == "not_operator" else (if_true, if_false)
    if kind == "boolean_operator":
        return _both(cx, node)
    answer = value(cx, node)
    if kind == "call" and answer[0] == "call" and answer[2]:
        return _by_call(cx, node, answer)
    return {}, {}


def _both(cx: Context, node: Node) -> tuple[Known, Known]:
    is_and = text(node.child_by_field_name("operator")) == "and"
    left_true, left_false = narrow(cx, node.child_by_field_name("left"))
    with assuming(cx, left_true if is_and else left_false):
        right_true, right_false = narrow(cx, node.child_by_field_name("right"))
    if is_and:
        return left_true | right_true, {}
    either = {p: ex.union([left_true[p], right_true[p]]) for p in left_true if p in right_true}
    return either, left_false | right_false


def _by_call(cx: Context, node: Node, answer: Expr) -> tuple[Known, Known]:
    given = node.child_by_field_name("arguments")
    subject = operands(given)[0] if given else node
    subject = subject.child_by_field_name("name") or subject  # `(x := ...)`
    if subject.type not in ("identifier", "attribute"):
        return {}, {}
    _, callee, arguments, _ = answer
    path, current = text(subject), arguments[0]
    if callee in (ex.top("isinstance"), ex.top("issubclass")) and len(arguments) == 2:
        named = arguments[1][1] if arguments[1][0] == "tuple" else [arguments[1]]
        tested = ex.union(ex.instance(option) for option in named)
        if callee == ex.top("issubclass"):
            return {path: ex.narrowed(current, ex.class_of(tested))}, {}
        return {path: ex.narrowed(current, tested)}, {path: ex.excluded(current, tested)}
    if len(arguments) == 1 and "is" in text(node.child_by_field_name("function")):
        return {path: ex.guarded(current, ex.call(callee))}, {}
    return {}, {}


def assume(cx: Context, known: Known) -> None:
    for path, refined in known.items():
        cx.refine(path, refined)


@contextmanager
def assuming(cx: Context, known: Known) -> Iterator[None]:
    before = {path: cx.scope.names.get(path) for path in known}
    assume(cx, known)
    yield
    for path, earlier in before.items():
        if earlier is None:
            cx.scope.names.pop(path, None)
        else:
            cx.scope.names[path] = earlier


# Assignments to names, attributes and patterns

_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_WRAPPED = frozenset({"as_pattern_target", "parenthesized_expression"})
_STARRED = frozenset({"list_splat_pattern", "list_splat"})


def assignment(cx: Context, node: Node) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    written = node.child_by_field_name("type")
    if left is None:
        return UNKNOWN
    outer = cx.scope.symbol
    if cx.is_module and left.type == "identifier" and _is_variable(cx, text(left)):
        cx.scope.symbol = _variable(cx, left)  # its users depend on what its value does
    declared = UNKNOWN
    if right is not None and not cx.receiver and _is_alias(cx, left, written, right):
        held = ex.alias(annotation(cx, right))
    else:
        held, declared = value(cx, right), annotation(cx, written)
    cx.scope.symbol = outer
    if written is not None:
        _add_field(cx, left)
    if declared is not UNKNOWN and not ex.outlives_annotation(held):
        _declare(cx, left, declared)
    if right is not None:
        assign(cx, left, held)
    return held


def _augmented(cx: Context, node: Node) -> Expr:
    outer, name = cx.scope.symbol, text(node.child_by_field_name("left"))
    value(cx, node.child_by_field_name("left"))
    cx.scope.symbol = cx.variables.get(name, outer)
    value(cx, node.child_by_field_name("right"))
    cx.scope.symbol = outer
    return UNKNOWN


def _is_variable(cx: Context, name: str) -> bool:
    """After `f = decorate(f)`, or a fallback for a failed import, the first meaning stays."""
    return name in cx.variables or name not in cx.scope.names


def _add_field(cx: Context, target: Node) -> bool:
    """Whether `target` is where a field is first seen. What a test keeps in `self` is none."""
    if cx.attributes is None:
        return False
    if target.type == "identifier":
        name, attributes = target, cx.attributes if cx.is_class else None
    else:
        name = target.child_by_field_name("attribute") or target
        attributes = None if cx.facts.is_test else _own_attributes(cx, target)
    if attributes is None or (text(name).startswith("__") and text(name).endswith("__")):
        return False
    return bool(cx.facts.add_field(attributes.owner, text(name), target.parent or target, name))


def _is_alias(cx: Context, left: Node, written: Node | None, right: Node) -> bool:
    if written is not None:
        return last_name(written).strip("'\"") == "TypeAlias"
    if not cx.is_module or right.type not in ("subscript", "binary_operator"):
        return False
    if right.type == "binary_operator" and text(right.child_by_field_name("operator")) != "|":
        return False
    if last_name(right.named_children[0]) == "Annotated":
        return True
    name = text(left).lstrip("_")
    return name[:1].isupper() and not name.isupper() and "(" not in text(right)


def _declare(cx: Context, left: Node, declared: Expr) -> None:
    if left.type == "identifier":
        name = text(left)
        cx.declared[name] = declared
        if cx.is_module:
            _variable(cx, left).value = ex.bounded(declared)
        elif cx.is_class and cx.attributes:
            cx.attributes.declare(name, declared)
        else:
            cx.bind(name, declared)
    elif attributes := _own_attributes(cx, left):
        attributes.declare(text(left.child_by_field_name("attribute")), declared)


def assign(cx: Context, target: Node | None, held: Expr) -> None:
    if target is None:
        return
    held = ex.bounded(held)
    if target.type == "identifier":
        _assign_name(cx, target, held)
    elif target.type == "attribute":
        _assign_attribute(cx, target, held)
    elif target.type == "subscript":
        _assign_item(cx, target, held)
    elif parts := _unpack(target, held):
        for part, part_value in parts:
            assign(cx, part, part_value)
    else:
        value(cx, target)


def bind_local(cx: Context, target: Node | None, held: Expr) -> None:
    """Bind names that never become a module's or a class's, such as a loop's."""
    if target is not None and target.type == "identifier":
        cx.bind(text(target), held)
    elif target is not None:
        for part, part_value in _unpack(target, held):
            bind_local(cx, part, part_value)


def _unpack(target: Node, held: Expr) -> list[tuple[Node, Expr]]:
    parts = operands(target)
    if target.type in _WRAPPED:
        return [(part, held) for part in parts]
    if target.type in _STARRED:
        return [(part, ex.builtin("list", held)) for part in parts]
    if target.type not in _PATTERNS:
        return []
    if held is UNKNOWN or any(part.type in _STARRED for part in parts):
        each = UNKNOWN if held is UNKNOWN else ex.item(held)
        return [(part, each) for part in parts]
    return [(part, ex.item(held, position)) for position, part in enumerate(parts)]


def _assign_name(cx: Context, node: Node, held: Expr) -> None:
    name = text(node)
    declared = cx.declared.get(name)
    if cx.is_module:
        _assign_global(cx, node, held, declared)
        return
    if name in cx.globals and (variable := cx.module().variables.get(name)):
        if name not in cx.module().declared:
            variable.value = ex.bounded(ex.union([variable.value, held]))
    elif cx.is_class and cx.attributes:
        _add_field(cx, node)
        if method := cx.attributes.methods.get(name):  # `f = staticmethod(f)`
            method.parameters = ()
        is_member = cx.attributes.is_enum and not name.startswith("_")
        cx.attributes.assign(name, ex.instance(cx.attributes.owner.expr) if is_member else held)
    cx.bind_bounded(name, held if declared is None else ex.assigned(declared, held))


def _assign_global(cx: Context, node: Node, held: Expr, declared: Expr | None) -> None:
    name = text(node)
    if not _is_variable(cx, name):
        cx.bind(name, ex.union([cx.scope.names[name], held]))
        return
    is_first = name not in cx.assigned
    cx.assigned.add(name)
    variable = _variable(cx, node)
    if declared is None:
        variable.value = ex.bounded(held if is_first else ex.union([variable.value, held]))
    cx.bind(name, variable.expr if is_first or declared else held)


def _variable(cx: Context, node: Node) -> Symbol:
    name = text(node)
    if name not in cx.variables:
        statement = node.parent or node
        symbol = cx.facts.define(name, "variable", cx.facts.file, statement, node)
        symbol.head = symbol.head.partition(" =")[0]
        cx.variables[name] = symbol
        cx.facts.add_member(cx.facts.file, name, symbol.expr)
    return cx.variables[name]


def _assign_attribute(cx: Context, target: Node, held: Expr) -> None:
    owner = value(cx, target.child_by_field_name("object"))
    name = text(target.child_by_field_name("attribute"))
    if attributes := _own_attributes(cx, target):
        attributes.assign(name, held)
        if method := attributes.methods.get(name):  # `self.f = partial(self.f, 1)`
            method.parameters = ()
    attribute = cx.facts.member(owner, name)
    if not _add_field(cx, target):
        _refer(cx, target, attribute, "writes")
    cx.forget_paths(text(target))
    cx.refine(text(target), ex.assigned(attribute, held))


def _assign_item(cx: Context, target: Node, held: Expr) -> None:
    collection, *keys = operands(target)
    owner, read = value(cx, collection), partial(value, cx)
    arguments = [Argument(key, read, read(key)) for key in keys][:1]
    cx.facts.add_protocol(cx.scope, target, owner, "__setitem__")
    if arguments and SET_ITEM in cx.facts.call_rules:
        given = target.parent.child_by_field_name("right") if target.parent else None
        arguments.append(Argument(given, read, held))
        Call(
            cx.facts, cx.scope.symbol, target, SET_ITEM, ex.member(owner, ""), arguments
        ).apply_rules()


def _own_attributes(cx: Context, target: Node) -> Attributes | None:
    """The class, if `target` is `self.name` in one of its methods."""
    is_own = (
        target.type == "attribute" and text(target.child_by_field_name("object")) == cx.receiver
    )
    return cx.attributes if is_own else None


# Annotations, as the values that they describe

_TRANSPARENT = frozenset(
    {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Optional"}
    | {"Mapped"}
)
_ANY = frozenset({"Any", "object", "Callable", "TypeAlias", "Final", "ClassVar", "type"})
_NEVER = frozenset({"NoReturn", "Never"})
_MAX_QUOTED = 400


def annotation(cx: Context, node: Node | None, line: int | None = None) -> Expr:
    """`line` is that of the string which a quoted annotation was parsed from."""
    if node is None:
        return ex.UNKNOWN
    kind, parts = node.type, operands(node)
    if kind in ("type", "parenthesized_expression", "constrained_type") and parts:
        return annotation(cx, parts[0], line)
    if kind in ("identifier", "attribute", "member_type", "dotted_name"):
        return _plain(cx, node, line)
    if kind in ("subscript", "generic_type"):
        arguments = operands(parts[1]) if kind == "generic_type" else parts[1:]
        return _generic(cx, parts[0], arguments, line)
    if kind in ("binary_operator", "union_type", "tuple"):
        return ex.union(annotation(cx, part, line) for part in parts)
    if kind == "string":
        return _quoted(cx, node, line)
    return ex.NOTHING if kind == "none" else ex.UNKNOWN


def last_name(node: Node) -> str:
    return text(node).rpartition(".")[2]


def named(cx: Context, node: Node, line: int | None = None) -> Expr:
    """What a dotted name refers to, recorded as a reference."""
    first, *rest = (part.strip() for part in text(node).split("."))
    found = cx.scope.lookup(first)
    for name in rest:
        found = ex.member(found, name)
    cx.facts.uses.append(
        ("references", cx.scope.symbol.key, line or line_of(node), "", found, None, None)
    )
    return found


def _plain(cx: Context, node: Node, line: int | None) -> Expr:
    name = last_name(node)
    if name == "Self" and (attributes := cx.enclosing_class()):
        return ex.this(attributes.owner.key)
    if name in _ANY:
        return ex.UNKNOWN
    if name in _NEVER:
        return ex.NOTHING
    return ex.instance(named(cx, node, line))


def _generic(cx: Context, head: Node, nodes: list[Node], line: int | None) -> Expr:
    name = last_name(head)
    if name == "Literal" or not nodes:
        return ex.OUTSIDE
    if name in _TRANSPARENT:
        for metadata in nodes[1:] if line is None else ():
            value(cx, metadata)
        return annotation(cx, nodes[0], line)
    if name == "Callable":
        return _callable(cx, nodes, line)
    arguments = [annotation(cx, node, line) for node in nodes]
    if name == "Union":
        return ex.union(arguments)
    if name in ("type", "Type"):
        return ex.class_of(arguments[0])
    if name in ("TypeGuard", "TypeIs"):
        return ex.predicate(arguments[0])
    if name in ("tuple", "Tuple"):
        is_open = text(nodes[-1]) == "..."
        return ex.builtin("Sequence", arguments[0]) if is_open else ex.tuple_of(arguments)
    return ex.instance(named(cx, head, line), arguments)


def _callable(cx: Context, nodes: list[Node], line: int | None) -> Expr:
    listed = operands(nodes[0])[0] if nodes[0].type == "type" else nodes[0]
    given = operands(listed) if listed.type == "list" else []
    parameters = [annotation(cx, node, line) for node in given]
    return ex.function(ex.signature(parameters, annotation(cx, nodes[-1], line)))


def _quoted(cx: Context, node: Node, line: int | None) -> Expr:
    content = "".join(text(part) for part in node.named_children if part.type == "string_content")
    if len(content) > _MAX_QUOTED:
        return ex.UNKNOWN
    root = parse(tree_sitter_python.language, f"({content})".encode())
    if root.has_error or not root.named_children:
        return ex.UNKNOWN
    statement = root.named_children[0]
    inner = statement.named_children[0] if statement.type == "expression_statement" else statement
    return annotation(cx, inner, line or line_of(node))


_READERS: dict[str, Callable[[Context, Node], Expr]] = {
    "identifier": _used,
    "attribute": _used,
    "call": call,
    "string": _string,
    "concatenated_string": _concatenated,
    "subscript": _subscript,
    "tuple": _tuple,
    "expression_list": _tuple,
    "pair": _tuple,
    "dictionary": _dictionary,
    "lambda": lambda_value,
    "conditional_expression": _conditional,
    "boolean_operator": _boolean,
    "binary_operator": _binary,
    "named_expression": _walrus,
    "parenthesized_expression": _inner,
    "keyword_argument": lambda cx, node: value(cx, node.child_by_field_name("value")),
    "await": _await,
    "comparison_operator": _comparison,
    "augmented_assignment": _augmented,
    "yield": _yield,
    "assignment": assignment,
    **dict.fromkeys(_COLLECTIONS, _collection),
    **dict.fromkeys(_COMPREHENSIONS, _comprehension),
}
