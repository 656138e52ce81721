"""Who is working, and where."""

from __future__ import annotations

import os

from ..core import git
from ..core.project import Project, recorded_project
from .records import Session


def session_in(project: Project, id: str, branch: str = "") -> Session:
    return Session(id, project.id, project.root, branch or project.branch or "", _author(project))


def identities(session: Session) -> set[str]:
    """The ids under which a backend may hold the project's records."""
    return {session.project, *recorded_project(session.project, session.root).former_ids}


def _author(project: Project) -> str:
    """Git's `user.name`, else the login name. Running git would take too long."""
    name = os.environ.get("GIT_AUTHOR_NAME") or git.read_setting(project.common_dir, "user.name")
    return name.encode(errors="replace").decode() or _login_name()


def _login_name() -> str:
    # getpass, which knows more ways, imports much.
    names = (os.environ.get(variable) for variable in ("USER", "LOGNAME", "USERNAME"))
    return next(filter(None, names), os.path.basename(os.path.expanduser("~")))
