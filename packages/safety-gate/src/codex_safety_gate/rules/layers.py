"""The rules in force for a project."""

from __future__ import annotations

import os

from .. import __version__
from .._hookline.core import dirs, files
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, is_within
from ..analysis.paths import has_glob, matcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..policy.places import Places

    PathTest = tuple["Entry", Callable[[str], object]]

NAME = "safety-gate"
TIGHTENING = ("protected_branches", "denied_commands", "denied_paths", "read_only_paths")
LOOSENING = ("writable_paths", "disabled_rules")
BUILT_IN = "the defaults"

_MAX_BYTES = 256 * 1024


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
    return os.path.join(root, ".safety-gate", "rules.toml")


def load(project: Project) -> Rules:
    """The defaults, then the user's file, then the project's. A broken file is left out."""
    rules = Rules()
    users = _read(user_file(), rules)
    rules.add(users, user_file(), TIGHTENING + LOOSENING)
    for path, table in users.get("projects", {}).items():
        if os.path.realpath(os.path.expanduser(path)) == project.main_root:
            rules.add(table, user_file(), TIGHTENING + LOOSENING)
            rules.is_trusted |= table.get("trusted", False)
    path = project_file(project.root)
    table = _read(path, rules)
    rules.add(table, path, TIGHTENING + LOOSENING if rules.is_trusted else TIGHTENING)
    ignored = [kind for kind in LOOSENING if table.get(kind) and not rules.is_trusted]
    if ignored:
        rules.problems.append(
            f"{path} sets {' and '.join(ignored)}, which count only after `safety-gate trust`."
        )
    return rules


def _read(path: str, rules: Rules) -> dict[str, Any]:
    try:
        parsed = _parsed(path)
    except OSError as error:
        parsed = {"table": {}, "problems": [f"Cannot read {path}: {error.strerror}."]}
    rules.problems += parsed["problems"]
    table: dict[str, Any] = parsed["table"]
    return table


def _parsed(path: str) -> dict[str, Any]:
    """Importing tomllib takes longer than judging a call, so the result is kept by content."""
    if not os.path.isfile(path):
        return {"table": {}, "problems": []}
    with open(path, "rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        return {"table": {}, "problems": [f"{path} is over 256 KB, so its rules do not count."]}
    key = f"{__version__} {content.decode('latin-1')}"
    cache = os.path.join(dirs.cache_dir(NAME), "rules", files.fingerprint(path) + ".json")
    try:
        parsed = files.read_json(cache)
    except HooklineError:
        parsed = {}
    if parsed.get("key") != key:
        from .reading import parse_rules

        table, problems = parse_rules(content, path, is_users=path == user_file())
        parsed = {"key": key, "table": table, "problems": problems}
        try:
            files.write_json(cache, parsed)
        except OSError:
            pass  # It is only slower without.
    return parsed
