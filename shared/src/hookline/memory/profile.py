"""What a package tells the engine: its options, its backend, and whether memory is on."""

from __future__ import annotations

from ..core.errors import HooklineError
from ..core.exclusion import Rules, last_good_path
from ..core.pause import Pauses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ..core.events import Event
    from ..core.integration import Integration
    from ..core.project import Project
    from .model import Record, Session
    from .store import Store


class RemoteHit:
    """A backend's answer to a query, known to belong to the project.

    Backends return their best even when it is poor, so a hit is injected only if its words
    fit the prompt, or if the backend is `sure` of it on grounds of meaning.
    """

    __slots__ = ("record", "sure")

    def __init__(self, record: Record, *, sure: bool = False) -> None:
        self.record = record
        self.sure = sure


class Backend:
    """Every method is called on a hook's path, and by default does nothing.

    `open_session`, `queue` and `close_session` run inside the store's transaction, so what
    they write commits with the records or not at all. They never touch the network.
    """

    def open_session(self, store: Store, session: Session) -> None:
        """Called once for a session, before its first records. A resume does not repeat it."""

    def queue(self, store: Store, session: Session, records: Sequence[Record]) -> None:
        """Called once with each record that this package captures, in order.

        That holds even when the other package stored the record first.
        """

    def close_session(self, store: Store, session: Session) -> None:
        """Called at the session's real end, after its last records."""

    def deliver(self, store: Store, trigger: str) -> None:
        """Start sending in the background, if anything is due. Called after the commit.

        `trigger` is the hook event's name, or `save`.
        """

    def search(
        self, store: Store, session: Session, query: str, limit: int
    ) -> Callable[[], Sequence[RemoteHit]]:
        """Start a search for the redacted query, and return a function that waits for it.

        The engine searches locally in between. The function gives up in time and never raises.
        """
        return tuple

    def opening_context(self, store: Store, session: Session) -> str:
        """The backend's own summary of recent work, for the start of a session."""
        return ""

    def warning(self, store: Store) -> str:
        """A lasting error that the user should be told of, once in a session."""
        return ""


class Options:
    """The engine's share of a package's settings."""

    __slots__ = (
        "capture",
        "capture_chars",
        "in_doubt",
        "opening_context",
        "recall_limit",
        "recall_mode",
        "show_recall",
        "subagents",
        "tool_days",
    )

    def __init__(
        self,
        *,
        capture: bool = True,
        capture_chars: int = 8000,
        in_doubt: str = "",
        opening_context: bool = False,
        recall_limit: int = 5,
        recall_mode: str = "auto",
        show_recall: bool = True,
        subagents: bool = True,
        tool_days: int = 30,
    ) -> None:
        self.capture = capture  # when off, only notes are kept
        self.capture_chars = capture_chars  # of a tool call's input, and of its output
        self.in_doubt = in_doubt  # why the settings may not be what the user meant
        self.opening_context = opening_context  # whether a session starts with recent work
        self.recall_limit = recall_limit
        self.recall_mode = recall_mode  # auto, always or off
        self.show_recall = show_recall  # whether the user gets a line about each recall
        self.subagents = subagents  # whether their work is kept
        self.tool_days = tool_days  # how long tool calls are kept

    @property
    def recalls(self) -> bool:
        return self.recall_mode != "off" and self.recall_limit > 0


class Profile:
    """A memory package, as far as the engine needs to know it.

    `options`, `backend` and `debug` are called for each event, so that a running server sees
    changed settings. `backend` returns None until the user has chosen one. `debug` gets a
    session's id and a line about what the engine did, with no secret in it. `setup` tells a user
    without a backend how to get one. Calls to MCP servers with a name from `servers` are not
    captured. Commands find the profile as `PROFILE` in the package's `profile` module.
    """

    integration: Integration  # set by `package.declare`

    def __init__(
        self,
        name: str,
        *,
        captures_tools: bool,
        setup: str = "",
        servers: tuple[str, ...] = (),
        options: Callable[[], Options] = Options,
        backend: Callable[[], Backend | None] = lambda: None,
        debug: Callable[[str, str], None] = lambda session, line: None,
    ) -> None:
        self.name = name
        self.captures_tools = captures_tools
        self.setup = setup
        self.servers = servers
        self.options = options
        self._backend = backend
        self.debug = debug

    def catch_up_later(self, *arguments: str) -> None:
        """Leave what a hook has no time for to a job, which passes the arguments to `catch_up`."""
        from ..core import jobs

        jobs.start(self.integration, "catch-up", *arguments)

    def doubt(self) -> str:
        """Why the user's wishes are not known at present, if so."""
        return self.options().in_doubt or doubt(self.name)

    def backend(self) -> Backend | None:
        """None while in doubt too: a request cannot be taken back."""
        backend = self._backend()
        return None if backend is None or self.doubt() else backend


def doubt(package: str) -> str:
    """Why the pauses or the project rules cannot be trusted, if so. Then nothing is sent."""
    try:
        Pauses(package)
        Rules()
    except HooklineError as error:
        return str(error)
    return ""


def is_excluded(project: Project) -> bool:
    return Rules().exclude(project)


def skips(event: Event) -> bool:
    """Whether a hook must do nothing. An excluded turn is noted, so that it stays out for good."""
    try:
        rules, is_in_doubt = Rules(), False
    except HooklineError as error:
        event.warn(f"memory is off. {error}")
        rules, is_in_doubt = Rules(last_good_path()), True
    if rules.exclude(event.project):
        Pauses(event.integration).skip_turn(event.turn_id)
        return True
    return is_in_doubt


def refuse_if_excluded(project: Project, command: str) -> None:
    if is_excluded(project):
        raise HooklineError(
            f"{project.root} is excluded from memory; `{command} include` there lets it in."
        )


def refuse_if_off(project: Project, package: str) -> None:
    """A note is refused with an error, where a turn is skipped in silence."""
    refuse_if_excluded(project, package)
    if Pauses(package).covers(project):
        raise HooklineError(f"{package} is paused and saves nothing; `{package} resume` ends that.")
