"""The bridge as the memory engine sees it."""

from __future__ import annotations

import os

from . import server
from ._hookline.memory.profile import Options, Profile
from .settings import NAME, SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.events import Event
    from ._hookline.memory.profile import Backend


def _options() -> Options:
    settings = SETTINGS.load()
    return Options(
        capture_chars=settings.number("captureChars"),
        in_doubt=settings.in_doubt,
        opening_context=settings.flag("injectContext"),
        recall_limit=settings.number("recallLimit"),
        show_recall=settings.flag("showRecall"),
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

    return AgentmemoryReplica(PROFILE.integration, settings)


PROFILE = Profile(
    NAME,
    captures_tools=True,
    options=_options,
    backend=_backend,
    setup="to use a server, run `agentmemory-bridge install --url URL`",
    servers=("agentmemory",),
)


def accepts(event: Event) -> bool:
    """agentmemory sets this for the agents that it starts itself, whose work is no memory."""
    return os.environ.get("AGENTMEMORY_SDK_CHILD") != "1"
