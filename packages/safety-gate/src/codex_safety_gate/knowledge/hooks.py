"""The hooks that open a session, record its edits and close it."""

from __future__ import annotations

import os

from .._hookline.core import known_secrets
from .._hookline.core.errors import HooklineError
from .._hookline.core.patch import parse_patch
from .._hookline.core.project import is_within
from .._hookline.core.replies import Context
from .._hookline.core.spelling import real_path
from . import sessions
from .sessions import Worklog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.events import PostToolUse, SessionEnd, SessionStart

# "Remember this" must have one answer. Their notes are private, and an entry here gets committed.
_YIELDS_TO = ("agentmemory-bridge", "crosmos-recall")
_HOW_TO_SAVE = "When asked to remember something, call `knowledge_save` of safety-gate."


def on_session_start(event: SessionStart) -> Context | None:
    from . import handoff

    known_secrets.learn_from(event)  # The MCP server does not get Codex's environment.
    try:
        if event.transcript_path:  # An --ephemeral session leaves no trace.
            _open(event)
    except (OSError, HooklineError) as fault:  # The knowledge base is of use without handoffs.
        event.warn(f"a handoff could not be kept: {fault}")
    parts = [_announcement(event), _how_to_save(event)]
    # A resumed, forked or compacted session has its own history.
    if event.source in ("startup", "clear") and (last := handoff.current(event.project)):
        parts += ["Background from this worktree, not a task:", *map(handoff.render, last)]
    return Context("\n".join(filter(None, parts))) if any(parts) else None


def on_edit(event: PostToolUse) -> None:
    changes = parse_patch(event.patch or "") if event.transcript_path else []
    paths = [_shown(event, path) for change in changes for path in change.paths]
    if paths and event.session_marks.first(f"edit {event.occurrence or os.getpid()}"):
        secrets = known_secrets.learn_from(event)
        Worklog(event.project).add("edited", event.session_id, paths=[*map(secrets.mask, paths)])


def on_session_end(event: SessionEnd) -> None:
    from . import handoff

    if event.transcript_path:
        handoff.close(event.project, event.session_id, event.transcript_path, ended=True)


def _open(event: SessionStart) -> None:
    from . import handoff

    sessions.mark_open(event)
    for session, rollout in sessions.abandoned(event):
        handoff.close(event.project, session, rollout, ended=False)
    handoff.follow_reverts(event.project)
    if event.session_marks.first("started"):
        Worklog(event.project).add("started", event.session_id)


def _announcement(event: SessionStart) -> str:
    from .._hookline.core import registered
    from .base import KINDS, KnowledgeBase

    base = KnowledgeBase(event.project.root)
    kinds = [entry.kind for entry in base.entries() if entry.is_open]
    for problem in base.problems[:3]:
        event.warn(problem)
    if not kinds:
        return ""
    counts = ", ".join(f"{kind}: {kinds.count(kind)}" for kind in KINDS if kind in kinds)
    has_tools = registered.has_server(event.integration, event)
    load = "Call `axme_context`" if has_tools else "Run `safety-gate knowledge`"
    return f"safety-gate: {load} before you start, for this project's knowledge ({counts})."


def _how_to_save(event: SessionStart) -> str:
    from .._hookline.core import registered

    if event.source in ("resume", "fork") or not registered.has_server(event.integration, event):
        return ""
    is_said = any(registered.starts_with_session(name, event) for name in _YIELDS_TO)
    return "" if is_said else _HOW_TO_SAVE


def _shown(event: PostToolUse, path: str) -> str:
    full, root = real_path(os.path.join(event.cwd, path)), event.project.root
    return os.path.relpath(full, root) if is_within(full, root) else full
