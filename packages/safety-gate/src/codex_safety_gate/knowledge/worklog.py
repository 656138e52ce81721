"""What the sessions in one worktree did. It is private, and kept outside the repository."""

from __future__ import annotations

import json
import os

from .._hookline.core import dirs, files
from .._hookline.core.errors import HooklineError
from ..rules.stored import NAME, worktree_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._hookline.core.project import Project

_CAP = 512 * 1024


def private_folder(project: Project) -> str:
    parent = os.path.join(dirs.data_dir(NAME), "worktrees")
    folder = os.path.join(parent, worktree_key(project))
    roots = [project.root, *(project.former_roots if project.root == project.main_root else ())]
    for root in [] if os.path.exists(folder) else roots:
        # Version 1 named the folder for the worktree's path.
        if os.path.exists(by_path := files.keyed_path(parent, root)):
            try:
                os.rename(by_path, folder)
            except OSError:  # In Codex's sandbox, unless another hook was quicker.
                return by_path if os.path.exists(by_path) else folder
            break
    return folder


def read_folder(folder: str) -> list[dict[str, Any]]:
    """The objects in a folder's JSON files, less any that are damaged or have just gone."""
    found = []
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        try:
            if name.endswith(".json") and (stored := files.read_json(os.path.join(folder, name))):
                found.append(stored)
        except HooklineError:
            continue
    return found


class Worklog:
    def __init__(self, project: Project) -> None:
        self._path = os.path.join(private_folder(project), "worklog.jsonl")

    def add(self, what: str, session: str, **details: object) -> None:
        entry = {
            "format": 1,
            "time": files.timestamp(),
            "what": what,
            "session": session,
            **details,
        }
        files.append_line(self._path, json.dumps(entry), _CAP)

    def entries(self) -> list[dict[str, Any]]:
        return files.read_json_lines(self._path)

    def edited_by(self, session: str) -> list[str]:
        own = (entry for entry in self.entries() if entry.get("session") == session)
        return list(dict.fromkeys(path for entry in own for path in entry.get("paths", [])))
