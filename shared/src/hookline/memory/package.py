"""Makes an integration of a memory package. Only what an event or command needs is loaded."""

from __future__ import annotations

from ..core import events, network
from ..core.events import PostToolUse
from ..core.integration import Hook, Integration
from ..core.replies import Context
from .profile import skips
from .replica import JOB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from ..core.events import Event
    from ..core.mcp.tools import Tool
    from .profile import Profile

_COMMANDS = {
    "search": "reading:search",
    "save": "saving:save",
    "pins": "saving:list_pins",
    "sessions": "reading:sessions",
    "why": "reading:why",
    "view": "reading:view",
    "forget": "writing:forget",
    "export": "reading:export",
    "import": "writing:import_",
    "repair": "writing:repair",
    "sync": "sync:sync",
    "projects": "projects:projects",
    "exclude": "projects:exclude",
    "include": "projects:include",
    "allowlist": "projects:allowlist",
}
COMMANDS = {name: f"_hookline.memory.commands.{where}" for name, where in _COMMANDS.items()}

# Long enough for the server to answer first, and for parallel calls to share one reading.
_DELAY = 0.05
_waiting: set[str | None] = set()


def declare(
    profile: Profile,
    *,
    env_vars: Sequence[str] = (),
    accepts: Callable[[Event], bool] = lambda event: True,
    commands: Mapping[str, str] | None = None,
    yields_to: Sequence[str] = (),
    **declared: Any,
) -> Integration:
    """`accepts` sees each event first. `declared` has the rest of `Integration`'s arguments.

    Where a package of `yields_to` runs too, that one alone tells the model how to save a note.
    """

    def handle(event: Event) -> Context | None:
        if not accepts(event):
            return None
        if isinstance(event, events.SessionStart):
            return _start_session(profile, yields_to, event)
        return _handle(profile, event)

    def tools() -> list[Tool]:
        from .tools import tools

        return tools(profile)

    def deliver() -> None:
        from .replica.worker import work

        work(profile)

    def catch_up(*arguments: str) -> None:
        from .capture.reader import catch_up

        catch_up(profile, *arguments)

    def embed(project: str) -> None:
        from .search.embedding import embed_project

        embed_project(project)

    profile.integration = Integration(
        name=profile.name,
        hooks=_hooks(handle, tool_calls=profile.captures_tools),
        tools=tools,
        env_vars=(*env_vars, *network.VARIABLES),
        shares=("memory",),
        counts=("recalls",),
        jobs={JOB: deliver, "catch-up": catch_up, "embed": embed},
        commands={**COMMANDS, **(commands or {})},
        **declared,
    )
    return profile.integration


def _hooks(handler: Callable[[Event], Context | None], *, tool_calls: bool) -> list[Hook]:
    """With `tool_calls`, a backend hears of each call as it happens, not at the end of the turn."""
    every_call = Hook(PostToolUse, handler, title="recording the call")
    errors = Hook(
        PostToolUse, handler, title="recalling known fixes", matcher="Bash", name="errors"
    )
    return [
        Hook(events.SessionStart, handler, title="recalling recent work", timeout=10),
        Hook(events.UserPromptSubmit, handler, title="searching memory", timeout=10),
        *([every_call] if tool_calls else []),
        Hook(events.PreCompact, handler, title="saving before compaction", timeout=10),
        Hook(events.Stop, handler, title="saving the turn", timeout=10),
        # An interrupted subagent may fire no other hook. This one makes its rollout known.
        Hook(events.SubagentStart, handler, title="briefing the subagent", timeout=10),
        Hook(events.SubagentStop, handler, title="saving the subagent's work", timeout=10),
        Hook(events.Interrupt, handler, title="saving the interrupted turn", timeout=3),
        Hook(events.SessionEnd, handler, title="saving the session", timeout=3),
        *([] if tool_calls else [errors]),
    ]


def _start_session(
    profile: Profile, yields_to: Sequence[str], event: events.SessionStart
) -> Context | None:
    if skips(event):
        return None
    from .handler import handle
    from .remembering import how_to_save

    reply = handle(profile, event)
    if not (line := how_to_save(profile.name, yields_to, event)):
        return reply
    return Context(f"{line}\n{reply.text}", notice=reply.notice) if reply else Context(line)


def _handle(profile: Profile, event: Event) -> Context | None:
    if isinstance(event, PostToolUse):
        from .text.errors import error_lines

        if event.command and error_lines(str(event.tool_response)):
            return _handle_now(profile, event)  # It may be an error whose fix is known.
        if not profile.captures_tools or profile.backend() is None:
            return None  # Nobody waits for the call, and Stop reads it with the rest of the turn.
        if _is_in_server():
            _handle_soon(profile, event)
            return None
    return _handle_now(profile, event)


def _handle_now(profile: Profile, event: Event) -> Context | None:
    if skips(event):
        return None
    from .handler import handle

    return handle(profile, event)


def _is_in_server() -> bool:
    """The MCP server answers each call in a thread. A command hook has none."""
    import threading

    return threading.current_thread() is not threading.main_thread()


def _handle_soon(profile: Profile, event: PostToolUse) -> None:
    """Let Codex go on. Should the server end first, the call is still in the rollout."""
    import threading

    def run() -> None:
        _waiting.discard(event.transcript_path)
        try:
            _handle_now(profile, event)
        except Exception as error:  # Fails open, as the hook would have.
            from ..core import log

            log.exception(profile.name, "PostToolUse hook", error)

    if event.transcript_path not in _waiting:
        _waiting.add(event.transcript_path)
        threading.Timer(_DELAY, run).start()
