"""Turns, calls and their changes as people read them, with secrets masked."""

from __future__ import annotations

import json
import os

from .. import NAME
from .._hookline.core import erasure, files, known_secrets
from .._hookline.core.errors import HooklineError
from .._hookline.core.pause import Pauses
from .._hookline.core.redaction import redact
from ..text import excerpt
from .journal import AGENT, OPEN, OUTSIDE
from .versions import GAPS, Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Row
    from typing import Any

    from .._hookline.core.events import ToolEvent
    from .._hookline.core.project import Project
    from .journal import Journal
    from .store import Store

_KEPT_CHARACTERS = 200
_ROLLOUT_BYTES = 4_000_000
_HAS_CHANGES = "id IN (SELECT turn FROM calls WHERE id IN (SELECT call FROM changes))"


def turns(journal: Journal, project: Project, limit: int) -> list[dict[str, Any]]:
    """The turns that changed files, newest first."""
    journal.catch_up(is_late=True)
    query = f"SELECT id FROM turns WHERE worktree = ? AND kind = ? AND {_HAS_CHANGES}"
    rows = journal.store.tuples(
        f"{query} ORDER BY id DESC LIMIT ?", journal.worktree.id, AGENT, limit
    )
    return described(journal, project, [turn for (turn,) in rows])


def described(journal: Journal, project: Project, ids: Iterable[int]) -> list[dict[str, Any]]:
    keep_prompts(journal, project)
    rows = [journal.store.run("SELECT * FROM turns WHERE id = ?", one).fetchone() for one in ids]
    return [_turn(journal.store, project, row) for row in rows]


def changes_of(journal: Journal, turn: int, number: int | None) -> list[Change]:
    """What a turn or one of its calls changed in all. Without a turn, the latest."""
    journal.catch_up(is_late=True)
    store, worktree = journal.store, journal.worktree.id
    latest = f"SELECT max(id) FROM turns WHERE worktree = ? AND kind = ? AND {_HAS_CHANGES}"
    rows = store.run(
        "SELECT changes.* FROM changes JOIN calls ON calls.id = changes.call"
        " JOIN turns ON turns.id = calls.turn WHERE worktree = ?1 AND turns.id = ?2"
        " AND (number = ?3 OR ?3 IS NULL AND traits != ?4) ORDER BY changes.id",
        *(worktree, turn or store.value(latest, worktree, AGENT), number, OUTSIDE),
    ).fetchall()
    if not rows:
        raise HooklineError("No such turn or call changed files here. See `safety-gate history`.")
    return _net(rows)


def brief_command(event: ToolEvent) -> str:
    """Empty where the user has asked for the project or the session to leave no words behind."""
    if not event.transcript_path or _is_private(event.project, event.session_id, event.turn_id):
        return ""
    known_secrets.learn_from(event)
    return excerpt(event.command or "", _KEPT_CHARACTERS)


def keep_prompts(journal: Journal, project: Project) -> None:
    """Take each turn's prompt from its rollout, once."""
    query = f"SELECT * FROM turns WHERE worktree = ? AND prompt IS NULL AND {_HAS_CHANGES}"
    for turn in journal.store.run(query, journal.worktree.id).fetchall():
        if turn["turn"] or turn["state"] != OPEN:
            prompt = _prompt_of(turn, project)
            journal.store.run("UPDATE turns SET prompt = ? WHERE id = ?", prompt, turn["id"])


