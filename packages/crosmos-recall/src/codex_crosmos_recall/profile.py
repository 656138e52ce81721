"""The package as the memory engine sees it."""

from __future__ import annotations

from ._hookline.core.events import SessionStart
from ._hookline.memory.profile import Options, Profile
from .credentials import VARIABLE, Credentials
from .settings import NAME, SETTINGS
from .sharing import note_visibility

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.events import Event
    from ._hookline.memory.profile import Backend


def _options() -> Options:
    settings = SETTINGS.load()
    return Options(
        capture=settings.number("captureTurns") > 0,
        in_doubt=settings.in_doubt or Credentials().problem,
        recall_limit=settings.number("recallLimit"),
        recall_mode=settings.text("recallMode"),
        show_recall=settings.flag("showRecall"),
        subagents=settings.flag("subagents"),
    )


def _backend() -> Backend | None:
    credentials, settings = Credentials(), SETTINGS.load()
    names_a_place = any(map(settings.text, ("baseUrl", "spaceId", "spaceName")))
    if not (credentials.is_chosen or (credentials.key and names_a_place)):
        return None
    from .replica import CrosmosReplica

    return CrosmosReplica(PROFILE.integration, settings, credentials)


def _debug(session: str, line: str) -> None:
    if SETTINGS.load().flag("debug"):
        from .debug import write

        write(session, line)


PROFILE = Profile(
    NAME,
    captures_tools=False,
    options=_options,
    backend=_backend,
    debug=_debug,
    setup=f"to use crosmos, set {VARIABLE} or run `crosmos-recall install` at a terminal",
)


def accepts(event: Event) -> bool:
    """Every event is accepted. This is the package's one look at each before the engine's."""
    note_visibility(event.session_id, SETTINGS.load().text("visibility"))
    if isinstance(event, SessionStart) and (problem := Credentials().problem):
        event.warn(problem)
    return True
