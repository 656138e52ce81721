"""A project's sessions, summed up."""

from __future__ import annotations

from ..model import USER
from . import rowids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..model import Record
    from . import Store

_TITLE = 100
# Imported times may have any zone, so their text does not sort.
_SECONDS = "((julianday(time) - 2440587.5) * 86400)"


def list_sessions(
    store: Store, project: str, limit: int, span: tuple[float, float] | None = None
) -> list[dict[str, Any]]:
    """The latest first. `ended` is None until Codex has ended the session."""
    rows = store.db.execute(
        "SELECT session, min(time), max(time), count(*), sum(role = 'user'), ended"
        " FROM records JOIN sessions ON sessions.id = session AND sessions.project = ?"
        " WHERE slot BETWEEN ? AND ? GROUP BY session"
        + (f" HAVING max({_SECONDS} BETWEEN ? AND ?)" if span else "")
        + " ORDER BY max(time) DESC LIMIT ?",
        (project, *store.range_of(project), *(span or ()), limit),
    ).fetchall()
    keys = ("id", "started", "updated", "records", "prompts", "ended")
    sessions = [dict(zip(keys, row, strict=True)) for row in rows]
    for session in sessions:
        opening = _first_prompt(store, project, session["id"])
        session["title"] = opening.text[:_TITLE] if opening else ""
        session["author"] = opening.author if opening else ""
        session["branch"] = opening.branch if opening else ""
    return sessions


def active_sessions(store: Store, project: str, branch: str, since: float) -> list[str]:
    """Those with a message since a Unix time: the branch's first, and then the latest."""
    blocks = map(rowids.block_of, rowids.kind_range(store.project_number(project), rowids.MESSAGES))
    bits = rowids.POSITION_BITS
    rows = store.db.execute(
        "SELECT session FROM sizes JOIN records ON slot = (SELECT max(slot) FROM records"
        f" WHERE slot BETWEEN block << {bits} AND ((block + 1) << {bits}) - 1)"
        f" WHERE block BETWEEN ? AND ? AND {_SECONDS} >= ? ORDER BY branch != ?, {_SECONDS} DESC",
        (*blocks, since, branch),
    )
    return [id for (id,) in rows]


def records_in(
    store: Store, project: str, session: str, kind: int, since: float = 0, until: float = 1e11
) -> Iterator[Record]:
    """A session's records of one kind, in order, between two Unix times."""
    clause = f"slot BETWEEN ? AND ? AND {_SECONDS} BETWEEN ? - 1 AND ? + 1 ORDER BY slot"
    found = store.select(clause, *session_range(store, project, session, kind), since, until)
    return (record for _, record in found if since <= record.moment <= until)


def _first_prompt(store: Store, project: str, session: str) -> Record | None:
    block = session_range(store, project, session, rowids.MESSAGES)
    clause = "slot BETWEEN ? AND ? AND role = ? ORDER BY slot LIMIT 1"
    return next(iter(dict(store.select(clause, *block, USER)).values()), None)


def session_range(store: Store, project: str, session: str, kind: int) -> tuple[int, int]:
    query = "SELECT number FROM sessions WHERE project = ? AND id = ?"
    number = store.scalar(query, project, session)
    return rowids.block_range(store.project_number(project), kind, number)
