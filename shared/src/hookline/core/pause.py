"""Switching an integration off for a while, without touching Codex's config.

Pauses that have ended are kept: a capture that reads the rollout later must still leave them out.
So are the ids of the turns that hooks saw during a pause, which hold even if the clock was set.
"""

from __future__ import annotations

import json
import os
import time

from . import dirs, files
from .errors import HooklineError
from .project import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .project import Project

    Span = dict[str, Any]

_KEEP_ENDED = 1000
_TURNS_BYTES = 256 * 1024


class Pauses:
    """An integration's pauses, as they were when this object was made.

    A damaged file raises HooklineError. With `recover`, the error becomes `problem` and the last
    good copy is read. Without a copy, everything counts as paused since the damage.
    """

    __slots__ = ("_path", "_spans", "_stored", "_turns", "problem")

    def __init__(self, integration: str, *, recover: bool = False) -> None:
        self._path = os.path.join(dirs.data_dir(integration), "pauses.json")
        self._turns: set[str] | None = None
        self.problem = ""
        try:
            self._stored = _read(self._path)
        except HooklineError as error:
            self.problem = f"{self._path} is damaged; `pause` or `resume` writes it anew."
            if not recover:
                raise HooklineError(self.problem) from error
            self._stored = _last_good(self._path)
        self._spans: list[Span] = self._stored.get("pauses", [])

    def __bool__(self) -> bool:
        return bool(self._spans)

    def covers(self, project: Project, moment: float | None = None, turn: str = "") -> bool:
        """Whether a project is paused now, or was at a Unix time or during a turn."""
        if turn and turn in self._skipped_turns():
            return True
        return any(_applies(span, project) for span in self.in_force(moment))

    def in_force(self, moment: float | None = None) -> list[Span]:
        """Each has `from`, `until` (None for no end) and `project` (None for everywhere)."""
        if moment is None:  # `from` lies ahead when the clock has been set back.
            return [s for s in self._spans if not s.get("ended") and _lasts(s, time.time())]
        return [span for span in self._spans if span["from"] <= moment and _lasts(span, moment)]

    def skip_turn(self, turn: str) -> None:
        """Keep a turn off the record for good."""
        if turn and turn not in self._skipped_turns():
            files.append_line(self._turns_path(), json.dumps({"turn": turn}), _TURNS_BYTES)
            self._turns = None

    def start(self, seconds: float | None = None, project: Project | None = None) -> None:
        """Begin a pause, in place of any that is in force for the same place."""
        now = time.time()
        for span in self.in_force():
            if _names(span, project) if project else span["project"] is None:
                span.update(until=now, ended=True)
        span = {"from": now, "until": None if seconds is None else now + seconds, "project": None}
        self._spans.append(span | ({"project": project.id, "key": project.key} if project else {}))
        self._save()

    def end(self, project: Project | None = None) -> int:
        """End one project's pauses, or all, and return how many there were."""
        ended = [span for span in self.in_force() if project is None or _names(span, project)]
        for span in ended:
            span.update(until=time.time(), ended=True)
        if ended or self.problem:
            self._save()
        return len(ended)

    def _skipped_turns(self) -> set[str]:
        if self._turns is None:
            self._turns = {e.get("turn", "") for e in files.read_json_lines(self._turns_path())}
        return self._turns

    def _turns_path(self) -> str:
        return os.path.join(os.path.dirname(self._path), "skipped-turns.jsonl")

    def _save(self) -> None:
        current = self.in_force()
        ended = [span for span in self._spans if span not in current]
        stored = {"format": 1, **self._stored, "pauses": ended[-_KEEP_ENDED:] + current}
        for path in (self._path, f"{self._path}.good"):
            files.write_json(path, stored)


def _read(path: str) -> dict[str, Any]:
    if not os.path.exists(path):
        return {}
    stored = files.read_json(path)
    if not isinstance(spans := stored.get("pauses"), list) or not all(map(_is_span, spans)):
        raise HooklineError(f"{path} lists no pauses.")
    return stored


def _is_span(span: object) -> bool:
    return (
        isinstance(span, dict)
        and isinstance(span.get("from"), int | float)
        and isinstance(span.get("until", ""), int | float | None)
        and isinstance(span.get("project", 0), str | None)
    )


def _last_good(path: str) -> dict[str, Any]:
    try:
        copy = _read(f"{path}.good")
    except HooklineError:
        copy = {}
    return copy or {"pauses": [{"from": os.path.getmtime(path), "until": None, "project": None}]}


def _lasts(span: Span, moment: float) -> bool:
    return span["until"] is None or bool(moment < span["until"])


def _applies(span: Span, project: Project) -> bool:
    if span["project"] is None or _names(span, project):
        return True
    # Without git, a subfolder is a project of its own.
    return not project.git_dir and (
        is_within(project.root, span["project"])
        or any(_names(span, folder) for folder in project.enclosing())
    )


def _names(span: Span, project: Project) -> bool:
    """An id that the project had given up before the pause began means another clone."""
    place = span["project"]
    if place == project.id or project.former_ids.get(place, -1) > span["from"]:
        return True
    return bool(span["key"] == project.key if "key" in span else place == project.main_root)
