"""What the hooks ask of a graph, which graph answers, and the pieces that notes are made of."""

from __future__ import annotations

import os
import sys

from .._hookline.core import dirs
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, find_project
from .._hookline.core.receipt import Receipt
from .._hookline.core.replies import Context, clip
from .._hookline.core.spelling import real_path
from ..languages import is_config, language_name
from ..settings import SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    from ..actions import Edit


# What Ix reads besides the embedded engine's languages. Its data formats have no callers.
_IX_SUFFIXES = (
    *(".scala", ".r", ".sas", ".ex", ".exs", ".lua", ".sh", ".bash"),
    *(".hs", ".zig", ".sql", ".tf", ".hcl", ".css"),
)


class Backend:
    """Paths are absolute, and lie in `root`. A backend that has no graph yet says nothing."""

    root: str
    how_to_start: str

    def locate(self, names: Mapping[str, list[str]], most: int) -> Iterable[Note]:
        """Where each name, sought in some folders, is defined and used. A key is `search NAME`."""
        raise NotImplementedError

    def outline(self, paths: Mapping[str, list[slice]]) -> Iterable[Note]:
        """What else each partly read file holds, and what depends on it. A key is `read PATH`."""
        raise NotImplementedError

    def impact(self, edits: Sequence[Edit], is_seen: Callable[[str], bool]) -> Iterable[Note]:
        """What the edits are about to affect, from medium risk up."""
        raise NotImplementedError

    def briefing(self) -> str | None:
        """None if it is worth asking again soon."""
        raise NotImplementedError

    def refresh(self, *, edited: bool = False) -> bool:
        """Have the graph catch up in the background. False if this folder is to have none."""
        raise NotImplementedError

    def is_changed_by(self, edits: Sequence[Edit]) -> bool:
        """Whether edits that have been made call for a refresh."""
        return True

    def broken_by(self, edits: Sequence[Edit]) -> Iterable[Note]:
        """The uses of what the edits have removed or changed that no longer fit, if it can tell."""
        return ()


def installs(project: Project) -> list[dict[str, Any]]:
    """The receipt's records of the installs that a session here loads, the project's first."""
    records = list(Receipt("graph-memory").records.values())
    roots, home = (project.root, project.main_root), dirs.codex_home()
    own = [record for record in records if record["repo"] in roots]
    return own + [r for r in records if not r["repo"] and _is_same(r["codex_dir"], home)]


def installed_option(project: Project, name: str) -> str | None:
    given = (record.get("options", {}).get(name) for record in installs(project))
    return next(filter(None, given), None)


def chosen(project: Project) -> str:
    """`embedded` or `ix`."""
    setting = SETTINGS.load().text("backend")
    if setting != "auto":
        return setting
    return installed_option(project, "backend") or "embedded"


def may_hold_code(name: str, path: str) -> bool:
    """Whether a path may be a source file, a file that steers the index, or a folder."""
    base = os.path.basename(path)
    if language_name(base) or is_config(base) or base in (".gitignore", ".graphignore"):
        return True
    if name == "ix" and base.lower().endswith(_IX_SUFFIXES):
        return True
    return os.path.isdir(path) or "." not in base


def _is_same(folder: str, other: str) -> bool:
    return folder == other or real_path(folder) == real_path(other)


_LONGEST_ITEM = 200


class Note:
    """A few lines for the model. They are said if one of `keys` is new to its thread."""

    __slots__ = ("keys", "text")

    def __init__(self, keys: Sequence[str], lines: Iterable[str]) -> None:
        self.keys = keys
        self.text = paragraph(lines)


def paragraph(lines: Iterable[str]) -> str:
    """Without the empty lines. A line break in a file's name cannot start a line of its own."""
    return "\n".join(map(_printable, filter(None, lines)))


def listed(label: str, items: Sequence[str], total: int | None = None) -> str:
    """One line that marks a cut, or nothing for no items."""
    if not items:
        return ""
    hidden = (total or len(items)) - len(items)
    shown = ", ".join(item[:_LONGEST_ITEM] for item in items)
    return f"{label}: {shown} (+{hidden:,} more)" if hidden > 0 else f"{label}: {shown}"


def as_context(texts: Sequence[str], most_bytes: int) -> Context | None:
    if not texts:
        return None
    return Context("[graph-memory] " + clip("\n".join(texts), most_bytes + len(texts)))


def _printable(line: str) -> str:
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def hand_over_to_ix(arguments: list[str]) -> None:
    """Ix has options that ours lack, so its queries go to it before they are parsed."""
    try:
        project = find_project()
        is_ix = chosen(project) == "ix"
    except (HooklineError, OSError) as error:
        sys.exit(f"Error: {error}")
    if is_ix:
        from .ix.commands import pass_through

        pass_through(project, arguments)
