"""What a tool call does, as far as the graph cares: its searches, reads and edits.

Paths are absolute. A regular expression is only read, never run, since one can take for ever.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ._hookline.core.patch import Hunk


class Edit:
    """A write to a file or folder. `path` is None when the call does not name what it writes.

    `how` is one of:
        patch    with `hunks`
        script   of sed or another program, in `text`
        replace  the whole file; `text` is the new content, if the call holds it
        remove
    A move removes one path, with `moved_to` set, and replaces the other.
    """

    __slots__ = ("how", "hunks", "moved_to", "path", "text")

    def __init__(
        self,
        path: str | None,
        how: str,
        text: str = "",
        *,
        hunks: Sequence[Hunk] = (),
        moved_to: str | None = None,
    ) -> None:
        self.path = path
        self.how = how
        self.text = text
        self.hunks = hunks
        self.moved_to = moved_to


class Search:
    """A search of the folders at `paths`, for what may be the names of symbols."""

    __slots__ = ("names", "paths")

    def __init__(self, names: list[str], paths: list[str]) -> None:
        self.names = names
        self.paths = paths


class Actions:
    """`reads` holds the parts of a file's lines that the call shows, unless it shows them all."""

    __slots__ = ("edits", "reads", "searches")

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self.searches: list[Search] = []
        self.reads: dict[str, list[slice]] = {}

    def __bool__(self) -> bool:
        return bool(self.edits or self.searches or self.reads)

    @property
    def paths(self) -> list[str]:
        edited = [edit.path for edit in self.edits if edit.path]
        return [*edited, *self.reads, *(path for s in self.searches for path in s.paths)]

    def add_patch(self, text: str, cwd: str) -> None:
        from ._hookline.core.patch import parse_patch

        for change in parse_patch(text):
            path, *destination = (os.path.normpath(os.path.join(cwd, p)) for p in change.paths)
            if destination and destination != [path]:
                self.add_move(path, destination[0])
            elif change.action == "update":
                lines = (line for hunk in change.hunks for line in hunk.lines)
                removed = "\n".join(line[1:] for line in lines if line[0] == "-")
                self.edits.append(Edit(path, "patch", removed, hunks=change.hunks))
            elif change.action == "add":
                content = "\n".join(line for hunk in change.hunks for line in hunk.after)
                self.edits.append(Edit(path, "replace", content))
            else:
                self.edits.append(Edit(path, "remove"))

    def add_move(self, source: str | None, destination: str | None) -> None:
        self.edits += [Edit(source, "remove", moved_to=destination), Edit(destination, "replace")]


_LONGEST_PATTERN = 2000
_SHORTEST_NAME = 3
_KEYWORDS = frozenset(
    {"async", "await", "class", "const", "def", "enum", "export", "extends", "fn", "from", "func"}
    | {"function", "impl", "implements", "import", "interface", "let", "new", "private", "pub"}
    | {"protected", "public", "raise", "except", "return", "self", "static", "struct", "this"}
    | {"trait", "type", "var", "void"}
)
_CLOSERS = {"[": "]", "{": "}"}


def alternatives(pattern: str) -> list[list[str]]:
    """The literal words of each alternative. A dot that joins two words stays between them."""
    branches = _literal_text(pattern[:_LONGEST_PATTERN].replace("::", ".")).split("|")
    words = ([word.strip(".") for word in branch.split()] for branch in branches)
    return [[word for word in branch if word] for branch in words]


def names_in(pattern: str) -> list[str]:
    """What a pattern looks for, where that is one name: `def run\\(` is, and `not found` is not."""
    names = []
    for branch in alternatives(pattern):
        words = [word.removeprefix("self.").removeprefix("this.") for word in branch]
        words = [word for word in words if word not in _KEYWORDS]
        if len(words) == 1 and len(words[0]) >= _SHORTEST_NAME and not words[0][0].isdigit():
            names.append(words[0])
    return names


def _literal_text(pattern: str) -> str:
    kept = []
    rest = iter(pattern)
    for char in rest:
        if char == "\\":
            escaped = next(rest, "")
            kept.append(escaped if escaped in ".|" else " ")
        elif char in _CLOSERS:
            next((inner for inner in rest if inner == _CLOSERS[char]), None)
            kept.append(" ")
        else:
            kept.append(char if char.isalnum() or char in "_.|" else " ")
    return "".join(kept)


_MOST_HUNKS = 200
_MOST_COMMANDS = 20


