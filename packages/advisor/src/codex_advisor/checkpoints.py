"""Hooks that tell the executor when to call the advisor.

They never run a reviewer themselves. Each fires at most once a turn, and none fires when a call
would only fail, so a turn can always continue. Only a `stop` verdict holds edits for longer.
"""

from __future__ import annotations

from . import config as configuration
from . import stop
from ._hookline.core.replies import Context, Continue, Deny
from .budget import Budget
from .failures import Failure
from .names import ADVICE_HEADING, FOLLOW_UP, STOP_FOLLOW_UP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.events import Event, PostToolUse, PreToolUse, SessionStart, Stop
    from .turn import Turn

# Codex shows the user the reason of a denial or a continuation, so one text serves both.
_SWITCH = "Only the user may switch checkpoints off, with `advisor-config checkpoints off`."
_SHOWN_CHARS = 3000


def learn_secrets(event: SessionStart) -> None:
    """The tool runs in the MCP server, which does not get Codex's environment."""
    from ._hookline.core.known_secrets import learn_from

    learn_from(event)


def before_edit(event: PreToolUse) -> Deny | None:
    if _is_stopped(event):
        return _hold()
    turn = _due(event, "first edit", ("all",))
    # The mark is taken either way, so that later edits do not read the rollout again.
    if turn is None or not _fire(event, "first edit") or turn.was_reviewed:
        return None
    then = "send the edit again; it will pass"
    instruction = _instruction("plan", "this is the turn's first edit", then)
    return Deny(f"{instruction}\n{_SWITCH}")


def before_command(event: PreToolUse) -> Deny | None:
    if _is_stopped(event) and not stop.only_reads(event.command or "", event.cwd):
        return _hold()
    return None


def after_call(event: PostToolUse) -> Context | None:
    if event.command is None:
        _show_result(event)
        return None
    turn = _due(event, "stuck", ("stuck", "all"), recent_only=True)
    if turn is None or not turn.is_stuck or not _fire(event, "stuck"):
        return None
    return Context(
        _instruction("blocked", "commands keep failing", "continue"),
        notice="advisor: asking for a review of repeated failures."
        " `advisor-config checkpoints off` switches checkpoints off.",
    )


def before_stop(event: Stop) -> Continue | None:
    turn = None if event.stop_hook_active else _due(event, "stop", ("all",))
    if turn is None or not turn.has_unreviewed_edits or not _fire(event, "stop"):
        return None
    instruction = _instruction("completion", "files changed in this turn", "give your final answer")
    return Continue(f"{instruction}\n{_SWITCH}")


def _is_stopped(event: Event) -> bool:
    if not stop.is_held(event.session_id):
        return False
    try:
        return configuration.load().checkpoints != "off"
    except Failure:
        return True  # Checkpoints were on when the verdict came.


def _hold() -> Deny:
    return Deny(
        "The advisor's verdict was stop, so edits, and commands that may write, wait for the user's"
        " next message. Tell the user the findings, ask how to continue, and end your turn."
    )


def _instruction(mode: str, reason: str, then: str) -> str:
    return (
        f"Advisor checkpoint: {reason}. Call the `advisor` tool (mcp__advisor__advisor) with"
        f' {{"mode": "{mode}"}}, weigh its advice, then {then}. If the tool fails or is missing,'
        " continue without it."
    )


def _due(
    event: Event, checkpoint: str, levels: tuple[str, ...], *, recent_only: bool = False
) -> Turn | None:
    """The turn so far, if this checkpoint could still fire in it."""
    try:
        config = configuration.load()
    except Failure as failure:
        event.warn(str(failure))
        return None
    if config.checkpoints not in levels or not config.reviewers or not event.transcript_path:
        return None
    if config.errors or event.session_marks.has(_key(event, checkpoint)):
        return None
    if stop.is_held(event.session_id):
        return None
    if not Budget(event.session_id, event.turn_id).allows_review(config, event.model):
        return None
    from .turn import read_turn

    turn = read_turn(event.transcript_path, event.turn_id, recent_only=recent_only)
    return (
        None if turn is None or config.blocks_executor(turn.provider, event.model, None) else turn
    )


def _fire(event: Event, checkpoint: str) -> bool:
    return event.session_marks.first(_key(event, checkpoint))


def _key(event: Event, checkpoint: str) -> str:
    return f"{checkpoint} checkpoint in {event.turn_id}"


def _show_result(event: PostToolUse) -> None:
    """Codex folds a tool's result away, and an executor may keep bad news to itself."""
    from ._hookline.core.rollout.fields import table, text_of

    result = text_of(table(event.tool_response).get("content"))
    if result.startswith(ADVICE_HEADING):
        shown = result.replace(FOLLOW_UP, "").replace(STOP_FOLLOW_UP, "")
        event.notices.append(shown.strip()[:_SHOWN_CHARS])
