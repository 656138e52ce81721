"""Python's statements. Each reader tells whether control can reach the statement after it."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Facts, text
from . import definitions, imports, narrowing, targets, values
from .annotations import annotation, operands
from .context import Context, Names


def extract(facts: Facts, root: Node) -> None:
    facts.members[""] = {}
    # Code at the top runs in order, so it has a scope of its own. Functions see only the outcome.
    cx = Context(facts, facts.scope.inner(), None)
    block(cx, root)
    for name in facts.members[""].keys() & cx.scope.names.keys() - cx.variables.keys():
        facts.members[""][name] = cx.scope.names[name]


def block(cx: Context, node: Node | None) -> bool:
    reaches_end = True
    for child in node.named_children if node else ():
        reader = _READERS.get(child.type)
        if reader is None:
            values.value(cx, child)
        elif not reader(cx, child):
            reaches_end = False
    return reaches_end


def _expression(cx: Context, node: Node) -> bool:
    for child in node.named_children:
        values.value(cx, child)
    return True


def _return(cx: Context, node: Node) -> bool:
    cx.returned += [values.value(cx, child) for child in operands(node)]
    return False


def _leave(cx: Context, node: Node) -> bool:
    values.value(cx, node)
    return False


def _assert(cx: Context, node: Node) -> bool:
    condition, *message = operands(node) or [node]
    if_true, _ = narrowing.test(cx, condition)
    for part in message:
        values.value(cx, part)
    narrowing.assume(cx, if_true)
    return True


def _if(cx: Context, node: Node) -> bool:
    ends: list[Names] = []
    for clause in (node, *node.children_by_field_name("alternative")):
        if clause.type == "else_clause":
            return cx.join(ends + _branch(cx, clause.child_by_field_name("body")))
        condition = clause.child_by_field_name("condition")
        if_true, if_false = narrowing.test(cx, condition)
        otherwise = cx.fork()
        narrowing.assume(cx, if_true)
        ends += _branch(cx, clause.child_by_field_name("consequence"))
        cx.scope.names = otherwise
        narrowing.assume(cx, if_false)
    return cx.join([*ends, cx.scope.names])


def _branch(cx: Context, body: Node | None) -> list[Names]:
    """Walk `body`. Returns the names at its end, if it has one."""
    return [cx.scope.names] if block(cx, body) else []


def _loop(cx: Context, node: Node) -> bool:
    if_true, _ = narrowing.test(cx, node.child_by_field_name("condition"))
    source = values.value(cx, node.child_by_field_name("right"))
    before = cx.fork()
    each = UNKNOWN if source is UNKNOWN else ex.element(source)
    targets.bind_local(cx, node.child_by_field_name("left"), each)
    narrowing.assume(cx, if_true)
    block(cx, node.child_by_field_name("body"))
    cx.join([cx.scope.names, before])
    block(cx, node.child_by_field_name("alternative"))
    return True


def _try(cx: Context, node: Node) -> bool:
    reaches_end = block(cx, node.child_by_field_name("body"))
    tried = cx.fork()
    clauses = operands(node)[1:]
    for clause in clauses:
        if clause.type == "else_clause":
            reaches_end &= block(cx, clause)
    ends = [cx.scope.names] if reaches_end else []
    for clause in clauses:
        if clause.type.startswith("except"):
            cx.scope.names = dict(tried)
            ends += _handler(cx, clause)
    reaches_end = cx.join(ends)
    for clause in clauses:
        if clause.type == "finally_clause":
            reaches_end &= block(cx, clause)
    return reaches_end


def _handler(cx: Context, clause: Node) -> list[Names]:
    for part in operands(clause):
        if part.type == "block":
            return _branch(cx, part)
        if part.type == "as_pattern":
            caught = annotation(cx, operands(part)[0])
            targets.bind_local(cx, part.child_by_field_name("alias"), caught)
        else:
            values.value(cx, part)
    return []


def _with(cx: Context, node: Node) -> bool:
    enter = "__aenter__" if node.children[0].type == "async" else "__enter__"
    clauses = [child for child in node.named_children if child.type == "with_clause"]
    for item in (item for clause in clauses for item in operands(clause)):
        managed = item.child_by_field_name("value")
        if managed is None or managed.type != "as_pattern":
            values.value(cx, managed)
            continue
        entered = ex.call(ex.member(values.value(cx, operands(managed)[0]), enter))
        targets.assign(cx, managed.child_by_field_name("alias"), entered)
    return block(cx, node.child_by_field_name("body"))


def _match(cx: Context, node: Node) -> bool:
    subject = node.child_by_field_name("subject")
    matched = values.value(cx, subject)
    before = cx.fork()
    ends = []
    body = node.child_by_field_name("body")
    for case in operands(body) if body else []:
        cx.scope.names = dict(before)
        for pattern in (child for child in case.named_children if child.type == "case_pattern"):
            shown = _pattern(cx, pattern, matched)
            if shown is not matched and subject and subject.type in ("identifier", "attribute"):
                cx.refine(text(subject), shown)
        values.value(cx, case.child_by_field_name("guard"))
        ends += _branch(cx, case.child_by_field_name("consequence"))
    return cx.join([*ends, before])


def _pattern(cx: Context, node: Node, matched: Expr) -> Expr:
    """Bind a pattern's captures. Returns what a value that matches it is."""
    parts = operands(node)
    if node.type in ("case_pattern", "union_pattern") and parts:
        shown = [_pattern(cx, part, matched) for part in parts]
        return shown[0] if len(shown) == 1 else ex.union(shown)
    if node.type == "as_pattern":
        matched = _pattern(cx, parts[0], matched)
        cx.bind(text(parts[-1]), matched)
    elif node.type == "class_pattern":
        matched = ex.narrowed(matched, annotation(cx, parts[0]))
        for part in parts[1:]:
            is_keyword = any(child.type == "keyword_pattern" for child in part.named_children)
            _pattern(cx, part, matched if is_keyword else UNKNOWN)
    elif node.type == "keyword_pattern":
        for part in parts[1:]:
            _pattern(cx, part, ex.member(matched, text(parts[0])))
    elif node.type == "identifier" or (node.type == "dotted_name" and len(parts) == 1):
        cx.bind(text(node), matched)
    elif node.type != "dotted_name":
        for part in parts:
            _pattern(cx, part, UNKNOWN)
    return matched