class ChangedLines:
    """`changed` are line numbers. `added` maps a line's number to the first new line below it."""

    __slots__ = ("added", "changed")

    def __init__(self) -> None:
        self.changed: set[int] = set()
        self.added: dict[int, str] = {}


def changed_lines(edit: Edit, lines: list[str], language: str) -> ChangedLines | None:
    """None if the edit may change any line. A change to comments or docstrings is none."""
    from .queries.comments import is_same_code, without_comments

    if edit.how == "patch":
        touched = ChangedLines()
        for hunk, start in _located_hunks(edit, lines):
            # Whether a line is in a docstring shows only from the start of its definition.
            above = lines[_definition_start(lines, start) : start]
            if not is_same_code(above + hunk.before, above + hunk.after, language):
                _add_hunk(touched, hunk, start)
        return touched
    if edit.how == "script":
        found = _by_script(edit.text, lines)
        if found and found.changed:
            code = without_comments("\n".join(lines), language)
            found.changed = {n for n in found.changed if 0 < n <= len(code) and code[n - 1]}
        return found
    if edit.how == "replace" and edit.text:
        touched = ChangedLines()
        old, new = (without_comments(text, language) for text in ("\n".join(lines), edit.text))
        kept = {*new, ""}
        touched.changed = {n for n, line in enumerate(old, 1) if line not in kept}
        # New lines alone show in no old one, and may stand anywhere.
        return touched if touched.changed or is_same_code(old, new, language) else None
    return None


def _definition_start(lines: list[str], position: int) -> int:
    heads = ("def ", "async def ", "class ", "/*")
    above = range(min(position, len(lines)) - 1, 0, -1)
    return next((n for n in above if lines[n].lstrip().startswith(heads)), 0)


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _located_hunks(edit: Edit, lines: list[str]) -> Iterator[tuple[Hunk, int]]:
    """Finds each hunk as Codex does: after its anchors and the hunk before, whatever its indent."""
    stripped, start = [line.strip() for line in lines], 0
    for hunk in edit.hunks[:_MOST_HUNKS]:
        for anchor in hunk.anchors:
            found = _find([anchor], stripped, start)
            start = start if found is None else found
        before = [line.strip() for line in hunk.before]
        while before and not before[-1]:
            before.pop()
        found = _find(before, stripped, start) if before else len(lines)
        if found is not None:
            yield hunk, found
            start = found + len(before) if before else start


def _find(wanted: list[str], lines: list[str], start: int) -> int | None:
    try:
        while lines[(start := lines.index(wanted[0], start)) : start + len(wanted)] != wanted:
            start += 1
    except ValueError:
        return None
    return start


def _add_hunk(touched: ChangedLines, hunk: Hunk, number: int) -> None:
    for line in hunk.lines:
        number += line[0] != "+"
        if line[0] == "-" and line[1:].strip():
            touched.changed.add(number)
        elif line[0] == "+" and line[1:].strip() and number not in touched.changed:
            touched.added.setdefault(number, line[1:])


def _by_script(script: str, lines: list[str]) -> ChangedLines | None:
    """Understands sed's line numbers, its `/address/`, and `s/old/new/` in sed and Perl."""
    touched = ChangedLines()
    commands = [command.strip() for command in script.replace(";", "\n").split("\n")]
    understood = False
    for command in commands[:_MOST_COMMANDS]:
        if command[:1].isdecimal():
            touched.changed.update(_numbered(command, len(lines)))
        elif branches := _pattern_of(command):
            touched.changed.update(_matching(branches, lines))
        else:
            continue
        understood = True
    return touched if understood else None


def _numbered(command: str, count: int) -> range:
    address = command[: len(command) - len(command.lstrip("0123456789,$"))]
    ends = [int(end[:9]) for end in address.replace("$", str(count)).split(",") if end]
    return range(ends[0], min(ends[-1], count) + 1) if ends else range(0)


def _pattern_of(command: str) -> list[list[str]]:
    rest = command.removeprefix("s")
    if len(rest) < 2 or rest[0].isalnum() or rest[0] in " \\{$":
        return []
    branches = alternatives(rest[1:].partition(rest[0])[0])
    return [" ".join(words).replace(".", " ").split() for words in branches if words]


def _matching(branches: list[list[str]], lines: list[str]) -> set[int]:
    numbers: set[int] = set()
    for words in branches:
        longest = max(words, key=len)
        holding = ((n, line) for n, line in enumerate(lines, 1) if longest in line)
        numbers.update(n for n, line in holding if all(word in line for word in words))
    return numbers
