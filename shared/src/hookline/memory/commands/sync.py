"""`sync`: deliver now, in the foreground."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from ...core.errors import HooklineError
from ...core.exclusion import Rules
from ...core.project import find_project, recorded_project
from ..capture.ingest import queue_history
from ..capture.reader import catch_up
from ..importing import progress_stream
from ..profile import refuse_if_excluded
from ..replica.backend import WORKER_TIMEOUT, Replica
from ..replica.backoff import RECALL, SEND, Backoff
from ..replica.errors import BackendError, RateLimitError
from ..replica.outbox import ASIDE, READY, Outbox
from ..replica.sending import TIMEOUT, Sender
from ..store import Store
from ..store.captures import Claims
from ..store.projects import follow, roots
from . import confirm, current_profile


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also send what predates the backend.")
@click.option("--retry", is_flag=True, help="Also send again what was set aside.")
@click.option("--all-projects", is_flag=True, help="List what every project would send; ask.")
@click.option("--yes", is_flag=True, help="Do not ask before --all-projects.")
def sync(everything: bool, retry: bool, all_projects: bool, yes: bool) -> None:
    """Send what this project has waiting for its backend now."""
    profile = current_profile()
    if doubt := profile.doubt():
        raise HooklineError(f"{doubt} Nothing is sent until that is fixed.")
    replica = profile.backend()
    if not isinstance(replica, Replica):
        raise HooklineError(
            f"No backend is set up, so memories stay on this machine; {profile.setup}."
        )
    here = find_project()
    projects = [here.id]
    with Store() as store:
        follow(store, here)
        if all_projects:
            projects = _agreed_projects(replica, store, here.id, everything, retry, yes)
        else:
            refuse_if_excluded(here, profile.name)
        with _exclusive_sending(replica):
            catch_up(profile)
            replica.outbox(store).adopt(here.id)
            for project in projects:
                _gather(replica, store, project, everything=everything, retry=retry)
            _deliver(replica, store, projects)
        if replica.outbox(store, here.id).has_ready():  # A hook queued it in the last moment.
            replica.deliver(store, "sync")
        _report_the_rest(replica, store, here.id)


def _agreed_projects(
    replica: Replica, store: Store, here: str, everything: bool, retry: bool, yes: bool
) -> list[str]:
    """Show what would go where, and ask. Only this folder's backend is known, so all goes there."""
    waiting, rules, projects = replica.outbox(store).waiting(), Rules(), []
    known = roots(store)
    for project in sorted({*known, *(project for project, _, _ in waiting)}):
        counts = {
            "waiting" if target == replica.target else f"meant for {target.split()[0]}": count
            for owner, target, count in waiting
            if owner == project and (everything or target == replica.target or owner == here)
        }
        counts["set aside"] = retry and replica.outbox(store, project).count(ASIDE)
        package = replica.integration.name
        counts["so far only on this machine"] = everything and Claims(
            store, package
        ).count_unqueued(project)
        parts = [f"{count:,} {state}" for state, count in counts.items() if count]
        if parts and not rules.exclude(recorded_project(project, known.get(project) or project)):
            click.echo(f"{project}: {', '.join(parts)} -> {replica.place}")
            projects.append(project)
    if projects:
        confirm(f"Send all of that to {replica.place}?", yes=yes)
    return projects


@contextmanager
def _exclusive_sending(replica: Replica) -> Iterator[None]:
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


def _gather(replica: Replica, store: Store, project: str, *, everything: bool, retry: bool) -> None:
    outbox = replica.outbox(store, project)
    if everything:
        replica.capped = False
        outbox.adopt(project, asked=True)
        queue_history(store, outbox.package, replica, project)
    with store.transaction():
        if retry:
            outbox.restore()
        outbox.release_idle()


def _deliver(replica: Replica, store: Store, projects: list[str]) -> None:
    outboxes = [replica.outbox(store, project) for project in projects]
    total = sum(outbox.count(READY) for outbox in outboxes)
    senders: list[Sender] = []

    def sent() -> int:
        return sum(sender.sent for sender in senders)

    with (
        replica.connect(TIMEOUT) as api,
        click.progressbar(length=total, file=progress_stream()) as bar,
    ):
        try:
            for outbox in outboxes:
                senders.append(Sender(replica, outbox, api, paced=False))
                _send_all(outbox, senders[-1], lambda: bar.update(sent() - bar.pos))
        except BackendError as error:
            left = sum(outbox.count(READY) for outbox in outboxes)
            raise HooklineError(f"{error} Sent {sent()}; {left} still queued.") from error
    if sent():
        Backoff(replica.outbox(store), RECALL).clear()
    click.echo(f"Sent {sent()} to {replica.place}.")
    if set_aside := sum(sender.set_aside for sender in senders):
        click.echo(f"Set {set_aside} aside; `{replica.integration.command} status` says why.")


def _report_the_rest(replica: Replica, store: Store, here: str) -> None:
    waiting = replica.outbox(store).waiting()
    earlier = Claims(store, replica.integration.name).count_unqueued(here) + sum(
        count for project, target, count in waiting if project == here and target != replica.target
    )
    if earlier:
        click.echo(f"{earlier} other records are only here; `sync --all` sends them.")
    if others := sum(count for project, _, count in waiting if project != here):
        click.echo(f"{others} items of other projects wait for a session or a `sync` there.")


def _send_all(outbox: Outbox, sender: Sender, progress: Callable[[], None]) -> None:
    last_progress = time.monotonic()
    while outbox.has_ready():
        _wait_out_rate_limit(outbox, last_progress + WORKER_TIMEOUT - time.monotonic())
        try:
            sender.step()
        except RateLimitError:
            continue
        last_progress = time.monotonic()
        progress()


def _wait_out_rate_limit(outbox: Outbox, timeout: float) -> None:
    """The user's wish overrides our own back-off, but not one that the backend asked for."""
    backoff = Backoff(outbox, SEND)
    if backoff.cause != RateLimitError.cause:
        return
    if backoff.remaining > timeout:
        raise RateLimitError(
            f"{backoff.message} It wants a pause of {backoff.remaining:.0f} s more."
        )
    time.sleep(backoff.remaining)
