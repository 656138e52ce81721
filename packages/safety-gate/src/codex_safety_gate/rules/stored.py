"""A rules file as it is on disk, and the last good rules for the time that it is damaged."""

from __future__ import annotations

import os

from .. import NAME, __version__
from .._hookline.core import dirs, files
from .._hookline.core.errors import HooklineError
from ..git import ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._hookline.core.project import Project

    Table = dict[str, Any]

PROJECT_FILE = ".safety-gate/rules.toml"
TIGHTENING = (
    "protected_branches",
    "denied_commands",
    "denied_tools",
    "denied_paths",
    "read_only_paths",
)
LOOSENING = ("writable_paths", "disabled_rules")

_MAX_BYTES = 256 * 1024
_MAX_STASHES = 10


def read(path: str, project: Project | None) -> tuple[Table, list[str]]:
    """The rules that count, and the problems. Without a project it is the user's file.

    Contents are kept as Latin-1 text, which holds any bytes.
    """
    content, table, problems = _parsed(path, is_users=project is None)
    owner = worktree_key(project) if project else "user"
    record_path = os.path.join(dirs.data_dir(NAME), "last-good", f"{owner}.json")
    record = on_disk = read_state(record_path)
    if project and not record and (problems or (os.path.exists(path) and not content.strip())):
        record = _committed(project)
    good, kept = record.get("content", ""), _tightening(table)
    everything = _merged(kept, record.get("rules", {}))
    if everything != kept and (cause := _damage(path, project, content, good, problems)):
        content, kept, table = good, everything, _merged(table, everything)
        problems = [*problems, f"The last good rules of {path} stay in force {cause}."]
    elif problems:
        content = good
    is_changed = (content, kept) != (good, record.get("rules", {}))
    if is_changed or record is not on_disk:
        write_state(record_path, {"content": content, "rules": kept})
    return table, problems


def worktree_key(project: Project) -> str:
    """Names one worktree of a checkout, wherever either moves."""
    is_linked = project.git_dir != project.common_dir
    name = os.path.basename(project.git_dir or "") if is_linked else ""
    return files.fingerprint(f"{project.key} {name}")


def read_state(path: str) -> Table:
    try:
        return files.read_json(path)
    except HooklineError:
        return {}


def write_state(path: str, state: Table) -> None:
    try:
        files.write_json(path, {"format": 1, **state})
    except OSError:
        pass  # In Codex's sandbox. The next hook writes it.


def _damage(
    path: str, project: Project | None, content: str, good: str, problems: list[str]
) -> str | None:
    """For how long rules that have left the file stay. None if they were taken out on purpose."""
    if problems:
        return "until it is fixed"
    if project and _is_stashed(project.root, good):
        return "while a git stash holds them"
    if os.path.exists(path) and not content.strip("\0 \t\r\n"):
        return "while it is empty. To have no rules, write `version = 1` in it"
    if content and good.startswith(content) and "\n" not in (content[-1], good[len(content) :][:1]):
        return "while it seems to be cut short. If it is whole, end it with a line break"
    return None


def _is_stashed(root: str, content: str) -> bool:
    def holds(revision: str) -> bool:
        return _in_git(root, revision).split() == content.split()

    stashes = ask(root, "rev-list", "-g", f"-{_MAX_STASHES}", "refs/stash", "--") or ""
    # A stash's first parent is the commit below it, and its third has the untracked files.
    return any(
        (holds(stash) or holds(f"{stash}^3")) and not holds(f"{stash}^")
        for stash in stashes.split()
    )


def _in_git(root: str, revision: str) -> str:
    content = ask(root, "cat-file", "blob", f"{revision}:{PROJECT_FILE}") or ""
    return content.encode(errors="surrogateescape").decode("latin-1")


def _committed(project: Project) -> Table:
    """The last good rules of a file that has been damaged ever since the guard first saw it."""
    from .parsing import parse_rules

    changes = ask(project.root, "rev-list", "-5", "HEAD", "--", PROJECT_FILE) or ""
    for revision in changes.split():
        content = _in_git(project.root, revision)
        table, _ = parse_rules(content.encode("latin-1"), PROJECT_FILE, is_users=False)
        if table:
            return {"content": content, "rules": _tightening(table)}
    return {}


def _tightening(table: Table) -> Table:
    projects = {name: _tightening(own) for name, own in table.get("projects", {}).items()}
    found = {kind: table.get(kind) for kind in TIGHTENING}
    found["projects"] = {name: own for name, own in projects.items() if own}
    return {key: value for key, value in found.items() if value}


def _merged(table: Table, more: Table) -> Table:
    merged = dict(table)
    for key, value in more.items():
        if isinstance(value, dict):
            merged[key] = _merged(table.get(key, {}), value)
        else:
            known = {item["value"] for item in table.get(key, ())}
            merged[key] = table.get(key, []) + [one for one in value if one["value"] not in known]
    return merged


def _parsed(path: str, is_users: bool) -> tuple[str, Table, list[str]]:
    """Importing tomllib takes longer than judging a call, so the result is cached by content."""
    if not os.path.isfile(path):
        return "", {}, [f"{path} is not a file."] if os.path.lexists(path) else []
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        return "", {}, [f"Cannot read {path}: {error.strerror}."]
    if len(data) > _MAX_BYTES:
        return "", {}, [f"{path} is over the limit of 256 KB."]
    content = data.decode("latin-1")
    cache = os.path.join(dirs.cache_dir(NAME), "parsed", files.fingerprint(path) + ".json")
    parsed = read_state(cache)
    if parsed.get("key") != (key := files.fingerprint(f"{__version__} {content}")):
        from .parsing import parse_rules

        table, problems = parse_rules(data, path, is_users)
        write_state(cache, parsed := {"key": key, "table": table, "problems": problems})
    return content, parsed["table"], parsed["problems"]
