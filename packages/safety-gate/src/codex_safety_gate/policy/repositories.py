"""What git has not got safe: the files that deleting or discarding would lose."""

from __future__ import annotations

import os

from .._hookline.core.project import find_project, is_within
from ..analysis.effects import IGNORED, MODIFIED, STAGED, UNTRACKED, Save, Selection
from ..git import ask

_MAX_IGNORED_FOLDERS = 200


class Repository:
    """One worktree. Git is asked once, and only when its files are."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.saves: list[Save] = []
        self._status: dict[str, str] | None = None
        self._has_asked = False

    @property
    def is_readable(self) -> bool:
        if not self._has_asked:
            self._has_asked = True
            options = ["--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching"]
            answer = ask(self.root, "status", *options)
            self._status = None if answer is None else _read_status(self.root, answer)
        return self._status is not None

    def unsaved(self, path: str) -> dict[str, str]:
        """The state of each file at or below `path` that is not simply committed."""
        if not self.is_readable or not self._status:
            return {}
        found = {}
        for file, state in self._status.items():
            if is_within(file, path):
                found[file] = self._after_saves(file, state)
            elif state != IGNORED and is_within(path, file) and os.path.lexists(path):
                found[path] = self._after_saves(file, state)
        return {file: state for file, state in found.items() if state}

    def _after_saves(self, file: str, state: str) -> str:
        for save in self.saves:
            if state in save.states and is_within(file, save.path):
                state = save.result
        return state

    def has_unpushed_commits(self) -> bool:
        return bool(ask(self.root, "rev-list", "-1", "--branches", "--not", "--remotes"))

    def ignores(self, path: str) -> bool:
        return ask(self.root, "check-ignore", "-q", "--", path) is not None

    def tracks(self, path: str) -> bool:
        return bool(ask(self.root, "ls-files", "--", f":(literal){path}"))


def _read_status(root: str, answer: str) -> dict[str, str]:
    status = {}
    folders = 0
    for entry in filter(None, answer.split("\0")):
        code, path = entry[:2], os.path.normpath(os.path.join(root, entry[3:]))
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
    return status


def children(folder: str, limit: int = 200) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry, _ in zip(entries, range(limit), strict=False)]
    except OSError:
        return []


def is_selected(selection: Selection | None, root: str, file: str, state: str, deep: bool) -> bool:
    """Whether a selection takes a file, or with `deep` one of the folders that it lies in."""
    if selection is None:
        return True
    while not selection.accepts(file, state):
        if not deep or len(file) <= len(root):
            return False
        file = os.path.dirname(file)
    return True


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
