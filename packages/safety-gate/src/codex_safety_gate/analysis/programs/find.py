"""The expression language of `find`: which paths reach which action."""

from __future__ import annotations

import os
import re
from functools import cache

from ..._hookline.core.shell import MAX_DEPTH, ShellLimitError
from ...wordlists import word_set
from ..effects import Selection
from ..paths import matches

_EXECS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTS = ("-print", "-print0", "-printf", "-ls")
_WITHOUT_VALUE = word_set("""
    -delete -print -print0 -ls -prune -quit -empty -depth -xdev -mount -follow -true -false
    -readable -writable -executable -nouser -nogroup -daystart -noleaf
""")


class Node:
    """A test or action with its `value`, or `and`, `or` or `not` with `children`."""

    __slots__ = ("children", "command", "name", "value")

    def __init__(self, name: str, children: list[Node] | None = None) -> None:
        self.name = name
        self.children = children or []
        self.value = ""
        self.command: list[str] = []


class Expression:
    def __init__(self, args: list[str]) -> None:
        self._pending = args[::-1]
        self._depths = {"-mindepth": 0, "-maxdepth": 4096}
        self._names: list[str] = []
        self.actions: list[Node] = []
        self._root = self._alternatives(0, False)
        if not self.actions:
            self.actions = [Node("-print")]
            self._root = Node("and", [self._root, *self.actions])

    def _take(self) -> str:
        return self._pending.pop() if self._pending else ""

    def _alternatives(self, depth: int, negated: bool) -> Node:
        branches = [Node("and")]
        while self._pending and (word := self._take()) != ")":
            if word in ("-o", "-or", ","):
                branches.append(Node("and"))
            elif word not in ("-a", "-and"):
                branches[-1].children.append(self._term(word, depth + 1, negated))
        parts = [one.children[0] if len(one.children) == 1 else one for one in branches]
        return Node("or", parts) if len(parts) > 1 else parts[0]

    def _term(self, word: str, depth: int, negated: bool) -> Node:
        if depth > MAX_DEPTH:
            raise ShellLimitError(f"the command is nested more than {MAX_DEPTH} levels deep")
        if word == "(":
            return self._alternatives(depth, negated)
        if word in ("!", "-not"):
            return Node("not", [self._term(self._take(), depth + 1, not negated)])
        node = Node(word)
        if word in _EXECS:
            while self._pending and (part := self._take()) not in (";", "+"):
                node.command.append(part)
        elif word not in _WITHOUT_VALUE:
            node.value = self._take()
        if word in self._depths and node.value.isdecimal():
            self._depths[word] = int(node.value[:9])
        elif word in ("-name", "-iname") and not negated and self._pending[-1:] != ["-prune"]:
            self._names.append(node.value)
        elif word in _EXECS or word in _PRINTS or word == "-delete":
            self.actions.append(node)
        return node

    def selection(self, action: Node, typed_root: str, root: str) -> Selection:
        """The paths below `root` that can reach `action`."""

        shown_root = typed_root.rstrip("/")
        least, most = self._depths["-mindepth"], self._depths["-maxdepth"]

        def reached(path: str) -> list[Node]:
            found: list[Node] = []
            below = path[len(root) :].lstrip(os.sep).replace(os.sep, "/")
            _outcomes(self._root, f"{shown_root}/{below}" if below else shown_root, path, found)
            return found

        @cache
        def is_entered(folder: str) -> bool:
            if len(folder) > len(root) and not is_entered(os.path.dirname(folder)):
                return False
            return all(node.name != "-prune" for node in reached(folder))

        def accepts(path: str, state: str) -> bool:
            depth = path.count(os.sep, len(root.rstrip(os.sep))) if path != root else 0
            if not least <= depth <= most:
                return False
            if not depth:  # Nothing deletes `.` itself.
                return typed_root not in (".", "./") and action in reached(path)
            return is_entered(path.rpartition(os.sep)[0] or os.sep) and action in reached(path)

        return Selection(accepts, self._names)


def _outcomes(node: Node, shown: str, path: str, reached: list[Node]) -> bool | None:
    """A node's value for one path, or None for either. Adds what may run to `reached`."""
    if node.name == "not":
        outcome = _outcomes(node.children[0], shown, path, reached)
        return None if outcome is None else not outcome
    if node.name not in ("and", "or"):
        reached.append(node)
        return _test(node, shown, path)
    decisive, is_certain = node.name == "or", True
    for child in node.children:
        outcome = _outcomes(child, shown, path, reached)
        if outcome is decisive:
            return decisive
        is_certain = is_certain and outcome is not None
    return not decisive if is_certain else None


def _test(node: Node, shown: str, path: str) -> bool | None:
    """None for a test of age, size, owner or the like, which may go either way."""
    name, value = node.name, node.value
    if name in ("-iname", "-ipath", "-iregex"):
        name, value, shown = "-" + name[2:], value.lower(), shown.lower()
    if name == "-name":
        return matches(shown.rpartition("/")[2], value)
    if name in ("-path", "-wholename"):
        return matches(shown, value)
    if name == "-regex":
        # Any match ends in one of the pattern's words, which is quicker to see than a match.
        words = re.findall(r"\w+", value)
        ends_in_word = re.search(r"\w\\?\)?\$?$", value)
        return False if ends_in_word and not shown.endswith(tuple(words)) else None
    if name in ("-type", "-xtype"):
        return ("l" if os.path.islink(path) else "d" if os.path.isdir(path) else "f") in value
    if name == "-empty" or (name, value) == ("-size", "0"):
        return False  # Nothing is lost with what is empty.
    is_action = name in ("-prune", "-delete", "-true", "-mindepth", "-maxdepth") or name in _PRINTS
    return True if is_action else None
