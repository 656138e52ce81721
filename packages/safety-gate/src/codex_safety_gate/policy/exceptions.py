"""Exceptions that are narrower than a rule: for one command, one path or one session."""

from __future__ import annotations

import os
import time

from .. import NAME
from .._hookline.core import dirs, files
from .._hookline.core.project import Project, is_within
from .._hookline.core.spelling import real_path
from ..rules.stored import read_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .context import Finding

    # Of `call`, `path` and `session`, each that is not empty must fit.
    Grant = dict[str, Any]

_SESSION_SECONDS = 30 * 24 * 3600


def key(project: Project, cwd: str, call: str, finding: Finding) -> str:
    """The same for the same text in the same folder of any worktree.

    A script can change, so for one the key also holds what it was found to do.
    """
    place = portable(project, real_path(cwd))
    return files.fingerprint(repr((place, call.strip(), finding.origin and finding.subject)))


def portable(project: Project, path: str) -> str:
    """Inside the project, the path from its root, which holds when the project moves."""
    root = project.worktree_of(path) if os.path.isabs(path) else None
    return os.path.relpath(path, root) if root else path


def covers(project: Project, session: str, finding: Finding, call_key: str) -> bool:
    def has_path(granted: str) -> bool:
        root = project.worktree_of(finding.path) or project.root
        return os.path.isabs(finding.path) and is_within(finding.path, os.path.join(root, granted))

    return any(
        grant["rule"] == finding.rule
        and grant["call"] in ("", call_key)
        and grant["session"] in ("", session)
        and (not grant["path"] or has_path(grant["path"]))
        for grant in grants(project.key)
    )


def grants(project_key: str) -> list[Grant]:
    stored: list[Grant] = read_state(_path(project_key)).get("exceptions", [])
    oldest = time.time() - _SESSION_SECONDS
    return [grant for grant in stored if not grant["session"] or grant["time"] > oldest]


def add(project_key: str, grant: Grant) -> None:
    with files.locked(f"{_path(project_key)}.lock", 10):
        others = [one for one in grants(project_key) if one | {"time": 0} != grant | {"time": 0}]
        _save(project_key, [*others, grant | {"time": int(time.time())}])


def revoke(project_key: str, code: str) -> int:
    with files.locked(f"{_path(project_key)}.lock", 10):
        before = grants(project_key)
        kept = [grant for grant in before if grant["code"] != code]
        if kept != before:
            _save(project_key, kept)
    return len(before) - len(kept)


def describe(grant: Grant) -> str:
    parts = [
        grant["call"] and f"for `{grant['command']}`",
        grant["path"] and f"for {grant['path']}",
        f"in session {grant['session']}" if grant["session"] else "in this project",
    ]
    return " ".join(filter(None, [f"{grant['rule']} is off", *parts]))


def _save(project_key: str, stored: list[Grant]) -> None:
    files.write_json(_path(project_key), {"format": 1, "exceptions": stored})


def _path(project_key: str) -> str:
    return os.path.join(dirs.data_dir(NAME), "exceptions", f"{project_key}.json")
