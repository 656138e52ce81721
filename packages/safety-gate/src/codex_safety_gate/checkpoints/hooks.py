"""When checkpoints are taken, and what the user and the model hear of them.

The guard's hook takes the checkpoint, so undo works with that one alone. The others mark the end
of a call and of a turn, which keeps the user's own edits apart from the agent's.
"""

from __future__ import annotations

from .._hookline.core.replies import Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from .._hookline.core.events import Event, ToolEvent
    from ..policy.context import PolicyContext
    from .journal import Caller, Journal
    from .store import Store

CPU_SECONDS = 2.0
SECONDS = 6.0

# Marks spare a call that changes nothing the cost of opening the store.
_TURN_OPEN, _CALL_OPEN, _ALERT = (
    "checkpoint: open turn",
    "checkpoint: open call",
    "checkpoint: alert",
)


def before_call(event: ToolEvent, context: PolicyContext | None) -> dict[str, str] | None:
    """Take the checkpoint. Returns the full paths that it lacks and why, or None without one.

    A call that could not be judged has no `context`, and may change anything.
    """
    from .scope import Scope

    scope = Scope(event.project, event.cwd, context)
    if not scope.paths and not scope.is_home_left_out:
        return {}
    from .._hookline.core.project import find_project
    from . import notices
    from .store import Limits
    from .versions import GAPS, outermost
    from .worktrees import journal_of

    if not Limits().is_on:
        return None
    if scope.is_home_left_out:
        event.warn(notices.HOME_FOLDER)
    gaps: dict[str, str] = {}

    def begin(store: Store) -> None:
        caller, command = _caller(event), scope.programs or event.tool_name
        _end_earlier_turn(event, store)
        for root, paths in scope.paths.items():
            project = event.project if root == event.project.root else find_project(root)
            journal = journal_of(store, project)
            missing = journal.begin_call(caller, command, outermost(paths), sorted(scope.traits))
            gaps.update({journal.worktree.full(path): GAPS[gap] for path, gap in missing.items()})
            if told := notices.of_gaps(missing, event.session_marks.first):
                event.warn(told)
        for mark in (_TURN_OPEN, _CALL_OPEN, _mark_of_call(event), _mark_of_turn(event)):
            event.session_marks.first(mark)
        event.count("checkpoints")
        _collect_alerts(event, store)

    return gaps if scope.paths and _with_store(event, begin) else None


def catch_up(event: Event) -> Context | None:
    """On any other event: record what calls and turns that reported no end have changed."""
    marks = event.session_marks
    is_new_turn = not event.in_subagent and not marks.has(_mark_of_turn(event))
    is_behind = marks.has(_CALL_OPEN) and not marks.has(_mark_of_call(event))
    if is_behind or (is_new_turn and marks.has(_TURN_OPEN)):

        def record(store: Store) -> None:
            _end_earlier_turn(event, store)
            for journal in _journals(event, store):
                journal.catch_up()
            _collect_alerts(event, store)

        marks.discard(_CALL_OPEN)
        _with_store(event, record)
    return _tell_model(event)


def after_call(event: ToolEvent) -> Context | None:
    end_call(event)
    return _tell_model(event)


def end_call(event: ToolEvent) -> None:
    def end(store: Store) -> None:
        for journal in _journals(event, store):
            journal.end_call(_caller(event), lambda: _described(event))
        event.session_marks.discard(_CALL_OPEN)
        event.session_marks.discard(_mark_of_call(event))
        _collect_alerts(event, store)

    if event.session_marks.has(_mark_of_call(event)):
        _with_store(event, end)


def on_stop(event: Event) -> None:
    _end_turn(event, event.session_id, stopped=True)


def on_session_end(event: Event) -> None:
    _end_turn(event, event.session_id, stopped=False, seconds=1.5)


def end_abandoned(event: Event, sessions: Sequence[str]) -> None:
    from .._hookline.core.marks import Marks

    for session in sessions:
        if Marks(event.integration, f"session {session}").has(_TURN_OPEN):
            _end_turn(event, session, stopped=False, seconds=2)


