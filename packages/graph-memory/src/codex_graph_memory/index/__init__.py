"""One worktree's index. Reading it imports little more than sqlite3; updating loads the rest."""

from __future__ import annotations

import os
import sqlite3

from .. import __version__
from .._hookline.core import dirs, jobs, sqlite
from .._hookline.core.errors import HooklineError
from .._hookline.core.files import Busy as Busy
from .._hookline.core.spelling import real_path
from ..languages import describe_missing_grammars
from . import stamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from subprocess import Popen
    from typing import Any

    from .update import Report

    # Called with the stage ("parsing" or "resolving"), the files done and their total.
    Progress = Callable[[str, int, int], None]

FORMAT = 2

# A hook's update of the files just edited ends within this many seconds, and is worth waiting for.
_SHORT_UPDATE = 1.0

_children: dict[str, Popen[bytes]] = {}


class NotIndexed(HooklineError):
    """There is no finished, readable index of this folder."""


class ReadOnly(HooklineError):
    """The index cannot be written, as in Codex's sandbox."""


class TooLarge(HooklineError):
    """The folder has more files than the caller allowed."""


def indexes_folder() -> str:
    return os.path.join(dirs.cache_dir("graph-memory"), "indexes")


def find_root(start: str) -> str:
    """The nearest folder at or above `start` that is indexed or a git worktree, else `start`."""
    start = folder = real_path(start)
    while not is_too_broad(folder):
        if stamps.is_worktree(folder) or Index(folder).exists():
            return folder
        folder = os.path.dirname(folder)
    return start


def is_too_broad(folder: str) -> bool:
    """Whether `folder` is the home folder, holds it, or is a file system's root."""
    home = os.path.join(real_path(os.path.expanduser("~")), "")
    return folder == os.path.dirname(folder) or home.startswith(os.path.join(folder, ""))


class Index:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = real_path(root)
        self.folder = os.path.join(indexes_folder(), stamps.folder_name(self.root))
        self.database = os.path.join(self.folder, f"graph-{FORMAT}.db")
        self.former_database = os.path.join(self.folder, "graph-1.db")
        self.marks = os.path.join(self.folder, "edited")

    def exists(self) -> bool:
        """Whether a build was ever started, so that the folder is meant to have an index."""
        return os.path.exists(self.database) or os.path.exists(self.former_database)

    def open(self) -> sqlite3.Connection:
        """A read-only snapshot that never waits for a writer. Close it after each answer."""
        try:
            db = sqlite.connect_read_only(self.database)
        except sqlite3.Error:
            raise self._not_indexed() from None
        try:
            db.execute("BEGIN")
            if db.execute("SELECT 1 FROM meta WHERE key = 'updated_at'").fetchone():
                return db
        except sqlite3.Error:
            pass
        db.close()
        raise self._not_indexed()

    def relative(self, path: str) -> str | None:
        """An absolute or root-relative path as the index spells it; None outside the root."""
        full = real_path(os.path.join(self.root, path))
        prefix = os.path.join(self.root, "")
        return full[len(prefix) :].replace(os.sep, "/") if full.startswith(prefix) else None

    def is_stale(self, paths: Iterable[str] | None = None) -> bool:
        """Whether an update is due. Given `paths`, checks only those and the marks of edits."""
        if os.path.exists(self.marks):
            return True
        try:
            db = self.open()
        except NotIndexed:
            return True
        try:
            if paths is not None:
                return stamps.any_changed(db, self.root, paths)
            return self._needs_repair(db) or any(stamps.changes(db, self.root))
        except sqlite3.DatabaseError:
            return True
        finally:
            db.close()

    def mark_edited(self) -> None:
        """Make every reader see the index as stale until an update has looked at the files."""
        if self.exists():
            open(self.marks, "ab").close()

    def update(
        self,
        *,
        rebuild: bool = False,
        progress: Progress | None = None,
        wait: float = -1,
        max_files: int | None = None,
    ) -> Report:
        """Build, repair or catch up, in this process. Only what changed is redone.

        Waits up to `wait` seconds for another writer, without limit if negative, then raises Busy.
        """
        try:
            from .update import update
        except ModuleNotFoundError as error:
            if error.name != "tree_sitter":
                raise
            raise NotIndexed(describe_missing_grammars()) from None

        return update(self, rebuild, progress, wait, max_files)

    def update_command(self, max_files: int | None = None) -> list[str]:
        """The command that runs `update` in a process of its own."""
        limit = [] if max_files is None else [str(max_files)]
        return jobs.python_command(f"{__name__}.update:main", self.root, *limit)

    def catch_up(self, *, child_timeout: float | None = None) -> bool:
        """Update if stale, and tell whether the index is now fresh.

        With `child_timeout` a child does the work, so that a server stays small. It carries on
        alone if it needs longer than that many seconds.
        """
        if not self.is_stale():
            return True
        if self.exists() and not os.access(self.folder, os.W_OK):
            return False
        if child_timeout is not None:
            return self._update_in_child(child_timeout)
        try:
            self.update(wait=_SHORT_UPDATE)
        except (Busy, ReadOnly):
            return False
        return True

    def status(self) -> dict[str, Any]:
        """Counts and freshness, ready for JSON. Raises NotIndexed."""
        from .status import status

        return status(self)

    def _update_in_child(self, timeout: float) -> bool:
        from subprocess import TimeoutExpired

        earlier = _children.get(self.root)
        if earlier is not None and earlier.poll() is None:
            return False
        child = _children[self.root] = jobs.spawn(self.update_command())
        try:
            return child.wait(timeout) == 0
        except TimeoutExpired:
            return False

    def _needs_repair(self, db: sqlite3.Connection) -> bool:
        version = db.execute("SELECT value FROM meta WHERE key = 'version'").fetchone()
        if version != (__version__,) or db.execute("SELECT 1 FROM pending LIMIT 1").fetchone():
            return True
        return not stamps.is_sealed(self.database)

    def _not_indexed(self) -> NotIndexed:
        return NotIndexed(f"{self.root} has no finished index: run `graph-memory index` there.")
