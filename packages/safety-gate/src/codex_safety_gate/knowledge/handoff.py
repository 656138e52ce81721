"""The handoffs of a worktree: where each of its last sessions stopped."""

from __future__ import annotations

import os

from .._hookline.core import erasure, files
from .worklog import private_folder, read_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._hookline.core.project import Project

    Handoff = dict[str, Any]

_KEEP = 5
_SHOWN_PATHS = 15


def store(project: Project, handoff: Handoff) -> None:
    files.write_json(_path(project, handoff), {"format": 1, **handoff})
    for stale in recent(project)[_KEEP:]:
        files.remove(_path(project, stale))


def recent(project: Project) -> list[Handoff]:
    """Newest first, by the time of the session's last step."""
    return sorted(read_folder(_folder(project)), key=lambda handoff: handoff["time"], reverse=True)


def latest(project: Project) -> Handoff | None:
    """What a new session is told."""
    return None if erasure.is_excluded(project) else next(iter(recent(project)), None)


def render(handoff: Handoff) -> str:
    when = handoff["time"][:16].replace("T", " ")
    branch = f" on branch {handoff['branch']}" if handoff["branch"] else ""
    ending = "" if handoff["ended"] else " It was killed or left open."
    rows = {
        "The user asked": " | ".join(handoff["prompts"]),
        "Its last answer": handoff["answer"],
        "Files edited": _some(handoff["edited"]),
        "Uncommitted then": _some(handoff["uncommitted"]),
        "Last commands": "; ".join(handoff["commands"]),
    }
    lines = [f"- {label}: {text}" for label, text in rows.items() if text]
    return "\n".join([f"A session{branch} stopped at {when} UTC.{ending}", *lines])


def _some(paths: list[str]) -> str:
    more = f" and {len(paths) - _SHOWN_PATHS} more" if len(paths) > _SHOWN_PATHS else ""
    return ", ".join(" ".join(path.split()) for path in paths[:_SHOWN_PATHS]) + more


def _folder(project: Project) -> str:
    return os.path.join(private_folder(project), "handoffs")


def _path(project: Project, handoff: Handoff) -> str:
    return files.keyed_path(_folder(project), handoff["session"], ".json")
