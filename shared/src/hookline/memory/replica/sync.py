"""`sync`: deliver now, in the foreground."""

from __future__ import annotations

import io
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

import click

from ...core.errors import HooklineError
from ...core.project import find_project
from ..capture import catch_up
from ..keeping import count_unqueued, queue_history
from ..profile import Profile
from ..store import Store
from .backend import PATIENCE, Replica
from .backoff import RECALL, SEND, Backoff
from .faults import BackendError, Busy
from .outbox import READY, Outbox
from .sending import TIMEOUT, Sender

_NEVER_REACHED = (
    "NOT EXISTS (SELECT 1 FROM counters WHERE counters.package = outbox.package"
    " AND name = 'total sent to ' || outbox.target)"
)


def sync_command(profile: Profile, setup: str) -> click.Command:
    """`setup` tells a user without a backend how to get one."""

    @click.command("sync")
    @click.option("--all", "everything", is_flag=True, help="Also send what predates the backend.")
    @click.option("--retry", is_flag=True, help="Also send again what was set aside.")
    def command(everything: bool, retry: bool) -> None:
        """Send what waits for the backend now."""
        replica = profile.backend()
        if not isinstance(replica, Replica):
            raise HooklineError(f"No backend is set up, so memories stay on this machine; {setup}.")
        with Store() as store:
            with _sole_sender(replica):
                catch_up(profile, everywhere=everything)
                _gather(replica, store, everything=everything, retry=retry)
                _deliver(replica, store)
            replica.deliver(store, "sync")  # What a hook queued in the last moment.
            if earlier := count_unqueued(store, profile.name):
                click.echo(f"{earlier} other records are only here; `sync --all` sends them.")

    return command


@contextmanager
def _sole_sender(replica: Replica) -> Iterator[None]:
    """Wait for a worker that is sending to finish or fail, and keep new ones from starting."""
    worker, sending = replica.lock("worker"), replica.lock("sending")
    worker.acquire(0)
    while not sending.acquire(1):
        continue
    try:
        yield
    finally:
        sending.release()
        worker.release()


def _gather(replica: Replica, store: Store, *, everything: bool, retry: bool) -> None:
    outbox = replica.outbox(store)
    if everything:
        replica.capped = False
        queue_history(store, outbox.package, replica)
    with store.transaction():
        # A backend that never took anything was most likely a mistyped address or key.
        outbox.adopt(f"? OR project = ? OR {_NEVER_REACHED}", everything, find_project().id)
        if retry:
            outbox.restore()
        outbox.release_idle()


def _deliver(replica: Replica, store: Store) -> None:
    outbox = replica.outbox(store)
    with (
        replica.connect(TIMEOUT) as api,
        click.progressbar(length=outbox.count(READY), file=_progress_stream()) as bar,
    ):
        sender = Sender(replica, store, api, paced=False)
        try:
            _send_all(outbox, sender, lambda: bar.update(sender.sent - bar.pos))
        except BackendError as fault:
            left = outbox.count(READY)
            raise HooklineError(f"{fault} Sent {sender.sent}; {left} wait for later.") from fault
    if sender.sent:
        Backoff(outbox, RECALL).clear()
    click.echo(f"Sent {sender.sent} to {replica.place}; nothing is waiting.")
    if sender.set_aside:
        status = f"`{replica.integration.command} status`"
        click.echo(f"Set {sender.set_aside} aside; {status} says why.")


def _progress_stream() -> TextIO:
    return sys.stderr if sys.stderr.isatty() else io.StringIO()


def _send_all(outbox: Outbox, sender: Sender, progress: Callable[[], None]) -> None:
    last_progress = time.monotonic()
    while outbox.has_ready():
        _keep_the_pause(outbox, last_progress + PATIENCE - time.monotonic())
        try:
            sender.step()
        except Busy:
            continue
        last_progress = time.monotonic()
        progress()


def _keep_the_pause(outbox: Outbox, patience: float) -> None:
    """The user's wish overrides our own back-off, but not one that the backend asked for."""
    backoff = Backoff(outbox, SEND)
    if backoff.cause != Busy.cause:
        return
    if backoff.remaining > patience:
        raise Busy(f"{backoff.message} It wants a pause of {backoff.remaining:.0f} s more.")
    time.sleep(backoff.remaining)
