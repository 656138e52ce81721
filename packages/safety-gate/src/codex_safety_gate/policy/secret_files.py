"""Files that count as secret because a call put a secret into them."""

from __future__ import annotations

import json
import os

from .. import NAME
from .._hookline.core import dirs, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.project import Project

_CAP = 128 * 1024


class SecretFiles:
    """Those in a project are kept by its key, so that they follow it when it moves."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = os.path.join(dirs.data_dir(NAME), "secret-files.jsonl")
        self._stored: set[str] | None = None
        self._added: set[str] = set()

    def __contains__(self, path: str) -> bool:
        if self._stored is None:
            self._stored = {
                os.path.join(self._project.root, str(entry.get("path")))
                for entry in files.read_json_lines(self._path)
                if not entry.get("project") or entry["project"] == self._project.key
            }
        return path in self._added or (path in self._stored and os.path.exists(path))

    def add(self, path: str) -> None:
        self._added.add(path)

    def save(self) -> None:
        """For when the call is let through."""
        for path in self._added:
            relative = path.removeprefix(self._project.root + os.sep)
            owner = self._project.key if relative != path else ""
            entry = {"format": 1, "project": owner, "path": relative}
            files.append_line(self._path, json.dumps(entry), _CAP)
