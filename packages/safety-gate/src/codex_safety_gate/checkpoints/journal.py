"""Turns and calls, and whose each change is.

A change that a scan finds belongs to a call that is running and may touch that path. With no such
call it is the user's: undo leaves it alone, and the file is no longer the session's own.
"""

from __future__ import annotations

import json
import os
import time

from ..policy import names
from .scan import Worktree
from .scope import DETACHES, EVERYTHING, IMPORTS, KEEPS, OPAQUE
from .versions import Change, Version, ancestors, outermost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Sequence
    from sqlite3 import Row


# Kinds of turn.
AGENT, UNDO = "agent", "undo"
# States of a turn. One that was LEFT_RUNNING has ended with a program still at work.
OPEN, ENDED, LEFT_RUNNING = "open", "ended", "left running"
# States of a call. One in the BACKGROUND has returned, and may have left a process behind.
RUNNING, BACKGROUND, DONE = "running", "background", "done"
# The trait of what is no call at all: the changes between the calls of a turn.
OUTSIDE = "outside"
# Who has not yet heard of a loss.
USER, MODEL = 1, 2

_MAX_GAPS = 20
_ABANDONED_SECONDS = 15 * 60
_OPEN_CALLS = """
SELECT calls.*, session, turns.turn AS turn_key FROM calls JOIN turns ON turns.id = calls.turn
WHERE calls.state != 'done' AND worktree = ?"""


class Caller:
    """Codex's ids for a call. A subagent has turns of its own, and its work joins its parent's."""

    def __init__(self, session: str, turn: str, thread: str, call: str, rollout: str = "") -> None:
        self.session = session
        self.thread = thread
        self.call = call
        is_root = thread == session
        self.turn = turn if is_root else ""
        self.rollout = rollout if is_root else ""


