"""PreToolUse and PostToolUse. Most calls are of no interest, and that is decided first."""

from __future__ import annotations

from .programs import may_matter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.events import PostToolUse, PreToolUse, ToolEvent
    from .._hookline.core.replies import Context
    from ..actions import Actions


def before(event: PreToolUse) -> Context | None:
    if not (actions := _actions(event, only_writes=False)):
        return None
    from .notes import about_call

    return about_call(event, actions)


def after(event: PostToolUse) -> Context | None:
    actions = _actions(event, only_writes=True)
    if not (actions and actions.edits):
        return None
    from .notes import about_edits

    return about_edits(event, actions)


def _actions(event: ToolEvent, *, only_writes: bool) -> Actions | None:
    if event.patch:
        from ..actions import Actions

        actions = Actions()
        actions.add_patch(_usable(event.patch), event.cwd)
        return actions
    if event.command and may_matter(event.command, only_writes=only_writes):
        from .commands import actions_of

        return actions_of(_usable(event.command), event.cwd)
    return None


def _usable(text: str) -> str:
    """JSON can carry characters that no path or query may hold."""
    return text.encode(errors="replace").decode().replace("\0", "?")
