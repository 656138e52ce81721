"""Which projects have no memory at all.

The rules have a file of their own, so that deleting the store does not lift them.
"""

from __future__ import annotations

import os
import time

from ..core import dirs, files
from ..core.errors import HooklineError
from ..core.pause import Pauses
from ..core.project import Project, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LISTS = ("excluded", "included")
_KEEP_EARLIER = 200


class Rules:
    """`excluded` and `included` list folders and remotes. The second counts in allowlist mode.

    Earlier rules are kept with the time at which they ended, because a session that is
    resumed later must not give up what was said while its project was excluded.
    """

    def __init__(self) -> None:
        self.path = os.path.join(dirs.config_dir("memory"), "projects.json")
        self._stored = files.read_json(self.path)
        self.current = self._checked(self._stored)
        earlier = self._stored.get("earlier", [])
        self._earlier = [(rules["until"], self._checked(rules)) for rules in earlier]

    def exclude(self, project: Project, moment: float | None = None) -> bool:
        """Whether the project is excluded now, or was at a Unix time."""
        then = (rules for until, rules in self._earlier if moment is not None and moment < until)
        rules = next(then, self.current)
        if naming(rules["excluded"], project):
            return True
        return bool(rules["allowlist"]) and not naming(rules["included"], project)

    def change(self, **changes: object) -> None:
        if (changed := self.current | changes) == self.current:
            return
        self._earlier = [*self._earlier, (time.time(), self.current)][-_KEEP_EARLIER:]
        self.current = changed
        earlier = [{"until": until, **rules} for until, rules in self._earlier]
        files.write_json(self.path, {"format": 1, **self._stored, **changed, "earlier": earlier})

    def _checked(self, stored: dict[str, Any]) -> dict[str, Any]:
        rules = {"allowlist": stored.get("allowlist", False)}
        if not isinstance(rules["allowlist"], bool):
            raise HooklineError(f"allowlist in {self.path} must be true or false.")
        for key in _LISTS:
            places = rules[key] = stored.get(key, [])
            if not isinstance(places, list) or not all(isinstance(each, str) for each in places):
                raise HooklineError(f"{key} in {self.path} must be a list of folders and remotes.")
        return rules


def naming(places: list[str], project: Project) -> list[str]:
    """The places that are the project's remote, or a folder at or above one of its worktrees."""
    return [place for place in places if place == project.id or _holds(place, project)]


def _holds(place: str, project: Project) -> bool:
    folder = os.path.expanduser(place)
    if not os.path.isabs(folder):
        return False
    folder = os.path.realpath(folder)
    return is_within(project.root, folder) or is_within(project.main_root, folder)


def doubt(package: str) -> str:
    """Why the pauses or the project rules cannot be trusted, if so. Then nothing is sent."""
    try:
        Pauses(package)
        Rules()
    except HooklineError as error:
        return str(error)
    return ""


def is_excluded(project: Project) -> bool:
    return Rules().exclude(project)


def refuse_if_excluded(project: Project, command: str) -> None:
    if is_excluded(project):
        raise HooklineError(
            f"{project.root} is excluded from memory; `{command} include` there lets it in."
        )


def refuse_if_off(project: Project, package: str) -> None:
    """A note is refused aloud where a turn would be passed over in silence."""
    refuse_if_excluded(project, package)
    if Pauses(package).covers(project):
        raise HooklineError(f"{package} is paused and saves nothing; `{package} resume` ends that.")
