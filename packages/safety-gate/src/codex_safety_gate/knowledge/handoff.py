"""Handoffs: where each of a worktree's last sessions stopped, built from its rollout and git."""

from __future__ import annotations

import os
from datetime import datetime

from .. import NAME
from .._hookline.core import dirs, erasure, files, git, known_secrets
from .._hookline.core.pause import Pauses
from .._hookline.core.project import Project
from .._hookline.core.redaction import redact
from .._hookline.core.rollout import (
    Answer,
    Record,
    Rollout,
    Segment,
    ShellCall,
    UserText,
    find_live,
)
from .._hookline.core.rollout.reader import all_rollouts, is_revert
from ..text import excerpt, listed
from . import sessions
from .sessions import Worklog, private_folder, read_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Handoff = dict[str, Any]

_KEEP = 5
_SHOWN_PATHS = 15
_QUICK = 300  # characters of an answer
# Codex gives SessionEnd 3 s, so of a long rollout only the two ends are read.
_HEAD_BYTES = 1_000_000
_TAIL_BYTES = 4_000_000
_MAX_PATHS = 500


def store(project: Project, handoff: Handoff) -> None:
    files.write_json(_path(project, handoff), {"format": 1, **handoff})
    handoffs = recent(project)
    for stale in handoffs[_KEEP:]:
        if stale not in _worth_showing(handoffs):
            files.remove(_path(project, stale))


def recent(project: Project) -> list[Handoff]:
    """Newest first, by the time of the session's last step."""
    return sorted(read_folder(_folder(project)), key=lambda handoff: handoff["time"], reverse=True)


def current(project: Project) -> list[Handoff]:
    """What a new session is told."""
    return [] if erasure.is_excluded(project) else _worth_showing(recent(project))


def _worth_showing(handoffs: list[Handoff]) -> list[Handoff]:
    """The last session that was more than a quick question, and any work that it left lying."""
    substantial = (
        each
        for each in handoffs
        if each["edited"] or each["commands"] or each["prompts"][1:] or len(each["answer"]) > _QUICK
    )
    if not (last := next(substantial, None)):
        return handoffs[:1]
    changed = tuple(handoffs[0]["uncommitted"])
    edits = next((each for each in handoffs if each["edited"]), last)
    is_unfinished = any(path.startswith(changed) for path in edits["edited"])
    return [last, edits] if edits is not last and is_unfinished else [last]


def follow_reverts(project: Project) -> None:
    """Codex ends a session, and so has it leave a handoff, just before it takes turns back."""
    handoffs = recent(project)
    reverts = "".join(filter(is_revert, all_rollouts(dirs.codex_home()))) if handoffs else ""
    for each in handoffs:
        path = each["session"] in reverts and find_live(dirs.codex_home(), each["session"])
        if path and os.path.basename(path) != each.get("rollout"):
            files.remove(_path(project, each))
            known_secrets.learn(project, path)
            _leave_handoff(project, each["session"], path, ended=each["ended"])


def render(handoff: Handoff) -> str:
    when = handoff["time"][:16].replace("T", " ")
    branch = f" on branch {handoff['branch']}" if handoff["branch"] else ""
    ending = "" if handoff["ended"] else " It was killed or left open."
    rows = {
        "The user asked": " | ".join(handoff["prompts"]),
        "Its last answer": handoff["answer"],
        "Files edited": listed(handoff["edited"], _SHOWN_PATHS),
        "Uncommitted then": listed(handoff["uncommitted"], _SHOWN_PATHS),
        "Last commands": "; ".join(handoff["commands"]),
    }
    lines = [f"- {label}: {text}" for label, text in rows.items() if text]
    return "\n".join([f"A session{branch} stopped at {when} UTC.{ending}", *lines])


def _folder(project: Project) -> str:
    return os.path.join(private_folder(project), "handoffs")


def _path(project: Project, handoff: Handoff) -> str:
    return files.keyed_path(_folder(project), handoff["session"], ".json")


def close(project: Project, session: str, rollout: str, *, ended: bool) -> None:
    try:
        if os.path.exists(rollout) and not erasure.is_excluded(project):
            known_secrets.learn(project, rollout)
            _leave_handoff(project, session, rollout, ended=ended)
        Worklog(project).add("ended" if ended else "closed by the next session", session)
    finally:
        # Left open, a session that we cannot read would fail the start of every later one.
        sessions.mark_closed(project, session)


def _leave_handoff(project: Project, session: str, rollout: str, *, ended: bool) -> None:
    """A session in which the user typed nothing leaves none."""
    records = _records(project, session, rollout)
    prompts = [record.text for record in records if isinstance(record, UserText)]
    if not prompts:
        return
    answers = [record.text for record in records if isinstance(record, Answer)]
    calls = [record for record in records if isinstance(record, ShellCall)]
    summary = {
        "session": session,
        "rollout": os.path.basename(rollout),
        "project": project.id,
        "time": records[-1].time,
        "ended": ended,
        "branch": project.branch,
        "prompts": [excerpt(text, 300) for text in [prompts[0], *prompts[1:][-2:]]],
        "answer": excerpt(answers[-1], 700) if answers else "",
        "commands": [f"`{excerpt(c.command, 120)}` exit {c.exit_code}" for c in calls[-3:]],
        "edited": [*map(redact, Worklog(project).edited_by(session)[:_MAX_PATHS])],
        "uncommitted": [*map(redact, _uncommitted(project)[:_MAX_PATHS])],
    }
    store(project, summary)


def _records(project: Project, session: str, path: str) -> list[Record]:
    records: list[Record] = []
    for segment in Rollout(path).segments()[-2:] if is_revert(path) else [Segment(path, None)]:
        rollout, end = Rollout(segment.path), segment.stop or os.path.getsize(segment.path)
        records += rollout.read(stop=min(_HEAD_BYTES, end))
        records += rollout.read(max(rollout.offset, end - _TAIL_BYTES), end)
    pauses = Pauses(NAME)
    records = [
        r for r in records if r.time and not pauses.covers(project, _seconds(r.time), r.turn)
    ]
    starts = {record.turn: _seconds(record.time) for record in reversed(records)}
    hidden = {
        turn
        for turn, start in starts.items()
        if erasure.is_forgotten(session, turn) or erasure.is_excluded(project, start)
    }
    return [record for record in records if record.turn not in hidden]


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _uncommitted(project: Project) -> list[str]:
    status = git.ask(project.root, "status", "--porcelain", "--no-renames", "-z", timeout=1) or ""
    names = status.encode(errors="surrogateescape").decode(errors="replace")
    return [entry[3:] for entry in names.split("\0") if entry]
