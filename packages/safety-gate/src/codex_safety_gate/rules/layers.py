"""The rules in force for a project."""

from __future__ import annotations

import os

from .. import NAME
from .._hookline.core import dirs
from .._hookline.core.project import Project, is_within
from ..analysis.paths import has_glob, matcher
from . import stored, trust
from .stored import LOOSENING, PROJECT_FILE, TIGHTENING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..policy.places import Places

    PathTest = tuple["Entry", Callable[[str], object]]

BUILT_IN = "the defaults"


class Entry:
    """One item of a list in a rules file. `source` is that file."""

    __slots__ = ("decision", "reason", "source", "value")

    def __init__(self, value: str, source: str, reason: str = "", decision: str = "") -> None:
        self.value = value
        self.source = source
        self.reason = reason
        self.decision = decision


class Rules:
    """`problems` are sentences for the user about files, or parts of them, that do not count."""

    def __init__(self) -> None:
        self.entries: dict[str, list[Entry]] = {kind: [] for kind in TIGHTENING + LOOSENING}
        self.entries["protected_branches"] += [Entry("main", BUILT_IN), Entry("master", BUILT_IN)]
        self.is_trusted = False
        self.problems: list[str] = []
        self._folders: dict[tuple[str, str], tuple[Entry | None, list[PathTest]]] = {}

    def add(self, table: dict[str, Any], source: str, kinds: tuple[str, ...]) -> None:
        for kind in kinds:
            self.entries[kind] += [Entry(source=source, **item) for item in table.get(kind, ())]

    def is_off(self, rule: str, entry: Entry | None = None) -> bool:
        """The project's file, even when trusted, does not undo what the user's file lists."""
        is_users = entry is not None and entry.source == user_file()
        switches = [off for off in self.entries["disabled_rules"] if off.value == rule]
        return any(not is_users or off.source == user_file() for off in switches)

    def covering(self, kind: str, path: str, places: Places) -> Entry | None:
        """The entry of a list of paths that names `path` or a folder around it."""
        if not self.entries[kind]:
            return None
        # What holds for a folder is worked out once for all its files.
        folder = path.rpartition(os.sep)[0] or os.sep
        if (kind, folder) not in self._folders:
            around = self.covering(kind, folder, places) if len(folder) < len(path) else None
            self._folders[kind, folder] = around, self._tests(kind, folder, places)
        around, tests = self._folders[kind, folder]
        return around or next((entry for entry, is_named in tests if is_named(path)), None)

    def _tests(self, kind: str, folder: str, places: Places) -> list[PathTest]:
        """For each entry, whether it names a path that lies directly in `folder`."""
        root = places.worktree_of(folder) or places.project.root
        tests: list[PathTest] = []
        for entry in self.entries[kind]:
            if not _is_bare(entry.value):
                tests.append((entry, matcher(_anchored(entry.value, root, places))))
            elif is_within(folder, root):
                tests.append((entry, _by_name(entry.value)))
        return tests

    def below(self, kind: str, folder: str, places: Places, lenient: bool) -> Entry | None:
        """An entry that names something in `folder`. If `lenient`, a whole project has none."""
        if lenient and folder == places.worktree_of(folder):
            return None
        for entry in self.entries[kind]:
            root = places.worktree_of(folder) or places.project.root
            pattern = _anchored(entry.value, folder if _is_bare(entry.value) else root, places)
            if is_within(pattern, folder) and _exists(pattern):
                return entry
        return None

    def describe(self) -> list[str]:
        """One line for each list that has entries."""
        return [
            f"{kind.replace('_', ' ')}: {', '.join(entry.value for entry in entries)}"
            for kind, entries in self.entries.items()
            if entries
        ]


def _is_bare(value: str) -> bool:
    name = value.replace("\\", "/").rstrip("/").removeprefix("**/")
    return "/" not in name and name not in ("", ".", "..", "~")


def _anchored(value: str, folder: str, places: Places) -> str:
    name = os.path.expanduser(value.replace("\\", "/")).rstrip("/") or "/"
    if _is_bare(value):
        return os.path.join(folder, name.removeprefix("**/"))
    return places.real(os.path.normpath(os.path.join(folder, name)), follow=True)


def _by_name(value: str) -> Callable[[str], object]:
    """As in .gitignore: a bare name counts at any depth, any other path from the root."""
    is_named = matcher(value.replace("\\", "/").rstrip("/").removeprefix("**/"))
    return lambda path: is_named(path.rpartition(os.sep)[2])


def _exists(pattern: str) -> bool:
    if not has_glob(pattern):
        return os.path.lexists(pattern)
    from glob import iglob

    return next(iglob(pattern), None) is not None


def user_file() -> str:
    return os.path.join(dirs.config_dir(NAME), "rules.toml")


def project_file(root: str) -> str:
    return os.path.join(root, *PROJECT_FILE.split("/"))


def load(project: Project) -> Rules:
    """The defaults, then the user's file, then the project's."""
    rules = Rules()
    users = _read(user_file(), None, rules)
    rules.add(users, user_file(), TIGHTENING + LOOSENING)
    path = project_file(project.root)
    table = _read(path, project, rules)
    rules.add(table, path, TIGHTENING)
    trusted: list[str] = []
    for name, own in users.get("projects", {}).items():
        owner = trust.Owner(name)
        if owner.is_project(project):
            rules.add(own, user_file(), TIGHTENING + LOOSENING)
            if own.get("trusted"):
                rules.is_trusted = True
                trusted += owner.trusted(project, table)
        elif owner.is_at(project.main_root):
            rules.add(own, user_file(), TIGHTENING)
    untrusted = []
    for line, kind, item in trust.loosening(table, project.root):
        if line in trusted:
            rules.add({kind: [item]}, path, LOOSENING)
        else:
            untrusted.append(line)
    if untrusted:
        rules.problems.append(
            f"{path} has entries that count only after `safety-gate trust`: {', '.join(untrusted)}."
        )
    return rules


def _read(path: str, project: Project | None, rules: Rules) -> dict[str, Any]:
    table, problems = stored.read(path, project)
    rules.problems += problems
    return table