def _type_alias(cx: Context, node: Node) -> bool:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    while left is not None and left.type != "identifier":
        left = left.named_child(0) if left.named_child_count else None
    targets.assign(cx, left, ex.alias(annotation(cx, right)))
    return True


def _global(cx: Context, node: Node) -> bool:
    cx.globals.update(map(text, node.named_children))
    return True


def _nothing(cx: Context, node: Node) -> bool:
    return True


_READERS: dict[str, Callable[[Context, Node], bool]] = {
    "function_definition": lambda cx, node: definitions.definition(cx, node),
    "class_definition": lambda cx, node: definitions.definition(cx, node),
    "decorated_definition": lambda cx, node: definitions.definition(cx, node),
    "import_statement": imports.plain_import,
    "import_from_statement": imports.from_import,
    "expression_statement": _expression,
    "return_statement": _return,
    "raise_statement": _leave,
    "continue_statement": _leave,
    "break_statement": _leave,
    "assert_statement": _assert,
    "if_statement": _if,
    "for_statement": _loop,
    "while_statement": _loop,
    "try_statement": _try,
    "with_statement": _with,
    "match_statement": _match,
    "type_alias_statement": _type_alias,
    "block": block,
    "ERROR": block,
    "future_import_statement": _nothing,
    "global_statement": _global,
    "nonlocal_statement": _nothing,
}
