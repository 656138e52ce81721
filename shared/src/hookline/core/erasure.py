"""Carries `forget` and `exclude` to every integration that keeps a copy of a conversation.

Such an integration declares the job "forget", which erases what `received()` describes and prints
what it did. Before it stores or shows a prompt, it asks `is_excluded` and `is_forgotten`.
"""

from __future__ import annotations

import json
import os
import sys

from . import checkouts, dirs, files
from .errors import HooklineError
from .exclusion import Rules
from .project import Project, recorded_project
from .receipt import sharing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .integration import Integration

_COMMAND = "erase-copies"
_JOB = "forget"
_DONE = "erase-copies: done"
_TIMEOUT = 60
_NO_TEXT = ("activity", "backups")  # Folders that hold nothing of a conversation.
_LOG_BYTES = 4 * 1024 * 1024
# A copy may be cut short, and only a start of some length tells one text from another.
_OPENING = 80


class Erasure:
    """What to erase in a project: `everything`, or some sessions, turns and texts."""

    __slots__ = ("everything", "project", "sessions", "texts", "turns")

    def __init__(
        self,
        project: Project,
        *,
        everything: bool = False,
        sessions: Iterable[str] = (),
        turns: Iterable[str] = (),
        texts: Iterable[str] = (),
    ) -> None:
        self.project = project
        self.everything = everything
        self.sessions = set(sessions)
        self.turns = set(turns) - {""}
        self.texts = {_opening(text) for text in texts} - {""}

    def covers(self, project: Project) -> bool:
        return self.project.id == project.id

    def quotes(self, text: str) -> bool:
        """Whether a text holds a forgotten one, or is the start of one."""
        line = " ".join(text.lower().split()).rstrip(".… ")
        return bool(line) and any(_quotes(line, opening) for opening in self.texts)


def is_excluded(project: Project, moment: float | None = None) -> bool:
    """Also true while the rules cannot be read."""
    try:
        return Rules().exclude(project, moment)
    except HooklineError:
        return True


def is_forgotten(session: str, turn: str = "") -> bool:
    try:
        with open(_log_path(), "rb") as file:
            log = file.read()
    except OSError:
        return False
    return any(json.dumps({"id": id}).encode() in log for id in (session, turn) if id)


def send(erasure: Erasure, own_folder: str) -> list[str]:
    """Have the other integrations erase their copies. Returns what they did, and what may remain.

    Those that share `own_folder` with the caller have no copies of their own.
    """
    if ids := sorted(erasure.sessions | erasure.turns):
        files.append_line(_log_path(), "\n".join(json.dumps({"id": id}) for id in ids), _LOG_BYTES)
    request = {name: [*getattr(erasure, name)] for name in ("sessions", "turns", "texts")}
    project = erasure.project
    message = json.dumps([project.id, project.root, {**request, "everything": erasure.everything}])
    lines = []
    for name in _integrations(own_folder):
        if (reply := _ask(name, message)) is not None:
            lines += reply
        elif _has_stored_data(name):
            folder = dirs.data_dir(name)
            lines.append(f"{name} is removed or too old to ask, and may keep a copy in {folder}.")
    return lines


def serve(integration: Integration) -> int:
    """The other side of `send`."""
    from . import jobs

    if _JOB in integration.jobs and jobs.run(integration, _JOB):
        return 1
    sys.stdout.write(_DONE)
    return 0


def received() -> Erasure:
    """In the job "forget", what it is to erase. It can be read once."""
    id, root, request = json.load(sys.stdin)
    return Erasure(recorded_project(id, root), **request)


def _log_path() -> str:
    return os.path.join(dirs.data_dir(checkouts.FOLDER), "forgotten.jsonl")


def _opening(text: str) -> str:
    return " ".join(text[: 8 * _OPENING].lower().split())[:_OPENING].rstrip(".… ")


def _quotes(line: str, opening: str) -> bool:
    if min(len(line), len(opening)) < _OPENING // 4:
        return line == opening
    return opening in line or opening.startswith(line)


def _integrations(besides: str) -> list[str]:
    """Those that are installed or have left data behind, less any that share a folder."""
    names = {*os.listdir(dirs.make_private(dirs.root("data")))} - {*sharing(besides)}
    signs = ("install.json", "backups")
    return [
        name
        for name in sorted(names)
        if any(os.path.exists(os.path.join(dirs.data_dir(name), sign)) for sign in signs)
    ]


def _ask(name: str, message: str) -> list[str] | None:
    """Through its launcher, since it may have another Python and another version."""
    from glob import escape, glob

    from . import processes

    # A command is its integration's name, perhaps after a prefix.
    pattern = os.path.join(escape(dirs.root("data")), "bin", f"*{escape(name)}")
    launcher = min(glob(pattern) + glob(f"{pattern}.cmd"), key=len, default=None)
    if launcher is None:
        return None
    try:
        output = processes.run([launcher, _COMMAND], timeout=_TIMEOUT, input=message).stdout
    except processes.ProgramError:
        return None
    return output.removesuffix(_DONE).splitlines() if output.endswith(_DONE) else None


def _has_stored_data(name: str) -> bool:
    with os.scandir(dirs.data_dir(name)) as entries:
        return any(entry.is_dir() and entry.name not in _NO_TEXT for entry in entries)
