"""SessionStart, UserPromptSubmit and Stop."""

from __future__ import annotations

import os

from .. import backends
from .._hookline.core.replies import Context
from ..backends import as_context
from . import load_backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.events import Event, SessionStart, Stop, UserPromptSubmit
    from ..backends import Backend

_BRIEFING_SECONDS = 600
_BRIEFING_BYTES = 1600


def start(event: SessionStart) -> Context | None:
    """Whether a project holds code is not known before it is indexed, so the briefing says that."""
    backend = _backend(event)
    if backend.refresh():
        text = _rules(event)
    else:
        text = f"This folder has no code graph, so search as usual. {backend.how_to_start}"
    # A resumed thread still holds what it was told.
    return Context(text) if text and event.marks.first(text) else None


def prompt(event: UserPromptSubmit) -> Context | None:
    age = event.marks.age("briefing")
    if event.in_subagent or (age is not None and 0 <= age < _BRIEFING_SECONDS):
        return None
    briefing = _backend(event).briefing()
    if briefing is None:
        return None  # The graph may be there by the next prompt.
    event.marks.renew("briefing")
    if not briefing or not event.marks.first(briefing):
        return None
    return as_context([briefing], _BRIEFING_BYTES)


def stop(event: Stop) -> None:
    _backend(event).refresh()


def _backend(event: Event) -> Backend:
    return load_backend(backends.chosen(event.project), event, event.session_dir)


def _rules(event: Event) -> str:
    """Nothing where AGENTS.md has them: its block is installed together with the agents."""
    from .. import guidance
    from .._hookline.core import registered

    folders = registered.codex_folders(event)
    if any(os.path.exists(os.path.join(each, "agents", "ix-explorer.toml")) for each in folders):
        return ""
    backend = backends.chosen(event.project)
    server = "ix-memory" if backend == "ix" else event.integration
    return guidance.text(backend, has_tools=registered.has_server(server, event))