def erase(store: Store, wanted: erasure.Erasure) -> int:
    """Drop the words of the turns that are to be forgotten. They can still be undone."""
    from .._hookline.core.project import find_project

    rows = store.run("SELECT turns.*, root FROM turns JOIN worktrees ON worktrees.id = worktree")
    covered: dict[bytes, bool] = {}
    count = 0
    for turn in rows.fetchall():
        if turn["root"] not in covered:
            covered[turn["root"]] = wanted.covers(find_project(os.fsdecode(turn["root"])))
        commands = store.tuples("SELECT command FROM calls WHERE turn = ?", turn["id"])
        texts = [turn["prompt"] or "", *(command for (command,) in commands)]
        is_named = turn["session"] in wanted.sessions or turn["turn"] in wanted.turns
        is_quoted = wanted.everything or any(map(wanted.quotes, texts))
        if is_named or (covered[turn["root"]] and is_quoted):
            store.run("UPDATE turns SET prompt = '' WHERE id = ?", turn["id"])
            store.run("UPDATE calls SET command = '' WHERE turn = ?", turn["id"])
            count += any(texts)
    return count


def _turn(store: Store, project: Project, turn: Row) -> dict[str, Any]:
    is_private = _is_private(project, turn["session"], turn["turn"], turn["time"])
    calls, own_rows = [], []
    gaps: dict[str, str] = {}
    for call in store.run("SELECT * FROM calls WHERE turn = ?", turn["id"]).fetchall():
        rows = store.run("SELECT * FROM changes WHERE call = ? ORDER BY id", call["id"]).fetchall()
        gaps |= {p: GAPS[gap] for p, gap in json.loads(call["gaps"]).items() if gap != "repository"}
        is_outside = call["traits"] == OUTSIDE
        own_rows += [] if is_outside else rows
        if rows:
            calls.append(
                {
                    "id": f"{turn['id']}.{call['number']}",
                    "time": files.timestamp(call["time"]),
                    "command": "" if is_private else redact(call["command"]),
                    "outside_calls": is_outside,
                    "files": _files(rows),
                }
            )
    return {
        "id": str(turn["id"]),
        "time": files.timestamp(turn["time"]),
        "session": turn["session"],
        "prompt": "" if is_private else redact(turn["prompt"] or ""),
        "undone": bool(own_rows) and all(row["undone_by"] for row in own_rows),
        "files": _files(sorted(own_rows, key=lambda row: row["id"])),
        "not_saved": gaps,
        "calls": calls,
    }


def _files(rows: Iterable[Row]) -> list[dict[str, str]]:
    return [
        {"path": shown(change), "change": change.kind} for change in without_folders(_net(rows))
    ]


def shown(change: Change) -> str:
    is_folder = not change.before.is_file and not change.after.is_file
    return os.fsencode(change.path).decode(errors="backslashreplace") + "/" * is_folder


def without_folders(changes: list[Change]) -> list[Change]:
    """A folder that comes or goes with its files goes without saying."""
    parents = {change.path.rpartition("/")[0] for change in changes}
    return [one for one in changes if one.path not in parents or (one.before and one.after)]


def _net(rows: Iterable[Row]) -> list[Change]:
    changes: dict[bytes, Change] = {}
    for row in rows:
        before = changes[row["path"]].before if row["path"] in changes else row["before"]
        changes[row["path"]] = Change(os.fsdecode(row["path"]), before, row["after"])
    return [change for _, change in sorted(changes.items()) if change.before != change.after]


def _prompt_of(turn: Row, project: Project) -> str:
    from .._hookline.core.rollout import Rollout, UserText

    path = os.fsdecode(turn["rollout"])
    if not os.path.isfile(path) or _is_private(
        project, turn["session"], turn["turn"], turn["time"]
    ):
        return ""
    records = Rollout(path).read(max(0, turn["offset"] - _ROLLOUT_BYTES), turn["offset"])
    typed = [
        one.text for one in records if isinstance(one, UserText) and one.turn in ("", turn["turn"])
    ]
    known_secrets.learn(project, path)
    return excerpt(typed[-1], _KEPT_CHARACTERS) if typed else ""


def _is_private(project: Project, session: str, turn: str, moment: float | None = None) -> bool:
    try:
        is_paused = Pauses(NAME).covers(project, moment, turn)
    except HooklineError:
        return True
    return is_paused or erasure.is_excluded(project, moment) or erasure.is_forgotten(session, turn)
