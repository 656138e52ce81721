"""Reading syntax trees. Any part of a broken tree may be absent, so all of these accept None."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import tree_sitter
from tree_sitter import Node

_COMMENTS = frozenset({"comment", "line_comment", "block_comment"})


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def fields(node: Node | None, name: str) -> list[Node]:
    """Every child in a field, without the commas that some grammars put there."""
    return [part for part in node.children_by_field_name(name) if part.is_named] if node else []


def parts(node: Node | None, *types: str) -> list[Node]:
    """The named children: those of `types`, or else all but the comments."""
    if node is None:
        return []
    if types:
        return [each for each in node.named_children if each.type in types]
    return [each for each in node.named_children if each.type not in _COMMENTS]


def operands(node: Node | None) -> list[Node]:
    """The named children, without what may stand anywhere: comments, and line continuations."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def part(node: Node | None, *types: str) -> Node | None:
    return next(iter(parts(node, *types)), None)


def child(node: Node | None, position: int) -> Node | None:
    """A child by its position, keywords and punctuation included."""
    return node.child(position) if node and position < node.child_count else None


def last_part(node: Node | None, *types: str) -> Node | None:
    return next(reversed(parts(node, *types)), None)


def kind_of(node: Node | None) -> str:
    return node.type if node else ""


def has_word(node: Node | None, *words: bytes) -> bool:
    """Whether one of the keywords or modifiers directly in `node` is among `words`."""
    children = node.children if node else []
    return any(each.child_count < 2 and each.text in words for each in children)


def comment_above(node: Node) -> str:
    """The comments that end on the lines just before `node`."""
    lines: list[bytes] = []
    above = node.prev_sibling or (node.parent.prev_sibling if node.parent else None)
    while above and above.type in _COMMENTS and above.end_point[0] + 1 >= node.start_point[0]:
        lines.append(above.text or b"")
        node, above = above, above.prev_sibling
    return b"\n".join(reversed(lines)).decode(errors="replace")


def parse(grammar: Callable[[], object], source: bytes, within: Node | None = None) -> Node:
    """Parse `source` anew, or only the stretch of it that `within` covers."""
    ranges = [within.range] if within else []
    return tree_sitter.Parser(_language(grammar), included_ranges=ranges).parse(source).root_node


@cache
def _language(grammar: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(grammar())
