"""Tells apart repositories that have one folder name, which the server takes for one project.

A session's folder gives it away when that folder is on this machine. A teammate's is not, and
counts as the same project.
"""

from __future__ import annotations

import os
from collections.abc import Collection

from ._hookline.core import dirs, files
from ._hookline.core.errors import HooklineError
from ._hookline.core.project import find_project
from ._hookline.core.rollout.fields import tables
from ._hookline.memory.model import Session
from ._hookline.memory.replica.api import Client
from .settings import NAME


class ProjectCollisions:
    """The server can only list all of its sessions, so their folders are kept in a cache."""

    def __init__(self, client: Client, session: Session, label: str) -> None:
        self._client = client
        self._project = session.project
        self._label = label
        name = files.fingerprint(f"{client.place} {label}")
        self._path = os.path.join(dirs.cache_dir(NAME), "sessions", f"{name}.json")

    def foreign_sessions(self, sessions: Collection[str]) -> set[str]:
        """Those of these sessions that took place in another project."""
        folders = self._cached()
        if not folders.keys() >= set(sessions):
            folders = dict.fromkeys(sessions, "") | self._listed()
            files.write_json(self._path, {"format": 1, "folders": folders})
        foreign = set(filter(self._is_foreign, {folders[id] for id in sessions}))
        return {id for id in sessions if folders[id] in foreign}

    def exist(self) -> bool:
        return any(map(self._is_foreign, set(self._listed().values())))

    def _cached(self) -> dict[str, str]:
        try:
            return dict(files.read_json(self._path).get("folders", {}))
        except HooklineError:
            return {}

    def _listed(self) -> dict[str, str]:
        return {
            str(each.get("id")): str(each.get("cwd", ""))
            for each in tables(self._client.get("/sessions").get("sessions"))
            if each.get("project") == self._label
        }

    def _is_foreign(self, folder: str) -> bool:
        # On Windows, even a look at //host/share would contact a host that the server named.
        is_local = os.path.isabs(folder) and not folder.replace("\\", "/").startswith("//")
        return is_local and os.path.isdir(folder) and find_project(folder).id != self._project
