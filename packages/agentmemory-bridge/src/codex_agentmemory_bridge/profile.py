"""The bridge as the memory engine sees it, and the entry points that the declaration names."""

from __future__ import annotations

import os

from . import server
from ._hookline.memory import hooks
from ._hookline.memory.profile import Options, Profile
from .settings import NAME, SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.events import Event
    from ._hookline.core.mcp.tools import Tool
    from ._hookline.core.replies import Context
    from ._hookline.memory.backend import Backend


def _options() -> Options:
    settings = SETTINGS.load()
    return Options(
        capture_chars=settings.number("captureChars"),
        in_doubt=settings.in_doubt,
        opening_context=settings.flag("injectContext"),
        recall_limit=settings.number("recallLimit"),
        subagents=settings.flag("subagents"),
        tool_days=settings.number("toolDays"),
    )


def _backend() -> Backend | None:
    settings = SETTINGS.load()
    if not settings.flag("useBackend"):
        return None
    # The server's folder alone chooses nothing: it may have come for another agent's sake.
    is_asked_for = settings.sources["useBackend"] != "default" and server.is_on_this_machine()
    if not settings.text("url") and not is_asked_for:
        return None
    from .replica import AgentmemoryReplica

    return AgentmemoryReplica(settings)


def _catch_up_later(*arguments: str) -> None:
    from ._hookline.core import jobs
    from .declaration import INTEGRATION

    jobs.start(INTEGRATION, "catch-up", *arguments)


PROFILE = Profile(
    NAME,
    captures_tools=True,
    options=_options,
    backend=_backend,
    catch_up_later=_catch_up_later,
)


def handle(event: Event) -> Context | None:
    # agentmemory sets this for the agents that it starts itself, whose work is no memory.
    if os.environ.get("AGENTMEMORY_SDK_CHILD") == "1":
        return None
    return hooks.handle(PROFILE, event)


def tools() -> list[Tool]:
    from ._hookline.memory.tools import tools

    return tools(PROFILE)


def deliver() -> None:
    from ._hookline.memory.replica.worker import work

    work(PROFILE)


def catch_up(*arguments: str) -> None:
    from ._hookline.memory.capture import catch_up

    catch_up(PROFILE, *arguments)
