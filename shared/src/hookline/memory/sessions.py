"""A project's sessions, summed up."""

from __future__ import annotations

from . import slots
from .records import ASSISTANT, USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .records import Record
    from .store import Store

_TITLE = 100


def list_sessions(store: Store, project: str, limit: int) -> list[dict[str, Any]]:
    """The latest first. `ended` is None until Codex has ended the session."""
    rows = store.db.execute(
        "SELECT session, min(time), max(time), count(*), sum(role = 'user'), ended"
        " FROM records JOIN sessions ON sessions.id = session AND sessions.project = ?"
        " WHERE slot BETWEEN ? AND ? GROUP BY session ORDER BY max(time) DESC LIMIT ?",
        (project, *slots.project_range(store.project_number(project)), limit),
    ).fetchall()
    keys = ("id", "started", "updated", "records", "prompts", "ended")
    sessions = [dict(zip(keys, row, strict=True)) for row in rows]
    for session in sessions:
        opening = _first(store, project, session["id"], USER, "ASC")
        session["title"] = opening.text[:_TITLE] if opening else ""
        session["author"] = opening.author if opening else ""
        session["branch"] = opening.branch if opening else ""
    return sessions


def recent_work(store: Store, project: str, besides: str, limit: int) -> list[list[Record]]:
    """The first prompt and last answer of each of the latest other sessions."""
    rows = store.db.execute(
        "SELECT id FROM sessions WHERE project = ? AND id != ? ORDER BY number DESC LIMIT ?",
        (project, besides, 10 * limit),
    ).fetchall()
    work: list[list[Record]] = []
    for (id,) in rows:
        ends = (
            _first(store, project, id, USER, "ASC"),
            _first(store, project, id, ASSISTANT, "DESC"),
        )
        if any(ends):
            work.append([record for record in ends if record])
        if len(work) == limit:
            break
    return work


def _first(store: Store, project: str, session: str, role: str, order: str) -> Record | None:
    number = store.number(
        "SELECT number FROM sessions WHERE project = ? AND id = ?", project, session
    )
    block = slots.block_range(store.project_number(project), slots.TALK, number)
    clause = f"slot BETWEEN ? AND ? AND role = ? ORDER BY slot {order} LIMIT 1"
    return next(iter(dict(store.select(clause, *block, role)).values()), None)
