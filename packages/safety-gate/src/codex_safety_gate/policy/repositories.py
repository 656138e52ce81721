"""What git has not got safe: the files that deleting or discarding would lose."""

from __future__ import annotations

import os

from .._hookline.core import deadline
from .._hookline.core.project import find_project
from .._hookline.core.spelling import Spelling
from ..analysis.effects import IGNORED, MODIFIED, STAGED, UNTRACKED, Save, Selection
from ..git import ask

_MAX_IGNORED_FOLDERS = 200


class Repository:
    """One worktree. Git is asked once, and only when its files are."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._status: dict[str, str] | None = None
        self._paths: list[str] = []  # Sorted, so that a folder's files are one slice.
        self._saved: dict[str, str] = {}  # The states that the call itself has changed.
        self._pending: list[Save] = []
        self._has_asked = False

    @property
    def is_readable(self) -> bool:
        if not self._has_asked:
            self._has_asked = True
            options = ["--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching"]
            answer = ask(self.root, "status", *options)
            self._status = None if answer is None else _read_status(self.root, answer)
            self._paths = sorted(self._status or ())
        return self._status is not None

    def save(self, save: Save) -> None:
        self._pending.append(save)

    def unstash(self) -> None:
        self._pending.clear()
        self._saved.clear()

    def unsaved(self, path: str) -> dict[str, str]:
        """The state of each file at or below `path` that is not simply committed."""
        if not self.is_readable:
            return {}
        while self._pending:
            save = self._pending.pop(0)
            changed = [file for file, state in self._below(save.path) if state in save.states]
            self._saved.update(dict.fromkeys(changed, save.result))
        found = {file: state for file, state in self._below(path) if state}
        # Git names a submodule, an inner clone or an ignored folder alone, for all that is in it.
        folder = path
        while len(folder := os.path.dirname(folder)) > len(self.root):
            if self._state(folder) and os.path.lexists(path):
                found[path] = self._state(folder)
        return found

    def _state(self, path: str) -> str:
        return self._saved.get(path, (self._status or {}).get(path, ""))

    def _below(self, path: str) -> list[tuple[str, str]]:
        from bisect import bisect_left

        folder = path.rstrip(os.sep)
        start, end = (bisect_left(self._paths, folder + chr(ord(os.sep) + n)) for n in (0, 1))
        return [(file, self._state(file)) for file in (path, *self._paths[start:end])]

    def may_have_unpushed_commits(self) -> bool:
        """Stashes count, and so does a repository that git refuses to read."""
        local = ("--branches", "--glob=refs/stas[h]")  # As a glob, it need not exist.
        return ask(self.root, "rev-list", "-1", *local, "--not", "--remotes") != ""

    def ignores(self, path: str) -> bool:
        return ask(self.root, "check-ignore", "-q", "--", path) is not None

    def tracks(self, path: str) -> bool:
        return bool(ask(self.root, "ls-files", "--", f":(literal){path}"))


def _read_status(root: str, answer: str) -> dict[str, str]:
    status = {}
    folders, prefix = 0, os.path.join(root, "")
    for entry in filter(None, answer.split("\0")):
        code, path = entry[:2], prefix + entry[3:].rstrip("/").replace("/", os.sep)
        if code == "!!":
            status[path] = IGNORED
            folders += entry.endswith("/")
            # Git names an ignored folder alone, and keys and databases often lie just inside.
            if entry.endswith("/") and folders <= _MAX_IGNORED_FOLDERS:
                status.update(dict.fromkeys(children(path), IGNORED))
        elif code == "??":
            status[path] = UNTRACKED
        elif "D" not in code:  # Undoing a deletion loses nothing.
            status[path] = STAGED if code[1] == " " else MODIFIED
    if status and os.path.lexists(prefix + ".GIT"):
        # The volume ignores case, so the index may spell a name otherwise than the disk does.
        spelling = Spelling()
        return {spelling.path(path): state for path, state in status.items()}
    return status


def children(folder: str, limit: int = 200) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry, _ in zip(entries, range(limit), strict=False)]
    except OSError:
        return []


def selected(
    selection: Selection | None, root: str, files: dict[str, str], deep: bool
) -> dict[str, str]:
    """The files that a selection takes, or with `deep` one of the folders that they lie in."""
    if selection is None:
        return files
    accepts = selection.accepts
    folders: dict[tuple[str, str], bool] = {}

    def takes_folder_of(path: str, state: str) -> bool:
        if len(path) <= len(root):
            return False
        folder = path.rpartition(os.sep)[0] or os.sep
        if (folder, state) not in folders:
            deadline.check()
            folders[folder, state] = accepts(folder, state) or takes_folder_of(folder, state)
        return folders[folder, state]

    return {
        file: state
        for file, state in files.items()
        if (deep and takes_folder_of(file, state)) or accepts(file, state)
    }


class Repositories:
    def __init__(self) -> None:
        self._by_root: dict[str, Repository] = {}
        self._by_folder: dict[str, Repository | None] = {}

    def holding(self, path: str) -> Repository | None:
        """The innermost repository around a real path. A submodule is one of its own."""
        folder = path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path)
        if folder not in self._by_folder:
            found = find_project(folder)
            repository = self._by_root.setdefault(found.root, Repository(found.root))
            self._by_folder[folder] = repository if found.git_dir else None
        return self._by_folder[folder]
