"""Prompts with their final answers, and the versions of the files that an answer rests on."""

from __future__ import annotations

from ..model import ASSISTANT, TOOL, USER
from . import rowids
from .schema import SOURCE_MIGRATIONS
from .sessions import session_range

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record
    from . import Store

    # Records by rowid, in order.
    Exchange = dict[int, Record]

# The most messages in one turn.
_REACH = 200
_MAX_CALLS = 100
# A subagent's message and the user's answer to a question each stand alone.
_MAIN_THREAD = (
    "ifnull(json_extract(details, '$.subagent'), json_extract(details, '$.choice')) IS NULL"
)


def exchange_at(store: Store, rowid: int, record: Record) -> Exchange:
    """A prompt makes little sense without its answer. A remark on the way stands for both."""
    is_remark = record.details.get("final") is False
    if {"subagent", "choice"} & record.details.keys() or record.role not in (USER, ASSISTANT):
        return {} if is_remark else {rowid: record}
    prompt = {rowid: record} if record.role == USER else _find(store, USER, rowid, -_REACH)
    if record.role == ASSISTANT and not is_remark:
        return prompt | {rowid: record}
    end = min(_find(store, USER, rowid, _REACH), default=rowid + _REACH)
    return prompt | _find(store, ASSISTANT, end, rowid - end)


def next_exchange(store: Store, exchange: Exchange) -> Exchange:
    """In the same thread. Empty after the last."""
    rowid = max(exchange)
    if rowids.kind_of(rowid) != rowids.MESSAGES or exchange[rowid].details.get("subagent"):
        return {}
    return next((exchange_at(store, *e) for e in _find(store, USER, rowid, _REACH).items()), {})


def last_exchange(store: Store, project: str, session: str) -> Exchange:
    first, last = session_range(store, project, session, rowids.MESSAGES)
    prompt = _find(store, USER, last, first - last)
    return next((exchange_at(store, *each) for each in prompt.items()), {})


def tool_calls_of(store: Store, record: Record) -> list[Record]:
    """Those of the record's turn, latest first, if it is the session's last."""
    block = session_range(store, record.project, record.session, rowids.TOOLS)
    calls = store.select(f"slot BETWEEN ? AND ? ORDER BY slot DESC LIMIT {_MAX_CALLS}", *block)
    return [call for _, call in calls if call.role == TOOL and call.turn == record.turn]


def file_versions(store: Store, rowid: int) -> dict[str, str]:
    """A checksum for each path, as of the end of the record's turn."""
    if not store.version("sources"):
        return {}
    return dict(store.db.execute("SELECT path, version FROM sources WHERE slot = ?", (rowid,)))


def save_file_versions(store: Store, rowid: int, versions: dict[str, str]) -> None:
    with store.transaction():
        store.migrate("sources", SOURCE_MIGRATIONS)
        store.db.executemany(
            "INSERT OR IGNORE INTO sources SELECT slot, ?, ? FROM records WHERE slot = ?",
            [(path, version, rowid) for path, version in versions.items()],
        )


def _find(store: Store, role: str, start: int, reach: int) -> Exchange:
    """The nearest message of a role after `start`, or with a negative reach before it."""
    bounds = (start + 1, start + reach) if reach > 0 else (start + reach, start - 1)
    clause = (
        f"slot BETWEEN ? AND ? AND role = ? AND json_extract(details, '$.final') IS NOT 0"
        f" AND {_MAIN_THREAD} ORDER BY slot {'ASC' if reach > 0 else 'DESC'} LIMIT 1"
    )
    return dict(store.select(clause, *bounds, role))
