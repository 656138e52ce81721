"""A worktree's sessions: what they did, and which are open. This is kept outside the repository."""

from __future__ import annotations

import json
import os
import sys
import time

from .. import NAME
from .._hookline.core import dirs, files
from .._hookline.core.errors import HooklineError
from ..rules.stored import worktree_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._hookline.core.events import Event
    from .._hookline.core.project import Project

_CAP = 512 * 1024
# A process id can be used again, so silence ends a session too.
_IDLE_SECONDS = 3600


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


def mark_open(event: Event) -> None:
    session = {
        "session": event.session_id,
        "rollout": event.transcript_path,
        "pid": event.codex_pid,
    }
    files.write_json(_path(event.project, event.session_id), {"format": 1, **session})


def mark_closed(project: Project, session: str) -> None:
    files.remove(_path(project, session))


def abandoned(event: Event) -> list[tuple[str, str]]:
    """The id and rollout of each other session that has ended without saying so."""
    return [
        (other["session"], other["rollout"])
        for other in read_folder(_folder(event.project))
        if other["session"] != event.session_id and _is_over(other["pid"], other["rollout"], event)
    ]


def _is_over(pid: int, rollout: str, event: Event) -> bool:
    """Closing a live session by mistake does no harm: its own end writes the handoff again."""
    if pid == event.codex_pid or not _is_alive(pid):
        return True
    return os.path.exists(rollout) and time.time() - os.path.getmtime(rollout) > _IDLE_SECONDS


def _is_alive(pid: int) -> bool:
    if sys.platform == "win32":
        from .._hookline.core.windows import is_alive

        return is_alive(pid)
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _folder(project: Project) -> str:
    return os.path.join(private_folder(project), "open")


def _path(project: Project, session: str) -> str:
    return files.keyed_path(_folder(project), session, ".json")
