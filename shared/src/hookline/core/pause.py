"""Switching an integration off for a while, without touching Codex's config.

Pauses that have ended are kept: a capture that reads the rollout later must still leave them out.
"""

from __future__ import annotations

import os
import time

from . import dirs, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .project import Project

_KEEP_ENDED = 1000


class Pauses:
    """An integration's pauses, as they were when this object was made."""

    __slots__ = ("_path", "_spans", "_stored")

    def __init__(self, integration: str) -> None:
        self._path = os.path.join(dirs.data_dir(integration), "pauses.json")
        self._stored = files.read_json(self._path)
        self._spans: list[dict[str, Any]] = self._stored.get("pauses", [])

    def __bool__(self) -> bool:
        return bool(self._spans)

    def covers(self, project: Project, moment: float | None = None) -> bool:
        """Whether the integration is paused for a project, now or at a Unix time."""
        return any(span["project"] in (None, project.id) for span in self.in_force(moment))

    def in_force(self, moment: float | None = None) -> list[dict[str, Any]]:
        """Each has `from`, `until` (None for no end) and `project` (None for everywhere)."""
        moment = time.time() if moment is None else moment
        return [
            span
            for span in self._spans
            if span["from"] <= moment and (span["until"] is None or moment < span["until"])
        ]

    def start(self, seconds: float | None = None, project: Project | None = None) -> None:
        """Begin a pause, in place of any that is in force for the same place."""
        now, place = time.time(), project and project.id
        for span in self.in_force(now):
            if span["project"] == place:
                span["until"] = now
        until = None if seconds is None else now + seconds
        self._spans.append({"from": now, "until": until, "project": place})
        self._save()

    def end(self, project: Project | None = None) -> int:
        """End one project's pauses, or all, and return how many there were."""
        now = time.time()
        ended = [s for s in self.in_force(now) if project is None or s["project"] == project.id]
        for span in ended:
            span["until"] = now
        if ended:
            self._save()
        return len(ended)

    def _save(self) -> None:
        current = self.in_force()
        ended = [span for span in self._spans if span not in current]
        spans = ended[-_KEEP_ENDED:] + current
        files.write_json(self._path, {"format": 1, **self._stored, "pauses": spans})
