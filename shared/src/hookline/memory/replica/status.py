"""What `status` and `doctor` say about the backend."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...core.errors import HooklineError
from ...core.extension import Check
from ...core.files import timestamp
from ...core.project import Project
from ..profile import Profile
from ..store import open_for_reading, store_path
from ..store.captures import Claims
from ..store.projects import stored_id
from .addresses import problem_with
from .backend import Replica
from .backoff import RECALL, SEND, Backoff
from .errors import BackendError
from .outbox import ASIDE, DROPPED, LEFT_OUT, Outbox

_REASONS_SHOWN = 5
_CHECK_TIMEOUT = 5


def rows(profile: Profile, project: Project) -> dict[str, object]:
    """`backend`, `backlog`, `set_aside` and `dropped` are always there. It makes no request."""
    backend = profile.backend()
    replica = backend if isinstance(backend, Replica) else None
    found: dict[str, object] = {
        "backend": replica.place if replica else "none (local only)",
        "backlog": 0,
        "set_aside": 0,
        "dropped": 0,
    }
    if doubt := profile.doubt():
        found |= {"backend": "unknown (nothing is sent)", "sending": doubt}
    elif replica and (problem := problem_with(replica.place)):
        found["sending"] = problem
    if not os.path.exists(store_path()):
        return found
    extra: dict[str, object] = {}
    try:
        with open_for_reading() as store:
            extra["awaiting_sync_all"] = replica and Claims(store, profile.name).count_unqueued(
                stored_id(store, project)
            )
            if store.version("outbox"):
                outbox = Outbox(store, profile.name, replica.target if replica else "")
                found |= _counts(outbox)
                extra |= _details(outbox)
    except HooklineError:  # The engine's own rows say what is wrong with the store.
        return {"backend": found["backend"]}
    return found | {name: value for name, value in extra.items() if value}


def checks(profile: Profile) -> Iterator[Check]:
    if doubt := profile.doubt():
        yield Check("Memories can be sent", fix=f"{doubt} Nothing is sent until that is fixed.")
        return
    replica = profile.backend()
    if not isinstance(replica, Replica):
        yield Check("No backend is set up, so memories stay on this machine")
        return
    title = f"The backend at {replica.place} answers"
    try:
        with replica.connect(_CHECK_TIMEOUT) as api:
            yield Check(title, detail=api.check())
    except BackendError as error:
        advice = "" if error.cause == "blocked" else " Start it or fix its address."
        yield Check(title, fix=f"{error}{advice} Captures wait on this machine meanwhile.")


def _counts(outbox: Outbox) -> dict[str, object]:
    count = "SELECT count(*) FROM outbox WHERE package = ? AND state {} ?"
    return {
        "backlog": outbox.store.scalar(count.format("!="), outbox.package, ASIDE),
        "set_aside": outbox.store.scalar(count.format("="), outbox.package, ASIDE),
        "dropped": outbox.counter(DROPPED),
    }


def _details(outbox: Outbox) -> dict[str, object]:
    store, package = outbox.store, outbox.package
    reasons = store.db.execute(
        "SELECT count(*), reason FROM outbox WHERE package = ? AND state = ?"
        " GROUP BY reason ORDER BY max(number) DESC LIMIT ?",
        (package, ASIDE, _REASONS_SHOWN),
    ).fetchall()
    oldest = store.scalar(
        "SELECT min(queued) FROM outbox WHERE package = ? AND state != ?", package, ASIDE
    )
    elsewhere = "SELECT count(*) FROM outbox WHERE package = ? AND state != ? AND target != ?"
    return {
        "backlog_since": oldest and timestamp(oldest),
        "backlog_for_other_settings": store.scalar(elsewhere, package, ASIDE, outbox.target),
        "set_aside_because": [f"{count}: {reason}" for count, reason in reasons],
        "left_out": outbox.counter(LEFT_OUT),
        "sending": _describe(Backoff(outbox, SEND)),
        "backend_recall": _describe(Backoff(outbox, RECALL)),
    }


def _describe(backoff: Backoff) -> str:
    if not backoff.failures:
        return ""
    pause = f" No new try before {timestamp(backoff.until)}." if backoff.remaining else ""
    return f"{backoff.message}{pause}"
