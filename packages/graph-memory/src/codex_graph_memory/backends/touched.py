"""Which lines of a file an edit is about to change."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.patch import Hunk
    from ..hooks.actions import Edit

_MOST_HUNKS = 200
_MOST_COMMANDS = 20


class Touched:
    """`changed` are line numbers. `added` maps a line's number to the first new line below it."""

    __slots__ = ("added", "changed")

    def __init__(self) -> None:
        self.changed: set[int] = set()
        self.added: dict[int, str] = {}


def touched_by(edit: Edit, lines: list[str]) -> Touched | None:
    """None if the edit may change any line."""
    if edit.how == "patch":
        return _by_patch(edit, lines)
    if edit.how == "script":
        return _by_script(edit.text, lines)
    if edit.how == "replace" and edit.text:
        touched, kept = Touched(), {line.rstrip() for line in edit.text.split("\n")} | {""}
        touched.changed = {n for n, line in enumerate(lines, 1) if line.rstrip() not in kept}
        # New lines alone show in no old one, and may stand anywhere.
        return touched if touched.changed else None
    return None


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _by_patch(edit: Edit, lines: list[str]) -> Touched:
    """Finds each hunk as Codex does: after its anchors and the hunk before, whatever its indent."""
    touched, stripped, start = Touched(), [line.strip() for line in lines], 0
    for hunk in edit.hunks[:_MOST_HUNKS]:
        for anchor in hunk.anchors:
            found = _find([anchor], stripped, start)
            start = start if found is None else found
        before = [line.strip() for line in hunk.before]
        while before and not before[-1]:
            before.pop()
        found = _find(before, stripped, start) if before else len(lines)
        if found is not None:
            _add_hunk(touched, hunk, found)
            start = found + len(before) if before else start
    return touched


def _find(wanted: list[str], lines: list[str], start: int) -> int | None:
    try:
        while lines[(start := lines.index(wanted[0], start)) : start + len(wanted)] != wanted:
            start += 1
    except ValueError:
        return None
    return start


def _add_hunk(touched: Touched, hunk: Hunk, number: int) -> None:
    for line in hunk.lines:
        number += line[0] != "+"
        if line[0] == "-" and line[1:].strip():
            touched.changed.add(number)
        elif line[0] == "+" and line[1:].strip() and number not in touched.changed:
            touched.added.setdefault(number, line[1:])


def _by_script(script: str, lines: list[str]) -> Touched | None:
    """Understands sed's line numbers, its `/address/`, and `s/old/new/` in sed and Perl."""
    touched = Touched()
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
    from ..hooks.patterns import alternatives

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
