"""A project's sessions, and the exchanges in them."""

from __future__ import annotations

from ..model import ASSISTANT, USER
from . import rowids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..model import Record
    from . import Store

_TITLE = 100
_REMARKS = 30


def list_sessions(store: Store, project: str, limit: int) -> list[dict[str, Any]]:
    """The latest first. `ended` is None until Codex has ended the session."""
    rows = store.db.execute(
        "SELECT session, min(time), max(time), count(*), sum(role = 'user'), ended"
        " FROM records JOIN sessions ON sessions.id = session AND sessions.project = ?"
        " WHERE slot BETWEEN ? AND ? GROUP BY session ORDER BY max(time) DESC LIMIT ?",
        (project, *rowids.project_range(store.project_number(project)), limit),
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


def exchange(store: Store, rowid: int, record: Record) -> list[Record]:
    """A prompt with its final answer: either makes little sense without the other."""
    is_aside = record.details.get("subagent") or record.details.get("final") is False
    if is_aside or rowids.kind_of(rowid) != rowids.MESSAGES:
        return [record]
    if record.role == USER:
        answer = _nearest(store, rowid + 1, rowid + _REMARKS, "ASC")
        return [record, answer] if answer and answer.role == ASSISTANT else [record]
    prompt = _nearest(store, rowid - _REMARKS, rowid - 1, "DESC")
    return [prompt, record] if prompt and prompt.role == USER else [record]


def _nearest(store: Store, first: int, last: int, order: str) -> Record | None:
    clause = (
        "slot BETWEEN ? AND ? AND json_extract(details, '$.final') IS NOT 0"
        f" AND json_extract(details, '$.subagent') IS NULL ORDER BY slot {order} LIMIT 1"
    )
    return next(iter(dict(store.select(clause, first, last)).values()), None)


def _first(store: Store, project: str, session: str, role: str, order: str) -> Record | None:
    number = store.scalar(
        "SELECT number FROM sessions WHERE project = ? AND id = ?", project, session
    )
    block = rowids.block_range(store.project_number(project), rowids.MESSAGES, number)
    clause = f"slot BETWEEN ? AND ? AND role = ? ORDER BY slot {order} LIMIT 1"
    return next(iter(dict(store.select(clause, *block, role)).values()), None)
