"""From a hook payload to Codex's answer. Both transports come through here."""

from __future__ import annotations

from . import marks, replies
from .events import Event, PreToolUse, SessionStart
from .pause import Pauses
from .replies import Context, Deny, Replace, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .integration import Hook, Integration

MAX_PAYLOAD_BYTES = 64 * 1024 * 1024
STRICT = "--strict"
# Of its timeout in Codex. The rest is for starting Python on a busy machine, and for the answer.
_GUARD_SHARE = 2 / 3


def answer(integration: Integration, payload: object, flags: Sequence[str] = ()) -> str:
    """Run the handler for a payload. On an error a guard denies, and other hooks let it pass."""
    if not isinstance(payload, dict) or not isinstance(payload.get("hook_event_name"), str):
        return answer_unreadable(integration, "it names no event", flags)
    hook = integration.hook_for(payload["hook_event_name"], flags, str(payload.get("tool_name")))
    if hook is None:
        return ""
    event = hook.event(payload, integration.name)
    event.flags = flags
    try:
        reply = (_guard if hook.guard else _handle)(integration, hook, event)
    except (Exception, SystemExit) as error:  # An exit with status 2 would be a denial.
        reply = _report(integration, event, error, deny=hook.guard)
    if reply or event.counts:
        _record(hook, event, reply)
    return replies.encode(event.name, reply, event.notices)


def answer_unreadable(
    integration: Integration, cause: str, flags: Sequence[str], head: bytes = b""
) -> str:
    from . import log

    log.error(integration.name, f"Skipped a hook payload: {cause}.")
    if STRICT not in flags and not _is_for_guard(integration, head):
        return ""
    reason = f"{integration.name} could not read this call ({cause}), and fails closed."
    return replies.encode("PreToolUse", Deny(reason))


def answer_oversized(integration: Integration, head: bytes) -> str:
    """Answer a payload past the limit from its first bytes, where Codex names the event."""
    from . import log

    log.error(integration.name, "A hook payload was over the limit of 64 MB.")
    if not _is_for_guard(integration, head):
        return ""
    reason = f"{integration.name} cannot check a call of over 64 MB. Split it into smaller ones."
    return replies.encode("PreToolUse", Deny(reason))


def _is_for_guard(integration: Integration, head: bytes) -> bool:
    if not integration.has_guard or b'"PreToolUse"' not in head:
        return False
    return not _is_paused(PreToolUse({}, integration.name), guard=True)


def _guard(integration: Integration, hook: Hook, event: Event) -> Reply | None:
    from . import deadline

    try:
        return deadline.run(lambda: _handle(integration, hook, event), hook.timeout * _GUARD_SHARE)
    except deadline.DeadlineExceeded as error:
        return _report(integration, event, error, deny=True)


def _handle(integration: Integration, hook: Hook, event: Event) -> Reply | None:
    if event.empties_context:
        event.marks.clear()
    if hook.handler is None or _is_paused(event, guard=hook.guard):
        return None
    if isinstance(event, SessionStart):
        _start_session(integration, event)
    if hook.key == ("SessionStart" if "SessionStart" in integration.hooks else "Stop"):
        from .entries import upgrade_notices

        for notice in upgrade_notices(integration, event.project.root):
            event.warn(notice)
    reply: Reply | None = integration.resolve(hook.handler)(event)
    if reply is not None and not isinstance(reply, event.replies):
        raise TypeError(f"Codex accepts no {type(reply).__name__} for {event.name}")
    return None if isinstance(reply, Context) and _is_repeat(event, reply) else reply


def _is_paused(event: Event, *, guard: bool) -> bool:
    """When in doubt a guard keeps guarding, and the others do nothing."""
    pauses = Pauses(event.integration, recover=True)
    if pauses.problem:
        event.warn(pauses.problem)
        if guard:
            return False
    if pauses and pauses.covers(event.project):
        try:
            pauses.skip_turn(event.turn_id)
        except OSError:
            pass  # The pause's times still cover the turn.
        return True
    return bool(pauses.problem)


def _start_session(integration: Integration, event: SessionStart) -> None:
    marks.prune(integration.name)
    if integration.settings:
        for problem in integration.settings.load().problems:
            event.warn(problem)


def _is_repeat(event: Event, reply: Context) -> bool:
    """An integration that is registered twice gets each event twice, and must speak once."""
    if (occurrence := event.occurrence) is None:
        return False
    key = f"context {event.name} {event.thread_id} {occurrence} {reply.text}"
    try:
        return not event.session_marks.first(key)
    except OSError:
        return False


def _record(hook: Hook, event: Event, reply: Reply | None) -> None:
    from . import activity

    if isinstance(reply, Deny):
        event.count("denials")
    if reply and not isinstance(reply, Replace):
        event.count(activity.TOKENS, activity.tokens_in(replies.clip(reply.text)))
    if event.counts:
        occurrence = event.occurrence and f"{hook.key} {event.thread_id} {event.occurrence}"
        activity.record(event.integration, occurrence or "", **event.counts)


def _report(
    integration: Integration, event: Event, error: BaseException, *, deny: bool
) -> Deny | None:
    from . import log

    summary = log.exception(integration.name, f"{event.name} hook", error)
    event.warn(f"a hook failed. {summary} (See `{integration.command} status`.)")
    if not deny:
        return None
    return Deny(
        f"{integration.name} could not check this call, and fails closed. {summary} "
        f"Ask the user to run `{integration.command} doctor`."
    )
