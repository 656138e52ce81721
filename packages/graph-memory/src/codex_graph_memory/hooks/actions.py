"""What a tool call does, as far as the graph cares. Paths are absolute."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .._hookline.core.patch import Hunk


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
    """A search of the files or folders at `paths`, for what may be the names of symbols."""

    __slots__ = ("names", "paths")

    def __init__(self, names: list[str], paths: list[str]) -> None:
        self.names = names
        self.paths = paths


class Actions:
    __slots__ = ("edits", "reads", "searches")

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self.searches: list[Search] = []
        self.reads: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.edits or self.searches or self.reads)

    @property
    def paths(self) -> list[str]:
        edited = [edit.path for edit in self.edits if edit.path]
        return [*edited, *self.reads, *(path for s in self.searches for path in s.paths)]

    def add_patch(self, text: str, cwd: str) -> None:
        from .._hookline.core.patch import parse_patch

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
