"""Programs that list files for others to act on, and the expression language of `find`."""

from __future__ import annotations

import os
import re
from functools import cache

from ..._hookline.core.shell import MAX_DEPTH, ShellLimitError
from ..._hookline.core.shell.argv import Options
from ..._hookline.core.text import word_set
from ..conditions import negated
from ..effects import IGNORED, Selection, Target
from ..markers import UNKNOWN
from ..paths import has_glob, matches, resolve
from ..registry import run_program
from ..state import Call

_EXECS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTS = ("-print", "-print0", "-printf", "-ls")
_WITHOUT_VALUE = word_set("""
    -delete -print -print0 -ls -prune -quit -empty -depth -xdev -mount -follow -true -false
    -readable -writable -executable -nouser -nogroup -daystart -noleaf
""")
_FD_VALUED = "-e -t -d -E -S --extension --type --max-depth --exclude --size --changed-before"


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
        self.actions: list[Node] = []
        self._root = self._alternatives(0)
        if not self.actions:
            self.actions = [Node("-print")]
            self._root = Node("and", [self._root, *self.actions])

    def _take(self) -> str:
        return self._pending.pop() if self._pending else ""

    def _alternatives(self, depth: int) -> Node:
        branches = [Node("and")]
        while self._pending and (word := self._take()) != ")":
            if word in ("-o", "-or", ","):
                branches.append(Node("and"))
            elif word not in ("-a", "-and"):
                branches[-1].children.append(self._term(word, depth + 1))
        parts = [one.children[0] if len(one.children) == 1 else one for one in branches]
        return Node("or", parts) if len(parts) > 1 else parts[0]

    def _term(self, word: str, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise ShellLimitError(f"the command is nested more than {MAX_DEPTH} levels deep")
        if word == "(":
            return self._alternatives(depth)
        if word in ("!", "-not"):
            return Node("not", [self._term(self._take(), depth + 1)])
        node = Node(word)
        if word in _EXECS:
            while self._pending and (part := self._take()) not in (";", "+"):
                node.command.append(part)
        elif word not in _WITHOUT_VALUE:
            node.value = self._take()
        if word in self._depths and node.value.isdecimal():
            self._depths[word] = int(node.value[:9])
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

        return Selection(accepts, _names_reaching(action, self._root) or ())


def _names_reaching(action: Node, node: Node) -> list[str] | None:
    """A file has one of these names, if there are any, when it reaches an action inside `node`."""
    if node is action:
        return []
    for index, child in enumerate(node.children):
        if (names := _names_reaching(action, child)) is not None:
            passed = node.children[:index] if node.name == "and" else []
            return [name for test in passed for name in _names_passing(test)] + names
    return None


def _names_passing(test: Node) -> list[str]:
    """Empty if a file of any name may pass."""
    if test.name in ("-name", "-iname"):
        return [test.value]
    parts = [_names_passing(child) for child in test.children]
    is_limited = test.name == "and" or (test.name == "or" and all(parts))
    return [name for part in parts for name in part] if is_limited else []


def _outcomes(node: Node, shown: str, path: str, reached: list[Node]) -> bool | None:
    """A node's value for one path, or None for either. Adds what may run to `reached`."""
    if node.name == "not":
        return negated(_outcomes(node.children[0], shown, path, reached))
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


def _find(call: Call) -> str:
    args = [arg for arg in call.args if arg not in ("-L", "-H", "-P", "-E", "-x")]
    count = next((i for i, arg in enumerate(args) if arg[:1] in "-(!"), len(args))
    expression = Expression(args[count:])
    roots = [(word, one) for word in args[:count] or ["."] for one in resolve(call.shell, word)]
    output = []
    for action in expression.actions:
        targets = [
            Target(root.path, expression.selection(action, word, root.path), root.widened)
            for word, root in roots
        ]
        listing = call.shell.trace.listing(targets)
        if action.name == "-delete":
            call.shell.touch("unlink", listing)
            if set(args[count:]) <= {"-delete", "-depth", "-xdev", "-print", "-mindepth", "1"}:
                # With no test it spares nothing, not even what others keep in a temp folder.
                temp = [word for word, root in roots if root.path in ("/tmp", "/var/tmp")]
                call.shell.touch("delete", *temp)
        elif action.command:
            argv = [word.replace("{}", listing) for word in action.command]
            output.append(run_program(call.shell.fork(), argv, None))
        else:
            output.append(listing + "\n")
    return "".join(output) or UNKNOWN


def _fd(call: Call) -> str:
    runs = ("-x", "-X", "--exec", "--exec-batch")
    end = next((i for i, arg in enumerate(call.args) if arg in runs), len(call.args))
    options = Options(call.args[:end], _FD_VALUED)
    pattern, *folders = options.operands or [""]
    roots = [target for word in folders or ["."] for target in resolve(call.shell, word)]
    targets = [Target(root.path, _fd_selection(options, pattern, root.path)) for root in roots]
    listing = call.shell.trace.listing(targets)
    command = [word for word in call.args[end + 1 :] if word != ";"]
    if not command:
        return listing + "\n"
    if not any("{" in word for word in command):
        command.append("{}")
    return run_program(call.shell.fork(), [word.replace("{}", listing) for word in command], None)


def _fd_selection(options: Options, pattern: str, root: str) -> Selection:
    suffixes = tuple(f".{one.lstrip('.')}" for one in options.values("-e --extension"))
    literal = re.sub(r"[\\^$]", "", pattern)
    is_regex = re.search(r"[|(\[*+?]", literal)
    glob = pattern if options.has("-g --glob") else "*" if is_regex else f"*{literal}*"

    def accepts(path: str, state: str) -> bool:
        if state == IGNORED and not options.has("-I -u --no-ignore"):
            return False
        if f"{os.sep}." in path[len(root) :] and not options.has("-H -u --hidden"):
            return False
        name = os.path.basename(path)
        return path != root and matches(name, glob) and name.endswith(suffixes or "")

    return Selection(accepts, [f"*{suffix}" for suffix in suffixes] or [literal])


def _ls(call: Call) -> str:
    options = Options(call.args, "-I --ignore")
    if options.has("-l"):
        return UNKNOWN
    shows_hidden = options.has("-a -A")

    def entries(folder: str) -> Target:
        def accepts(path: str, state: str) -> bool:
            parent, name = os.path.split(path)
            return parent == folder and (shows_hidden or name[:1] != ".")

        return Target(folder, Selection(accepts))

    lines = []
    for word in options.operands or ["."]:
        path = call.shell.path(word)
        if options.has("-d") or has_glob(word) or not os.path.isdir(path):
            lines.append(word)
        else:
            lines.append(call.shell.trace.listing([entries(path)]))
    return "\n".join(lines) + "\n"


HANDLERS = {"find": _find, "fd": _fd, "fdfind": _fd, "ls": _ls}
