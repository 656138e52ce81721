"""Reads the patch format of Codex's `apply_patch` tool."""

from __future__ import annotations

_BEGIN = "*** Begin Patch"
_END = "*** End Patch"
_MOVE = "*** Move to:"
_ACTIONS = {"*** Add File": "add", "*** Update File": "update", "*** Delete File": "delete"}


class Hunk:
    """A run of changes. `lines` keep their first character: `+`, `-` or a space.

    `anchors` holds the text after each `@@` in front of it, such as `def main():`.
    """

    __slots__ = ("anchors", "lines")

    def __init__(self) -> None:
        self.anchors: list[str] = []
        self.lines: list[str] = []

    @property
    def before(self) -> list[str]:
        """The lines that the hunk expects to find."""
        return [line[1:] for line in self.lines if line[0] != "+"]

    @property
    def after(self) -> list[str]:
        """The lines that it leaves in their place."""
        return [line[1:] for line in self.lines if line[0] != "-"]


class FileChange:
    """What a patch does to one file. `action` is `add`, `update` or `delete`.

    Paths are as written, so a relative one is relative to the call's `cwd`.
    """

    __slots__ = ("action", "hunks", "move_to", "path")

    def __init__(self, action: str, path: str) -> None:
        self.action = action
        self.path = path
        self.move_to: str | None = None
        self.hunks: list[Hunk] = []

    @property
    def paths(self) -> list[str]:
        return [self.path, self.move_to] if self.move_to else [self.path]


def is_patch(text: str) -> bool:
    return text.lstrip().startswith(_BEGIN)


def parse_patch(text: str) -> list[FileChange]:
    """The changes of a patch, in order.

    Never fails: a damaged patch gives every file that it names, since a guard must not
    depend on Codex rejecting it.
    """
    changes: list[FileChange] = []
    current: FileChange | None = None
    for raw_line in text.removesuffix("\n").split("\n"):
        line = raw_line.removesuffix("\r")
        # Codex accepts an indented header, except in an update, where that is a context line.
        header = line.rstrip() if current and current.action == "update" else line.strip()
        marker, _, path = header.partition(":")
        if marker in _ACTIONS and path:
            current = FileChange(_ACTIONS[marker], path.strip())
            changes.append(current)
        elif header == _END:
            current = None
        elif current and not current.hunks and line.lstrip().startswith(_MOVE):
            current.move_to = line.partition(":")[2].strip()
        elif current:
            _add_line(current.hunks, line or " ")
    return changes


def _add_line(hunks: list[Hunk], line: str) -> None:
    if line.startswith("@@"):
        if not hunks or hunks[-1].lines:
            hunks.append(Hunk())
        if anchor := line[2:].strip():
            hunks[-1].anchors.append(anchor)
    elif line[0] in "+- ":
        if not hunks:
            hunks.append(Hunk())
        hunks[-1].lines.append(line)
