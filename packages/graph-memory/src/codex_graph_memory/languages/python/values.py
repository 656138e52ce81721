"""Python's expressions: what each evaluates to, and the calls and references within it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Symbol, text
from .annotations import annotation, last_name, operands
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
_OPERATORS |= {"|": "__or__", "&": "__and__"}
_CONSTANTS = ("None", "True", "False")
_ONLY_LITERALS = re.compile(
    rb"""(?:[\s\d,:.()\[\]{}-]++|"[^"\\\n]*+"|'[^'\\\n]*+'|None\b|True\b|False\b|\w++=)*+"""
)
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
    found = path(cx, node)[0]
    _refer(cx, node, found)
    return found


def _refer(cx: Context, node: Node, found: Expr) -> None:
    form = found[0]
    if form == "top" or form == "symbol" or (form == "member" and found[1] is not UNKNOWN):
        cx.facts.uses.append(("references", cx.scope.symbol.key, last_line(node), "", found, None))


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def path(cx: Context, node: Node) -> tuple[Expr, str]:
    """The value of a name or attribute, with its last name. It does not count as a reference."""
    # Most of a file's nodes are in plain dotted names, and text is cheaper to split than a tree.
    written = cx.facts.source[node.start_byte : node.end_byte].decode()
    if written.isidentifier() and written not in _CONSTANTS:
        return cx.scope.lookup(written), written
    if node.type != "attribute":
        return value(cx, node), ""
    names = written.split(".")
    if not all(map(str.isidentifier, names)):
        name = text(node.child_by_field_name("attribute"))
        return _attribute(cx, value(cx, node.child_by_field_name("object")), name), name
    found, so_far = cx.scope.lookup(names[0]), names[0]
    for name in names[1:]:
        _refer(cx, node, found)
        so_far = f"{so_far}.{name}"
        found = cx.scope.names.get(so_far) or _attribute(cx, found, name)
    return found, names[-1]


def _attribute(cx: Context, owner: Expr, name: str) -> Expr:
    return ex.class_of(owner) if name == "__class__" else cx.facts.member(owner, name)


def _string(cx: Context, node: Node) -> Expr:
    if cx.facts.source[node.start_byte] not in b"\"'":  # with a prefix, it may be an f-string
        for child in node.named_children:
            if child.type in ("interpolation", "string"):
                value(cx, child)
    return ex.OUTSIDE


def _concatenated(cx: Context, node: Node) -> Expr:
    _other(cx, node)
    return ex.OUTSIDE


def _subscript(cx: Context, node: Node) -> Expr:
    collection, *keys = operands(node)
    owner = value(cx, collection)
    for key in keys:
        value(cx, key)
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
            source = value(cx, clause.child_by_field_name("right"))
            bind_local(cx, clause.child_by_field_name("left"), ex.element(source))
        elif conditions := operands(clause):
            assume(cx, narrow(cx, conditions[0])[0])
    made = value(cx, body)
    cx.scope.names = before
    return ex.builtin(_COMPREHENSIONS[node.type], *(made[1] if body.type == "pair" else [made]))


def lambda_value(cx: Context, node: Node, wanted: Expr | None = None) -> Expr:
    before = cx.fork()
    listed = node.child_by_field_name("parameters")
    for position, parameter in enumerate(operands(listed) if listed else []):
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
    value(cx, node.child_by_field_name("right"))
    method = _OPERATORS.get(text(node.child_by_field_name("operator")))
    if left is ex.OUTSIDE or left is UNKNOWN:
        return left
    return ex.bounded(ex.call(ex.member(left, method), [UNKNOWN])) if method else UNKNOWN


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


def call(cx: Context, node: Node) -> Expr:
    function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function is None or given is None:
        return UNKNOWN
    callee, name = path(cx, function)
    if name in _SPECIAL_CALLS and (special := _SPECIAL_CALLS[name](cx, function, operands(given))):
        return special
    if not name and function.type == "subscript":  # `Box[int]()`
        function = function.named_children[0]
        name = last_name(function) if last_name(function)[:1].isupper() else ""
    if name and name != "__class__":
        record_call(cx, function, callee, name)
    if is_constant(cx, given):
        arguments = [ex.OUTSIDE] * given.named_child_count
    else:
        nodes = given.named_children if given.type == "argument_list" else [given]
        arguments = _arguments(cx, callee, nodes)
    return UNKNOWN if callee is UNKNOWN else ex.call(callee, arguments)


def record_call(cx: Context, function: Node, callee: Expr, name: str) -> None:
    cx.facts.uses.append(("calls", cx.scope.symbol.key, last_line(function), name, callee, None))


def _arguments(cx: Context, callee: Expr, nodes: list[Node]) -> list[Expr]:
    """The positional arguments, then the others, which count for choosing an overload."""
    arguments: list[Expr] = []
    for node in nodes:
        kind = node.type
        if kind == "keyword_argument":
            value(cx, node.child_by_field_name("value"))
            arguments.append(ex.OUTSIDE)
        elif kind == "lambda":
            wanted = ex.expected(callee, arguments, len(arguments))
            arguments.append(lambda_value(cx, node, wanted))
        elif kind != "comment":
            arguments.append(value(cx, node))
    return arguments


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
    if right is not None and not cx.receiver and _is_alias(cx, left, written, right):
        held = ex.alias(annotation(cx, right))
    else:
        held = value(cx, right)
        if written is not None and (declared := annotation(cx, written)) is not UNKNOWN:
            _declare(cx, left, declared)
    if right is not None:
        assign(cx, left, held)
    return held


def _is_alias(cx: Context, left: Node, written: Node | None, right: Node) -> bool:
    if written is not None:
        return last_name(written).strip("'\"") == "TypeAlias"
    if not cx.is_module or right.type not in ("subscript", "binary_operator"):
        return False
    if right.type == "binary_operator" and text(right.child_by_field_name("operator")) != "|":
        return False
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
        is_member = cx.attributes.is_enum and not name.startswith("_")
        cx.attributes.assign(name, ex.instance(cx.attributes.owner.expr) if is_member else held)
    cx.bind_bounded(name, held if declared is None else ex.assigned(declared, held))


def _assign_global(cx: Context, node: Node, held: Expr, declared: Expr | None) -> None:
    name = text(node)
    earlier = cx.scope.names.get(name)
    if earlier is not None and name not in cx.variables:
        # `f = decorate(f)`, or a fallback for a failed import: the first meaning still counts.
        cx.bind(name, ex.union([earlier, held]))
        return
    is_first = name not in cx.variables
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
    cx.forget_paths(text(target))
    cx.refine(text(target), ex.assigned(ex.member(owner, name), held))


def _own_attributes(cx: Context, target: Node) -> Attributes | None:
    """The class, if `target` is `self.name` in one of its methods."""
    is_own = (
        target.type == "attribute" and text(target.child_by_field_name("object")) == cx.receiver
    )
    return cx.attributes if is_own else None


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
    "await": lambda cx, node: ex.awaited(_inner(cx, node)),
    "yield": _yield,
    "assignment": assignment,
    **dict.fromkeys(_COLLECTIONS, _collection),
    **dict.fromkeys(_COMPREHENSIONS, _comprehension),
}
