"""Refuses to keep or send anything while memory is switched off, or its switches are in doubt."""

from __future__ import annotations

from ..core.errors import HooklineError
from ..core.exclusion import Rules, last_good_path
from ..core.pause import Pauses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.events import Event
    from ..core.project import Project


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
    """A note is refused aloud where a turn would be passed over in silence."""
    refuse_if_excluded(project, package)
    if Pauses(package).covers(project):
        raise HooklineError(f"{package} is paused and saves nothing; `{package} resume` ends that.")
