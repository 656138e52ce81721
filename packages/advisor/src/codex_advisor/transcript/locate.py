"""Find the rollout of the turn that is asking, and wait for Codex to finish writing it."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass
from typing import Any

from .._hookline.core import dirs
from .._hookline.core.rollout import Rollout, find_live
from .._hookline.core.rollout.fields import string, table
from .._hookline.core.rollout.lines import parse, read_lines
from ..failures import Code, Failure
from .index import Entry, Index

PATIENCE_SECONDS = 1.5


@dataclass(frozen=True)
class Caller:
    """Who is asking, from the `_meta` that Codex, not the model, puts on the call."""

    thread: str
    session: str = ""
    turn: str = ""
    item: str = ""
    call: str = ""
    model: str = ""
    effort: str | None = None

    @classmethod
    def from_meta(cls, meta: dict[str, Any]) -> Caller:
        turn = meta.get("x-codex-turn-metadata")
        turn = parse(turn.encode()) if isinstance(turn, str) else table(turn)
        thread = string(meta.get("threadId") or turn.get("thread_id"))
        return cls(
            thread=thread,
            session=string(meta.get("sessionId") or turn.get("session_id")) or thread,
            turn=string(turn.get("turn_id")),
            item=string(meta.get("itemId")),
            call=string(meta.get("callId")),
            model=string(turn.get("model")),
            effort=string(turn.get("reasoning_effort")) or None,
        )


def session_root() -> str:
    return os.environ.get("CODEX_ADVISOR_SESSION_ROOT") or dirs.codex_home()


def open_index(caller: Caller) -> Index:
    """Index the caller's thread, once its turn and its call have reached the disk."""
    index = None
    give_up = None
    while True:
        index = _refreshed(index, caller.thread)
        if index and _has_turn(index, caller) and (not caller.item or in_flight(index, caller)):
            return index
        give_up = give_up or time.monotonic() + PATIENCE_SECONDS
        if time.monotonic() > give_up:
            return _checked(index, caller)
        time.sleep(0.05)


def in_flight(index: Index, caller: Caller) -> Entry | None:
    """The call being answered now. In code mode, that is the whole cell."""
    for call_id, entry in index.open_calls.items():
        if call_id == caller.call or (caller.item and table(entry.item).get("id") == caller.item):
            return entry
    if caller.turn and not caller.item:
        return next(reversed(index.open_calls.values()), None)
    return None


def _has_turn(index: Index, caller: Caller) -> bool:
    return not caller.turn or caller.turn in index.turns


def _checked(index: Index | None, caller: Caller) -> Index:
    if index is None:
        raise Failure(
            Code.ROLLOUT_MISSING,
            f"No rollout of thread {caller.thread} is under {session_root()}. A session run with"
            " --ephemeral has none; otherwise run `codex-advisor doctor`.",
        )
    if not _has_turn(index, caller):
        raise Failure(
            Code.TURN_MISSING,
            f"Turn {caller.turn} has not reached {index.rollout.path}. Call the advisor again"
            " after the next step.",
        )
    return index


def _refreshed(index: Index | None, thread: str) -> Index | None:
    try:
        path = _find(thread)
        if path is None:
            return None
        if index is None or index.rollout.path != path:
            rollout = Rollout(path)
            if not rollout.thread.id:
                return None
            _verify_thread(rollout, thread)
            index = Index(rollout)
        index.update()
    except OSError:
        return None
    return index


def _verify_thread(rollout: Rollout, thread: str) -> None:
    if rollout.thread.id != thread:
        raise Failure(
            Code.THREAD_MISMATCH,
            f"{rollout.path} belongs to thread {rollout.thread.id}, not to {thread}."
            " Unset the CODEX_ADVISOR_SESSION_* variables.",
        )


def _find(thread: str) -> str | None:
    if template := os.environ.get("CODEX_ADVISOR_SESSION_FILE"):
        return template.replace("%THREAD_ID%", thread)
    return _listed(thread) or find_live(session_root(), thread)


def _listed(thread: str) -> str | None:
    """The thread's last entry in a JSON Lines file of `{"id": ..., "path": ...}`."""
    listing = os.environ.get("CODEX_ADVISOR_SESSION_INDEX")
    if not listing or not os.path.isfile(listing):
        return None
    found = ""
    for _, _, line in read_lines(listing):
        entry = parse(line)
        if thread in (entry.get("id"), entry.get("thread_id")):
            found = string(entry.get("path") or entry.get("rollout_path")) or found
    return os.path.join(os.path.dirname(listing), found) if found else None
