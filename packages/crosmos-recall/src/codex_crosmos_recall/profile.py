"""The package as the memory engine sees it, and the entry points that the declaration names."""

from __future__ import annotations

from ._hookline.core.events import SessionStart
from ._hookline.memory import hooks
from ._hookline.memory.profile import Options, Profile
from .credentials import Credentials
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
        capture=settings.number("captureTurns") > 0,
        in_doubt=settings.in_doubt or Credentials().problem,
        recall_limit=settings.number("recallLimit"),
        recall_mode=settings.text("recallMode"),
        subagents=settings.flag("subagents"),
    )


def _backend() -> Backend | None:
    credentials, settings = Credentials(), SETTINGS.load()
    names_a_place = any(map(settings.text, ("baseUrl", "spaceId", "spaceName")))
    if not (credentials.is_chosen or (credentials.key and names_a_place)):
        return None
    from .replica import CrosmosReplica

    return CrosmosReplica(settings, credentials)


def _debug(session: str, line: str) -> None:
    if SETTINGS.load().flag("debug"):
        from .debug import write

        write(session, line)


def _catch_up_later(*arguments: str) -> None:
    from ._hookline.core import jobs
    from .declaration import INTEGRATION

    jobs.start(INTEGRATION, "catch-up", *arguments)


PROFILE = Profile(
    NAME,
    captures_tools=False,
    options=_options,
    backend=_backend,
    debug=_debug,
    catch_up_later=_catch_up_later,
)


def handle(event: Event) -> Context | None:
    if isinstance(event, SessionStart) and (problem := Credentials().problem):
        event.warn(problem)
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