def own_files(event: Event, root: str, paths: Sequence[str]) -> set[str]:
    """The files at or below `paths` that are all the session's work, and are held as they are."""
    from .._hookline.core.project import find_project
    from . import store as checkpoints
    from .scope import relative_to
    from .worktrees import journal_of

    found: set[str] = set()

    def look(store: Store) -> None:
        _end_earlier_turn(event, store)
        journal = journal_of(store, find_project(root))
        relative = [relative_to(root, path) for path in paths]
        found.update(map(journal.worktree.full, journal.own_files(event.session_id, relative)))

    is_usable = checkpoints.exists() and checkpoints.Limits().is_on
    return found if is_usable and _with_store(event, look) else set()


def _end_turn(event: Event, session: str, *, stopped: bool, seconds: float = SECONDS) -> None:
    if session == event.session_id and not event.session_marks.has(_TURN_OPEN):
        return

    def end(store: Store) -> None:
        from . import history
        from .worktrees import journals_of_session

        for journal in journals_of_session(store, session, event.project):
            if stopped:
                journal.name_turn(_caller(event))
            journal.end_turn(session, stopped=stopped)
            history.keep_prompts(journal, event.project)
            if (age := event.session_marks.age("expiry")) is None or age > 3600:
                event.session_marks.renew("expiry")
                store.expire(journal.worktree.id)
            store.make_room(journal.worktree.id)
        if session == event.session_id:
            event.session_marks.discard(_TURN_OPEN)
            event.session_marks.discard(_CALL_OPEN)
            _collect_alerts(event, store)

    _with_store(event, end, seconds)


def _end_earlier_turn(event: Event, store: Store) -> None:
    marks = event.session_marks
    if marks.has(_TURN_OPEN) and not event.in_subagent and not marks.has(_mark_of_turn(event)):
        for journal in _journals(event, store):
            journal.end_earlier_turns(_caller(event))
            journal.name_turn(_caller(event))
        marks.first(_mark_of_turn(event))


def _collect_alerts(event: Event, store: Store) -> None:
    """The user is told at once. The model is told by the next hook that may add context."""
    from . import notices
    from .journal import USER

    if losses := notices.take_losses(store, event.session_id, USER):
        event.notices.append(notices.for_user(losses))
        event.session_marks.first(_ALERT)


def _tell_model(event: Event) -> Context | None:
    if not event.session_marks.has(_ALERT):
        return None
    from . import notices
    from .journal import MODEL

    losses: list[notices.Loss] = []
    event.session_marks.discard(_ALERT)
    _with_store(
        event, lambda store: losses.extend(notices.take_losses(store, event.session_id, MODEL))
    )
    return Context(notices.for_model(losses)) if losses else None


def _with_store(event: Event, action: Callable[[Store], None], seconds: float = SECONDS) -> bool:
    """A checkpoint that fails must not fail the call."""
    from .._hookline.core import deadline
    from .store import Budget, Store

    try:
        with Store(Budget(CPU_SECONDS, min(seconds, deadline.remaining() - 2))) as store:
            action(store)
    except (Exception, deadline.DeadlineExceeded) as fault:
        from .._hookline.core import log

        log.exception(event.integration, "checkpoint", fault)
        event.warn(
            "a checkpoint failed, so `undo` may miss changes. `safety-gate status` says why."
        )
        return False
    return True


def _journals(event: Event, store: Store) -> list[Journal]:
    from .worktrees import journals_of_session

    return journals_of_session(store, event.session_id, event.project)


def _caller(event: Event) -> Caller:
    from .journal import Caller

    call = getattr(event, "tool_use_id", "")
    return Caller(
        event.session_id, event.turn_id, event.thread_id, call, event.transcript_path or ""
    )


def _described(event: ToolEvent) -> str:
    from . import history

    return history.brief_command(event) if event.command else ""


def _mark_of_call(event: Event) -> str:
    return f"checkpoint: call {getattr(event, 'tool_use_id', '')}"


def _mark_of_turn(event: Event) -> str:
    return f"checkpoint: turn {event.turn_id}"
