"""What the store holds: records, and the sessions that they come from."""

from __future__ import annotations

import os
from datetime import UTC, date, datetime

from ..core import git
from ..core.project import Project, recorded_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

USER = "user"
ASSISTANT = "assistant"
TOOL = "tool"
NOTE = "note"
# The project of the pins that hold in every project.
EVERYWHERE = "(all projects)"


class Record:
    """One prompt, answer, tool call or note. Its text and details are already redacted.

    `id` is unique within `project`, and `time` is ISO 8601. `details` has whatever else is
    known, as JSON values:

    - a tool call: `tool`, `input`, `call_id`, `failed`, and `exit_code` where there is one
    - an assistant's message: `final`, which is false for remarks in the course of a turn
    - the user's answer to the model's question: `choice`
    - anything from a subagent: `subagent`, which is the id of its thread
    - a note: `type`, `concepts` and `files`, where they were given
    - a backend's hit: `backend`
    - an imported record: the keys that we do not know
    """

    __slots__ = (
        "author",
        "branch",
        "details",
        "id",
        "project",
        "role",
        "session",
        "text",
        "time",
        "turn",
    )

    def __init__(
        self,
        id: str,
        session: str,
        time: str,
        role: str,
        text: str,
        project: str = "",
        author: str = "",
        branch: str = "",
        turn: str = "",
        details: dict[str, Any] | None = None,
    ) -> None:
        self.id = id
        self.session = session
        self.time = time
        self.role = role
        self.text = text
        self.project = project
        self.author = author
        self.branch = branch
        self.turn = turn
        self.details = details or {}

    @property
    def output(self) -> str:
        """A tool call's result. Its text is the input, a line break, then this."""
        return self.text.removeprefix(f"{self.details.get('input', '')}\n")

    @property
    def moment(self) -> float:
        return to_seconds(self.time)

    @property
    def day(self) -> date | None:
        """None for a backend's hit that came without a usable time."""
        try:
            return datetime.fromisoformat(self.time).date()
        except ValueError:
            return None

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in FIELDS}
        return fields | {key: value for key, value in self.details.items() if key not in fields}

    def __repr__(self) -> str:
        return f"Record({self.to_json()})"


FIELDS = ("id", "session", "time", "role", "text", "project", "author", "branch", "turn")


class Session:
    """Where records come from. `project` is the project's identity and `root` its folder."""

    __slots__ = ("author", "branch", "id", "project", "root")

    def __init__(
        self, id: str, project: str, root: str, branch: str = "", author: str = ""
    ) -> None:
        self.id = id
        self.project = project
        self.root = root
        self.branch = branch
        self.author = author


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_seconds(time: str) -> float:
    """Seconds since the epoch. A time with no zone is taken as UTC."""
    parsed = datetime.fromisoformat(time)
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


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
