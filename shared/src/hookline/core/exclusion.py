"""The projects of which no conversation is kept, as the memory packages' `exclude` sets them.

The rules have a file of their own, so that deleting the store does not lift them.
"""

from __future__ import annotations

import os
import time

from . import checkouts, dirs, files, settings
from .errors import HooklineError
from .project import Project, is_within
from .spelling import real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# In place of a folder or remote, this and a project's `key` name one checkout wherever it is.
CHECKOUT = "checkout:"

_LISTS = ("excluded", "included")
_KEYS = ("format", "allowlist", *_LISTS, "earlier")
_KEEP_EARLIER = 200


def last_good_path() -> str:
    return os.path.join(dirs.data_dir(checkouts.FOLDER), "projects.json.good")


class Rules:
    """`excluded` and `included` list folders and remotes. The second counts in allowlist mode.

    Earlier rules are kept with the time at which they ended, because a session that is
    resumed later must not give up what was said while its project was excluded.
    """

    def __init__(self, path: str = "") -> None:
        self.path = path or os.path.join(dirs.config_dir("memory"), "projects.json")
        try:
            self._stored = settings.read_edited(self.path)
            self.current = self._checked(self._stored)
            self._earlier = self._checked_history()
        except HooklineError as error:
            if path or not os.path.exists(last_good_path()):
                raise
            raise HooklineError(f"{error} Its last good copy is {last_good_path()}.") from error

    def exclude(self, project: Project, moment: float | None = None) -> bool:
        """Whether the project is excluded now, or was at a Unix time."""
        rules = self._at(moment)
        if naming(rules["excluded"], project):
            return True
        # `include` lifts what a checkout brought along, and leaves it in force for the others.
        if project.id not in rules["included"] and self.inherited("excluded", project, moment):
            return True
        return bool(rules["allowlist"]) and not (
            naming(rules["included"], project) or self.inherited("included", project, moment)
        )

    def inherited(self, key: str, project: Project, moment: float | None = None) -> list[str]:
        """The places on a list that named the project before it moved or changed its remote."""
        if not (places := self._at(moment)[key]):
            return []
        return [
            place
            for owner in (project, *project.enclosing())
            for name, until in (owner.former_roots | owner.former_ids).items()
            for place in places
            if (place == name or _holds(place, name)) and place in self._at(until)[key]
        ]

    def change(self, **changes: object) -> None:
        if (changed := self.current | changes) == self.current:
            return
        self._earlier = [*self._earlier, (time.time(), self.current)][-_KEEP_EARLIER:]
        self.current = changed
        earlier = [{"until": until, **rules} for until, rules in self._earlier]
        for path in (self.path, last_good_path()):
            files.write_json(path, {"format": 1, **self._stored, **changed, "earlier": earlier})

    def _at(self, moment: float | None) -> dict[str, Any]:
        then = (rules for until, rules in self._earlier if moment is not None and moment < until)
        return next(then, self.current)

    def _checked(self, stored: dict[str, Any]) -> dict[str, Any]:
        rules = {"allowlist": stored.get("allowlist", False)}
        if not isinstance(rules["allowlist"], bool):
            raise HooklineError(f"allowlist in {self.path} must be true or false.")
        for key in _LISTS:
            places = rules[key] = stored.get(key, [])
            if not isinstance(places, list) or not all(isinstance(each, str) for each in places):
                raise HooklineError(f"{key} in {self.path} must be a list of folders and remotes.")
        return rules

    def _checked_history(self) -> list[tuple[float, dict[str, Any]]]:
        # A later release may add keys, but it writes all of ours too.
        for key in self._stored.keys() - _KEYS:
            is_addition = self._stored.keys() >= {*_KEYS} and not settings.nearest(key, _KEYS, 0.7)
            if not is_addition and not settings.is_comment(key):
                raise HooklineError(settings.unknown_key(key, self.path, _KEYS))
        try:
            return [(float(e["until"]), self._checked(e)) for e in self._stored.get("earlier", [])]
        except (KeyError, TypeError, ValueError):
            raise HooklineError(f"earlier in {self.path} is damaged; delete that key.") from None


def naming(places: list[str], project: Project) -> list[str]:
    """The places that are the project's remote, or a folder at or above one of its worktrees."""
    return [
        place
        for place in places
        if place in (project.id, CHECKOUT + project.key)
        or _holds(place, project.root)
        or _holds(place, project.main_root)
    ]


def _holds(place: str, path: str) -> bool:
    folder = os.path.expanduser(place)
    return os.path.isabs(folder) and is_within(path, real_path(folder))
