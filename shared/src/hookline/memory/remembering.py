"""Tells the model what to do when the user says "remember this"."""

from __future__ import annotations

from ..core import registered
from ..core.text import in_codex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.events import SessionStart

_BY_TOOL = (
    "When asked to remember something, call `memory_save` of {name} (type `preference` for a"
    " standing wish)."
)
_BY_COMMAND = (
    "When asked to remember something, run `{command}` by itself, with no pipe, in words that"
    " stand alone. It works in the sandbox. Add `--pin` for a standing wish, and `--global` too if"
    " that is for all projects."
)


def how_to_save(name: str, yields_to: Sequence[str], event: SessionStart) -> str:
    """Nothing where the thread's history holds it, or a package of `yields_to` says it."""
    if event.source in ("resume", "fork"):
        return ""
    if any(registered.starts_with_session(other, event) for other in yields_to):
        return ""
    # Of two registrations only one tells the pins, so the core cannot see their texts as the same.
    if event.occurrence and not event.session_marks.first(f"how to save {event.occurrence}"):
        return ""
    if registered.has_server(name, event):
        return _BY_TOOL.format(name=name)
    # The model's shell is a login shell too, and may lack our commands on its PATH.
    return _BY_COMMAND.format(command=in_codex(name, "save --text '…'").removeprefix("!"))
