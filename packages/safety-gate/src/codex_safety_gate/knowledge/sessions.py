"""The sessions that are open in a worktree, so that the next can close one that was killed."""

from __future__ import annotations

import os
import sys
import time

from .._hookline.core import files
from .worklog import private_folder, read_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.events import Event
    from .._hookline.core.project import Project

# A process id can be used again, and on Windows cannot be probed: silence ends a session too.
_IDLE_SECONDS = 3600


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
        return True
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _folder(project: Project) -> str:
    return os.path.join(private_folder(project), "open")


def _path(project: Project, session: str) -> str:
    return files.keyed_path(_folder(project), session, ".json")
