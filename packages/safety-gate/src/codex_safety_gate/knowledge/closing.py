"""Closing a session: a handoff built from its rollout, the worklog and git, with no model."""

from __future__ import annotations

import os
from datetime import datetime

from .._hookline.core import erasure, git, known_secrets
from .._hookline.core.pause import Pauses
from .._hookline.core.project import Project
from .._hookline.core.redaction import redact
from .._hookline.core.rollout import Answer, Record, Rollout, ShellCall, UserText
from . import handoff, sessions
from .entry import one_line
from .worklog import Worklog

# Codex gives SessionEnd 3 s, so of a long rollout only the two ends are read.
_HEAD_BYTES = 1_000_000
_TAIL_BYTES = 4_000_000
_MAX_PATHS = 500


def close(project: Project, session: str, rollout: str, *, ended: bool) -> None:
    try:
        if os.path.exists(rollout) and not erasure.is_excluded(project):
            known_secrets.learn(project, rollout)
            _leave_handoff(project, session, _records(project, session, rollout), ended=ended)
        Worklog(project).add("ended" if ended else "closed by the next session", session)
    finally:
        # Left open, a session that we cannot read would fail the start of every later one.
        sessions.mark_closed(project, session)


def _leave_handoff(project: Project, session: str, records: list[Record], *, ended: bool) -> None:
    """A session in which the user typed nothing leaves none."""
    prompts = [record.text for record in records if isinstance(record, UserText)]
    if not prompts:
        return
    answers = [record.text for record in records if isinstance(record, Answer)]
    calls = [record for record in records if isinstance(record, ShellCall)]
    summary = {
        "session": session,
        "project": project.id,
        "time": records[-1].time,
        "ended": ended,
        "branch": project.branch,
        "prompts": [_brief(text, 300) for text in [prompts[0], *prompts[1:][-2:]]],
        "answer": _brief(answers[-1], 700) if answers else "",
        "commands": [f"`{_brief(c.command, 120)}` exit {c.exit_code}" for c in calls[-3:]],
        "edited": [*map(redact, Worklog(project).edited_by(session)[:_MAX_PATHS])],
        "uncommitted": [*map(redact, _uncommitted(project)[:_MAX_PATHS])],
    }
    handoff.store(project, summary)


def _records(project: Project, session: str, path: str) -> list[Record]:
    rollout = Rollout(path)
    records = list(rollout.read(stop=_HEAD_BYTES))
    records += rollout.read(max(rollout.offset, os.path.getsize(path) - _TAIL_BYTES))
    pauses = Pauses("safety-gate")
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


def _brief(text: str, limit: int) -> str:
    # Far more is masked than is kept, so the cut cannot part a secret from what gives it away.
    return one_line(redact(text[:100_000]), limit)


def _uncommitted(project: Project) -> list[str]:
    status = git.ask(project.root, "status", "--porcelain", "--no-renames", "-z", timeout=1) or ""
    names = status.encode(errors="surrogateescape").decode(errors="replace")
    return [entry[3:] for entry in names.split("\0") if entry]
