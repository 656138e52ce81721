"""Which commands failed with which errors, as hashes, and when they passed again."""

from __future__ import annotations

from ..text import text_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import Store


def note_failure(store: Store, session: str, command: str, errors: list[str], at: float) -> None:
    store.db.executemany(
        "INSERT INTO failures VALUES (?, ?, ?, ?, NULL) ON CONFLICT (session, command, error)"
        " DO UPDATE SET time = max(time, excluded.time) WHERE fixed IS NULL",
        [(session, text_hash(command), text_hash(error), at) for error in errors],
    )


def note_success(store: Store, session: str, command: str, at: float) -> None:
    store.db.execute(
        "UPDATE failures SET fixed = ?3 WHERE session = ?1 AND command = ?2 AND fixed IS NULL"
        " AND time <= ?3",
        (session, text_hash(command), at),
    )


def failures_with(store: Store, project: str, error: str) -> list[tuple[str, float, float | None]]:
    """The session, time and end of the project's latest failures with this error, fixed first."""
    return store.db.execute(
        "SELECT session, time, fixed FROM failures JOIN sessions ON id = session AND project = ?"
        " WHERE error = ? ORDER BY fixed IS NULL, time DESC LIMIT 10",
        (project, text_hash(error)),
    ).fetchall()
