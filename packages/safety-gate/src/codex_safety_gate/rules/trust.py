"""Which project each table of the user's rules file belongs to, and what the user trusts in it."""

from __future__ import annotations

import os

from .. import NAME
from .._hookline.core import dirs, files
from .._hookline.core.project import Project, is_within
from .._hookline.core.spelling import real_path
from .stored import LOOSENING, PROJECT_FILE, read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .stored import Table


class Owner:
    """The checkout that a `[projects."PATH"]` table is for: the first one found at that path."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._path = os.path.join(dirs.data_dir(NAME), "owners", files.fingerprint(name) + ".json")
        self._state = read_state(self._path)

    def is_at(self, root: str) -> bool:
        return real_path(os.path.expanduser(self._name)) == root

    def is_project(self, project: Project) -> bool:
        if not self._state:
            is_owner = any(map(self.is_at, [project.main_root, *project.former_roots]))
        else:  # A new clone of the same remote may take the old one's place.
            is_clone = self._state.get("id") == project.id and self.is_at(project.main_root)
            is_owner = is_clone or self._state.get("key") == project.key
        if is_owner:
            self._update(key=project.key, id=project.id)
        return is_owner

    def claim(self, project: Project) -> None:
        """For a new table, whatever an earlier one of its name has left behind."""
        self._state = {}
        self._update(key=project.key, id=project.id)

    def trusted(self, project: Project, table: Table) -> list[str]:
        """`trusted = true` that `trust` did not write covers the file as the user last had it."""
        if "trusted" not in self._state:
            path = os.path.join(project.root, *PROJECT_FILE.split("/"))
            cache = os.path.join(dirs.cache_dir(NAME), "rules")  # Only version 1 wrote here.
            last_seen = read_state(files.keyed_path(cache, path, ".json")).get("table", table)
            self.trust([line for line, _, _ in loosening(last_seen, project.root)])
        return list(self._state["trusted"])

    def trust(self, lines: list[str]) -> None:
        self._update(trusted=lines)

    def _update(self, **values: object) -> None:
        if not self._state.items() >= values.items():
            self._state |= {"table": self._name, **values}
            write_state(self._path, self._state)


def loosening(table: Table, root: str) -> list[tuple[str, str, Table]]:
    """Each item of a project's file that loosens: the line that the user sees, its kind, itself."""
    found = []
    for kind in LOOSENING:
        for item in table.get(kind, ()):
            line = f'{kind} "{item["value"]}"'
            path = os.path.normpath(os.path.join(root, os.path.expanduser(item["value"])))
            # A pull could also turn a trusted folder into a link.
            if is_within(path, root) and not is_within(real := real_path(path), root):
                line += f" (a link to {real})"
            found.append((line, kind, item))
    return found
