"""Who is working, and where."""

from __future__ import annotations

import os

from ..core.project import Project, recorded_project
from .records import Session


def session_in(project: Project, id: str, branch: str = "") -> Session:
    return Session(id, project.id, project.root, branch or project.branch or "", _author(project))


def identities(session: Session) -> set[str]:
    """The ids under which a backend may hold the project's records."""
    return {session.project, *recorded_project(session.project, session.root).former_ids}


def _author(project: Project) -> str:
    """Git's `user.name`, else the login name. Running git would take too long."""
    xdg = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    configs = ["~/.gitconfig", os.path.join(xdg, "git", "config")]
    if project.common_dir:
        configs.insert(0, os.path.join(project.common_dir, "config"))
    name = os.environ.get("GIT_AUTHOR_NAME") or next(filter(None, map(_user_name, configs)), "")
    return name or _login_name()


def _login_name() -> str:
    # getpass, which knows more ways, imports much.
    names = (os.environ.get(variable) for variable in ("USER", "LOGNAME", "USERNAME"))
    return next(filter(None, names), os.path.basename(os.path.expanduser("~")))


def _user_name(config: str) -> str:
    try:
        with open(os.path.expanduser(config), encoding="utf-8-sig", errors="replace") as file:
            lines = [line.strip() for line in file]
    except OSError:
        return ""
    name = section = ""
    for line in lines:
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line.lower()
        elif section.startswith("[user]") and key.strip().lower() == "name":
            name = value.partition(" #")[0].strip().strip('"')
    return name