class _Reach:
    """Some paths, all that is below them, and the folders around them."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = set(paths)
        self._around = {folder for path in paths for folder in ancestors(path)}

    def __contains__(self, path: str) -> bool:
        return path in self._around or not self._paths.isdisjoint(
            [EVERYTHING, path, *ancestors(path)]
        )


class Journal:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self.store = worktree.store

    def begin_call(
        self, caller: Caller, command: str, paths: Sequence[str], traits: Sequence[str] = ()
    ) -> dict[str, str]:
        """Take a checkpoint, and say what it could not hold."""
        self.end_earlier_turns(caller)
        self.sync(paths)
        gaps = self.worktree.gaps(paths)
        is_known = any(_is_call(row, caller) for row in self.open_calls())
        if not is_known:  # A hook that is registered twice sees each call twice.
            call = self.add_call(self._turn_of(caller), RUNNING, command, paths, traits, caller)
            sample = json.dumps(dict(list(gaps.items())[:_MAX_GAPS]))
            self.store.run("UPDATE calls SET gaps = ? WHERE id = ?", sample, call)
        self.store.make_room(self.worktree.id)
        return gaps

    def end_call(self, caller: Caller, describe: Callable[[], str] = str) -> None:
        """`describe` gives the command line, which is kept only if the call changed something."""
        calls = self.open_calls()
        call = next((row for row in calls if _is_call(row, caller)), None)
        if call is None:
            return
        self.sync(json.loads(call["paths"]), finishing=call["id"])
        has_changes = self.store.value("SELECT 1 FROM changes WHERE call = ?", call["id"])
        command = (has_changes and describe()) or call["command"]
        state = BACKGROUND if DETACHES in call["traits"] else DONE
        self.store.run(
            "UPDATE calls SET state = ?, command = ? WHERE id = ?", state, command, call["id"]
        )
        # Codex reports no end for a patch that failed, or for the shell call that held a patch.
        for row in calls:
            is_twin = (row["thread"], row["paths"]) == (call["thread"], call["paths"])
            if is_twin and row["id"] < call["id"] and not _is_opaque(row):
                self.store.run("UPDATE calls SET state = ? WHERE id = ?", DONE, row["id"])
        self.store.make_room(self.worktree.id)

    def end_turn(self, session: str, *, stopped: bool) -> None:
        """Unless it `stopped` just now, what has changed since may as well be the user's doing."""
        for turn in self._open_turns():
            if turn["session"] == session:
                self._end(turn["id"], stopped=stopped)

    def end_earlier_turns(self, caller: Caller) -> None:
        """A session's next turn ends its last one. Another's turn ends once it has gone quiet."""
        for turn in self._open_turns():
            if turn["session"] == caller.session:
                is_over = bool(caller.turn) and turn["turn"] not in ("", caller.turn)
            else:
                last = self.store.value("SELECT max(time) FROM calls WHERE turn = ?", turn["id"])
                is_over = time.time() - (last or 0) > _ABANDONED_SECONDS
            if is_over:
                self._end(turn["id"], stopped=False)

    def catch_up(self, more: Sequence[str] = (), *, is_late: bool = False) -> None:
        """Record what the calls that have not reported their end have changed so far."""
        paths = {path for row in self.open_calls() for path in json.loads(row["paths"])}
        if paths := paths.union(more):
            self.sync(outermost(paths), is_late=is_late)

    def sync(self, paths: Sequence[str], *, finishing: int = 0, is_late: bool = False) -> None:
        """Scan, and give each change to its call. One found `is_late` is nobody's own work."""
        changes = self.worktree.scan(paths)
        if not changes:
            return
        calls = [(row, _Reach(json.loads(row["paths"]))) for row in self.open_calls()]
        # The likeliest maker is a call that names the path, then the one that is just ending.
        calls.sort(
            key=lambda pair: (_is_opaque(pair[0]), pair[0]["id"] != finishing, -pair[0]["id"])
        )
        by_call: dict[Row | None, list[Change]] = {}
        for change in changes:
            maker = next((row for row, reach in calls if change.path in reach), None)
            by_call.setdefault(maker, []).append(change)
        sessions = {row["session"] for row, _ in calls if _is_opaque(row)}
        for call, group in by_call.items():
            if call is None:
                self._record_outside(group)
                continue
            is_contested = _is_opaque(call) and len(sessions) > 1
            self._record(call, group, is_late or is_contested or call["state"] == BACKGROUND)

    def name_turn(self, caller: Caller) -> None:
        """A turn that a subagent's call began gets its id from the parent's next event."""
        offset = os.path.getsize(caller.rollout) if os.path.isfile(caller.rollout) else 0
        self.store.run(
            "UPDATE turns SET turn = ?, rollout = ?, offset = ?"
            " WHERE state = 'open' AND session = ? AND turn = ''",
            *(caller.turn, os.fsencode(caller.rollout), offset, caller.session),
        )

    def own_files(self, session: str, paths: Sequence[str]) -> list[str]:
        """The files whose every unsaved change this session made, and whose bytes are held."""

        def recorded() -> list[str]:
            columns, condition = "path, version, owner", "owner != ''"
            rows = [row for path in paths for row in self.worktree.below(path, columns, condition)]
            held = [
                name for name, text, owner in rows if owner == session and Version(text).content
            ]
            return [*map(os.fsdecode, held)]

        self.catch_up()
        # Only these can be the session's, and the rest of a large folder need not be read.
        self.sync(recorded())
        return recorded()

    def open_calls(self) -> list[Row]:
        return self.store.run(_OPEN_CALLS, self.worktree.id).fetchall()

    def add_turn(self, kind: str, state: str, session: str = "") -> int:
        row = self.worktree.id, kind, session, time.time(), state
        insert = "INSERT INTO turns (worktree, kind, session, turn, time, state)"
        return self.store.run(f"{insert} VALUES (?, ?, ?, '', ?, ?)", *row).lastrowid or 0

    def add_call(
        self,
        turn: int,
        state: str,
        command: str = "",
        paths: Sequence[str] = (),
        traits: Sequence[str] = (),
        caller: Caller | None = None,
    ) -> int:
        ids = (caller.call, caller.thread) if caller else ("", "")
        described = command, json.dumps(paths), " ".join(traits)
        cursor = self.store.run(
            "INSERT INTO calls (turn, number, call, thread, time, state, command, paths, traits,"
            " heads) SELECT ?1, coalesce(max(number), 0) + 1, ?, ?, ?, ?, ?, ?, ?, ?"
            " FROM calls WHERE turn = ?1",
            *(turn, *ids, time.time(), state, *described),
            json.dumps(self.worktree.repositories.heads()),
        )
        return cursor.lastrowid or 0

    def add_changes(
        self,
        call: int,
        changes: Sequence[Change],
        users_paths: Container[str] = (),
        losses: Container[str] = (),
    ) -> None:
        """`users_paths` held the user's unsaved work, and `losses` are still to be told."""
        rows = []
        for one in changes:
            flags = one.path in users_paths, USER | MODEL if one.path in losses else 0
            rows.append((call, os.fsencode(one.path), one.before, one.after, *flags))
        insert = "INSERT INTO changes (call, path, before, after, was_users, untold)"
        self.store.run_many(f"{insert} VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _open_turns(self) -> list[Row]:
        query = "SELECT * FROM turns WHERE state = 'open' AND worktree = ?"
        return self.store.run(query, self.worktree.id).fetchall()

    def _turn_of(self, caller: Caller) -> int:
        mine = [row["id"] for row in self._open_turns() if row["session"] == caller.session]
        turn: int = mine[0] if mine else self.add_turn(AGENT, OPEN, caller.session)
        self.name_turn(caller)
        return turn

    def _end(self, turn: int, *, stopped: bool) -> None:
        self.catch_up(self._opaque_paths(turn), is_late=not stopped)
        unfinished = [row for row in self.open_calls() if row["turn"] == turn]
        for row in unfinished:
            # A subagent may work on after its parent's turn, and reports its own end.
            is_subagent = row["thread"] != row["session"] and row["state"] == RUNNING
            if not (stopped and is_subagent and _is_opaque(row)):
                self.store.run("UPDATE calls SET state = ? WHERE id = ?", DONE, row["id"])
        self.store.run(
            "UPDATE turns SET state = ?, is_inexact = is_inexact OR ? WHERE id = ?",
            *(LEFT_RUNNING if any(map(_is_opaque, unfinished)) else ENDED, not stopped, turn),
        )
        self._tidy()

    def _tidy(self) -> None:
        self.store.run(
            "UPDATE calls SET state = ? WHERE state != 'done' AND time < ?"
            " AND turn IN (SELECT id FROM turns WHERE state != 'open')",
            *(DONE, time.time() - _ABANDONED_SECONDS),
        )
        if not self.open_calls():
            query = "DELETE FROM files WHERE worktree = ? AND version = ''"
            self.store.run(query, self.worktree.id)

    def _opaque_paths(self, turn: int) -> list[str]:
        query = "SELECT DISTINCT paths FROM calls WHERE turn = ? AND instr(traits, ?)"
        return [
            path for (row,) in self.store.tuples(query, turn, OPAQUE) for path in json.loads(row)
        ]

    def _record_outside(self, changes: list[Change]) -> None:
        """A process that a call left behind looks just like the user, so keep a way back."""
        self.worktree.set_owners({change.path: "" for change in changes})
        latest = self.store.run(
            "SELECT id, state FROM turns WHERE worktree = ? AND kind = ? ORDER BY id DESC",
            *(self.worktree.id, AGENT),
        ).fetchone()
        if latest and latest["state"] != ENDED and self._opaque_paths(latest["id"]):
            self.add_changes(self.add_call(latest["id"], DONE, traits=[OUTSIDE]), changes)

    def _record(self, call: Row, changes: list[Change], is_inexact: bool) -> None:
        session, worktree = call["session"], self.worktree
        heads = json.loads(call["heads"])
        others = [one for one in changes if one.before.is_file and one.owner != session]
        committed = self._committed({one.path: one.before for one in others}, heads)
        users = [one for one in others if one.path not in committed]
        users_paths = {one.path for one in users}
        may_own = not is_inexact and IMPORTS not in call["traits"]
        own = self._still_own(changes, users) - users_paths if may_own else set()
        worktree.set_owners({one.path: session if one.path in own else "" for one in changes})
        losses = () if KEEPS in call["traits"] else self._losses(call, changes, users, committed)
        self.add_changes(call["id"], changes, users_paths, losses)
        if is_inexact:
            self.store.run("UPDATE turns SET is_inexact = 1 WHERE id = ?", call["turn"])

    def _still_own(self, changes: list[Change], users: list[Change]) -> set[str]:
        """The changed paths that cannot be the user's work under another name."""
        arrived = {one.after.content for one in changes}
        gone = [one for one in users if not one.after.is_file and not _is_litter(one.path)]
        # A file that was moved and edited in one call could be any of the changed ones.
        if any(not one.before.content or one.before.content not in arrived for one in gone):
            return {one.path for one in changes if one.owner and one.before.is_file}
        theirs = {one.before.content for one in users if one.before.size}
        return {
            one.path
            for one in changes
            if one.after.content not in theirs and not self._was_users(one.after)
        }

    def _was_users(self, version: Version) -> bool:
        """Whether these bytes were the user's work earlier, at whatever path."""
        query = "SELECT 1 FROM changes WHERE was_users AND substr(before, -40) = ?"
        return bool(version.size and version.content and self.store.value(query, version.content))

    def _losses(
        self, call: Row, changes: list[Change], users: list[Change], committed: set[str]
    ) -> set[str]:
        """The work that the session did not make and that is gone, unless it was only moved."""
        lost = [one for one in users if one.destroys]
        rewritten = {one.path: one.after for one in users if one.after.size}
        reverted = self._committed(rewritten, {})
        lost += [one for one in users if one.path in reverted]
        # Deleting a committed file by name is ordinary work, and so is a change of branch.
        if _is_opaque(call):
            gone = [one for one in changes if one.path in committed and one.destroys]
            tracked = self._committed({one.path: one.before for one in gone}, {})
            lost += [one for one in gone if one.path in tracked]
        arrived = {one.after.content for one in changes} - {""}
        gone = [one for one in lost if one.before.content not in arrived]
        return {one.path for one in gone if not _is_litter(one.path)}

    def _committed(self, versions: dict[str, Version], heads: dict[str, str]) -> set[str]:
        """The paths whose version is the committed one, now or at the commit in `heads`."""
        found = set()
        for repository, paths in self.worktree.repositories.grouped(versions).items():
            if repository is None:
                continue
            for commit in {repository.head, heads.get(repository.prefix, "")}:
                for path, content in repository.committed(commit, paths).items():
                    version = versions[path]
                    if content == version.content or content in self.worktree.ids_of(version):
                        found.add(path)
        return found


def _is_litter(path: str) -> bool:
    return names.is_scratch(path.replace("/", os.sep))


def _is_call(row: Row, caller: Caller) -> bool:
    is_same = (row["session"], row["call"]) == (caller.session, caller.call)
    return is_same and row["state"] == RUNNING


def _is_opaque(call: Row) -> bool:
    return OPAQUE in call["traits"]
