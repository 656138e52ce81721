"""How a package tells the engine what to capture and which backend to keep in step."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .backend import Backend


class Options:
    """The engine's share of a package's settings."""

    __slots__ = (
        "capture",
        "capture_chars",
        "in_doubt",
        "opening_context",
        "recall_limit",
        "recall_mode",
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
        subagents: bool = True,
        tool_days: int = 30,
    ) -> None:
        self.capture = capture  # when off, only notes are kept
        self.capture_chars = capture_chars  # of a tool call's input, and of its output
        self.in_doubt = in_doubt  # why the settings may not be what the user meant
        self.opening_context = opening_context  # whether a session starts with recent work
        self.recall_limit = recall_limit
        self.recall_mode = recall_mode  # auto, always or off
        self.subagents = subagents  # whether their work is kept
        self.tool_days = tool_days  # how long tool calls are kept


class Profile:
    """A memory package, as far as the engine needs to know it.

    `options`, `backend` and `debug` are called for each event, so that a running server sees
    changed settings. `backend` returns None until the user has chosen one. `debug` gets a
    session's id and a line about what the engine did, with no secret in it. `catch_up_later`
    starts a job that passes its arguments on to `capture.catch_up`, for what a hook had no time
    to read. The commands find the profile as `PROFILE` in the package's `profile` module.
    """

    def __init__(
        self,
        name: str,
        *,
        captures_tools: bool,
        options: Callable[[], Options] = Options,
        backend: Callable[[], Backend | None] = lambda: None,
        debug: Callable[[str, str], None] = lambda session, line: None,
        catch_up_later: Callable[..., None] = lambda *arguments: None,
    ) -> None:
        self.name = name
        self.captures_tools = captures_tools
        self.options = options
        self._backend = backend
        self.debug = debug
        self.catch_up_later = catch_up_later

    def doubt(self) -> str:
        """Why the user's wishes are not known at present, if so."""
        from .exclusion import doubt

        return self.options().in_doubt or doubt(self.name)

    def backend(self) -> Backend | None:
        """None while in doubt too: a request cannot be taken back."""
        backend = self._backend()
        return None if backend is None or self.doubt() else backend
