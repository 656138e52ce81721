"""The import aliases in a bundler's or test runner's config, as far as its text shows them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import join

from tree_sitter import Node

from ... import expressions as ex
from ...facts import Facts, text
from ..syntax import field, kind_of, parts

# The space, and the one name in it, of each alias: a pattern as in tsconfig's `paths`, and a path.
ALIASES = ":aliases"

CONFIG = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:config|conf)(?:\.\w+)*|(?:webpack|vite|rollup|rspack)[.-][^/]*"
    r"|config-overrides|\.babelrc|\.storybook/main|alias(?:es)?)\.[cm]?[jt]s$"
)
_TABLE = re.compile(r"(?i)(?:\w*alias(?:es)?|moduleNameMapper)$")
_ONE = re.compile(r"""alias(?:\[["'](.+)["']\]|\.([\w$]+))$""")
_MAX_STEPS = 4


def publish_aliases(facts: Facts, root: Node) -> None:
    nodes = [root]
    for node in nodes:
        nodes += node.named_children
    constants = {
        text(field(node, "name")): field(node, "value")
        for node in nodes
        if node.type == "variable_declarator"
    }
    for node in nodes:
        for key, value in _entries(node):
            if pieces := list(_pieces(value, constants, _MAX_STEPS)):
                target = join(*(piece.removeprefix("<rootDir>").lstrip("/") for piece in pieces))
                for pattern in _patterns(key, target):
                    facts.publish(ALIASES, ALIASES, ex.string(*pattern))


def _entries(node: Node) -> Iterator[tuple[str, Node | None]]:
    """Each alias that a node gives, with the expression of its path."""
    name = _plain(field(node, "key") or field(node, "name") or field(node, "left"))
    value = field(node, "value") or field(node, "right")
    if value and (one := _ONE.search(name)):
        yield one[1] or one[2], value
    elif value and _TABLE.search(name):
        yield from _table(value)
    elif value and name in ("modules", "modulePaths"):  # folders to search for bare names
        yield from (("*", each) for each in parts(value))
    elif node.type == "call_expression":
        callee, given = "".join(text(field(node, "function")).split()), field(node, "arguments")
        if callee.endswith(".set") and "alias." in callee and len(parts(given)) == 2:
            yield _plain(parts(given)[0]), parts(given)[1]
        elif callee == "alias":  # Rollup's plugin
            yield from (
                each for pair in parts(given) for each in _table(_pairs(pair).get("entries"))
            )


def _table(node: Node | None) -> Iterator[tuple[str, Node | None]]:
    yield from _pairs(node).items()
    for entry in map(_pairs, parts(node, "object")):
        if "find" in entry:
            yield _plain(entry["find"]), entry.get("replacement")


def _pairs(node: Node | None) -> dict[str, Node | None]:
    return {_plain(field(pair, "key")): field(pair, "value") for pair in parts(node, "pair")}


def _plain(node: Node | None) -> str:
    if kind_of(node) == "regex":
        pattern = text(field(node, "pattern"))
        return f"^{pattern.lstrip('^')}" if "(" in pattern or "$" in pattern else f"^{pattern}(.*)"
    return text(node)[1:-1] if kind_of(node) == "string" else text(node)


def _pieces(node: Node | None, constants: dict[str, Node | None], steps: int) -> Iterator[str]:
    """The strings in `path.resolve(root, "src")` or `new URL("./src", import.meta.url)`."""
    kind = kind_of(node)
    if kind == "string_fragment":
        yield text(node)
    elif kind == "identifier" and steps:
        yield from _pieces(constants.get(text(node)), constants, steps - 1)
    elif kind == "call_expression":
        yield from _pieces(field(node, "arguments"), constants, steps)
    elif kind not in ("object", "arrow_function"):
        for child in parts(node)[: 1 if kind == "array" else None]:
            yield from _pieces(child, constants, steps)


def _patterns(key: str, target: str) -> list[tuple[str, str]]:
    if key.startswith("^") or "(" in key:  # a regular expression, as Jest has them
        pattern = re.sub(r"\(\.[*+]\)", "*", key.lstrip("^").removesuffix("$")).replace("\\", "")
        target = re.sub(r"[$\\]+1", "*", target)
        return [(pattern, target if "*" in target or "*" not in pattern else f"{target}/*")]
    if "*" in key:
        return [(key, target if "*" in target else f"{target}/*")]
    if key.endswith("$") and key != "$":  # webpack's mark of an exact match
        return [(key[:-1], target)]
    return [(key.rstrip("/"), target), (f"{key.rstrip('/')}/*", f"{target}/*")]
